"""Use the proxy's tunnels as ordinary programs do, to servers that this script starts.

usage, inside a run: ordinary.py banner|burst|greeting|hidden|ipv6|reset
"""
import ctypes
import os
import socket
import struct
import sys

BANNER = b"SSH-2.0-test\r\n"
PR_SET_DUMPABLE = 4
socket.setdefaulttimeout(30)
PROXY_PORT = int(os.environ["https_proxy"].rsplit(":", 1)[1])
SERVER = socket.create_server(("127.0.0.1", 0), backlog=1000)


def connect(address="127.0.0.1"):
    return socket.create_connection((address, PROXY_PORT))


def tunnel(client, server=SERVER, host="localhost", first=b""):
    """Returns both ends."""
    client.sendall(f"CONNECT {host}:{server.getsockname()[1]} HTTP/1.1\r\n\r\n".encode())
    assert client.recv(100).startswith(b"HTTP/1.1 200")
    client.sendall(first)
    return client, server.accept()[0]


def carries(sender, receiver):
    sender.sendall(BANNER)
    return receiver.recv(100) == BANNER


if sys.argv[1] == "banner":
    near, far = tunnel(connect(), first=BANNER)
    print(far.recv(100) == BANNER and carries(far, near))
elif sys.argv[1] == "burst":
    # A package manager opens many connections before it writes to any.
    print(sum(carries(*tunnel(client)) for client in [connect() for _ in range(300)]))
elif sys.argv[1] == "greeting":
    print(carries(*reversed(tunnel(connect()))))
elif sys.argv[1] == "hidden":
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    print(carries(*tunnel(connect())))
elif sys.argv[1] == "ipv6":
    # Java reaches an IPv4 proxy from an IPv6 socket.
    print(carries(*tunnel(connect("::ffff:127.0.0.1"), socket.create_server(("::1", 0), family=socket.AF_INET6), "[::1]")))
elif sys.argv[1] == "reset":
    near, far = tunnel(connect())
    near.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    near.close()
    print(far.recv(1) == b"")
