"""Run a real client with its own API key bound to the scripted model, which speaks TLS here.

usage, in a project: own-key.py C3 INSTALLED CLIENT FOLDER    (which holds cert.pem and key.pem)
It prints the keys that the model got, what the client's shell found in its place, and whether the model was told one.
"""
import json
import os
import re
import ssl
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients"))
import agents
from model import Handler, Model

agents.isolate()
c3, installed, client, folder = sys.argv[1:]
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(f"{folder}/cert.pem", f"{folder}/key.pem")
keys = set()


class KeyHandler(Handler):
    def do_POST(self):
        keys.update(self.headers[name].split()[-1] for name in ("X-Api-Key", "X-Goog-Api-Key", "Authorization")
                    if name in self.headers)
        super().do_POST()


class TlsModel(Model):
    def finish_request(self, request, address):
        with context.wrap_socket(request, server_side=True) as inner:
            KeyHandler(inner, address, self)


home = Path(os.environ["HOME"])
agents.seed_home(client, home)
with TlsModel({"main": [agents.shell(client, "env; cat /proc/*/environ | tr '\\0' '\\n' | grep KEY=")]}) as model:
    host = f"localhost:{model.server_port}"
    arguments, variables = agents.launch(client, f"https://{host}")
    name = next(name for name, value in variables.items() if value == agents.KEY)
    done = subprocess.run(
        ["unshare", "--map-user=1000", "--map-group=1000", c3, "run", "--secret", f"{name}@{host}",
         *(f"--env={each}" for each in variables if each != name), "--", f"{installed}/node_modules/.bin/{client}", *arguments],
        env={**agents.base_environment(home, Path(installed)), **variables, "SSL_CERT_FILE": f"{folder}/cert.pem"},
        stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=agents.TIMEOUT_S, check=False)
    print("sent:", *keys)
    print("held:", *set(re.findall(rf"{name}=(c3mask|{agents.KEY})", "".join(model.told.get("main", [])))))
    print("told:", agents.KEY in json.dumps(model.requests))
sys.exit(done.returncode)
