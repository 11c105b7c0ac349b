"""The evidence for one class against another: a heat map for a picture, a waterfall for a row."""

from collections.abc import Sequence
from itertools import chain, repeat

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from nbgui.core.base import wording
from nbgui.core.base.language import tr
from nbgui.core.explain import heatmap
from nbgui.core.explain.evidence import WaterfallStep
from nbgui.ui.session import Session
from nbgui.ui.theme import evidence_colours, rgb, tone
from nbgui.ui.widgets.chart_export import show_export_menu
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.legend import EvidenceScale
from nbgui.ui.widgets.picture_view import PictureView
from nbgui.ui.widgets.text import ElidedLabel, Label, named, styled, tooltip_html
from nbgui.ui.widgets.text_table import Cell, TextTable, number_cell

_BAR_HEIGHT = 8
_MAX_STEPS = 12
_MAP_SIDE = 156


class Waterfall(QWidget):
    """A waterfall chart of the terms of the log-odds: each bar starts where the last one ended."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Waterfall"))
        self.setFont(styled(self.font(), "small"))
        self.steps: Sequence[WaterfallStep] = ()
        self._colours: Sequence[QColor] = ()

    def show_steps(self, steps: Sequence[WaterfallStep], in_favour: QColor, against: QColor) -> None:
        self.steps, self._colours = steps, (in_favour, against)
        self.setAccessibleDescription(wording.joined(f"{step.title}: {wording.signed(step.value)}" for step in steps))
        self.setFixedHeight(len(steps) * self._row_height)
        self.update()

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + _BAR_HEIGHT + 3

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_export_menu(self, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        ends = [0.0, *(end for step in self.steps for end in (step.start, step.end))]
        scale = (self.width() - 4) / (max(ends) - min(ends) or 1)
        metrics = self.fontMetrics()

        def x(log_odds: float) -> float:
            return 2 + (log_odds - min(ends)) * scale

        with QPainter(self) as painter:
            for index, step in enumerate(self.steps):
                words = QRectF(0, index * self._row_height, self.width(), metrics.height())
                amount = wording.signed(step.value)
                room = self.width() - metrics.horizontalAdvance(amount) - 8
                painter.setPen(tone("ink"))
                title = metrics.elidedText(step.title, Qt.TextElideMode.ElideRight, room)
                # On the baseline, since a taller fallback font, as for Chinese, would sink into the bar.
                painter.drawText(0, round(words.top()) + metrics.ascent(), title)
                painter.drawText(words, Qt.AlignmentFlag.AlignRight, amount)
                painter.fillRect(QRectF(0, words.bottom(), self.width(), _BAR_HEIGHT), tone("track"))
                left, right = sorted((x(step.start), x(step.end)))
                painter.fillRect(
                    QRectF(left, words.bottom(), max(right - left, 1.5), _BAR_HEIGHT), self._colours[step.value < 0]
                )
                painter.drawLine(QLineF(x(0), words.bottom() - 1, x(0), words.bottom() + _BAR_HEIGHT + 1))


class EvidencePanel(QWidget):
    """A panel that shows the selected sample's evidence for one chosen class (`label`) against another (`versus`)."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.label = Choice(tr("Evidence for"), [], lambda name: self._compare(name, None), 5)
        self.versus = Choice(tr("Evidence against"), [], lambda name: self._compare(None, name), 5)
        self.map = named(PictureView("", _MAP_SIDE, pointable=True), "evidenceMap", tr("Evidence map"))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(85)
        self.opacity.setAccessibleName(tr("Opacity of the map"))
        self.scale = EvidenceScale()
        hint = Label(tr("Click a place to see its curves."), "small", wrap=True)
        side = column(self.scale, None, hint, None, ElidedLabel(tr("Opacity"), "small"), self.opacity, spacing=0)
        self.sums = TextTable(tr("How the evidence adds up"))
        self.sums.make_plain()
        self._for_picture = boxed(column(row(self.map, (side, 1)), self.sums, spacing=4))
        self.waterfall = Waterfall()
        self.waterfall.setToolTip(tooltip_html(tr("Log-odds: each bar starts where the last one ended")))
        pair = row((self.label, 1), Label(tr("against"), "small"), (self.versus, 1))
        layout = column(pair, self._for_picture, self.waterfall, None)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)
        self.map.set_opacity(self.opacity.value() / 100)
        self.opacity.valueChanged.connect(lambda value: self.map.set_opacity(value / 100))
        self.map.pointed.connect(lambda y, x: self.map.mark((y, x, 1, 1)))
        self.map.activated.connect(self._open_curves)
        session.model_changed.connect(self._offer_classes)
        session.selection.changed.connect(self._refresh)

    def _offer_classes(self) -> None:
        classes = self._session.model.classes if self._session.model else ()
        for choice in (self.label, self.versus):
            choice.set_options(((name, name) for name in classes), self._session.colours(classes))

    def _compare(self, label: str | None, versus: str | None) -> None:
        """Change one side of the comparison. Choosing the class that is on the other side swaps the two."""
        if (explanation := self._session.selection.explanation) is not None:
            before = [
                explanation.model.classes[index] for index in (explanation.evidence.label, explanation.evidence.versus)
            ]
            pair = [label or before[0], versus or before[1]]
            label, versus = reversed(before) if pair[0] == pair[1] else pair
            self._session.selection.adjust(label=label, versus=versus)

    def _refresh(self) -> None:
        explanation, picture = self._session.selection.explanation, self._session.selection.picture
        steps = explanation.steps(_MAX_STEPS) if explanation else ()
        self._for_picture.setVisible(picture is not None)
        self.waterfall.setVisible(bool(steps))
        if explanation is None:
            return
        names = [
            explanation.model.classes[index] for index in (explanation.evidence.label, explanation.evidence.versus)
        ]
        colours = evidence_colours(*self._session.colours(names), on_panel=picture is None)
        self.label.set_value(names[0])
        self.versus.set_value(names[1])
        if picture is None:
            self.waterfall.show_steps(steps, *colours)
            return
        found = picture.evidence
        self.map.show_picture(
            heatmap.faded(picture.backdrop), heatmap.evidence_layer(found.evidence, *map(rgb, colours))
        )
        self.map.mark(None)
        self.scale.show_scale(names, colours, heatmap.evidence_scale(found.evidence))
        lines = [
            [Cell(title, hint, tone="muted"), number_cell(wording.signed(value), hint)]
            for (title, value), hint in zip(picture.terms(), chain(_term_tooltips(*names), repeat("")), strict=False)
        ]
        hint = tr(
            "The log of the odds of {label} against {versus}: exactly the sum of the lines above",
            label=names[0],
            versus=names[1],
        )
        lines.append([Cell(tr("Log-odds"), hint, bold=True), number_cell(wording.signed(found.log_odds), hint, True)])
        self.sums.show_rows([Cell(""), Cell("")], lines)
        self.sums.fit_height(len(lines))

    def _open_curves(self, y: int, x: int) -> None:
        if explanation := self._session.selection.picture:
            self._session.selection.feature_opened.emit(*explanation.evidence.strongest(y, x))


def _term_tooltips(label: str, versus: str) -> list[str]:
    """Return the tooltips for the first terms of a picture's log-odds, in their order."""
    return [
        tr("Above zero speaks for {label}, and below zero for {versus}", label=label, versus=versus),
        tr("The prior: a class with more training pictures starts ahead"),
        tr(
            "What the model would make of the average training picture. It is the same for every picture, "
            "and the map shows how this one differs from that average"
        ),
    ]
