// c3's hook for OpenCode. `c3 hook install opencode` writes this file, and `c3 hook uninstall` removes it.
import { execFile, spawnSync } from "node:child_process";

const PROGRAM = "c3";

export const C3 = async ({ directory, client }) => {
  // A sub-agent has a session of its own, but shares the leases and approvals of the one at the top.
  const parents = new Map();
  const working = new Set();
  const top = (session) => (parents.has(session) ? top(parents.get(session)) : session);

  // A call may wait for an answer in `c3 requests watch`, and OpenCode must go on meanwhile.
  const ask = (payload) =>
    new Promise((resolve) => {
      const limits = { timeout: 630000, killSignal: "SIGKILL" };
      const hook = execFile(PROGRAM, ["hook", "opencode", "wait"], limits, (error, _, stderr) =>
        resolve({ error, said: stderr?.trim() }),
      );
      hook.stdin?.on("error", () => {}).end(JSON.stringify({ directory, ...payload }));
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
      const { error, said } = await ask({ session, input, output });
      if (error) {
        const cause = error.signal ?? error.code;
        throw new Error(
          said || `[c3-access:denied] c3 did not answer (${cause}). Ask the user to run \`c3 doctor\`.`,
        );
      }
      if (said) client?.tui?.showToast({ body: { message: said, variant: "warning" } }).catch(() => {});
    },
    event: async ({ event }) => {
      const info = event.properties?.info;
      if (event.type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      if (event.type === "session.idle") endTurn(event.properties.sessionID);
    },
    dispose: async () => [...working].forEach(endTurn),
  };
};
