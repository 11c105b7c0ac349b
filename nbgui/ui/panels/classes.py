"""The list of classes in the side panel."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from nbgui.core.base.language import tr, translatable
from nbgui.core.pile import worklist
from nbgui.ui import dialogs
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import action, button
from nbgui.ui.widgets.layouts import boxed, column, row
from nbgui.ui.widgets.text import Label, escape_mnemonics, named, tooltip_html
from nbgui.ui.widgets.text_table import Cell, TextTable

_MAX_VISIBLE_ROWS = 10


class ClassesPanel(QWidget):
    """The classes with their colours and counts. They can be added, renamed, merged, removed and given pictures."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._renaming: int | None = None
        self.table = named(TextTable(tr("Classes")), "classList", tr("Classes"))
        self.table.horizontalHeader().hide()
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.editor = named(QLineEdit(self.table.viewport()), "classNameEditor", tr("Class name"))
        self.editor.hide()
        self.add_button = button(tr("Add class"), self._add_class)
        self._edit_button = button(tr("Edit"), lambda: None, tr("Rename, merge or remove the selected classes"))
        self.menu, self._merge_menu = QMenu(self), QMenu(tr("Merge into"), self)
        self._edit_button.setMenu(self.menu)
        self.none_count = named(Label(style="muted"), "noneCount", tr("None of these"))
        self._none_row = boxed(row(Label(tr("None of these"), "muted"), None, self.none_count))
        self._none_row.setContentsMargins(6, 0, 5, 0)
        self._counts_legend = Label(tr("yours + the model’s"), "small")
        self._counts_legend.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setLayout(column(self.table, self._none_row, self._counts_legend, row(self.add_button, self._edit_button)))

        self._rename = action(self.table, tr("Rename"), self._start_renaming, "F2", local=True)
        self._remove = action(
            self.table, tr("Remove"), lambda: self._merge(None), QKeySequence.StandardKey.Delete, local=True
        )
        action(self.editor, tr("Keep the name"), self._stop_renaming, "Escape", local=True)
        self.editor.editingFinished.connect(self._finish_renaming)
        self.table.doubleClicked.connect(self._start_renaming)
        self.table.customContextMenuRequested.connect(lambda at: self.menu.popup(self.table.viewport().mapToGlobal(at)))
        self.menu.aboutToShow.connect(self._fill_menu)
        session.opened.connect(self._stop_renaming)
        for signal in (
            session.dataset_changed,
            session.pile.labelled,
            session.pile.results_changed,
            session.pile.replaced,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def drop_targets(self, window: QWidget) -> dict[int | None, QRect]:
        """Return each visible class's rectangle in `window`, by label. The key None is for making a new class."""

        def placed(widget: QWidget, area: QRect) -> QRect:
            return (area & widget.visibleRegion().boundingRect()).translated(widget.mapTo(window, QPoint()))

        viewport, table = self.table.viewport(), self.table
        targets: dict[int | None, QRect] = {None: placed(self.add_button, self.add_button.rect())}
        for label in range(len(self._session.classes)):
            line = QRect(0, table.rowViewportPosition(label), viewport.width(), table.rowHeight(label))
            targets[label] = placed(viewport, line)
        return {label: area for label, area in targets.items() if not area.isEmpty()}

    def _refresh(self) -> None:
        session, dataset = self._session, self._session.dataset
        names, selected = session.classes, self._selected
        colours, counts = session.colours(names), self._counts()

        def cell(label: int, place: int) -> Cell:
            if place == 0:
                return Cell(names[label], swatch=colours[label])
            return Cell(*counts[label], tone="muted", align=Qt.AlignmentFlag.AlignRight)

        same_classes = len(names) == self.table.cells.rowCount()
        self.table.show_cells([Cell(""), Cell("")], len(names), cell)
        self.table.fit_height(_MAX_VISIBLE_ROWS)
        self.table.setVisible(bool(names))
        self._counts_legend.setVisible(bool(names) and session.is_pile)
        none = counts[-1] if session.is_pile and names else ("", "")
        self.none_count.setText(none[0])
        self.none_count.setToolTip(tooltip_html(none[1]))
        self._none_row.setVisible(bool(none[0]))
        if same_classes and selected:
            self.table.selectRow(selected[0])
        self.add_button.setVisible(session.teaching.takes_pictures)
        self._edit_button.setVisible(dataset is not None)
        self._edit_button.setEnabled(bool(names))

    def _counts(self) -> list[tuple[str, str]]:
        """Return the text of each class's count, and its tooltip. A pile has a last one for "none of these"."""
        session, pile = self._session, self._session.pile
        if session.is_pile:
            counts = worklist.class_counts(pile.labels, pile.predictions, len(session.classes))
            hint = translatable("{own:,} labelled by you, and {guessed:,} more by the model")
            if pile.awaits_guesses:
                return [(f"{own:,} + …", tr("The model’s guesses are being worked out")) for own, _ in counts]
            return [(f"{own:,} + {guessed:,}", tr(hint, own=own, guessed=guessed)) for own, guessed in counts]
        if session.dataset is None:
            return [("", "")] * len(session.classes)
        return [(f"{count:,}", tr("{count:,} to train on", count=count)) for count in session.dataset.counts]

    @property
    def _selected(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())

    def _fill_menu(self) -> None:
        self.menu.clear()
        if self._session.dataset is None:
            return
        if not self._selected:
            self.table.selectRow(0)
        self.menu.addAction(self._rename)
        if self._session.teaching.takes_pictures:
            self.menu.addAction(action(self.menu, tr("Add pictures…"), self._choose_pictures))
            self.menu.addAction(action(self.menu, tr("Add a folder…"), self._choose_folder))
        merge = self._merge_menu
        merge.clear()
        self.menu.addMenu(merge)
        for label, name in enumerate(self._session.classes):
            if [label] != self._selected:
                merge.addAction(action(merge, escape_mnemonics(name), partial(self._merge, label)))
        merge.setEnabled(not merge.isEmpty())
        self.menu.addAction(self._remove)

    def _merge(self, into: int | None) -> None:
        if self._session.dataset is not None and self._selected:
            self._session.teaching.merge(self._selected, into)

    def _choose_pictures(self) -> None:
        if paths := dialogs.ask_files(self, tr("Add pictures"), dialogs.PICTURES):
            self._session.teaching.add_files(paths, self._selected[0])

    def _choose_folder(self) -> None:
        if folder := dialogs.ask_folder(self, tr("Add a folder of pictures")):
            self._session.teaching.add_files([folder], self._selected[0])

    def _add_class(self) -> None:
        self._finish_renaming()
        self._session.teaching.add_class()
        self.table.selectRow(len(self._session.classes) - 1)
        self._start_renaming()

    def _start_renaming(self) -> None:
        if self._session.dataset is None or not self._selected:
            return
        label = self._selected[0]
        self.table.scrollTo(self.table.cells.index(label, 0))
        self._renaming = label
        self.editor.setText(self._session.classes[label])
        self.editor.setGeometry(0, self.table.rowViewportPosition(label), self.width() - 2, self.table.rowHeight(label))
        self.editor.show()
        self.editor.selectAll()
        self.editor.setFocus()

    def _finish_renaming(self) -> None:
        label = self._renaming
        self._stop_renaming()
        if label is not None and label < len(self._session.classes):
            self._session.teaching.rename(label, self.editor.text())

    def _stop_renaming(self) -> None:
        self._renaming = None
        if self.editor.hasFocus():
            self.table.setFocus()
        self.editor.hide()
