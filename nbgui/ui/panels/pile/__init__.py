"""The Sort tab: six views of a pile over one grid, labelled with one key a picture."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from nbgui.core.base.language import tr
from nbgui.core.base.types import Rows
from nbgui.core.data.cells import fold
from nbgui.core.data.pictures import Pictures
from nbgui.core.features.networks import chosen_network
from nbgui.core.pile import worklist
from nbgui.core.pile.guide import Step
from nbgui.core.project.labels import NONE_OF_THESE
from nbgui.ui import prompts
from nbgui.ui.panels.pile.check import CheckView
from nbgui.ui.panels.pile.current import CurrentPicture
from nbgui.ui.panels.pile.filter_bar import FilterBar
from nbgui.ui.panels.pile.find import FindView
from nbgui.ui.panels.pile.finish import FinishDialog
from nbgui.ui.panels.pile.groups import GroupsView
from nbgui.ui.panels.pile.guide import Guide
from nbgui.ui.panels.pile.label_actions import LabelActions
from nbgui.ui.panels.pile.map import MapView
from nbgui.ui.panels.pile.tiles import PileGrid
from nbgui.ui.panels.pile.views import ByClassView, PileView, SuggestedView
from nbgui.ui.panels.pile.words import WordsBar
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import action, button
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import named

_VIEW_KEY = "pile_view"
_SKIP_KEYS = ".", ","
_FRAME_STEPS = {"[": -1, "]": 1}
_NOT_TYPING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class PilePanel(QWidget):
    """The Sort tab, which switches between the views and turns key presses into `LabelActions`."""

    wanted = Signal()
    """This tab should come to the front."""

    def __init__(self, session: Session, evidence_panel: QWidget) -> None:
        """Build the tab around `evidence_panel`, which explains the session's selected picture."""
        super().__init__()
        self._session = session
        grid = self.grid = PileGrid(session)
        self.guide = Guide(session)
        self.current = CurrentPicture(session, grid, evidence_panel, self.guide)
        chooser = self.current.chooser
        self.groups, self.suggested = GroupsView(session, grid, chooser.start_typing), SuggestedView(session, grid)
        self.by_class, self.map, self.check = (
            ByClassView(session, grid),
            MapView(session, grid),
            CheckView(session, grid),
        )
        self.find_view = FindView(session, grid)
        self._views: dict[str, PileView] = {
            "groups": self.groups,
            "suggested": self.suggested,
            "by_class": self.by_class,
            "map": self.map,
            "check": self.check,
            "find": self.find_view,
        }
        self.bar = named(QTabBar(), "pileViews", tr("Views of the pile"))
        self.bar.setDocumentMode(True)
        self.bar.setExpanding(False)
        self.bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        titles = tr("Groups"), tr("To label next"), tr("By class"), tr("Map"), tr("Check"), tr("Find")
        for number, title in enumerate(titles):
            self.bar.setTabToolTip(self.bar.addTab(title), key := f"Alt+{number + 1}")
            action(self, title, partial(self.bar.setCurrentIndex, number), key, local=True)
        self.words, self.filters = WordsBar(session), FilterBar(session)
        self.labelling = LabelActions(session, grid, lambda: self.view, self.current.burst)
        self._pane = column(self.current.stage, grid, self._buttons())
        for place, view in enumerate(self._views.values()):
            self._pane.insertWidget(place, view, 3 * (view is self.map))
        self._pane.setStretchFactor(self.current.stage, 1)
        self._pane.setStretchFactor(grid, 2)
        top = row(self.bar, None, (self.words, 100), self.filters.switch)
        self.setLayout(column(top, self.filters, (row((self._pane, 1), self.current, spacing=10), 1), margin=6))
        self.setFocusProxy(grid)
        action(grid, tr("Take the label off"), self.labelling.clear_labels, QKeySequence.StandardKey.Delete, local=True)
        action(self, tr("Finish…"), self.finish, "Ctrl+Return", "Ctrl+Enter", local=True)
        action(self, "", lambda: self.view.turn_page(1), "Ctrl+PgDown", local=True)
        action(self, "", lambda: self.view.turn_page(-1), "Ctrl+PgUp", local=True)
        action(grid, tr("Undo"), session.teaching.history.undo, "Backspace", local=True)

        chooser.chosen.connect(self.labelling.give)
        chooser.named.connect(self.labelling.give_new)
        chooser.left.connect(self._focus_pictures)
        self.guide.chosen.connect(self._take_step)
        action(self, tr("Next step"), self.guide.go_on, "Ctrl+G", local=True)
        action(self, tr("Filter"), self.filters.start_typing, "Ctrl+L", local=True)
        self.filters.left.connect(self._focus_pictures)
        self.filters.listing_wanted.connect(self._select_filtered)
        session.pile.filtering.changed.connect(lambda: self.view.follow_filter())
        grid.moved.connect(self._fit_to_view)
        grid.covered.connect(self._fit_to_view)
        self.groups.finished.connect(lambda: self.show_view("suggested"))
        self.words.searched.connect(self._search)
        self.words.classes_named.connect(lambda: self.show_view("suggested"))
        action(self, tr("Search by words"), self.words.search.setFocus, "Ctrl+K", local=True)
        self.check.find_wanted.connect(self.look_for)
        grid.menu_opening.connect(self._extend_menu)
        self._more_like_this = action(grid, tr("More like this"), self._find_like_selection, "Ctrl+F", local=True)
        self.bar.currentChanged.connect(self._switch)
        session.pile.replaced.connect(self._reset)
        session.watcher.listing_wanted.connect(self._list_arrivals)
        session.pile.network_wanted.connect(self._ask_for_network, Qt.ConnectionType.QueuedConnection)
        self._reset()

    @property
    def view(self) -> PileView:
        return list(self._views.values())[self.bar.currentIndex()]

    def show_view(self, name: str) -> None:
        self.bar.setCurrentIndex(list(self._views).index(name))

    def look_for(
        self, label: int | None, like: Pictures | None = None, like_rows: Rows = worklist.NO_ROWS, words: str = ""
    ) -> None:
        """Bring up Find for a class, for pictures like some examples or as some words describe, or for both."""
        self.find_view.start(label, like, like_rows, words)
        if self.view is self.find_view:
            self.find_view.enter()
        self._bring_up("find")

    def finish(self) -> None:
        """Open the dialog that sums up the sorting and exports it."""
        self._session.pile.start_measuring()
        FinishDialog(self._session, self.window(), self._bring_up).open()

    def showEvent(self, event: QShowEvent) -> None:
        self._session.pile.start_measuring()
        self._focus_pictures()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text, chooser, burst = event.text(), self.current.chooser, self.current.burst
        if any(each.isAncestorOf(self.focusWidget() or self) for each in (self.words, self.filters)):
            event.ignore()  # A box passes Enter on, which must not agree with a guess.
        elif event.key() == Qt.Key.Key_Escape and self.view is self.map:
            self.map.enter()
        elif (
            event.modifiers() & _NOT_TYPING or (not text.isprintable() and text not in "\r\x03") or not text.strip(" ")
        ):
            event.ignore()
        elif event.isAutoRepeat():
            pass  # A key held a moment too long must not label a picture that the user has not seen.
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.labelling.accept()
        elif text in _SKIP_KEYS:
            self.labelling.skip()
        elif text in _FRAME_STEPS and burst.isVisible():
            burst.step(_FRAME_STEPS[text])
        elif text == "=" and burst.isVisible():
            burst.switch.toggle()
        elif not text.isdecimal() or self.view.names_first:
            if not self.view.handle_letter(text):
                chooser.start_typing(text.removeprefix("/"))
        elif int(text) <= len(self._session.classes):
            self.labelling.give(int(text) - 1 if int(text) else NONE_OF_THESE)
        else:
            chooser.start_typing(text)

    def _bring_up(self, name: str) -> None:
        self.wanted.emit()
        self.show_view(name)

    def _search(self, words: str) -> None:
        """Look for what the words describe: for the class of that name, if there is one."""
        names = [fold(name) for name in self._session.classes]
        self.look_for(names.index(fold(words)) if fold(words) in names else None, words=words)
        self.grid.setFocus()

    def _list_arrivals(self) -> None:
        if self._session.pile.pictures is not None and len(self._session.watcher.rows):
            self._bring_up("by_class")
            self.by_class.show_all()
            self.filters.show_arrivals()

    def _select_filtered(self) -> None:
        self.show_view("by_class")
        self.by_class.show_all()
        self.grid.selectAll()
        self._focus_pictures()

    def _take_step(self, step: Step) -> None:
        if step == "name":
            self.words.name_button.click()
        elif step == "finish":
            self.finish()
        else:
            self.show_view("suggested" if step == "label" else "check")
            self._focus_pictures()

    def _focus_pictures(self) -> None:
        (self.view if self.grid.isHidden() else self.grid).setFocus()

    def _fit_to_view(self) -> None:
        """Make the grid a strip under the stage, let it fill the pane, or hide it, as the view wants now."""
        grid, shape = self.grid, self.view.shape
        is_strip = shape == "single" and not (grid.large and not grid.large.isHidden())
        self.current.use_stage(is_strip)
        self.current.stage.set_message(self.view.when_empty)
        grid.setMinimumHeight(grid.strip_height)
        grid.setMaximumHeight(grid.strip_height if is_strip else self.maximumHeight())
        grid.set_arrangement("strip" if shape == "single" else "fill")
        if shape == "none" and grid.hasFocus():
            self.view.setFocus()
        grid.setVisible(shape != "none")

    def _extend_menu(self, menu: QMenu) -> None:
        menu.addAction(self._more_like_this)

    def _find_like_selection(self) -> None:
        """Look for pictures like the selected ones: of their class if they have one, or of the one being sought."""
        pile, rows = self._session.pile, self.grid.selected_rows
        if pile.pictures is not None and len(rows):
            sought = self.find_view.choice.value if self.view is self.find_view else None
            label = worklist.commonest_label(pile.labels, rows)
            self.look_for(label if label >= 0 else sought, pile.pictures.take(rows), rows)

    def _buttons(self) -> QWidget:
        history = self._session.teaching.history
        self.accept_button = button(tr("Agree (Enter)"), self.labelling.accept, tr("Make the guess your own label"))
        undo = button(tr("Undo (⌫)"), history.undo)
        undo.setEnabled(history.canUndo())
        history.canUndoChanged.connect(undo.setEnabled)
        self._none_button = button(tr("None of these (0)"), lambda: self.labelling.give(NONE_OF_THESE))
        buttons = (
            *self.find_view.buttons,
            self.accept_button,
            button(tr("Skip (.)"), self.labelling.skip),
            self._none_button,
            button(tr("Large (Space)"), self.grid.show_large),
            undo,
        )
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return boxed(row(*buttons, None))

    def _reset(self) -> None:
        remembered = self._session.view_state(_VIEW_KEY, "") if self._session.pile.pictures is not None else None
        self.bar.blockSignals(True)
        self.show_view(remembered if remembered in self._views else "groups")
        self.bar.blockSignals(False)
        self._enter()
        if self.isVisible():
            self._session.pile.start_measuring()

    def _switch(self) -> None:
        self._enter()
        self._session.set_view_state(_VIEW_KEY, list(self._views)[self.bar.currentIndex()])
        self._focus_pictures()

    def _enter(self) -> None:
        for view in self._views.values():
            view.active = view is self.view
            view.setVisible(view.active)
        finding = self.view is self.find_view
        for each in (*self.find_view.buttons, self.accept_button, self._none_button):
            each.setVisible(finding == (each in self.find_view.buttons))
        self.accept_button.setEnabled(self.view is not self.check)
        self.grid.show_as_candidates(None, on=finding)
        self.filters.set_applies(self.view is not self.check)
        self.view.enter()
        self._fit_to_view()

    def _ask_for_network(self) -> None:
        network = chosen_network(self._session.settings)
        self._session.pile.use_network(prompts.ask_for_pile_weights(self, network))
