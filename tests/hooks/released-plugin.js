// c3's hook for OpenCode. `c3 hook install opencode` writes this file, and `c3 hook uninstall` removes it.
import { spawnSync } from "node:child_process";

const PROGRAM = "c3";

export const C3 = async ({ directory, client }) => {
  // A sub-agent has a session of its own, but shares the leases and approvals of the one at the top.
  const parents = new Map();
  const working = new Set();
  const top = (session) => (parents.has(session) ? top(parents.get(session)) : session);

  const send = (payload) =>
    spawnSync(PROGRAM, ["hook", "opencode"], {
      input: JSON.stringify({ directory, ...payload }),
      encoding: "utf8",
      timeout: 10000,
      killSignal: "SIGKILL",
    });
  const endTurn = (session) => {
    if (working.delete(session)) send({ type: "session.idle", session });
  };

  return {
    "tool.execute.before": async (input, output) => {
      const session = top(input.sessionID);
      working.add(session);
      const reply = send({ session, input, output });
      const said = reply.stderr?.trim();
      if (reply.status !== 0) {
        const cause = reply.error?.message ?? reply.signal ?? `status ${reply.status}`;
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
