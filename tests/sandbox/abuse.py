"""Misbehave on the supervisor's or the proxy's socket, and then run a command while still holding connections.

usage, inside a run: abuse.py supervisor|proxy COMMAND...
"""
import contextlib
import os
import random
import socket
import struct
import subprocess
import sys


def connect(which: str) -> socket.socket:
    if which == "proxy":
        return socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].rsplit(":", 1)[1])))
    client = socket.socket(socket.AF_UNIX)
    client.connect(os.path.expanduser(f"~/.c3/run/{os.environ['C3_RUN']}.sock"))
    return client


def framed(version: int, kind: int, body: bytes) -> bytes:
    return b"c3" + struct.pack("=BBI", version, kind, len(body)) + body


def main(which: str, *command: str) -> int:
    dice = random.Random(1)
    messages = [dice.randbytes(5000), b"GET " + b"a" * 5_000_000, b"c3\1\1\xff\xff\xff\xff", framed(9, 1, b""),
                b"CONNECT\r\n\r\n", *(framed(1, kind % 7, dice.randbytes(kind * 3)) for kind in range(70))]
    for message in messages:
        with connect(which) as client, contextlib.suppress(ConnectionError):
            client.sendall(message)
            client.recv(100)

    silent = [connect(which) for _ in range(300)]
    for client in silent[-20:]:
        with contextlib.suppress(ConnectionError):
            client.sendall(framed(1, 1, bytes(2_000_000))[:-1] if which == "supervisor" else b"GET http://")
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
