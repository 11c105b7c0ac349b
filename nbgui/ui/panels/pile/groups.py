"""The Groups view: clusters of similar pictures, to be named one after the other."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt

from nbgui.core.base.language import tr, tr_count
from nbgui.core.base.types import Rows
from nbgui.core.pile import worklist
from nbgui.core.pile.index import PileIndex, find_groups
from nbgui.core.project.labels import UNLABELLED
from nbgui.ui.browser.grid import SampleGrid
from nbgui.ui.browser.tiles import Tiles, label_caption
from nbgui.ui.panels.pile.tiles import PileGrid, label_colour, label_name
from nbgui.ui.panels.pile.views import PileView
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import column, row
from nbgui.ui.widgets.text import Label, named
from nbgui.ui.widgets.text_table import Cell

_TYPICAL = 3


class GroupsView(PileView):
    """The view of one cluster at a time. Naming it labels its most typical pictures, and leaves the rest to the model.

    Groups are seldom pure, and a wrong label of the user's is never questioned or counted as a mistake. The
    groups follow the pile as it is measured, until the user starts on them.
    """

    names_first = True

    def __init__(self, session: Session, grid: PileGrid, ask_name: Callable[[], object]) -> None:
        super().__init__(session, grid)
        self.groups: list[Rows] = []
        self._grouped: PileIndex | None = None
        self._touched = False
        self.strip = named(SampleGrid(tr("Groups"), session.thumbnails, own=True), "groupList", tr("Groups"))
        self.strip.set_arrangement("strip")
        self.strip.setFixedHeight(self.strip.strip_height)
        self.strip.setSelectionMode(SampleGrid.SelectionMode.SingleSelection)
        self.strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.name_button = button(tr("Name this group…"), ask_name)
        self.name_button.pressed.connect(self._touch)
        self.strip.pressed.connect(self._touch)
        self.outdated = Label(wrap=True)
        self.outdated.set_tone("warning")
        self.regroup_button = button(tr("Group again"), self._group)
        self.setLayout(
            column(self.strip, row((self.outdated, 1), self.regroup_button), row((self.hint, 1), self.name_button))
        )
        self.strip.picked.connect(self._open)
        self.pile.labelled.connect(self.strip.viewport().update)
        self.pile.results_changed.connect(self._follow_index)
        grid.touched.connect(self._touch)
        self.pile.filtering.changed.connect(self.reset)

    def reset(self) -> None:
        self.session.jobs.cancel("pile groups")
        self.groups, self._grouped, self._touched = [], None, False
        self.strip.show_nothing()

    def enter(self) -> None:
        self._touched &= bool(self.groups)
        if self.groups:
            self._open(self.strip.current or 0)
        else:
            self.grid.show_rows_of_pile(self.filtered())
        self._follow_index()

    def advance(self, handled: list[int]) -> None:
        self._touched = True
        whole_group = handled in (list(range(_TYPICAL)), list(range(self.grid.count)))
        if self.groups and whole_group and (number := (self.strip.current or 0) + 1) < len(self.groups):
            self.strip.go_to(number)
        elif self.groups and whole_group:
            self.finished.emit()
        else:
            super().advance(handled)

    def turn_page(self, step: int) -> None:
        if self.groups:
            self._touched = True
            self.strip.go_to(((self.strip.current or 0) + step) % len(self.groups))

    def return_to(self, labels_before: Rows) -> None:
        for number, group in enumerate(self.groups):
            if (
                number != self.strip.current
                and worklist.first_change(labels_before, self.pile.labels, group) is not None
            ):
                self.strip.go_to(number)
                return
        if not self.groups or len(self.grid.selected()) <= 1:
            super().return_to(labels_before)

    def _touch(self) -> None:
        self._touched |= self.active

    def _follow_index(self) -> None:
        is_behind = self._grouped is not self.pile.measuring.index
        if self.active and is_behind and not self._touched and not self.session.jobs.busy("pile groups"):
            self._group()
        self._update_controls()

    def _group(self) -> None:
        if (index := self.pile.measuring.index) is None:
            return
        self._touched, among = False, self.filtered()
        self.session.jobs.start(
            "pile groups",
            lambda progress: find_groups(index, among, progress=progress),
            lambda groups: self._take(index, groups),
        )

    def _take(self, index: PileIndex, groups: list[Rows]) -> None:
        if self.active and not self._touched and groups and self.pile.pictures is not None:
            self.groups, self._grouped = groups, index
            self.strip.show_tiles(Tiles(self.pile.pictures, np.array([each[0] for each in groups]), 1, self._caption))
            named_already = [worklist.commonest_label(self.pile.labels, each) != UNLABELLED for each in groups]
            self.strip.go_to(named_already.index(False) if False in named_already else 0)
            self._follow_index()
        self._update_controls()

    def _caption(self, number: int) -> list[Cell]:
        group = self.groups[number]
        if (label := worklist.commonest_label(self.pile.labels, group)) != UNLABELLED:
            return [label_caption(label_name(self.session, label), label_colour(label))]
        return [Cell(tr_count("{count:,} picture", "{count:,} pictures", len(group)), tone="muted")]

    def _open(self, number: int) -> None:
        self.grid.show_rows_of_pile(worklist.present(self.pile.labels, self.groups[number]), _TYPICAL)
        self._update_controls()

    def _update_controls(self) -> None:
        index = self.pile.measuring.index
        self.strip.setVisible(bool(self.groups))
        self.name_button.setVisible(bool(self.groups))
        is_behind = index is not None and index is not self._grouped and self._touched
        self.regroup_button.setVisible(is_behind)
        self.outdated.setVisible(is_behind)
        if index is not None and self._grouped is not None:
            text = tr(
                "These groups are out of date: they were made from {then:,} pictures, and {now:,} are measured now.",
                then=len(self._grouped),
                now=len(index),
            )
        else:
            text = tr("The groups are ready.")
        self.outdated.setText(text)
        self.regroup_button.setText(tr("Group again") if self.groups else tr("Show the groups"))
        if not self.groups:
            self.hint.setText(tr("You can label already: select pictures and type a name. Groups follow shortly."))
            return
        text = tr(
            "Group {number} of {total}. Type a name for the selected pictures, and press Enter.",
            number=(self.strip.current or 0) + 1,
            total=len(self.groups),
        )
        self.hint.setText(text)
