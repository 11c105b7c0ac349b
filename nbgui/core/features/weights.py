"""Finding, downloading and checking the pretrained weights."""

import hashlib
import os
import threading
from concurrent.futures import Future, wait
from functools import lru_cache
from pathlib import Path
from typing import Any

from nbgui.core.base.errors import Cancelled, NbguiError
from nbgui.core.base.locations import cache_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.features.dinov2 import Network

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
WEIGHTS_MEGABYTES = 88

_FILE = "model.safetensors"
_TASK = f"Downloading the pretrained weights ({WEIGHTS_MEGABYTES} MB)"


def weights_ready(folder: str | None = None) -> bool:
    """Whether the weights are in that folder or, given none, have been downloaded."""
    return weights_file(folder).is_file()


def weights_file(folder: str | None = None) -> Path:
    if folder:
        return Path(folder).expanduser() / _FILE
    return _hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION / _FILE


def download_weights(progress: Progress = SILENT) -> None:
    """Fetch the weights unless they are here already. Cancelling does not wait for the network."""
    if weights_ready():
        return
    received = [0]
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            _download(received, progress)
            outcome.set_result(None)
        except Exception as error:  # The hub's client, its HTTP library and the disk each have their own kinds.
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not wait([outcome], timeout=0.1).done:
        progress.step(_TASK, received[0] // 10**6, WEIGHTS_MEGABYTES)
    error = outcome.exception()
    if isinstance(error, Cancelled):
        raise error
    if error:
        raise NbguiError(
            f"Could not download {REPOSITORY} ({type(error).__name__}): check the connection and the free space, "
            f"or give --weights a folder that holds its {_FILE}."
        ) from error


def load_network(folder: str | None) -> Network:
    """From that folder or, if it has no weights, from the download. Never uses the network."""
    path = weights_file(folder) if weights_ready(folder) else weights_file()
    try:
        return _load(path, path.stat().st_mtime_ns)
    except FileNotFoundError as error:
        raise NbguiError(
            f"This model needs the weights of {REPOSITORY} ({WEIGHTS_MEGABYTES} MB), which are not on this computer: "
            "train once with --features pretrained to download them, or give --weights their folder."
        ) from error
    except OSError as error:
        raise NbguiError(f"Could not read {path}: {error.strerror}.") from error


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> Network:
    from safetensors.numpy import load_file

    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise NbguiError(
                f"{path.resolve()} is damaged, or is not the weights of {REPOSITORY}: replace or delete it."
            )
    return Network(load_file(path))


def _hub_cache() -> Path:
    """The cache that all of the user's Hugging Face programs share, unless NBGUI_HOME keeps nbgui apart."""
    # The hub reads this once, on import. Its Xet transfers run outside Python, where Cancel cannot stop them.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    if os.environ.get("NBGUI_HOME"):
        return cache_folder() / "hub"
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE)


def _download(received: list[int], progress: Progress) -> None:
    cache = _hub_cache()
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Counter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            received[0] = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            received[0] += int(n or 0)
            progress.check()

    hf_hub_download(REPOSITORY, _FILE, revision=REVISION, cache_dir=cache, token=False, tqdm_class=Counter)
