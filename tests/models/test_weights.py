"""Downloading the weights, with Hugging Face's real client and a server on this computer."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from nbgui.core import Settings, train
from nbgui.core.base.errors import Cancelled, NbguiError, Remedy
from nbgui.core.base.progress import Progress
from nbgui.core.features.networks import SMALL
from nbgui.core.features.weights import download_weights, weights_file, weights_ready
from tests.models.making import striped

CONTENT = bytes(range(256)) * 4096
NETWORK = replace(SMALL, file_size=len(CONTENT))


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", NETWORK.revision)
        self.send_header("ETag", f'"{NETWORK.sha256}"')
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        if not self.path.endswith(".safetensors"):
            self.send_error(404)
            return
        self.server.downloads += 1
        self.do_HEAD()
        self.wfile.write(CONTENT[: len(CONTENT) // 2])
        self.server.halfway.set()
        self.server.go_on.wait(60)
        self.wfile.write(CONTENT[len(CONTENT) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    """It sends half of the file, and the rest once `go_on` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.downloads, server.halfway, server.go_on = 200, 0, threading.Event(), threading.Event()
        server.handle_error = lambda *_: None  # The client hangs up in several tests.
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 2**16)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.go_on.set()
        server.shutdown()


def test_the_download_reports_progress_and_happens_once(hub):
    download_weights(Progress(lambda status: status.fraction == 0.5 and hub.go_on.set()), NETWORK)
    assert hub.go_on.is_set() and weights_file().read_bytes() == CONTENT
    download_weights(network=NETWORK)
    assert hub.downloads == 1


@pytest.mark.parametrize("interruption", [Cancelled, KeyboardInterrupt])
def test_a_stalled_download_can_be_interrupted_leaves_nothing_and_can_be_tried_again(hub, home, interruption):
    def report(status):
        if status.fraction == 0.5:
            raise interruption

    with pytest.raises(interruption):
        download_weights(Progress(report), NETWORK)
    assert not weights_ready()
    if os.name != "nt":  # There an open file stays until the download's own thread lets go of it.
        assert not list(home.rglob("*.incomplete"))
    hub.go_on.set()
    download_weights(network=NETWORK)
    assert weights_file().read_bytes() == CONTENT and not list(home.rglob("*.incomplete"))


def test_what_a_killed_program_left_goes_with_the_next_download(hub, home):
    code = "from nbgui.core.features.weights import download_weights; download_weights()"
    with subprocess.Popen([sys.executable, "-c", code]) as program:
        assert hub.halfway.wait(60)
        program.kill()
    assert list(home.rglob("*.incomplete"))
    hub.go_on.set()
    download_weights(network=NETWORK)
    assert weights_ready() and not list(home.rglob("*.incomplete"))


def test_a_failed_download_says_what_to_do(hub):
    hub.status = 403
    with pytest.raises(NbguiError, match="check the connection") as refusal:
        train(striped(), Settings(features="pretrained"))
    assert refusal.value.remedies == (Remedy("weights"),)


def test_offline_mode_is_named_and_the_connection_is_not_blamed(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(NbguiError, match="HF_HUB_OFFLINE") as refusal:
        download_weights()
    assert "connection" not in str(refusal.value) and not hub.downloads
