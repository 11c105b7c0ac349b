"""Small pictures for whatever is on screen, decoded off the window's thread."""

from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage

from nbgui.core.base.errors import NbguiError
from nbgui.core.data.pictures import Pictures
from nbgui.ui.qimage import to_qimage
from nbgui.ui.session.workspace import Workspace

TILE_SIDES = 64, 96, 144, 216

_USUAL_SIDE = 96
_LARGE_SIDE = 3072
_KEPT_AT_USUAL_SIDE = 800
_WANTED = 200
_AT_ONCE = 6


class Thumbnails(QObject):
    ready = Signal()
    resized = Signal()
    """`side`, the size of the tiles in every grid, has changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._jobs, self._preferences = workspace.jobs, workspace.preferences
        remembered = str(self._preferences.get("tile_side"))
        self.side = next((side for side in TILE_SIDES if str(side) == remembered), _USUAL_SIDE)
        self._kept: OrderedDict[Path, QImage] = OrderedDict()
        self._wanted: OrderedDict[Path, tuple[Pictures, int]] = OrderedDict()
        # `get` is called while painting, when no job may start: its signals could paint again.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._decode)
        workspace.opened.connect(self._clear)

    def get(self, pictures: Pictures, row: int) -> QImage | None:
        """None until `ready`; a null image where the file can no longer be read."""
        path = pictures.path(row)
        if path is None:
            return _make(pictures, row, self._longest())
        if path in self._kept:
            self._kept.move_to_end(path)
            return self._kept[path]
        self._wanted[path] = pictures, row
        self._wanted.move_to_end(path)
        if len(self._wanted) > _WANTED:
            self._wanted.popitem(last=False)
        self._soon.start()
        return None

    def read_large(
        self, pictures: Pictures, row: int, done: Callable[[QImage], object], side: int = _LARGE_SIDE
    ) -> None:
        """Read one picture at up to that size. Of quick requests for one size, all but the last may be dropped."""
        self._jobs.start(f"picture of {side} pixels", lambda _: _make(pictures, row, side), done, latest=True)

    def resize_by(self, steps: int) -> None:
        """Make the tiles larger or, for negative steps, smaller, as far as `TILE_SIDES` goes."""
        side = TILE_SIDES[min(max(TILE_SIDES.index(self.side) + steps, 0), len(TILE_SIDES) - 1)]
        if side != self.side:
            self.side = side
            self._preferences.set("tile_side", side)
            self._clear()
            self.resized.emit()
            self.ready.emit()

    def _decode(self) -> None:
        """The latest wishes first, because the earlier ones may have scrolled away."""
        if self._wanted and not self._jobs.busy("thumbnails"):
            batch, longest = list(self._wanted.items())[-_AT_ONCE:], self._longest()
            self._jobs.start("thumbnails", lambda _: {path: _make(*at, longest) for path, at in batch}, self._keep)

    def _keep(self, made: dict[Path, QImage]) -> None:
        self._kept.update(made)
        for path in made:
            self._wanted.pop(path, None)
        while len(self._kept) > _KEPT_AT_USUAL_SIDE * (_USUAL_SIDE / self.side) ** 1.5:
            self._kept.popitem(last=False)
        self.ready.emit()
        self._decode()

    def _clear(self) -> None:
        self._jobs.cancel("thumbnails")
        self._kept.clear()
        self._wanted.clear()

    def _longest(self) -> int:
        return round(max(self.side, _USUAL_SIDE) * max(each.devicePixelRatio() for each in QGuiApplication.screens()))


def _make(pictures: Pictures, row: int, longest: int) -> QImage:
    try:
        return to_qimage(pictures.view(row, longest))
    except NbguiError:
        return QImage()
