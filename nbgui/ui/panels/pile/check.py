"""The view of the spot check: pictures drawn at random to label, and then what they show."""

from PySide6.QtCore import Qt, Signal

from nbgui.core.base.language import tr, tr_count
from nbgui.core.pile import status_text, worklist
from nbgui.core.pile.spot_check import CHECK_SIZE, Estimate, draw_check, lacking_cover
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour
from nbgui.ui.panels.pile.views import PileView, Shape
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, escape_mnemonics, named
from nbgui.ui.widgets.text_table import Cell, TextTable, number_cell

_ROWS_SHOWN = 6


class CheckView(PileView):
    """While pictures wait for a label, the grid lists them without predictions. Afterwards it lists the mistakes."""

    find_wanted = Signal(int)
    """The user wants to look for the pictures of that class."""

    def __init__(self, session: Session, grid: PileGrid) -> None:
        super().__init__(session, grid)
        self._shows_mistakes, self._passed_over = False, worklist.NO_ROWS
        self.draw_button = button("", self._draw, tr("Enter"))
        self.find_button = button("", lambda: self.find_wanted.emit(self._class_to_find()))
        self.advice = Label(wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.counts = named(TextTable(tr("Pictures in each class")), "classCounts", tr("Pictures in each class"))
        self.counts.use_small_font()
        self.counts.selectionModel().selectionChanged.connect(self._name_find_button)
        top = row((self.hint, 1), self.find_button, self.draw_button)
        self.setLayout(column(top, row((self.counts, 1), (self.advice, 1), spacing=10)))
        self.pile.labelled.connect(self._update)
        self.pile.results_changed.connect(self._update)

    @property
    def shape(self) -> Shape:
        return "grid" if self._shows_mistakes else "single"

    @property
    def when_empty(self) -> str:
        return tr("Press Enter to draw the pictures.")

    def follow_filter(self) -> None:
        """Do nothing, for the spot check covers the whole pile."""

    def enter(self) -> None:
        self._shows_mistakes = False
        self.grid.show_rows_of_pile(self.pile.unchecked)
        self._update()

    def advance(self, handled: list[int]) -> None:
        ahead = worklist.still_to_label(self.pile.labels, self.grid.rows, handled[-1] + 1)
        if len(ahead):
            self.grid.go_to(int(ahead[0]))
        else:
            self.grid.clearSelection()
        self._update()

    def handle_enter(self) -> bool:
        if not self.grid.count or self._shows_mistakes:
            self._draw()
        return True

    def _draw(self) -> None:
        project = self.session.project
        if project is not None and len((draw := draw_check(project.labels, project.samples.draws)).rows):
            self.session.teaching.draw_check(draw)
            self._shows_mistakes = False
            self.grid.show_rows_of_pile(draw.rows)
            self.grid.setFocus()
            self._update()

    def _update(self) -> None:
        pile, project, results = self.pile, self.session.project, self.pile.results
        if not self.active or project is None or pile.pictures is None:
            return
        if self._shows_mistakes and len(worklist.without(pile.unchecked, self._passed_over)):
            self.enter()  # A label was undone.
            return
        ahead = worklist.still_to_label(pile.labels, self.grid.rows, self.grid.current or 0)
        left = len(ahead) if self.grid.selectionModel().hasSelection() else 0
        estimate = None if left or results is None else results.assessment.estimate
        if estimate and pile.is_up_to_date and not self._shows_mistakes:
            self._shows_mistakes, self._passed_over = True, pile.unchecked
            self.grid.show_mistakes(estimate.mistakes)
        # The results come and go with each label, which would shift the tiles.
        estimate = estimate if self._shows_mistakes else None
        withdrawn = results.assessment.withdrawn if results and not left else ""
        lost = (
            results.assessment.withdrawn
            if results and left and any(each.lost for each in project.samples.draws)
            else ""
        )
        self.hint.setText(lost or self._instruction(left, estimate))
        self.advice.set_text_or_hide(
            "\n".join(f"• {each}" for each in results.advice) if results and estimate else withdrawn
        )
        self.advice.set_tone("warning" if withdrawn else "ink")
        self._show_counts(estimate)
        self.draw_button.setEnabled(not left)
        extends = withdrawn and lacking_cover(project.labels, project.samples.draws).any()
        check = tr_count("Check {count:,} picture", "Check {count:,} pictures", CHECK_SIZE)
        self.draw_button.setText(tr("Extend the check") if extends else check)

    def _instruction(self, left: int, estimate: Estimate | None) -> str:
        if left:
            return tr_count(
                "{count:,} to go. Label every one, the hard ones too: each skip widens the interval.",
                "{count:,} to go. Label every one, the hard ones too: each skip widens the interval.",
                left,
            )
        if estimate is None:
            return tr(
                "Label pictures drawn at random, without seeing the guess, to learn how often the model is right."
            )
        if not estimate.mistakes:
            return tr("The check is done. The model got all {checked:,} right.", checked=estimate.checked)
        return tr(
            "The check is done. The model got {wrong:,} of {checked:,} wrong, shown below.",
            wrong=len(estimate.mistakes),
            checked=estimate.checked,
        )

    def _show_counts(self, estimate: Estimate | None) -> None:
        predictions, names = self.pile.predictions, self.session.classes
        self.counts.setVisible(estimate is not None)
        self.find_button.setVisible(estimate is not None and bool(estimate.counts))
        if estimate is None or predictions is None:
            return
        counts = worklist.class_counts(self.pile.labels, predictions, len(names))
        doubtful = status_text.poorly_checked(predictions, estimate)
        lines = [
            [
                Cell(names[label], swatch=label_colour(label)),
                number_cell(f"{sum(counts[label]):,}"),
                number_cell(f"{'⚠ ' * (label in doubtful)}{low:,}–{high:,}"),
            ]
            for label, (low, high) in enumerate(estimate.counts)
        ]
        headers = [
            Cell(tr("Class")),
            number_cell(tr("Answered"), tr("Your labels and the model’s guesses")),
            number_cell(tr("True number"), tr("A 95% interval, from the spot check")),
        ]
        self.counts.show_rows(headers, lines)
        self.counts.fit_height(_ROWS_SHOWN)
        self.counts.setEnabled(self.pile.is_up_to_date)
        if lines:
            self.counts.selectRow(doubtful[0] if doubtful else 0)

    def _class_to_find(self) -> int:
        return max(0, self.counts.currentIndex().row())

    def _name_find_button(self) -> None:
        if self._class_to_find() < len(self.session.classes):
            name = self.fontMetrics().elidedText(
                self.session.classes[self._class_to_find()], Qt.TextElideMode.ElideRight, 120
            )
            self.find_button.setText(escape_mnemonics(tr("Find “{name}”", name=name)))
