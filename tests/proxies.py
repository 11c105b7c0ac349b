"""A SOCKS 5 proxy on the loopback address, which can reach one port of that address and nothing else."""

import os
import select
import socket
import threading
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

_IPV4, _GRANTED, _NOT_ALLOWED = 1, 0, 2


class _Handler(StreamRequestHandler):
    def handle(self):
        self.rfile.read(1)
        self.counted()  # The ways to log in that the client offers. The answer chooses name and password.
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        login = self.counted(), self.counted()
        self.wfile.write(b"\1\0")
        kind = self.rfile.read(4)[3]
        host = socket.inet_ntoa(self.rfile.read(4)) if kind == _IPV4 else self.counted().decode()
        target = host, int.from_bytes(self.rfile.read(2))
        allowed = login == (b"user", b"secret") and target == self.server.target
        self.wfile.write(bytes([5, _GRANTED if allowed else _NOT_ALLOWED, 0, _IPV4]) + bytes(6))
        if allowed:
            self.server.relayed += 1
            self.relay()

    def counted(self):
        """Read a field that begins with its length."""
        return self.rfile.read(self.rfile.read(1)[0])

    def relay(self):
        with socket.create_connection(self.server.target) as remote:
            other = {remote: self.connection, self.connection: remote}
            while data := (sender := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[sender].sendall(data)


@contextmanager
def socks_proxy(scheme, port):
    """Run the proxy, and make it the only one in the environment. With no `port`, it refuses every request."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server, pytest.MonkeyPatch.context() as patch:
        server.target, server.relayed, server.daemon_threads = ("127.0.0.1", port), 0, True
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("all_proxy", f"{scheme}://user:secret@127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
