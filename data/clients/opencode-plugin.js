// c3's hook for OpenCode. `c3 hook install opencode` writes this file, and `c3 hook uninstall` removes it.
import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const PROGRAM = "c3";

export const C3 = async ({ directory, client }) => {
  // A sub-agent has a session of its own, but shares the leases and approvals of the one at the top.
  const parents = new Map();
  const working = new Set();
  const top = (session) => (parents.has(session) ? top(parents.get(session)) : session);
  let briefing;

  const tell = (message) => message && client?.tui?.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  // A call may wait for an answer in `c3 requests watch`, and OpenCode must go on meanwhile.
  const ask = (role, type, payload) =>
    new Promise((resolve) => {
      const limits = { timeout: role === "wait" ? 630000 : 10000, killSignal: "SIGKILL", maxBuffer: Infinity };
      const hook = execFile(PROGRAM, ["hook", "opencode", role], limits, (error, stdout, stderr) => {
        const said = stderr?.trim();
        try {
          if (error) throw error;
          resolve({ ...JSON.parse(stdout || "{}"), said });
        } catch ({ signal, code, name }) {
          const cause = signal ?? code ?? name;
          const silence = `[c3-access:denied] c3 did not answer (${cause}). Ask the user to run \`c3 doctor\`.`;
          resolve({ failure: said || silence });
        }
      });
      hook.stdin?.on("error", () => {}).end(JSON.stringify({ directory, type, ...payload }));
    });
  const endTurn = (session) => {
    const input = JSON.stringify({ directory, type: "session.idle", session });
    if (working.delete(session))
      spawnSync(PROGRAM, ["hook", "opencode"], { input, timeout: 10000, killSignal: "SIGKILL" });
  };

  return {
    "tool.execute.before": async (input, output) => {
      const session = top(input.sessionID);
      working.add(session);
      const { failure, args, said } = await ask("wait", "tool.execute.before", { session, input, output });
      if (failure) throw new Error(failure);
      Object.assign(output.args ?? {}, args);
      tell(said);
    },
    // An MCP tool has a list of blocks in "content", and the others have a text in "output".
    "tool.execute.after": async (input, output) => {
      if (!output) return;
      const reply = await ask("output", "tool.execute.after", { session: top(input.sessionID), input, output });
      const note = reply.note ?? reply.failure;
      tell(reply.said);
      if (!note) return;
      const isBlocks = Array.isArray(output.content);
      const nothing = isBlocks ? { content: [], structuredContent: undefined } : { output: "", attachments: [] };
      Object.assign(output, reply.output ?? nothing);
      if (isBlocks) output.content.unshift({ type: "text", text: note });
      else output.output = `${note}\n${output.output}`;
    },
    "chat.message": async (input, { parts }) => {
      const prompt = parts.map((part) => part.text ?? "").join("\n");
      const typed = parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("\n");
      const files = parts.filter((part) => part.url?.startsWith("file:"));
      const attachments = files.map((part) => ({ file_path: fileURLToPath(part.url) }));
      const session = top(input.sessionID);
      const { refusal, said } = await ask("event", "UserPromptSubmit", { session, prompt, typed, attachments });
      tell(refusal ?? said);
      if (!refusal) return;
      // Without its own screen, OpenCode shows neither a toast nor the text of an error.
      if (process.argv.includes("run")) console.error(refusal);
      throw new Error(refusal);
    },
    "experimental.chat.system.transform": async (_, output) => {
      const { note } = await (briefing ??= ask("event", "SessionStart", {}));
      if (note) output.system.push(note);
    },
    event: async ({ event }) => {
      const info = event.properties?.info;
      if (event.type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      if (event.type === "session.idle") endTurn(event.properties.sessionID);
    },
    dispose: async () => [...working].forEach(endTurn),
  };
};
