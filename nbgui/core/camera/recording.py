"""Keeping the frames that are worth learning from."""

import io
import uuid
from datetime import datetime
from pathlib import Path

import numpy as np

from nbgui.core.base.atomic import replacing
from nbgui.core.base.types import Pixels
from nbgui.core.data.resizing import to_image

MOST_FRAMES = 300

_CELLS = 24
_CHANGED_LEVELS = 14
_LEAST_CHANGED_SHARE = 0.02
_JPEG_QUALITY = 92


class Recording:
    """The frames of one press of a button, held in memory until they are saved.

    A frame is kept only if it differs from every frame kept so far. Frames are compared as coarse grids of mean
    colours, in which a sensor's noise averages out.
    """

    def __init__(self) -> None:
        self.name = f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}"
        self._grids = np.empty((0, _CELLS, _CELLS, 3), np.int16)
        self._files: list[bytes] = []

    def __len__(self) -> int:
        return len(self._files)

    @property
    def is_full(self) -> bool:
        return len(self) >= MOST_FRAMES

    def offer(self, pixels: Pixels) -> bool:
        """Keep the frame unless it hardly differs from one already kept, and say whether it was kept."""
        from PIL import Image

        image = to_image(pixels).convert("RGB")
        grid = np.asarray(image.resize((_CELLS, _CELLS), Image.Resampling.BOX), np.int16)
        changed = np.abs(self._grids - grid).max(axis=3) > _CHANGED_LEVELS
        if self.is_full or (changed.mean(axis=(1, 2)) < _LEAST_CHANGED_SHARE).any():
            return False
        image.save(file := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
        self._grids = np.concatenate([self._grids, grid[None]])
        self._files.append(file.getvalue())
        return True

    def save(self, folder: Path) -> list[Path]:
        """Write the frames to a new folder inside that one, and return their paths."""
        paths = [folder / self.name / f"{self.name[-6:]}-{number:03}.jpg" for number in range(1, len(self) + 1)]
        for path, content in zip(paths, self._files, strict=True):
            with replacing(path) as file:
                file.write(content)
        return paths
