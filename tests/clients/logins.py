"""Stored logins that have expired, and a stand-in for the vendors' token servers, which listens on 127.0.0.1 only.

The clients have those servers' names built in. They reach the stand-in as their HTTPS proxy, which forwards nothing.
"""
import base64
import json
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from model import Json

OLD, NEW = "old-refresh-token", "new-access-token"
HOSTS = ("platform.claude.com", "auth.openai.com", "oauth2.googleapis.com", "chat.qwen.ai")


def jwt(expiry: int, signature: str) -> str:
    claims = {"exp": expiry, "email": "a@example.invalid", "https://api.openai.com/auth": {"chatgpt_account_id": "a"}}
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "none"}, claims))
    return ".".join((*parts, signature))


@dataclass
class Login:
    file: str  # In home.
    content: Json
    flags: list[str] = field(default_factory=list)  # All that the client is started with.
    variables: dict[str, str] = field(default_factory=dict)


GOOGLE_STYLE = {"access_token": "old", "refresh_token": OLD, "token_type": "Bearer", "expiry_date": 1000}
LOGINS = {
    "claude": Login(".claude/.credentials.json", {"claudeAiOauth": {
        "accessToken": "old", "refreshToken": OLD, "expiresAt": 1000, "scopes": ["user:inference", "user:profile"]}},
        ["-p", "hello"], {"CLAUDE_CODE_MAX_RETRIES": "0"}),
    "codex": Login(".codex/auth.json", {"auth_mode": "chatgpt", "last_refresh": "2001-01-01T00:00:00Z", "tokens": {
        "id_token": jwt(1, "old"), "access_token": jwt(1, "old"), "refresh_token": OLD, "account_id": "a"}},
        ["exec", "--skip-git-repo-check", "hello"]),
    "gemini": Login(".gemini/oauth_creds.json", GOOGLE_STYLE, ["-p", "hello"],
                    {"GOOGLE_GENAI_USE_GCA": "true", "GEMINI_CLI_TRUST_WORKSPACE": "true"}),
    "qwen": Login(".qwen/oauth_creds.json", GOOGLE_STYLE, ["--auth-type", "qwen-oauth", "-p", "hello"]),
    "opencode": Login(".local/share/opencode/auth.json",
                      {"openai": {"type": "oauth", "access": "old", "refresh": OLD, "expires": 1000}},
                      ["run", "-m", "openai/gpt-5.5", "hello"],
                      {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}),
}


class Handler(BaseHTTPRequestHandler):
    server: "TokenServer"

    def log_message(self, *args: Any) -> None:
        pass

    def do_CONNECT(self) -> None:
        if self.path.split(":")[0] not in HOSTS:
            return self.send_error(403)
        self.send_response(200)
        self.end_headers()
        with self.server.context.wrap_socket(self.connection, server_side=True) as inner:
            Handler(inner, self.client_address, self.server)

    def do_POST(self) -> None:
        if OLD.encode() not in self.rfile.read(int(self.headers.get("Content-Length", 0))):
            return self.send_error(400)
        body = json.dumps({"access_token": jwt(2 ** 32, NEW), "id_token": jwt(2 ** 32, "new"), "token_type": "Bearer",
                           "refresh_token": "next", "expires_in": 3600, "scope": "user:inference user:profile"}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class TokenServer(ThreadingHTTPServer):
    """Serves in a thread from the moment it is made. Its certificates go into @folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        make = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        for more in (["-subj", "/CN=ca", "-keyout", "ca.key", "-out", "ca.pem"],
                     ["-subj", "/CN=tokens", "-keyout", "key.pem", "-out", "cert.pem", "-CA", "ca.pem", "-CAkey", "ca.key",
                      "-addext", "basicConstraints=CA:FALSE",
                      "-addext", "subjectAltName=" + ",".join(f"DNS:{host}" for host in HOSTS)]):
            subprocess.run(make + more, cwd=folder, check=True, capture_output=True)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        self.variables = {"HTTPS_PROXY": f"http://127.0.0.1:{self.server_address[1]}",
                          "NODE_EXTRA_CA_CERTS": str(folder / "ca.pem"), "SSL_CERT_FILE": str(folder / "ca.pem")}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *args: Any) -> None:
        """A client that has its token hangs up as it likes."""
