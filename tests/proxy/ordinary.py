"""Use the proxy's tunnels as ordinary programs do, to servers that this script starts.

usage, inside a run: ordinary.py burst|greeting|ipv6|reset
"""
import os
import socket
import struct
import sys

socket.setdefaulttimeout(30)
PROXY_PORT = int(os.environ["https_proxy"].rsplit(":", 1)[1])
SERVER = socket.create_server(("127.0.0.1", 0), backlog=1000)


def connect(address="127.0.0.1"):
    return socket.create_connection((address, PROXY_PORT))


def tunnel(client, server=SERVER, host="localhost"):
    """Returns both ends."""
    client.sendall(f"CONNECT {host}:{server.getsockname()[1]} HTTP/1.1\r\n\r\n".encode())
    assert client.recv(100).startswith(b"HTTP/1.1 200")
    return client, server.accept()[0]


def carries(sender, receiver):
    sender.sendall(b"SSH-2.0-test\r\n")
    return receiver.recv(100) == b"SSH-2.0-test\r\n"


if sys.argv[1] == "burst":
    # A package manager opens many connections before it writes to any.
    print(sum(carries(*tunnel(client)) for client in [connect() for _ in range(300)]))
elif sys.argv[1] == "greeting":
    print(carries(*reversed(tunnel(connect()))))
elif sys.argv[1] == "ipv6":
    # Java reaches an IPv4 proxy from an IPv6 socket.
    print(carries(*tunnel(connect("::ffff:127.0.0.1"), socket.create_server(("::1", 0), family=socket.AF_INET6), "[::1]")))
elif sys.argv[1] == "reset":
    near, far = tunnel(connect())
    near.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    near.close()
    print(far.recv(1) == b"")
