"""The `.nbmodel` file: a zip of `manifest.json` and `.npy` arrays. `docs/stored-files.md` describes it."""

import io
import json
import math
import zipfile
import zlib
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any, get_args

import numpy as np

from nbgui import __version__
from nbgui.core.base import limits
from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.settings import Fit, Priors, Settings, Variance
from nbgui.core.data.conventions import RELEASE_1, Conventions
from nbgui.core.models.model import Model
from nbgui.core.models.picture.model import PictureModel
from nbgui.core.models.table.model import TableModel

MODEL_SUFFIX = ".nbmodel"
FORMAT_VERSION = 2

_MANIFEST = "manifest.json"
_ARRAY = "$array"
_KINDS: dict[str, type[Model]] = {PictureModel.kind: PictureModel, TableModel.kind: TableModel}
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write the model. If that fails, an earlier file of the same name is left whole."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"nbgui {__version__}",
        "kind": model.kind,
        "classes": model.classes,
        "settings": {name: value for name, value in asdict(model.settings).items() if name != "weights"},
        "conventions": asdict(model.conventions),
        "state": model.state(),
    }
    write_document(Path(path), manifest)


def write_document(path: Path, manifest: dict[str, Any]) -> None:
    """Write a zip of JSON, with each of its arrays as a member of its own."""
    arrays: dict[str, np.ndarray] = {}

    def put_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = value
        return {_ARRAY: name}

    text = json.dumps(manifest, default=put_aside, indent=1)
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, text)
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        _check_size(archive, path)


def load_model(path: str | PathLike[str], weights: str | None = None) -> Model:
    """Load a model from a `.nbmodel` file.

    Parameters
    ----------
    path : str or path-like
        The model file.
    weights : str, optional
        A folder that holds the pretrained weights, in place of the download.

    Returns
    -------
    Model
        The trained model, with `classes`, `settings` and `predict(source)`.

    Raises
    ------
    NbguiError
        If the file is missing, damaged, too large, or from a newer nbgui.
    """
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise NbguiError(tr("Could not open {path}: {reason}.", path=path, reason=error.strerror)) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size(archive, path)
            return _read(archive, path, weights)
    except DAMAGE as error:
        raise NbguiError(tr("{name} is damaged, or is not an nbgui model.", name=path.name)) from error


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.MODEL_BYTES:
        raise NbguiError(
            tr(
                "{name} takes {size:.1f} GiB; the limit is {limit:g} GiB.",
                name=path.name,
                size=size / 2**30,
                limit=limits.MODEL_BYTES / 2**30,
            )
        )


def read_document(archive: zipfile.ZipFile) -> dict[str, Any]:
    """Return what `write_document` wrote. Damage raises one of `DAMAGE`."""
    unread = set(archive.namelist())

    def fetch(value: dict[str, Any]) -> Any:
        if value.keys() != {_ARRAY}:
            return value
        unread.remove(value[_ARRAY])  # An array named twice would get past the size limit.
        return _array(archive.read(value[_ARRAY]))  # Reading the member whole is what checks its CRC.

    return json.loads(archive.read(_MANIFEST), object_hook=fetch)


def _read(archive: zipfile.ZipFile, path: Path, weights: str | None) -> Model:
    if json.loads(archive.read(_MANIFEST))["format_version"] > FORMAT_VERSION:
        raise NbguiError(tr("{name} was saved by a newer nbgui: upgrade to open it.", name=path.name))
    manifest = read_document(archive)
    classes = tuple(manifest["classes"])
    if not 2 <= len(classes) <= limits.CLASSES or not all(isinstance(name, str) for name in classes):
        raise ValueError("classes")
    if manifest["format_version"] > 1:
        stored, conventions = manifest["settings"], Conventions(**manifest["conventions"])
    else:
        stored, conventions = _migrate_settings(manifest["settings"]), RELEASE_1
    model = _KINDS[manifest["kind"]].from_state(classes, Settings(**stored, weights=weights), manifest["state"])
    return replace(model, conventions=conventions, file=path.absolute())


def _array(content: bytes) -> np.ndarray:
    """Parse a `.npy` file. A header that claims more than is there is damage, and must not pass for lack of memory."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * dtype.itemsize > len(content):
        raise ValueError("an array is shorter than its header says")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _migrate_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings of a version 1 file, with each unknown value replaced by the one that it acted as."""
    acted_as = {"variance": (Variance, "mle"), "priors": (Priors, "equal"), "fit": (Fit, "crop")}
    words = {name: word for name, (known, word) in acted_as.items() if settings[name] not in get_args(known)}
    return settings | words | {name: bool(settings[name]) for name in ("lda", "calibrate")}
