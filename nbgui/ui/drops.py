"""Dragging pictures within the window, and getting files from a drop or the clipboard."""

import base64
import binascii
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDrag, QImage, QPixmap
from PySide6.QtWidgets import QWidget

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.data.pictures import Pictures
from nbgui.core.io import pasted
from nbgui.ui.qimage import png_bytes


class DraggedPictures(QMimeData):
    """The MIME data of pictures dragged within the window. `own` says that they belong to the open data set."""

    def __init__(self, pictures: Pictures, rows: Sequence[int], own: bool) -> None:
        super().__init__()
        self.pictures, self.rows, self.own = pictures, rows, own
        self.setData("application/x-nbgui-pictures", b"")


def start_drag(source: QWidget, dragged: DraggedPictures, image: QImage | None) -> None:
    drag = QDrag(source)
    drag.setMimeData(dragged)
    if image is not None and not image.isNull():
        drag.setPixmap(QPixmap.fromImage(image.scaled(48, 48, Qt.AspectRatioMode.KeepAspectRatio)))
    drag.exec(Qt.DropAction.CopyAction)


def local_files(mime: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]


def may_hold_files(mime: QMimeData) -> bool:
    """Return whether the data looks like files or a picture, without storing or decoding it."""
    return mime.hasUrls() or mime.hasImage() or bool(_picture_formats(mime)) or mime.text().startswith("data:image/")


def files_of(mime: QMimeData) -> list[Path]:
    """Return the local files in the data or, failing those, its picture. Raise `NbguiError` if it has neither.

    A picture that comes without a file is stored in one, so that one decoder reads them all.
    """
    if files := local_files(mime):
        return files
    # The sender's own bytes come before Qt's decoding of them, which would lose the orientation.
    if content := next((data for name in _picture_formats(mime) if (data := bytes(mime.data(name).data()))), b""):
        return [pasted.store(content)]
    if mime.hasImage() and not (image := QImage(mime.imageData())).isNull():
        return [pasted.store(png_bytes(image))]
    address = mime.urls()[0].toString() if mime.urls() else mime.text().strip()
    if address.startswith("data:image/"):
        try:
            return [pasted.store(base64.b64decode(address.partition(";base64,")[2]))]
        except (binascii.Error, ValueError) as error:
            raise NbguiError(tr("That picture's data is damaged.")) from error
    if address.startswith(("http://", "https://")):
        raise NbguiError(tr("That is only a web address, and nbgui stays offline. Copy or save the picture itself."))
    raise NbguiError(tr("That holds no picture or file."))


def _picture_formats(mime: QMimeData) -> list[str]:
    wanted = ("image/png", "image/jpeg", "image/webp", "image/avif", "image/tiff", "image/gif", "image/bmp")
    return [name for name in mime.formats() if name in wanted]
