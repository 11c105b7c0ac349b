"""Downloading the weights, with Hugging Face's real client and a server on this computer."""

import gc
import os
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import close_session, constants

from nbgui.core import Settings, train
from nbgui.core.base.errors import Cancelled, NbguiError, Remedy
from nbgui.core.base.progress import Progress
from nbgui.core.features.networks import SMALL
from nbgui.core.features.weights import download_weights, weights_file, weights_ready
from tests.models.making import striped
from tests.proxies import socks_proxy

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
        self.server.asked.append(self.path)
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
    """A local server that sends half of the file, and the rest once `go_on` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.downloads, server.halfway, server.go_on = 200, 0, threading.Event(), threading.Event()
        server.asked = []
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
        close_session()  # The hub's client reads the proxies once, when it is made.
        yield server
        close_session()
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
    with pytest.raises(NbguiError, match=r"403 Forbidden.*HF_ENDPOINT") as refusal:
        train(striped(), Settings(features="pretrained"))
    assert refusal.value.remedies == (Remedy("weights"),)


def test_a_folder_that_cannot_be_written_is_named_and_the_connection_is_not_blamed(hub, home):
    (home / "cache").write_text("a file in the folder's place")
    with pytest.raises(NbguiError, match=r"Could not save .* in .*hub: ") as refusal:
        download_weights()
    assert "connection" not in str(refusal.value)


def test_only_the_weights_are_asked_for(hub):
    hub.go_on.set()
    program = "import huggingface_hub.constants; from nbgui.core.features.weights import *; download_weights()"
    quiet = ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK", "HF_HUB_OFFLINE")
    environment = {name: value for name, value in os.environ.items() if name not in quiet}
    subprocess.run([sys.executable, "-c", program], env=environment | {"HF_HOME": os.environ["NBGUI_HOME"]}, check=True)
    assert hub.asked == [f"/{NETWORK.repository}/resolve/{NETWORK.revision}/model.safetensors"]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_download_goes_through_a_socks_proxy(hub, scheme):
    hub.go_on.set()
    with socks_proxy(scheme, hub.server_port) as proxy:
        download_weights(network=NETWORK)
    assert weights_file().read_bytes() == CONTENT and proxy.relayed


@pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")  # The hub's client leaves a refused one open.
@pytest.mark.parametrize(("scheme", "reason"), [("socks5", "not allowed"), ("socks", "scheme")])
def test_a_proxy_that_refuses_or_is_of_an_unknown_kind_is_named_without_its_password(hub, scheme, reason):
    with socks_proxy(scheme, None), pytest.raises(NbguiError, match=f"proxy {scheme}://127.*{reason}") as refusal:
        download_weights(network=NETWORK)
    assert "secret" not in str(refusal.value) and "HF_ENDPOINT" in str(refusal.value)
    del refusal
    gc.collect()


def test_offline_mode_is_named_and_the_connection_is_not_blamed(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(NbguiError, match="HF_HUB_OFFLINE") as refusal:
        download_weights()
    assert "connection" not in str(refusal.value) and not hub.downloads
