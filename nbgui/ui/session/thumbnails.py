"""Thumbnails for the grids, decoded off the window's thread."""

from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage

from nbgui.core.base.errors import NbguiError
from nbgui.core.data.pictures import Pictures
from nbgui.core.pile.store import PileStore
from nbgui.core.pile.thumbnails import thumbnail
from nbgui.ui.qimage import to_qimage
from nbgui.ui.session.workspace import Workspace

TILE_SIDES = 64, 96, 144, 216

_DEFAULT_SIDE = 96
_LARGE_SIDE = 3072
_READ_SIDES = 96, 144, 224, 448
"""The sizes at which thumbnails are read. A tile takes the first that is large enough."""
_MOST_ENLARGED = 1.25
_CACHE_BYTES = 2**26
_MAX_PENDING = 200
_BATCH_SIZE = 6

_Key = tuple[Path, int]


class Thumbnails(QObject):
    """A least-recently-used cache of thumbnails, and the size of the tiles that show them."""

    ready = Signal()
    """More thumbnails can be had from `get`, so views should repaint."""
    resized = Signal()
    """`side`, the size of the tiles in every grid, has changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._jobs, self._preferences = workspace, workspace.jobs, workspace.preferences
        remembered = str(self._preferences.get("tile_side"))
        self.side = next((side for side in TILE_SIDES if str(side) == remembered), _DEFAULT_SIDE)
        self._cache: OrderedDict[_Key, QImage] = OrderedDict()
        self._bytes = 0
        self._pending: OrderedDict[_Key, tuple[Pictures, int]] = OrderedDict()
        # `get` is called while painting, when no job may start: its signals could paint again.
        self._decode_timer = QTimer(self, singleShot=True, interval=0)
        self._decode_timer.timeout.connect(self._decode)
        workspace.opened.connect(self._clear)

    def get(self, pictures: Pictures, row: int, side: int = _DEFAULT_SIDE) -> QImage | None:
        """Return a thumbnail for a tile of that size. If it must first be decoded, `ready` follows.

        Until then, one of another size stands in, or None. The image is null where the file can no longer be read.
        """
        wanted = side / _MOST_ENLARGED * max(each.devicePixelRatio() for each in QGuiApplication.screens())
        longest, path = next((each for each in _READ_SIDES if each >= wanted), _READ_SIDES[-1]), pictures.path(row)
        if path is None:
            return _read_image(pictures, row, longest)
        if (key := (path, longest)) in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        self._pending[key] = pictures, row
        self._pending.move_to_end(key)
        if len(self._pending) > _MAX_PENDING:
            self._pending.popitem(last=False)
        self._decode_timer.start()
        return next((self._cache[path, each] for each in reversed(_READ_SIDES) if (path, each) in self._cache), None)

    def read_large(
        self, pictures: Pictures, row: int, done: Callable[[QImage], object], side: int = _LARGE_SIDE
    ) -> None:
        """Read one picture in the background, at up to `side` pixels, and pass it to `done`.

        Of quick requests for one size, all but the last may be dropped.
        """
        self._jobs.start(f"picture of {side} pixels", lambda _: _read_image(pictures, row, side), done, latest=True)

    def resize_by(self, steps: int) -> None:
        """Make the tiles larger or, for negative steps, smaller, as far as `TILE_SIDES` goes."""
        side = TILE_SIDES[min(max(TILE_SIDES.index(self.side) + steps, 0), len(TILE_SIDES) - 1)]
        if side != self.side:
            self.side = side
            self._preferences.set("tile_side", side)
            self.resized.emit()
            self.ready.emit()

    def _decode(self) -> None:
        """Start decoding the latest requests, because the earlier ones may have scrolled away."""
        if self._pending and not self._jobs.busy("thumbnails"):
            batch, store = list(self._pending.items())[-_BATCH_SIZE:], PileStore.of(self._workspace.project)
            self._jobs.start(
                "thumbnails", lambda _: {key: _read_image(*at, key[1], store) for key, at in batch}, self._store
            )

    def _store(self, made: dict[_Key, QImage]) -> None:
        for key, image in made.items():
            self._pending.pop(key, None)
            self._bytes += image.sizeInBytes() * (key not in self._cache)
            self._cache[key] = image
        while self._bytes > _CACHE_BYTES and self._cache:
            self._bytes -= self._cache.popitem(last=False)[1].sizeInBytes()
        self.ready.emit()
        self._decode()

    def _clear(self) -> None:
        self._jobs.cancel("thumbnails")
        self._cache.clear()
        self._pending.clear()
        self._bytes = 0


def _read_image(pictures: Pictures, row: int, longest: int, store: PileStore | None = None) -> QImage:
    try:
        return to_qimage(thumbnail(pictures, row, longest, store))
    except NbguiError:
        return QImage()
