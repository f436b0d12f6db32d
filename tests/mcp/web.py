"""A web server on loopback. Prints "port N;", and then "asked PATH;" for each request."""
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event
from urllib.parse import unquote

PAGES = {
    "/page": (200, "text/html", b"<p>from the web</p>"),
    "/binary": (200, "application/octet-stream", b"\x00\xff\x01"),
    "/latin1": (200, "text/plain", b"caf\xe9"),
    "/forbidden": (403, "text/plain", b"members only"),
    "/long": (200, "text/plain", b"a" * 49152 + b"the rest"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        print(f"asked {self.path};", flush=True)
        path, _, query = self.path.partition("?")
        if path == "/hang":
            Event().wait()
        status, kind, body = PAGES.get(path, (302 if path in ("/to", "/loop") else 200, "text/plain", b""))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        if status == 302:
            self.send_header("Location", unquote(query) or path)
        self.end_headers()
        try:
            self.wfile.write(body)
            while path == "/endless":
                self.wfile.write(b"more\n" * 1000)
        except ConnectionError:
            pass

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(f"port {server.server_port};", flush=True)
sys.exit(server.serve_forever())
