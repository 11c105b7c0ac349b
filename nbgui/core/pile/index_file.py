"""Keeping the arrays of a pile's index in its store. The embeddings are read through a memory map."""

import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from nbgui.core.base.atomic import atomic_write
from nbgui.core.base.errors import NbguiError
from nbgui.core.base.types import Floats32
from nbgui.core.io.model_file import DAMAGE, read_document, write_document


def write_index(folder: Path, name: str, embeddings: Floats32, parts: Mapping[str, Any]) -> None:
    """Store an index in place of any earlier one. If that fails, it is built again the next time."""
    with suppress(NbguiError, OSError):
        for earlier in folder.glob("index-*"):
            with suppress(OSError):  # Windows keeps a file that another program has mapped.
                earlier.unlink()
        with atomic_write(folder / f"index-{name}.npy") as file:
            np.save(file, embeddings)
        write_document(folder / f"index-{name}.zip", {**parts, "checksum": zlib.crc32(embeddings.data)})


def read_index(folder: Path, name: str) -> tuple[Floats32, dict[str, Any]] | None:
    """Return the embeddings and the other parts of the index of that name, or None if it is absent or damaged."""
    with suppress(*DAMAGE), zipfile.ZipFile(folder / f"index-{name}.zip") as archive:
        parts, embeddings = read_document(archive), np.asarray(np.load(folder / f"index-{name}.npy", mmap_mode="r"))
        if parts.pop("checksum") == zlib.crc32(embeddings.data):
            return embeddings, parts
    return None
