"""A program that runs Python behind a mock proxy, and prints as JSON what it tried to send.

Start it in a new network namespace, whose counters then belong to that run alone. Its arguments go to Python.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_COUNTERS = ("IpOutRequests", "IpOutNoRoutes", "Ip6OutRequests", "Ip6OutNoRoutes")


class _Recorder(StreamRequestHandler):
    """The proxy notes a request's first line, and hangs up."""

    def handle(self):
        self.server.requests.append(self.rfile.readline().decode(errors="replace").strip())


def start_loopback():
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def packets():
    """Return how many packets were sent or had no route. Those that ignore the proxy count too, as do name look-ups."""
    names, values = (line.split()[1:] for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    counts = {f"Ip{name}": value for name, value in zip(names, values, strict=True)}
    if (version_6 := Path("/proc/net/snmp6")).exists():
        counts |= dict(line.split() for line in version_6.read_text().splitlines())
    return sum(int(counts.get(name, 0)) for name in _COUNTERS)


if __name__ == "__main__":
    start_loopback()
    with TCPServer(("127.0.0.1", 0), _Recorder) as proxy:
        proxy.requests, before = [], packets()
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        names = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
        environment = os.environ | dict.fromkeys(names, f"http://127.0.0.1:{proxy.server_address[1]}")
        subprocess.run([sys.executable, *sys.argv[1:]], env=environment, stdout=sys.stderr, check=True, timeout=240)
        print(json.dumps({"requests": proxy.requests, "packets": packets() - before}))
