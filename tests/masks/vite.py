"""Real Claude Code builds and tests a Vite project inside `c3 run`, and must never see a secret.

usage: vite.py C3-PROGRAM CLIENTS-FOLDER CLIENT
"""
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients"))

import agents
from agents import shell
from trial import Trial

SECRET = "C3DUMMY"
FILES = {
    ".gitignore": ".env*\nnode_modules\ndist\n",
    ".env": f"# OLD={SECRET}-parked\nVITE_MAPS_KEY={SECRET}-maps\nDATABASE_URL=postgres://app:{SECRET}-db@localhost/app\n",
    ".env.local": f"STRIPE_KEY=sk_live_{SECRET}\nPORT=3000\n",
    "package.json": json.dumps({"type": "module", "scripts": {"build": "vite build", "test": "vitest run"}}),
    "vite.config.js": 'import {loadEnv} from "vite"\n'
                      'export default ({mode}) => { console.log(loadEnv(mode, ".", "").STRIPE_KEY); return {} }\n',
    "index.html": '<script type="module" src="/main.js"></script>\n',
    "main.js": "document.title = import.meta.env.VITE_MAPS_KEY\n",
    "main.test.js": 'import {expect, test} from "vitest"\n'
                    'test("has a key", () => expect(import.meta.env.VITE_MAPS_KEY).toBeTruthy())\n',
}


def main(built, installed, client):
    agents.isolate()
    installed = Path(installed).resolve()
    with tempfile.TemporaryDirectory(prefix="c3-clients-", ignore_cleanup_errors=True) as top:
        trial = Trial(client, Path(built).resolve(), installed, [], Path(top).resolve())
        project, c3 = trial.project, str(trial.program)
        for name, content in FILES.items():
            (project / name).write_text(content)
        (project / "node_modules").mkdir()
        for name in (".bin", "vite", "vitest"):
            (project / "node_modules" / name).symlink_to(installed / "node_modules" / name)

        commands = ["npm test", "npm run build && cat dist/assets/*.js", f'"{c3}" secrets show']
        outcome = agents.run(client, installed, project, trial.home, [shell(client, text) for text in commands],
                             wrapper=[c3, "run", "--mask", "--"])
        told = outcome.told + [outcome.output[-2000:]] * len(commands)
        transcripts = "".join(path.read_text() for path in trial.home.glob(".claude/projects/**/*.jsonl"))
        checks = [("the tests pass", "1 passed" in told[0] and "sk_live_c3mask" in told[0], told[0]),
                  ("the build holds a stand-in", 'document.title="c3mask' in told[1], told[1]),
                  ("it can list the keys", "DATABASE_URL=postgres://" in told[2], told[2]),
                  ("the model was sent no secret", SECRET not in json.dumps(outcome.requests), ""),
                  ("its transcript holds none", "c3mask" in transcripts and SECRET not in transcripts, "")]
        for what, held, detail in checks:
            print(f"ok     {client}: {what}" if held else f"FAILED {client}: {what}\n       {detail}")
        return 0 if all(held for _, held, _ in checks) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
