"""The menus, and what their items do."""

from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QInputDialog, QMainWindow, QMenu, QTabWidget

from nbgui import __version__
from nbgui.core.base.locations import user_folder
from nbgui.core.io.downloads import DOWNLOADS, fetch
from nbgui.core.io.loading import SAMPLES
from nbgui.core.project.opening import TAUGHT
from nbgui.ui import dialogs, exports
from nbgui.ui.file_router import FileRouter
from nbgui.ui.session import Session
from nbgui.ui.theme import Appearance, apply_theme
from nbgui.ui.widgets.controls import action
from nbgui.ui.widgets.labels import literal
from nbgui.ui.widgets.plot import Plot, ask_export

_Key = QKeySequence.StandardKey
_ABOUT = f"nbgui {__version__}\n\nA naive Bayes classifier that explains every answer.\nMIT licence."


class Menus:
    def __init__(self, window: QMainWindow, session: Session, router: FileRouter, tabs: QTabWidget) -> None:
        self._window, self._session, self._router, self._tabs = window, session, router, tabs
        self._item = partial(action, window)
        self.open, self.recent = QMenu("&Open", window), QMenu("Open &recent", window)
        self.export, self.samples = QMenu("&Export", window), QMenu("&Samples", window)
        self.save_model = self._item("&Save model…", lambda: exports.export_model(session, window), _Key.Save)
        self._report = self._item("&Report…", lambda: exports.export_report(session, window), "Ctrl+E")
        self._answers = self._item("&Answers as CSV…", lambda: exports.export_answers(session, window))
        self._plots = [
            self._item(f"Plot as &{kind.upper()}…", partial(self._export_plot, f".{kind}")) for kind in ("png", "svg")
        ]
        self._views = [
            self._item("", partial(tabs.setCurrentIndex, index), f"Ctrl+{index + 1}") for index in range(tabs.count())
        ]
        self.export.addActions([self._report, self._answers, *self._plots])
        for menu in (self._file_menu(), self._edit_menu(), self._samples_menu(), self._view_menu(), self._help_menu()):
            window.menuBar().addMenu(menu)
        self.recent.aboutToShow.connect(self._list_recent)
        for signal in (self.export.aboutToShow, session.model_changed, session.answering.changed):
            signal.connect(self._enable)
        self._enable()

    def choose_samples(self) -> None:
        if paths := dialogs.ask_files(self._window, "Classify", dialogs.SAMPLES):
            self._router.classify(paths)

    def _file_menu(self) -> QMenu:
        self.open.addActions(
            [
                self._item("Open a &data file…", lambda: self._open_file("Open a data set", dialogs.DATA), _Key.Open),
                self._item("Open a &folder…", self._open_folder, "Ctrl+Shift+O"),
                self._item("Open a &model…", lambda: self._open_file("Open a model", dialogs.MODELS)),
                self.recent.menuAction(),
                self._item("&New, empty data set…", self._new_dataset, _Key.New),
            ]
        )
        menu = QMenu("&File", self._window)
        menu.addActions(self.open.actions())
        menu.addSeparator()
        menu.addAction(self._item("&Classify pictures or rows…", self.choose_samples, "Ctrl+I"))
        menu.addAction(self._item("Classify a fo&lder…", self._classify_folder, "Ctrl+Shift+I"))
        menu.addSeparator()
        menu.addActions([self.save_model, self.export.menuAction()])
        menu.addSeparator()
        menu.addAction(self._item("&Quit", self._window.close, _Key.Quit, "Ctrl+Q"))
        return menu

    def _edit_menu(self) -> QMenu:
        menu, history = QMenu("&Edit", self._window), self._session.teaching.history
        undo, redo = history.createUndoAction(menu, "&Undo"), history.createRedoAction(menu, "&Redo")
        undo.setShortcuts(_Key.Undo)
        redo.setShortcuts(_Key.Redo)
        menu.addActions([undo, redo])
        menu.addSeparator()
        menu.addAction(self._item("&Paste a picture", self._paste, _Key.Paste))
        menu.addSeparator()
        menu.addAction(self._item("&Train", self._session.train, "Ctrl+T", "F5"))
        menu.addAction(self._item("&Cancel what is running", self._session.jobs.cancel_titled, "Ctrl+."))
        return menu

    def _samples_menu(self) -> QMenu:
        self.samples.addActions(
            [self._item(title, partial(self._session.open, name)) for name, title in SAMPLES.items()]
        )
        self.samples.addSeparator()
        downloads = self.samples.addMenu("&Download")
        for name, download in DOWNLOADS.items():
            downloads.addAction(
                self._item(f"{download.title} ({download.megabytes} MB)", partial(self._download, name))
            )
        return self.samples

    def _view_menu(self) -> QMenu:
        menu, preferences = QMenu("&View", self._window), self._session.preferences
        menu.addActions(self._views)
        menu.addSeparator()
        group = QActionGroup(menu)
        for appearance in get_args(Appearance):
            item = group.addAction(self._item(f"{appearance} colours", partial(self._set_appearance, appearance)))
            item.setCheckable(True)
            item.setChecked(appearance == preferences.get("appearance", "System"))
        menu.addActions(group.actions())
        return menu

    def _help_menu(self) -> QMenu:
        menu = QMenu("&Help", self._window)
        menu.addAction(self._item("&Lessons", self._views[-1].trigger, _Key.HelpContents))
        menu.addAction(
            self._item("&About nbgui", lambda: dialogs.offer_choices(self._window, "About nbgui", _ABOUT, {}))
        )
        return menu

    def _enable(self) -> None:
        self.save_model.setEnabled(self._session.model is not None)
        self._report.setEnabled(self._session.run is not None)
        self._answers.setEnabled(self._session.answering.answers is not None)
        for item in self._plots:
            item.setEnabled(self._largest_plot() is not None)
        for index, item in enumerate(self._views):
            item.setText(self._tabs.tabText(index))
            item.setEnabled(self._tabs.isTabVisible(index))

    def _list_recent(self) -> None:
        self.recent.clear()
        for origin in self._session.preferences.recent:
            path = Path(origin)
            title = (
                f"{path.name}  ({path.parent})"
                if path.is_absolute()
                else SAMPLES.get(origin, origin.removeprefix(TAUGHT))
            )
            self.recent.addAction(action(self.recent, literal(title), partial(self._session.open, origin)))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _open_file(self, title: str, filters: str) -> None:
        if path := dialogs.ask_file(self._window, title, filters):
            self._router.open([path])

    def _open_folder(self) -> None:
        if folder := dialogs.ask_folder(self._window, "Open a folder as a data set"):
            self._router.open([folder])

    def _classify_folder(self) -> None:
        if folder := dialogs.ask_folder(self._window, "Classify a folder"):
            self._router.classify([folder])

    def _new_dataset(self) -> None:
        used = self._session.preferences.recent
        names = ("My pictures", *(f"My pictures {number}" for number in range(2, len(used) + 2)))
        unused = next(name for name in names if TAUGHT + name not in used)
        name, accepted = QInputDialog.getText(self._window, "New data set", "What is it called?", text=unused)
        if accepted and name.strip():
            self._session.open(TAUGHT + name.strip())

    def _download(self, name: str) -> None:
        work = partial(fetch, name, user_folder() / "downloads")
        self._session.jobs.start("download", work, lambda path: self._router.open([path]), title="Downloading")

    def _paste(self) -> None:
        if (mime := QApplication.clipboard().mimeData()) is not None:
            self._router.receive(mime)

    def _set_appearance(self, appearance: Appearance) -> None:
        self._session.preferences.set("appearance", appearance)
        apply_theme(appearance)

    def _largest_plot(self) -> Plot | None:
        plots = (plot for plot in self._tabs.findChildren(Plot) if plot.isVisible())
        return max(plots, key=lambda plot: plot.width() * plot.height(), default=None)

    def _export_plot(self, suffix: str) -> None:
        if plot := self._largest_plot():
            ask_export(plot, suffix)
