"""With the weights on disk, nbgui tries no connection and writes only where it is told to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UNSHARE = ("unshare", "--map-root-user", "--net")
INHERITED = ("PATH", "LD_LIBRARY_PATH", "LANG", "QT_QPA_PLATFORM", "OPENBLAS_NUM_THREADS")
"""Nothing else is passed on, because variables such as CI and DO_NOT_TRACK silence telemetry by themselves."""


@pytest.fixture(scope="module", autouse=True)
def namespaces():
    if not shutil.which("unshare"):
        pytest.skip("network namespaces need Linux and its unshare command")
    probe = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    if probe.returncode:
        pytest.skip(f"network namespaces are not allowed: {probe.stderr.strip()}")


@pytest.fixture
def outside(tmp_path):
    """The home, temporary and runtime folder of the monitored program."""
    (tmp_path / "outside").mkdir(0o700)
    return tmp_path / "outside"


@pytest.fixture
def monitored(tmp_path, home, outside):
    """Runs Python in the folder `work`, in a namespace that has only loopback, and returns what it tried to send."""

    def run(*arguments):
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "TMPDIR", "XDG_RUNTIME_DIR"), str(outside))
        environment |= {"NBGUI_HOME": str(home), "PYTHONPATH": str(ROOT)}
        (tmp_path / "work").mkdir()
        command = [*UNSHARE, sys.executable, "-m", "tests.privacy.monitor", *arguments]
        result = subprocess.run(command, cwd=tmp_path / "work", env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def test_the_main_jobs_send_nothing_and_leave_no_file_elsewhere(monitored, outside, weights, tmp_path):
    traffic = monitored("-m", "tests.privacy.jobs", weights)
    # The system's font library keeps a cache for every program that draws text.
    strays = [path for path in outside.rglob("*") if path.is_file() and path.parent.name != "fontconfig"]
    assert (traffic, strays) == ({"requests": [], "packets": 0}, [])
    asked_for = {"photos", "pile", "pixels", "labels", "evidence", "sorted"}
    assert {path.stem for path in (tmp_path / "work").iterdir()} == asked_for


def test_the_monitor_sees_a_request_to_the_proxy(monitored):
    program = "import os, urllib.request as web\ntry: web.urlopen(os.environ['http_proxy'])\nexcept OSError: pass"
    (request,) = monitored("-c", program)["requests"]
    assert request.startswith("GET http://127.0.0.1:")


def test_the_monitor_sees_a_packet_that_ignores_the_proxy(monitored):
    bind = "import socket; own = socket.socket(type=socket.SOCK_DGRAM); own.bind(('127.0.0.1', 0))"
    assert monitored("-c", f"{bind}; own.sendto(b'', own.getsockname())") == {"requests": [], "packets": 1}
