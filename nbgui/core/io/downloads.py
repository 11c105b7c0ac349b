"""Well-known data sets, downloaded on request."""

import logging
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.transfer import Transfer, connection_failure
from nbgui.core.base.wording import joined
from nbgui.core.io.arrays import cifar
from nbgui.core.io.arrays.variables import guarded_reader

_CHUNK_BYTES = 2**15
_CIFAR_ARCHIVE = "cifar-10-binary.tar.gz"
_CIFAR5_FILES = ("labels_name.mat", "test_data.mat", "train_data.mat")
_IDX_FILES = [f"{split}-{kind}-ubyte.gz" for split in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")]


@dataclass(frozen=True)
class Download:
    """A data set that can be downloaded. `files` gives each file's MD5 sum; the `addresses` are tried in order."""

    title: str
    megabytes: int
    addresses: tuple[str, ...]
    files: dict[str, str]
    classes: tuple[str, ...] = ()
    """The class names, where the files themselves only number the classes."""


def _idx_files(*sums: str) -> dict[str, str]:
    return dict(zip(_IDX_FILES, sums, strict=True))


_CIFAR = (
    ("https://www.cs.toronto.edu/~kriz/", "https://cave.cs.toronto.edu/kriz/"),
    {_CIFAR_ARCHIVE: "c32a1d4ab5d03f1284b67883e8d87530"},
)
DOWNLOADS = {
    "cifar5": Download("CIFAR-5", 170, *_CIFAR),
    "cifar10": Download("CIFAR-10", 170, *_CIFAR),
    "mnist": Download(
        "MNIST",
        12,
        ("https://ossci-datasets.s3.amazonaws.com/mnist/",),
        _idx_files(
            "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "d53e105ee54ea40749a09fcbcd1e9432",
            "9fb629c4189551a2d022fa330f9573f3",
            "ec29112dd5afa0611ce80d1b7f02629c",
        ),
    ),
    "fashion-mnist": Download(
        "Fashion-MNIST",
        31,
        ("http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",),
        _idx_files(
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
        ("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    ),
}


def fetch(name: str, folder: Path, progress: Progress = SILENT) -> Path:
    """Download the named data set unless it is there already, and return its own folder within `folder`.

    Its files appear there only once all are complete and checked.
    """
    if name not in DOWNLOADS:
        raise NbguiError(
            tr("There is no download called {name}. The downloads are {names}.", name=name, names=joined(DOWNLOADS))
        )
    download, target = DOWNLOADS[name], folder / name
    if name == "cifar5" and all((target / file).is_file() for file in _CIFAR5_FILES):
        return target
    try:
        kept = folder / "cifar10" if name == "cifar5" else target
        missing = [file for file, md5 in download.files.items() if not _is_intact(kept / file, md5)]
        if not missing and kept == target:
            return target
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=folder, ignore_cleanup_errors=True) as scratch:
            work = Path(scratch)
            transfer = Transfer(tr("Downloading {title}", title=download.title), download.megabytes * 10**6)
            transfer.run(lambda: _retrieve(download, missing, work, transfer), progress)
            if name == "cifar5":
                _write_cifar5((work if missing else kept) / _CIFAR_ARCHIVE, work, progress)
                (work / _CIFAR_ARCHIVE).unlink(missing_ok=True)
            if download.classes:
                (work / "class_names.txt").write_text("\n".join(download.classes), encoding="utf-8")
            target.mkdir(exist_ok=True)
            for file in sorted(work.iterdir()):
                file.replace(target / file.name)
    except OSError as error:
        raise NbguiError(
            tr(
                "Could not save {title} in {folder}: {reason}.",
                title=download.title,
                folder=folder,
                reason=error.strerror or error,
            )
        ) from error
    return target


def _is_intact(path: Path, md5: str) -> bool:
    import pooch

    return path.is_file() and pooch.file_hash(path, "md5") == md5


class _PoochProgress:
    """An adapter with the progress-bar interface that pooch expects, which passes its counts to a `Transfer`."""

    def __init__(self, transfer: Transfer) -> None:
        self.total = self._counted = 0
        self._transfer = transfer

    def update(self, size: int) -> None:
        self._counted += size
        self._transfer.count(size)

    def reset(self) -> None:
        """Take back what has been counted. pooch follows this with the file's whole size."""
        self.update(-self._counted)

    def close(self) -> None:
        pass


def _retrieve(download: Download, files: list[str], folder: Path, transfer: Transfer) -> None:
    """Download each file from the first address that gives it whole. If none does, raise the first one's error."""
    for file in files:
        refusals = []
        for address in download.addresses:
            try:
                _retrieve_file(download, address, file, folder, _PoochProgress(transfer))
                break
            except NbguiError as error:
                refusals.append(error)
        else:
            raise refusals[0]


def _retrieve_file(download: Download, address: str, file: str, folder: Path, bar: _PoochProgress) -> None:
    import pooch
    from requests import HTTPError, RequestException

    def receive(url: str, path: str, _: object) -> None:
        try:
            with ExitStack() as responses:
                hooks = {"response": lambda response, **_: responses.enter_context(response)}
                pooch.HTTPDownloader(bar, _CHUNK_BYTES, hooks=hooks)(url, path, None)
        except (RequestException, ValueError) as error:  # A proxy of an unknown kind is a ValueError.
            bar.reset()
            reason = error if isinstance(error, HTTPError) else connection_failure(error, url)
            text = tr("Could not download {title}: {reason}.", title=download.title, reason=reason)
            raise NbguiError(text) from error

    pooch.get_logger().setLevel(logging.WARNING)
    bar.update(0)
    try:
        pooch.retrieve(address + file, f"md5:{download.files[file]}", file, folder, downloader=receive)
    except ValueError as error:
        bar.reset()
        text = tr(
            "Could not download {title}: {file} arrived with the wrong checksum, and was discarded.",
            title=download.title,
            file=file,
        )
        raise NbguiError(text) from error


def _write_cifar5(archive: Path, folder: Path, progress: Progress) -> None:
    """Write CIFAR-10's classes 1 to 5 as MAT-files, grouped by class, from batches 1 and 2 and the test batch."""
    from scipy.io import savemat

    with guarded_reader(archive.name, progress) as reader:
        files = cifar.read_archive(archive, reader)
    splits = {"train_data.mat": ["data_batch_1.bin", "data_batch_2.bin"], "test_data.mat": ["test_batch.bin"]}
    for file, batches in splits.items():
        progress.step(tr("Writing {file}", file=file))
        data, labels = (np.concatenate([np.asarray(files[b][key]) for b in batches]) for key in ("data", "labels"))
        rows = np.concatenate([np.flatnonzero(labels == label) for label in range(1, 6)])
        savemat(folder / file, {"Data": np.asfortranarray(data[rows]), "Label": labels[rows, np.newaxis]})
    names = np.array(files["batches.meta.txt"]["label_names"], object)[1:6, np.newaxis]
    savemat(folder / "labels_name.mat", {"label_names": names})
