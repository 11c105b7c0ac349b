"""The Distributions tab for a model of a table."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.explain.distributions import classes_to_show, column_chart, ranked
from nbgui.core.models.table.model import TableModel
from nbgui.ui.panels.distributions.curve_view import CurveView
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.curve_plot import CurvePlot
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.legend import Legend
from nbgui.ui.widgets.text import ElidedLabel, Label, tooltip_html

_CARDS_PER_PAGE = 4


class _Card(QWidget):
    """A small plot of one column, under its name and how well it separates the classes."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.separation = ElidedLabel(), ElidedLabel(style="small", hint=tr(wording.SEPARATION))
        self.plot = CurvePlot(tr("Column"), compact=True)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLayout(column(self.title, self.separation, (self.plot, 1), spacing=1))


class ColumnsView(QWidget):
    """A table's columns side by side, best at separating the classes first, with one of them enlarged."""

    def __init__(self, session: Session, curves: CurveView) -> None:
        super().__init__()
        self._session, self._curves = session, curves
        self._model: TableModel | None = None
        self._order: list[int] = []
        self.cards: list[_Card] = []
        self._cards = row()
        self.choice = Choice(tr("Enlarged column"), [], lambda _: self._draw(), 20)
        self._legend = Legend()
        self._holder = column()
        self._card_timer = QTimer(self)
        self._card_timer.timeout.connect(self._add_card)
        chooser = row(Label(tr("Enlarged")), self.choice, (self._legend, 1), spacing=10)
        self.setLayout(column((boxed(self._cards), 2), chooser, (self._holder, 3), spacing=8))

    def show_model(self, model: TableModel) -> None:
        self._holder.addWidget(self._curves)
        if len(self.cards) < _CARDS_PER_PAGE:
            self._card_timer.start()
        if model is not self._model:
            self._model, self._order = model, ranked([each.separation for each in model.columns]).tolist()
            names = [model.columns[index].name for index in self._order]
            self.choice.set_options((f"{rank}. {name}", name) for rank, name in enumerate(names, 1))
        self._draw()

    @property
    def _first_rank(self) -> int:
        """The rank of the first card. The cards show the page of columns on which the enlarged one lies."""
        return self.choice.currentIndex() // _CARDS_PER_PAGE * _CARDS_PER_PAGE

    def _add_card(self) -> None:
        """Make one more card. It is called once in each turn of the event loop, because a plot is slow to make."""
        self.cards.append(card := _Card())
        card.plot.clicked.connect(partial(self._enlarge, len(self.cards) - 1))
        card.hide()
        self._cards.addWidget(card, 1)
        if len(self.cards) == _CARDS_PER_PAGE:
            self._card_timer.stop()
            self._draw()

    def _enlarge(self, card: int) -> None:
        self.choice.setCurrentIndex(self._first_rank + card)

    def _draw(self) -> None:
        session, model, explanation = self._session, self._model, self._session.selection.row
        if model is None or model is not session.model or len(self.cards) < _CARDS_PER_PAGE:
            return
        found = explanation if explanation and explanation.model is model else None
        predictions = found.predictions if found else None
        labels, colours = classes_to_show(len(model.classes), predictions), session.colours(model.classes)
        self._legend.show_entries([model.classes[label] for label in labels], [colours[label] for label in labels])
        training = session.run.dataset.train if session.run else None
        for rank, card in enumerate(self.cards, self._first_rank):
            card.setVisible(rank < len(self._order))
            if rank < len(self._order):
                each, enlarged = model.columns[self._order[rank]], rank == self.choice.currentIndex()
                chart, value = column_chart(each, model.settings, training, found.row if found else None)
                card.title.setText(f"{rank + 1}. {each.name}")
                card.title.setToolTip(tooltip_html(each.name))
                card.title.set_tone("accent" if enlarged else "ink")
                card.separation.setText(tr("separates {share}", share=wording.percent(each.separation, 0)))
                card.plot.show_chart(chart, labels, colours, value, "")
                if enlarged:
                    self._curves.show_chart(chart, model.classes, colours, predictions, value, each.name)
