"""Send each argument, as it stands, through a tunnel of its own, and print the status line that comes back.

usage, inside a run: raw.py PORT SERVER-NAME [--flood] REQUEST...
"""
import os
import socket
import ssl
import sys


def tunnel(port):
    client = socket.create_connection(("127.0.0.1", int(os.environ["https_proxy"].rsplit(":", 1)[1])))
    client.sendall(f"CONNECT localhost:{port} HTTP/1.1\r\n\r\n".encode())
    client.recv(100)
    return client


def main(port, name, *requests):
    context = ssl.create_default_context()
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.check_hostname = False
    held = []
    for request in requests:
        if request == "--flood":
            held += [tunnel(port) for _ in range(300)] + [context.wrap_socket(tunnel(port)) for _ in range(20)]
            for client in held[::2]:
                client.sendall(b"\x16\x03" if type(client) is socket.socket else b"GET / HTTP/1.1\r\nA: ")
            continue
        try:
            with context.wrap_socket(tunnel(port), server_hostname=name) as client:
                client.sendall(request.replace("LONG", "a" * 400_000).replace("NUL", "\0").encode())
                print(client.makefile().readline().strip())
        except ssl.SSLError:
            print("no TLS")


main(*sys.argv[1:])
