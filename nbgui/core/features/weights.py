"""Finding, downloading and checking the pretrained weights."""

import hashlib
import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from nbgui.core.base.errors import Cancelled, NbguiError, Remedy
from nbgui.core.base.language import tr
from nbgui.core.base.locations import bundled, cache_folder
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.transfer import Transfer, connection_failure
from nbgui.core.features.networks import NETWORKS, SMALL, HubFile, chosen_networks


def needs_download(settings: Settings) -> bool:
    """Return whether the settings ask for a network whose weights are neither in their folder nor downloaded."""
    return bool(missing_weights(settings))


def missing_weights(settings: Settings, *, for_words: bool = False) -> list[HubFile]:
    """Return the files that these settings need and that are not here. `for_words` includes a tokenizer."""
    if settings.features != "pretrained" and (settings.features != "auto" or settings.network is None):
        return []
    networks = chosen_networks(settings)
    files = [*networks, *(each.tokenizer for each in networks if for_words and each.tokenizer)]
    return [file for file in files if not is_here(settings.weights, file)]


def download_size(settings: Settings, *, for_words: bool = False) -> int:
    """Return how many megabytes the `missing_weights` have."""
    return sum(file.megabytes for file in missing_weights(settings, for_words=for_words))


def is_here(folder: str | None, network: HubFile) -> bool:
    """Return whether the file is in `folder` or among the downloads."""
    return weights_ready(folder, network) or weights_ready(None, network)


def weights_ready(folder: str | None = None, network: HubFile = SMALL) -> bool:
    """Return whether the weights are in `folder` or, given none, downloaded. Another network's do not count."""
    path, others = weights_file(folder, network), {each.file_size for each in NETWORKS.values() if each != network}
    return path.is_file() and path.stat().st_size not in others


def weights_file(folder: str | None = None, network: HubFile = SMALL) -> Path:
    """Return where the weights belong, in `folder` or else in the package or among the downloads. It may not exist."""
    if folder:
        return Path(folder).expanduser() / network.file_name
    if (own := bundled_folder(network) / network.file_name).is_file():
        return own
    return _repository_folder(network) / "snapshots" / network.revision / network.file_name


def bundled_folder(network: HubFile) -> Path:
    """Return where the packaged program keeps a network's files, if it holds them."""
    return bundled("weights", network.revision)


def find_weights(folder: str | None, network: HubFile) -> Path:
    """Return the weights in `folder` or else the downloaded ones. If absent they are refused, not downloaded."""
    for place in (folder, None):
        if weights_ready(place, network):
            return weights_file(place, network)
    message = tr(
        "This model needs the weights of {repository} ({megabytes} MB), which are not on this computer: "
        "training once with that network downloads them.",
        repository=network.repository,
        megabytes=network.megabytes,
    )
    raise NbguiError(message, Remedy("weights"))


def check_weights(path: Path, network: HubFile) -> None:
    """Refuse a file that is not exactly the published one."""
    try:
        status = path.stat()
        digest = _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise NbguiError(tr("Could not read {path}: {reason}.", path=path, reason=error.strerror)) from error
    if digest != network.sha256:
        raise NbguiError(
            tr(
                "{path} is damaged, or is not the weights of {repository}: replace or delete it.",
                path=path.resolve(),
                repository=network.repository,
            )
        )


@lru_cache(maxsize=4)
def _digest(path: Path, *_stamp: int) -> str:
    """Hash a file once for as long as it stays the same, for one checkpoint may hold two towers."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download_missing(files: Iterable[HubFile], folder: str | None, progress: Progress = SILENT) -> None:
    """Fetch those of the files that are neither in `folder` nor downloaded."""
    for file in files:
        if not is_here(folder, file):
            download_weights(progress, file)


def download_weights(progress: Progress = SILENT, network: HubFile = SMALL) -> None:
    """Fetch the weights unless they are here already. Cancelling does not wait for the server."""
    if weights_ready(None, network):
        return
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        message = tr(
            "Could not download {repository}, because the environment variable HF_HUB_OFFLINE forbids it.",
            repository=network.repository,
        )
        raise NbguiError(message, Remedy("weights"))
    title = tr("Downloading the pretrained weights ({megabytes} MB)", megabytes=network.megabytes)
    transfer, receiving = Transfer(title, network.file_size), threading.Event()
    try:
        transfer.run(partial(_download, network, transfer, receiving), progress)
    except Cancelled:
        raise
    except Exception as error:  # The hub's client, its HTTP library and the disk each have their own kinds.
        if isinstance(error, OSError) and error.errno:
            message = tr(
                "Could not save {title} in {folder}: {reason}.",
                title=network.repository,
                folder=_repository_folder(network).parent,
                reason=error.strerror,
            )
        else:
            message = tr(
                "Could not download {repository}: {reason}. "
                "To use a mirror, set the environment variable HF_ENDPOINT to its address.",
                repository=network.repository,
                reason=connection_failure(error, constants.ENDPOINT),
            )
        raise NbguiError(message, Remedy("weights")) from error
    finally:
        _remove_partial_files(network, received=receiving.is_set())


def _repository_folder(network: HubFile) -> Path:
    """Return the network's folder in the user's shared Hugging Face cache, or in nbgui's own under NBGUI_HOME."""
    # The hub reads this once, on import. Its Xet transfers run outside Python, where Cancel cannot stop them.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    name = f"models--{network.repository.replace('/', '--')}"
    if os.environ.get("NBGUI_HOME"):
        return cache_folder() / "hub" / name
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, name)


def _download(network: HubFile, transfer: Transfer, receiving: threading.Event) -> None:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Counter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})
            receiving.set()
            transfer.count(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            transfer.count(int(n or 0))

    # Else the hub tells the server which tools are in use, and keeps a list of such tools in the user's home.
    # Its environment variable would come too late for a program that has imported the hub already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    cache = _repository_folder(network).parent
    hf_hub_download(
        network.repository,
        network.file_name,
        revision=network.revision,
        cache_dir=cache,
        token=False,
        tqdm_class=Counter,
    )


def _remove_partial_files(network: HubFile, *, received: bool) -> None:
    """Remove what this download left, and what earlier ones did whose program was killed.

    The hub lets one program at a time receive a file. Until it was our turn, one that holds data may be another's.
    """
    for path in (_repository_folder(network) / "blobs").glob("*.incomplete"):
        with suppress(OSError):
            if received or not path.stat().st_size:
                path.unlink()
