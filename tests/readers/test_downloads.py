"""Downloads, from a server on the loopback address. No test knows the real addresses."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import loadmat

from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.progress import Progress
from nbgui.core.io.downloads import DOWNLOADS, fetch
from nbgui.core.io.loading import load_dataset
from tests.proxies import socks_proxy
from tests.readers import making

CIFAR, GREY = making.photos(60, 32, 32), making.photos(20, channels=1)
LABELS = np.arange(60) * 7 % 10
FILES = making.idx_files((GREY[:10], LABELS[:10]), (GREY[10:], LABELS[10:20]))
FILES["cifar-10-binary.tar.gz"] = making.archive_bytes(making.cifar_files("bin", CIFAR, LABELS))
LAST = "t10k-labels-idx1-ubyte.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        fault, content = self.server.faults.get(name), FILES[name.split("/")[-1]]
        self.server.asked.append(name)
        self.send_response(404 if fault == "absent" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"wrong": content[::-1], "cut": content[:9], "silent": content[:9]}.get(fault, content))
        if fault == "silent":
            self.server.silent.set()
            self.server.ending.wait(30)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.asked, server.silent, server.ending = {}, [], threading.Event(), threading.Event()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, download in DOWNLOADS.items():
            files = {file: hashlib.md5(FILES[file]).hexdigest() for file in download.files}
            address = f"http://127.0.0.1:{server.server_port}/"
            monkeypatch.setitem(DOWNLOADS, name, replace(download, addresses=(address,), files=files))
        before = set(threading.enumerate())
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.ending.set()
        server.shutdown()
        for thread in set(threading.enumerate()) - before:
            thread.join()


@pytest.mark.parametrize(
    ("name", "first_class", "counts"),
    [
        ("mnist", "0", (10, 10)),
        ("fashion-mnist", "T-shirt/top", (10, 10)),
        ("cifar10", "airplane", (50, 10)),
        ("cifar5", "automobile", (10, 5)),
    ],
)
def test_a_download_opens_and_is_not_repeated(server, tmp_path, capfd, name, first_class, counts):
    reports = []
    path = fetch(name, tmp_path / "new", Progress(reports.append))
    dataset = load_dataset(path)
    assert (dataset.name, dataset.classes[0]) == (DOWNLOADS[name].title, first_class)
    assert (len(dataset.train), len(dataset.test)) == counts
    assert reports[0].text == f"Downloading {dataset.name}"
    assert fetch(name, tmp_path / "new") == path
    assert server.asked == list(DOWNLOADS[name].files)
    assert list((tmp_path / "new").iterdir()) == [path]
    assert capfd.readouterr() == ("", "")


def test_cifar5_is_classes_1_to_5_of_two_batches_grouped(server, tmp_path):
    fetch("cifar10", tmp_path)
    folder = fetch("cifar5", tmp_path)
    assert len(server.asked) == 1
    assert sorted(path.name for path in folder.iterdir()) == ["labels_name.mat", "test_data.mat", "train_data.mat"]
    for file, pool in [("train_data.mat", range(20)), ("test_data.mat", range(50, 60))]:
        rows = [row for label in range(1, 6) for row in pool if LABELS[row] == label]
        saved = loadmat(folder / file, spmatrix=False)
        assert saved["Data"].dtype == saved["Label"].dtype == np.uint8
        assert np.array_equal(saved["Data"], making.planar(CIFAR[rows]))
        assert np.array_equal(saved["Label"], LABELS[rows, None])
    names = loadmat(folder / "labels_name.mat", spmatrix=False)["label_names"]
    assert [name.item() for (name,) in names] == making.CIFAR_NAMES[1:6]


@pytest.mark.parametrize(("fault", "message"), [("absent", "404"), ("wrong", "checksum"), ("cut", "connection")])
def test_a_failure_leaves_nothing(server, tmp_path, fault, message):
    server.faults[LAST] = fault
    with pytest.raises(NbguiError, match=f"Could not download MNIST.*{message}"):
        fetch("mnist", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["absent", "wrong", "cut"])
def test_the_second_address_is_tried_when_the_first_fails(server, tmp_path, monkeypatch, fault):
    download, archive = DOWNLOADS["cifar10"], "cifar-10-binary.tar.gz"
    addresses = (download.addresses[0], f"{download.addresses[0]}second/")
    monkeypatch.setitem(DOWNLOADS, "cifar10", replace(download, addresses=addresses))
    server.faults[archive] = fault
    assert (fetch("cifar10", tmp_path) / archive).read_bytes() == FILES[archive]
    assert server.asked == [archive, f"second/{archive}"]


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_download_goes_through_a_socks_proxy(server, tmp_path, scheme):
    with socks_proxy(scheme, server.server_port) as proxy:
        assert (fetch("mnist", tmp_path) / LAST).read_bytes() == FILES[LAST]
    assert proxy.relayed == len(server.asked)


@pytest.mark.parametrize(("scheme", "reason"), [("socks5", "not allowed"), ("socks", "SOCKS version")])
def test_a_proxy_that_refuses_or_is_of_an_unknown_kind_is_named_without_its_password(tmp_path, scheme, reason):
    with socks_proxy(scheme, None), pytest.raises(NbguiError, match=f"proxy {scheme}://127.*{reason}") as refusal:
        fetch("mnist", tmp_path)
    assert "secret" not in str(refusal.value)


def test_cancel_works_while_the_server_is_silent(server, tmp_path):
    server.faults[LAST] = "silent"
    with pytest.raises(Cancelled):
        fetch("mnist", tmp_path, Progress(cancel=server.silent))
    assert not list(tmp_path.iterdir())


def test_only_a_damaged_file_is_fetched_again(server, tmp_path):
    (fetch("mnist", tmp_path) / LAST).write_bytes(b"damaged")
    assert (fetch("mnist", tmp_path) / LAST).read_bytes() == FILES[LAST]
    assert server.asked[4:] == [LAST]


def test_refusals(server, tmp_path):
    with pytest.raises(NbguiError, match="The downloads are cifar5, cifar10, mnist, fashion-mnist"):
        fetch("imagenet", tmp_path)
    with pytest.raises(NbguiError, match="Could not save MNIST"):
        fetch("mnist", making.write(tmp_path, {"file": b""}) / "file")
    assert not server.asked
