"""Loopback servers that log the heads of their requests, and send credentials back in many ways.

usage: servers.py FOLDER    (which holds cert.pem and key.pem, and gets NAME.log; it prints the ports)
"""
import base64
import contextlib
import gzip
import hashlib
import http.server
import random
import select
import socket
import ssl
import struct
import sys
import threading
import urllib.parse
import zlib
from pathlib import Path

import brotli

FOLDER = Path(sys.argv[1])
NOISE = random.Random(1).randbytes(3_000_000)
ARCHIVE = gzip.compress(NOISE, 1, mtime=0)
ENCODERS = {"gzip": gzip.compress, "deflate": zlib.compress, "bare": lambda data: zlib.compress(data)[2:-4],
            "br": brotli.compress, "zstd": lambda data: data,
            "members": lambda data: gzip.compress(data[:20]) + gzip.compress(data[20:])}
HEARD = threading.Semaphore(0)


def frame(first, payload):
    size = len(payload)
    return bytes([first]) + (bytes([size]) if size < 126 else struct.pack(">BQ", 127, size)) + payload


class Logged(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def note(self):
        login = self.headers.get("Authorization", self.headers.get("Proxy-Authorization", ""))
        plain = base64.b64decode(login[6:]).decode() if login.startswith("Basic ") else ""
        with open(FOLDER / f"{self.server.name}.log", "a") as log:
            print(f"{self.requestline}\nfrom port {self.client_address[1]}\n{self.headers}{plain}", file=log)
        return f"echo: {login} {plain}\n".encode()


class Site(Logged):
    def do_GET(self):
        self.echo = self.note()
        _, name, self.rest = (self.path.split("?")[0] + "/").split("/", 2)
        self.rest = self.rest.rstrip("/")
        getattr(self, "serve_" + name, self.serve_echo)()

    do_HEAD = do_POST = do_PUT = do_GET

    def answer(self, body, status=200, reason=None, **headers):
        self.send_response(status, reason)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header(*(("Content-Length", len(body)) if body is not None else ("Transfer-Encoding", "chunked")))
        self.end_headers()
        if body is not None and self.command != "HEAD" and status not in (204, 304):
            self.wfile.write(body)

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def serve_echo(self):
        self.answer(self.echo)

    def serve_json(self):
        self.answer(b"{}", Content_Type="application/json")

    def serve_status(self):
        self.answer(self.echo, int(self.rest), self.echo.decode().strip(), X_Echo=self.echo.decode().strip(),
                    Location=f"https://localhost:{PORTS['other']}/")

    def serve_encoded(self):
        self.answer(ENCODERS[self.rest](self.echo),
                    Content_Encoding={"bare": "deflate", "members": "gzip"}.get(self.rest, self.rest))

    def serve_bomb(self):
        self.answer(gzip.compress(bytes(50_000_000) + self.echo, 1), Content_Encoding="gzip")

    def serve_trickle(self):
        self.answer(None, Trailer="X-Late")
        for byte in self.echo:
            self.chunk(bytes([byte]))
        self.wfile.write(b"0\r\nX-Late: %s\r\n\r\n" % self.echo.strip())

    def serve_unframed(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + self.echo)
        self.close_connection = True

    def serve_cut(self):
        self.answer(None)
        self.chunk(self.echo[:-6])
        self.close_connection = True

    def serve_events(self):
        """The second event comes only when the client has said that it has the first."""
        packer = zlib.compressobj(wbits=31)
        pack = (lambda data: packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH)) if self.rest else bytes
        self.answer(None, Content_Type="text/event-stream", Content_Encoding=self.rest or "identity")
        self.chunk(pack(b"data: " + self.echo))
        self.chunk(pack(b"data: heard\n" if HEARD.acquire(timeout=20) else b"data: held up\n"))
        if self.rest:
            self.chunk(packer.flush())
        self.chunk(b"")

    def serve_heard(self):
        HEARD.release()
        self.answer(b"")

    def serve_archive(self):
        self.answer(ARCHIVE, Content_Type="application/x-tar", **({"Content_Encoding": self.rest} if self.rest else {}))

    def serve_part(self):
        whole = b"0123456789" * 200 + self.echo + b"abcdefghij" * 200
        first, last = self.headers.get("Range", "bytes=0-")[6:].split("-")
        start, end = (int(first), min(int(last or len(whole)) + 1, len(whole))) if first else (len(whole) - int(last), len(whole))
        self.answer(whole[start:end], 206 if "Range" in self.headers else 200,
                    Content_Range=f"bytes {start}-{end - 1}/{len(whole)}")

    def serve_page(self):
        self.answer(self.echo, 206, Content_Range=self.headers["Range"] + "/100", X_Empty="")

    def serve_digest(self):
        digest = hashlib.sha256()
        left = int(self.headers.get("Content-Length", 0))
        while left:
            digest.update(piece := self.rfile.read(min(left, 1 << 20)))
            left -= len(piece) or left
        while "Transfer-Encoding" in self.headers:
            digest.update(piece := self.rfile.read(int(self.rfile.readline(), 16)))
            self.rfile.readline()
            if not piece:
                break
        self.answer(f"{digest.hexdigest()}  -\n".encode())

    def serve_full(self):
        self.answer(b"too large\n", 413, Connection="close")

    def serve_repository(self):
        if "Authorization" not in self.headers:
            self.answer(b"", 401, WWW_Authenticate='Basic realm="test"')
        else:
            self.answer(b"1" * 40 + b"\trefs/heads/main\n" if self.rest == "info/refs" else b"ref: refs/heads/main\n")

    def serve_socket(self):
        self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                         b"Sec-WebSocket-Accept: %s\r\n\r\n" % base64.b64encode(hashlib.sha1(
                             self.headers["Sec-WebSocket-Key"].encode() + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
                         + frame(0x01, self.echo[:25]) + frame(0x89, self.echo) + frame(0x80, self.echo[25:]))
        while True:
            first, size = self.rfile.read(2)
            mask, payload = self.rfile.read(4), self.rfile.read(size & 0x7f)
            if first == 0x81:
                break
        self.wfile.write(frame(0x81, bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload)) * 600_000 + self.echo)
                         + frame(0x88, b"\x03\xe8" + self.echo))
        self.rfile.read(2)
        self.close_connection = True


class Upstream(Logged):
    """A user's own proxy. It reaches only the servers of this file."""

    def do_GET(self):
        self.note()
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nfrom the upstream proxy\n")
        self.close_connection = True

    def do_CONNECT(self):
        self.note()
        port = urllib.parse.urlsplit("//" + self.path).port
        with socket.create_connection(("127.0.0.1", port if port in PORTS.values() else PORTS["bound"])) as server:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            ends = {server: self.connection, self.connection: server}
            with contextlib.suppress(OSError):
                while data := (source := select.select(list(ends), [], [])[0][0]).recv(65536):
                    ends[source].sendall(data)
        self.close_connection = True


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass


CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
CONTEXT.load_cert_chain(FOLDER / "cert.pem", FOLDER / "key.pem")
PORTS = {}
for server_name in ("bound", "other", "plain", "upstream"):
    instance = Server(("127.0.0.1", 0), Upstream if server_name == "upstream" else Site)
    if server_name in ("bound", "other"):
        instance.socket = CONTEXT.wrap_socket(instance.socket, server_side=True, do_handshake_on_connect=False)
    instance.name, PORTS[server_name] = server_name, instance.server_port
    (FOLDER / f"{server_name}.log").touch()
    threading.Thread(target=instance.serve_forever).start()
print(*PORTS.values(), hashlib.sha256(ARCHIVE).hexdigest(), "ready", flush=True)
