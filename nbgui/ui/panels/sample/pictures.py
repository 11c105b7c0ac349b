"""The picture as it was given, beside what the model saw."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from nbgui.core.base.language import tr
from nbgui.core.data.pictures import Pictures
from nbgui.ui.drops import DraggedPictures, start_drag
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.labels import Label, named, tip
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.picture_view import PictureView

_SIDE = 104


class GivenAndSeen(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.given, self.seen = (
            PictureView(tr("The picture as given"), _SIDE),
            PictureView(tr("What the model saw"), _SIDE),
        )
        self._seen_caption = Label(style="small")
        self.invert = named(QCheckBox(tr("Inverted")), "invertSwitch", tr("Inverted"))
        self.invert.setToolTip(tip(tr("The training pictures are light on dark, so dark on light is turned round")))
        fits = [(tr("Crop to fit"), "crop"), (tr("Pad to fit"), "pad")]
        self.fit = Choice(tr("Fit"), fits, lambda fit: session.selection.adjust(fit=fit))
        self._switches = boxed(row(self.fit, None, self.invert))
        pairs = (
            column(self.given, Label(tr("given"), "small"), spacing=0),
            column(self.seen, self._seen_caption, spacing=0),
        )
        for pair in pairs:
            pair.itemAt(1).setAlignment(Qt.AlignmentFlag.AlignHCenter)  # type: ignore[union-attr]
        self.setLayout(column(row(None, pairs[0], None, pairs[1], None), self._switches, spacing=2))
        self.given.setToolTip(tip(tr("Drag it onto a class to teach the model")))
        self.given.dragged.connect(self._drag)
        self.invert.clicked.connect(lambda on: session.selection.adjust(invert=on))
        session.selection.changed.connect(self._refresh)

    def _refresh(self) -> None:
        explanation = self._session.selection.picture
        if explanation is None:
            return
        query, frame = explanation.query, explanation.model.frame
        self.given.show_picture(explanation.given)
        self.seen.show_picture(explanation.seen.pixels)
        self._seen_caption.setText(tr("seen, {width}×{height}", width=frame.width, height=frame.height))
        self._switches.setVisible(query.truth is None or explanation.seen.inverted)
        self.fit.pick(query.fit or frame.fit)
        self.invert.setVisible(explanation.model.light_on_dark)
        self.invert.setChecked(explanation.seen.inverted)

    def _drag(self) -> None:
        query = self._session.selection.query
        if query is not None and isinstance(query.source, Pictures):
            dragged = DraggedPictures(query.source, [query.row], own=query.truth is not None)
            start_drag(self, dragged, self.given.image)
