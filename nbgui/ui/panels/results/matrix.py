"""Which class was taken for which."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.models.metrics import Metrics
from nbgui.core.review.ordering import Filter
from nbgui.ui.session import Session
from nbgui.ui.theme import tone
from nbgui.ui.widgets.labels import named, styled
from nbgui.ui.widgets.plot import show_export_menu
from nbgui.ui.widgets.text_table import Cell, Index, TextTable

_IN_VIEW = 12
_CENTRE = Qt.AlignmentFlag.AlignHCenter


class ConfusionMatrix(TextTable):
    """Rows are true classes."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Confusion matrix"))
        named(self, "confusionMatrix", tr("Confusion matrix"))
        self._session = session
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setFont(styled(self.font(), "small"))
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setHighlightSections(False)
        self.verticalHeader().setMaximumWidth(150)
        self.verticalHeader().show()
        self.clicked.connect(self._filter)
        self.activated.connect(self._filter)

    def show_metrics(self, classes: Sequence[str], metrics: Metrics) -> None:
        shares, colours = metrics.shares, self._session.colours(classes)

        def cell(true: int, said: int) -> Cell:
            count = int(metrics.confusion[true, said])
            hint = tr(
                "{count:,} of {true} taken for {said}: {share}",
                count=count,
                true=classes[true],
                said=classes[said],
                share=wording.percent(shares[true, said]),
            )
            fill = tone("accent" if true == said else "bad", round(170 * shares[true, said]))
            return Cell(str(count), hint, fill=fill, tone=None if count else "muted", bold=true == said, align=_CENTRE)

        columns = [Cell(name, tr("Predicted: {name}", name=name), align=_CENTRE) for name in classes]
        rows = [
            Cell(name, tr("True: {name}", name=name), colour) for name, colour in zip(classes, colours, strict=True)
        ]
        self.cells.fill(columns, len(classes), cell, rows)
        fits = len(classes) <= _IN_VIEW
        self.horizontalHeader().setDefaultSectionSize(72)
        self.horizontalHeader().setSectionResizeMode(
            QHeaderView.ResizeMode.Stretch if fits else QHeaderView.ResizeMode.Fixed
        )
        self.fit_height(_IN_VIEW)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_export_menu(self, event)

    def _filter(self, index: Index) -> None:
        self._session.test_filtered.emit(Filter(true=index.row(), predicted=index.column()))
