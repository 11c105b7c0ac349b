"""Lesson 1: from conditional probability to Bayes' rule."""

from collections.abc import Iterator

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QHeaderView

from nbgui.core.base.language import tr, tr_in
from nbgui.core.data.table import Table
from nbgui.core.lessons.samples import load_sample, sample_words
from nbgui.core.lessons.tennis import CountedDays, Forecast, weather_values
from nbgui.ui.panels.learn.lesson import Lesson, Paragraph
from nbgui.ui.panels.learn.parts import class_colours
from nbgui.ui.theme import class_colour, tone
from nbgui.ui.widgets.bars import ProbabilityBars
from nbgui.ui.widgets.controls import Choice
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, tooltip_html
from nbgui.ui.widgets.text_table import Cell, TextTable
from nbgui.ui.widgets.working_table import WorkingTable

_TODAY = ("Sunny", "Cool", "High", "Strong")
_OUTLOOK_LINE, _LIKELIHOOD_LINE, _EVIDENCE_LINE = 1, 5, 7


class TennisLesson(Lesson):
    def build(self) -> Iterator[None]:
        self._dataset = load_sample("tennis")
        self._line, self._label = _OUTLOOK_LINE, 0
        self.weather = {
            name: Choice(name, [*zip(values, values, strict=True), (tr("unknown"), "")], lambda value: self.refresh())
            for name, values in weather_values(self._dataset).items()
        }
        for choice, value in zip(self.weather.values(), _TODAY, strict=True):
            choice.set_value(sample_words().get(value, value))
        self.smoothing = Choice(
            tr("Smoothing"), [(tr_in("smoothing", "none"), 0.0), (tr("add 1"), 1.0)], lambda alpha: self.refresh()
        )
        self.smoothing.setToolTip(tooltip_html(tr("Laplace smoothing: add 1 to every count")))
        self.days = TextTable(tr("The fourteen days"))
        self.days.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.working = WorkingTable()
        self.working.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.working.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.working.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.working.selectionModel().currentChanged.connect(self._explain_cell)
        self.sentence = Label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.bars = ProbabilityBars()
        self.terms = [(Label(style="muted"), Label(style="title")) for _ in range(4)]

        choices = [*self.weather.values(), self.smoothing]
        *weather, smoothing = (column(Label(each.accessibleName(), "small"), each, spacing=1) for each in choices)
        controls = row(*weather, None, smoothing, spacing=10)
        left = column(
            Label(tr("Fourteen days"), "heading", hint=tr("Grey: the days looked at. Coloured: the days counted.")),
            self.days,
            None,
        )
        right = column(Label(tr("Today: click any figure"), "heading"), self.working, (self.sentence, 1), self.bars)
        yield
        self.arrange(
            self._paragraphs(),
            column(controls, row(left, (right, 1), spacing=10), None, self._rule(), None, spacing=12),
        )

    def refresh(self) -> None:
        weather = {name: choice.value for name, choice in self.weather.items()}
        self._forecast = Forecast(self._dataset, weather, self.smoothing.value)
        classes = self._dataset.classes
        self.working.show_working(self._forecast.working, classes, class_colours(classes))
        self.working.setMinimumWidth(_fit_to_contents(self.working))
        for place in range(1, len(classes) + 1):
            self.working.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.working.setCurrentIndex(self.working.cells.index(self._line, self._label + 1))
        self.bars.show_bars(classes, self._forecast.probabilities, class_colours(classes))

    def open_data(self) -> None:
        self.session.open("tennis", settings=self._forecast.settings)

    def _paragraphs(self) -> list[Paragraph]:
        return [
            Paragraph(
                tr("Count"),
                tr(
                    "P(Sunny | No) means: look only at the No days, and see how many were sunny. Click a fraction to "
                    "light up the days that it counts."
                ),
                lambda: self._set(("Sunny", "", "", ""), _OUTLOOK_LINE),
            ),
            Paragraph(
                tr("Turn it round"),
                tr(
                    "We want P(No | weather), the posterior. Bayes’ rule builds it from the prior, how common "
                    "No is, and "
                    "the likelihood, how common this weather is on No days. The naive step is to multiply the columns "
                    "as if they were unrelated."
                ),
                lambda: self._set(_TODAY, _LIKELIHOOD_LINE),
            ),
            Paragraph(
                tr("Divide, or don’t"),
                tr(
                    "The evidence is the sum of the two products. It makes them add up to 1, and cannot change "
                    "the winner."
                ),
                lambda: self._set(_TODAY, _EVIDENCE_LINE),
            ),
            Paragraph(
                tr("Beware of zero"),
                tr(
                    "No overcast day was a No, and that one zero silences the other columns. Smoothing adds 1 to every "
                    "count, so that “never seen” becomes “rare”. Try it."
                ),
                lambda: self._set(("Overcast", *_TODAY[1:]), _OUTLOOK_LINE),
            ),
        ]

    def _rule(self) -> QGridLayout:
        grid, centre = QGridLayout(), Qt.AlignmentFlag.AlignCenter
        grid.setVerticalSpacing(0)
        names = tr("Prior"), tr("Likelihood"), tr_in("the divisor in Bayes’ rule", "Evidence"), tr("Posterior")
        for place, (name, (symbol, value)) in enumerate(zip(names, self.terms, strict=True)):
            for line, label in enumerate((Label(name, "heading"), value, symbol)):
                grid.addWidget(label, line, 2 * place, centre)
            grid.setColumnStretch(2 * place, 1)
        for place, sign in enumerate("×÷="):
            grid.addWidget(Label(sign, "title"), 1, 2 * place + 1, centre)
        return grid

    def _set(self, weather: tuple[str, ...], line: int) -> None:
        for choice, value in zip(self.weather.values(), weather, strict=True):
            choice.set_value(sample_words().get(value, value))
        self.smoothing.set_value(0.0)
        self._line, self._label = line, 0
        self.refresh()

    def _explain_cell(self, index: QModelIndex) -> None:
        """Show the days and the terms of Bayes' rule behind the current cell of the working."""
        if not index.isValid():
            return
        self._line, self._label = index.row(), index.column() - 1 if index.column() else self._label
        count = self._forecast.count(self._line, self._label)
        self.sentence.setText(count.sentence)
        self._show_days(count)
        name = self._dataset.classes[self._label]
        forms = (
            f"P({name})",
            tr("P(weather | {label})", label=name),
            tr("P(weather)"),
            tr("P({label} | weather)", label=name),
        )
        for (symbol, value), form, text in zip(self.terms, forms, self._forecast.rule(self._label), strict=True):
            symbol.setText(form)
            value.setText(text)

    def _show_days(self, count: CountedDays) -> None:
        table, labels = self._dataset.train.source, self._dataset.train.labels
        assert isinstance(table, Table)
        names = list(self.weather)

        def cell(day: int, place: int) -> Cell:
            is_class = place == len(names)
            text = self._dataset.classes[labels[day]] if is_class else table.require(names[place]).cell(day)
            if count.counted[day]:
                decides = is_class or names[place] in count.columns
                return Cell(text, fill=class_colour(labels[day], 130 if decides else 55))
            return Cell(text, fill=tone("muted", 55)) if count.among[day] else Cell(text, tone="muted")

        short = {sample_words()["Temperature"]: tr_in("play tennis", "Temp.")}
        headers = [Cell(short.get(name, name), name) for name in (*names, tr_in("play tennis", "Play"))]
        self.days.show_cells(headers, len(table), cell, stretch=None)
        self.days.setFixedWidth(_fit_to_contents(self.days))


def _fit_to_contents(table: TextTable) -> int:
    """Fit the table's height and columns to its cells, and return the width that it needs."""
    header = table.horizontalHeader()
    widths = [max(table.sizeHintForColumn(place), header.sectionSizeHint(place)) for place in range(header.count())]
    for place, width in enumerate(widths):
        header.resizeSection(place, width + 2)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.fit_height(table.cells.rowCount())
    return sum(widths) + 2 * (len(widths) + table.frameWidth())
