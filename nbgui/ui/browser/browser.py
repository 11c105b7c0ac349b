"""The sample browser: a grid of samples with controls that filter and sort it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QMenu, QWidget

from nbgui.core.base.language import tr, tr_count, translatable
from nbgui.core.data.table import Table
from nbgui.core.review.ordering import Filter, Order, Verdict, filter_rows, locate, mixed
from nbgui.ui.browser.grid import SampleGrid
from nbgui.ui.browser.listing import Listing
from nbgui.ui.browser.tiles import Tiles
from nbgui.ui.session import Session
from nbgui.ui.theme import swatch
from nbgui.ui.widgets.controls import Choice, action, number_box
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import ElidedLabel, Label, escape_mnemonics, named

_VERDICTS: dict[Verdict, str] = {
    "all": translatable("Show all"),
    "right": translatable("Right"),
    "wrong": translatable("Wrong"),
    "unfamiliar": translatable("Unfamiliar"),
}
_ORDERS: dict[Order, str] = {
    "number": translatable("In file order"),
    "mixed": translatable("Classes mixed"),
    "predicted": translatable("By predicted class"),
    "most confident": translatable("Surest first"),
    "least confident": translatable("Least sure first"),
    "worst mistake": translatable("Worst mistake first"),
    "unfamiliar": translatable("Least familiar first"),
}


class Browser(QWidget):
    """A `SampleGrid` with filters, a sort order and a "Go to number" box, kept in step with the session's selection.

    With `own`, the samples belong to the open data set, and have true classes. Without `predicted`, the filters that
    need predictions are left out. `rows` holds the source's row for each position in the grid.
    """

    filtered = Signal()

    def __init__(self, session: Session, object_name: str, name: str, *, own: bool, predicted: bool = True) -> None:
        super().__init__()
        self._session, self._own = session, own
        self._kept_rows = False
        self.listing: Listing | None = None
        self.rows = filter_rows(0, None, None, Filter())
        self.grid = named(SampleGrid(name, session.thumbnails, own), object_name, name)
        self.verdict = Choice(tr("Show"), [], self._refilter, 7)
        self.true = Choice(tr("True class"), [], self._refilter, 8)
        self.predicted = Choice(tr("Predicted class"), [], self._refilter, 10)
        self.order = Choice(tr("Order"), [], self._reorder, 11)
        self.number = number_box(tr("Go to number"), 0, 0)
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setMinimumWidth(60)
        self.summary = ElidedLabel(style="small")
        choices = [self.verdict] * predicted + [self.true] * own + [self.predicted] * predicted + [self.order]
        bar = row(*((choice, 3) for choice in choices), *[None] * (0 if predicted and own else 4))
        self.footer = row((self.summary, 1), Label(tr("Go to number"), "small"), self.number)
        self.setLayout(column(bar, self.grid, self.footer))

        for choice in choices:
            choice.activated.connect(self._refilter_kept_rows)
        self.number.lineEdit().returnPressed.connect(self._go_to_number)
        self.grid.picked.connect(self._select_sample)
        self.grid.menu_opening.connect(self._add_to_menu)
        self._remove = action(
            self.grid,
            tr("Remove from the data set"),
            self._remove_selected,
            QKeySequence.StandardKey.Delete,
            "Backspace",
            local=True,
        )
        session.opened.connect(self._reset)
        session.selection.changed.connect(self._follow_selection)

    @property
    def filter(self) -> Filter:
        return Filter(self.verdict.value or "all", self.true.value, self.predicted.value, self.order.value or "number")

    def set_filter(self, wanted: Filter) -> None:
        self.verdict.set_value(wanted.verdict)
        self.true.set_value(wanted.true)
        self.predicted.set_value(wanted.predicted)
        self.order.set_value(wanted.order if wanted.sorts_by_answers else self._default_order)
        self._refilter()

    def reset_filter(self) -> None:
        self.set_filter(Filter())

    def show_listing(self, listing: Listing | None, keep_rows: bool = False) -> None:
        """Show the listing, or nothing for None, keeping the filters and the scroll position.

        With `keep_rows`, for new predictions about the same samples, only the captions change: no sample moves or
        leaves the selection until the user touches a filter.
        """
        before, self.listing = self.listing, listing
        if listing is not None:
            self._update_filter_options(listing, before.classes if before else ())
            if before is None:
                self.order.set_value(self._default_order)
        scrolled, selected = self.grid.verticalScrollBar().value(), self.grid.selected() if keep_rows else []
        self._kept_rows = keep_rows and before is not None
        self._fill()
        if self._kept_rows and listing is not None:
            self.grid.select(selected)
        self.grid.updateGeometries()
        self.grid.verticalScrollBar().setValue(scrolled)

    @property
    def _default_order(self) -> Order:
        return "mixed" if self._own and self._session.selection.mixes_classes else "number"

    def _update_filter_options(self, listing: Listing, classes_before: Sequence[str]) -> None:
        unsuited = ["right", "wrong", "worst mistake", "mixed"] * (not self._own) + ["predicted"] * self._own
        unsuited += ["unfamiliar"] * (listing.predictions is None or listing.predictions.novelty is None)
        self.verdict.set_options((tr(words), value) for value, words in _VERDICTS.items() if value not in unsuited)
        self.order.set_options((tr(words), value) for value, words in _ORDERS.items() if value not in unsuited)
        for choice, any_class, one_class in (
            (self.true, tr("True: any"), translatable("True: {name}")),
            (self.predicted, tr("Predicted: any"), translatable("Predicted: {name}")),
        ):
            options = ((tr(one_class, name=name), label) for label, name in enumerate(listing.classes))
            choice.set_options([(any_class, None), *options], [None, *listing.colours])
            if len(classes_before) != len(listing.classes):
                choice.set_value(None)
        self.number.setMaximum(int(listing.source.numbers.max(initial=0)))

    def _fill(self) -> None:
        listing = self.listing
        if listing is None:
            self.rows = self.rows[:0]
            self.grid.show_nothing()
            return
        source, rows = listing.source, self.rows
        if not self._kept_rows:
            rows = filter_rows(len(source), listing.truth, listing.predictions, self.filter)
            rows = self.rows = mixed(source, rows) if self.filter.order == "mixed" else rows
        if isinstance(source, Table):
            table = source
            self.grid.show_table(
                listing.headers(table), len(rows), lambda at, column: listing.cell(table, rows[at], column)
            )
        else:
            self.grid.show_tiles(Tiles(source, rows, listing.caption_lines, lambda at: listing.captions(rows[at])))
        parts = [_count_text(len(rows), len(source), isinstance(source, Table))]
        if self._own and listing.caption_lines == 2 and self.grid.tiles:
            parts.append(tr("predicted above, true below"))
        elif listing.predictions is None and self.filter.sorts_by_answers:
            parts.append(tr("sorted as soon as the model has answered them"))
        self.summary.setText(" · ".join(parts))
        self._follow_selection()

    def _reorder(self, order: Order) -> None:
        if self._own and not self._session.is_table and not self.filter.sorts_by_answers:
            self._session.preferences.set("grid_order", order)
        self._refilter()

    def _refilter_kept_rows(self) -> None:
        """Filter the kept rows by the newest predictions, even where the user chose the same option again."""
        if self._kept_rows:
            self._refilter()

    def _refilter(self, _: object = None) -> None:
        self._kept_rows = False
        self._fill()
        self.grid.scrollToTop()
        self.filtered.emit()

    def _reset(self) -> None:
        self.listing = None
        self.reset_filter()

    def _select_sample(self, position: int) -> None:
        if self.listing is not None:
            self._session.selection.select(self.listing.query(int(self.rows[position])))

    def _follow_selection(self) -> None:
        query = self._session.selection.query
        mine = query is not None and self.listing is not None and query.source is self.listing.source
        position = locate(self.rows, query.row) if query and mine else None
        if position is None:
            self.grid.clearSelection()
        elif position != self.grid.current or not self.grid.selectionModel().hasSelection():
            self.grid.go_to(position, quietly=True)

    def _go_to_number(self) -> None:
        self.number.interpretText()
        if self.listing is None or not len(numbers := self.listing.source.numbers):
            return
        wanted = locate(numbers, self.number.value())
        if wanted is None:
            self.summary.setText(tr("Number {number} is not in this set.", number=self.number.value()))
            return
        if locate(self.rows, wanted) is None:
            self.set_filter(Filter(order=self.filter.order))
        self.grid.go_to(locate(self.rows, wanted) or 0)

    def _remove_selected(self) -> None:
        if self._own and (dragged := self.grid.dragged()):
            self._session.teaching.place(dragged.pictures, dragged.rows, None)

    def _add_to_menu(self, menu: QMenu) -> None:
        dragged, session = self.grid.dragged(), self._session
        if dragged is None or not session.teaching.takes_pictures:
            return
        teach = partial(session.teaching.teach, dragged.pictures, dragged.rows, self._own)
        classes = menu.addMenu(tr("Train as"))
        for label, (name, colour) in enumerate(zip(session.classes, session.colours(session.classes), strict=True)):
            classes.addAction(item := action(menu, escape_mnemonics(name), partial(teach, label)))
            item.setIcon(swatch(colour))
        classes.addAction(action(menu, tr("A new class"), partial(teach, None)))
        if self._own:
            menu.addAction(self._remove)


def _count_text(shown: int, total: int, is_table: bool) -> str:
    if is_table and shown == total:
        return tr_count("{count:,} row", "{count:,} rows", total)
    if is_table:
        return tr_count("{shown:,} of {count:,} row", "{shown:,} of {count:,} rows", total, shown=shown)
    if shown == total:
        return tr_count("{count:,} picture", "{count:,} pictures", total)
    return tr_count("{shown:,} of {count:,} picture", "{shown:,} of {count:,} pictures", total, shown=shown)
