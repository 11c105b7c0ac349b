"""The menus, and what their items do."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QGraphicsView, QInputDialog, QMainWindow, QMenu

from nbgui import __version__
from nbgui.core.base.installation import IS_PACKAGED, versions
from nbgui.core.base.language import tr
from nbgui.core.base.locations import bundled, user_folder
from nbgui.core.io.downloads import DOWNLOADS, fetch
from nbgui.core.io.loading import SAMPLES
from nbgui.core.project.opening import PILE, TAUGHT
from nbgui.ui import dialogs, exports
from nbgui.ui.file_router import FileRouter
from nbgui.ui.language import language_menu
from nbgui.ui.manual import show_manual
from nbgui.ui.project_actions import ProjectActions
from nbgui.ui.session import Notice, Session
from nbgui.ui.sort_dialog import undo_last_sort
from nbgui.ui.tabs import Tabs
from nbgui.ui.theme import Appearance, apply_theme
from nbgui.ui.widgets.chart_export import ask_export
from nbgui.ui.widgets.controls import action, show_in_folder
from nbgui.ui.widgets.text import escape_mnemonics

_Key = QKeySequence.StandardKey
_SAMPLE_PILE_ORIGIN = f"{PILE}fashion"


class Menus:
    """The menu bar's contents. The side panel's buttons share `open`, `samples`, `export` and `save_model`."""

    def __init__(
        self, window: QMainWindow, session: Session, router: FileRouter, tabs: Tabs, project: ProjectActions
    ) -> None:
        self._window, self._session, self._router, self._tabs = window, session, router, tabs
        item = self._item = partial(action, window)
        self.open, self.recent = QMenu(tr("&Open"), window), QMenu(tr("Open &recent"), window)
        self.export, self.samples = QMenu(tr("&Export"), window), QMenu(tr("&Samples"), window)
        self.save_model = item(tr("&Save model…"), lambda: exports.export_model(session, window), _Key.Save)
        self._save_project = item(tr("Save &project as…"), project.save_as, "Ctrl+Shift+S")
        self._add_unlabelled = item(tr("&Add pictures to sort…"), self._choose_unlabelled)
        self._import = item(tr("&Import labels…"), project.import_labels)
        self._undo_sort = item(tr("&Undo the last sort"), partial(undo_last_sort, session))
        self._delete_store = item(tr("&Delete the saved features"), project.delete_store)
        self._missing = [
            item(tr("Find &the pictures…"), project.find_pictures),
            item(tr("Forget the missin&g pictures"), project.forget_missing),
        ]
        self._report = item(tr("&Report…"), lambda: exports.export_report(session, window), "Ctrl+E")
        self._answers = item(
            tr("&Answers as CSV…"), lambda: exports.export_csv(session, window, session.answering.current)
        )
        self._labels = item(tr("Your &labels as CSV…"), project.export_labels)
        self._pack = item(tr("Pac&k of the project and its pictures…"), project.export_pack)
        self._onnx = item(tr("Model as &ONNX…"), lambda: exports.export_model_as_onnx(session, window))
        self._plots = [
            item(tr("Plot as &PNG…"), partial(self._export_plot, ".png")),
            item(tr("Plot as &SVG…"), partial(self._export_plot, ".svg")),
        ]
        self._tab_actions = [item("", partial(self._show_tab, place), f"Ctrl+{place + 1}") for place in range(9)]
        self.export.addActions([self._report, self._answers, self._labels, self._pack, self._onnx, *self._plots])
        for menu in (self._file_menu(), self._edit_menu(), self._samples_menu(), self._view_menu(), self._help_menu()):
            window.menuBar().addMenu(menu)
        self.recent.aboutToShow.connect(self._list_recent)
        for signal in (
            self.export.aboutToShow,
            session.model_changed,
            session.dataset_changed,
            session.answering.changed,
        ):
            signal.connect(self._update_actions)
        self._update_actions()

    def choose_files_to_classify(self) -> None:
        if paths := dialogs.ask_files(self._window, tr("Classify"), dialogs.SAMPLES):
            self._router.classify(paths)

    def _file_menu(self) -> QMenu:
        item, router = self._item, self._router
        self.open.addActions(
            [
                item(
                    tr("Open a &data file…"), partial(self._open_file, tr("Open a data set"), dialogs.DATA), _Key.Open
                ),
                item(
                    tr("Open a &folder…"),
                    partial(self._choose_folder, tr("Open a folder as a data set"), router.open),
                    "Ctrl+Shift+O",
                ),
                item(
                    tr("Sort a folder of pict&ures…"),
                    partial(self._choose_folder, tr("A folder of pictures to sort"), router.sort),
                ),
                item(
                    tr("Open a pro&ject or a pack…"), partial(self._open_file, tr("Open a project"), dialogs.PROJECTS)
                ),
                item(tr("Open a &model…"), partial(self._open_file, tr("Open a model"), dialogs.MODELS)),
                self.recent.menuAction(),
                item(tr("&New, empty data set…"), self._new_dataset, _Key.New),
            ]
        )
        classify_folder = partial(self._choose_folder, tr("Classify a folder"), router.classify)
        menu = QMenu(tr("&File"), self._window)
        menu.addActions(self.open.actions())
        menu.addSeparator()
        menu.addActions([self._add_unlabelled, self._import, *self._missing, self._undo_sort, self._delete_store])
        menu.addSeparator()
        menu.addAction(item(tr("&Classify pictures or rows…"), self.choose_files_to_classify, "Ctrl+I"))
        menu.addAction(item(tr("Classify a fo&lder…"), classify_folder, "Ctrl+Shift+I"))
        menu.addSeparator()
        menu.addActions([self._save_project, self.save_model, self.export.menuAction()])
        menu.addSeparator()
        menu.addAction(item(tr("&Quit"), self._window.close, _Key.Quit, "Ctrl+Q"))
        return menu

    def _edit_menu(self) -> QMenu:
        menu, history = QMenu(tr("&Edit"), self._window), self._session.teaching.history
        undo, redo = history.createUndoAction(menu, tr("&Undo")), history.createRedoAction(menu, tr("&Redo"))
        undo.setShortcuts(_Key.Undo)
        redo.setShortcuts(_Key.Redo)
        menu.addActions([undo, redo])
        menu.addSeparator()
        menu.addAction(self._item(tr("&Paste a picture"), self._paste, _Key.Paste))
        menu.addSeparator()
        menu.addAction(self._item(tr("&Train"), self._session.train, "Ctrl+T", "F5"))
        menu.addAction(self._item(tr("&Cancel what is running"), self._session.jobs.cancel_titled, "Ctrl+."))
        return menu

    def _samples_menu(self) -> QMenu:
        titles = _sample_titles().items()
        self.samples.addActions([self._item(title, partial(self._session.open, name)) for name, title in titles])
        self.samples.addSeparator()
        downloads = self.samples.addMenu(tr("&Download"))
        for name, download in DOWNLOADS.items():
            title = tr("{name} ({megabytes} MB)", name=tr(download.title), megabytes=download.megabytes)
            downloads.addAction(self._item(title, partial(self._download, name)))
        return self.samples

    def _view_menu(self) -> QMenu:
        menu, session = QMenu(tr("&View"), self._window), self._session
        menu.addActions(self._tab_actions)
        menu.addSeparator()
        menu.addAction(self._item(tr("La&rger tiles"), partial(session.thumbnails.resize_by, 1), "Ctrl++", "Ctrl+="))
        menu.addAction(self._item(tr("&Smaller tiles"), partial(session.thumbnails.resize_by, -1), "Ctrl+-"))
        menu.addSeparator()
        group = QActionGroup(menu)
        titles: dict[Appearance, str] = {
            "System": tr("System colours"),
            "Light": tr("Light colours"),
            "Dark": tr("Dark colours"),
        }
        for appearance, title in titles.items():
            item = group.addAction(self._item(title, partial(self._set_appearance, appearance)))
            item.setCheckable(True)
            item.setChecked(appearance == session.preferences.get("appearance", "System"))
        menu.addActions(group.actions())
        menu.addSeparator()
        menu.addMenu(language_menu(self._window, session.preferences, lambda text: session.notified.emit(Notice(text))))
        return menu

    def _help_menu(self) -> QMenu:
        menu = QMenu(tr("&Help"), self._window)
        menu.addAction(self._item(tr("&Manual"), partial(show_manual, self._window), _Key.HelpContents, "F1"))
        menu.addAction(self._item(tr("&Lessons"), partial(self._tabs.show_named, "learn")))
        menu.addAction(self._item(tr("&About nbgui"), self._show_about))
        return menu

    def _show_about(self) -> None:
        text = tr(
            "nbgui {version}\n\nA naive Bayes classifier that explains every answer.\nMIT licence.\n\n"
            "The Chinese translation was made by a language model.",
            version=__version__,
        )
        choices: dict[str, Callable[[], object]] = {
            tr("Copy the versions"): lambda: QApplication.clipboard().setText(versions())
        }
        if IS_PACKAGED:
            choices[tr("Licences")] = partial(show_in_folder, bundled().with_name("notices") / "README.txt")
        box = dialogs.offer_choices(self._window, tr("About nbgui"), text, choices)
        box.setStandardButtons(box.StandardButton.Close)

    def _update_actions(self) -> None:
        session, project = self._session, self._session.project
        has_file, has_pictures = bool(project and project.origin), session.teaching.takes_pictures
        for items, enabled in (
            ([self.save_model, self._onnx], session.model is not None),
            ([self._delete_store], has_file and has_pictures),
            ([self._report], session.run is not None),
            ([self._answers], session.answering.answers is not None),
            ([self._save_project, self._pack], has_file),
            ([self._add_unlabelled, self._import, self._labels, self._undo_sort], has_pictures),
            (self._missing, bool(project and (project.samples.absences.missing or project.samples.absences.withheld))),
            (self._plots, self._largest_plot() is not None),
        ):
            for item in items:
                item.setEnabled(enabled)
        offered = self._tabs.offered
        for place, item in enumerate(self._tab_actions):
            item.setVisible(place < len(offered))
            item.setText(self._tabs.tabText(offered[place]) if place < len(offered) else "")

    def _show_tab(self, place: int) -> None:
        for index in self._tabs.offered[place : place + 1]:
            self._tabs.setCurrentIndex(index)

    def _list_recent(self) -> None:
        self.recent.clear()
        for origin in self._session.preferences.recent:
            self.recent.addAction(
                action(self.recent, escape_mnemonics(_recent_title(origin)), partial(self._session.open, origin))
            )
        if self.recent.isEmpty():
            self.recent.addAction(tr("Nothing yet")).setEnabled(False)

    def _open_file(self, title: str, kind: dialogs.FileKind) -> None:
        if path := dialogs.ask_file(self._window, title, kind):
            self._router.open([path])

    def _choose_folder(self, title: str, act: Callable[[list[Path]], object]) -> None:
        if folder := dialogs.ask_folder(self._window, title):
            act([folder])

    def _choose_unlabelled(self) -> None:
        self._choose_folder(tr("A folder of pictures to sort"), self._session.teaching.add_unlabelled)

    def _new_dataset(self) -> None:
        used = self._session.preferences.recent
        names = (tr("My pictures"), *(tr("My pictures {number}", number=each) for each in range(2, len(used) + 2)))
        unused = next(name for name in names if TAUGHT + name not in used)
        name, accepted = QInputDialog.getText(self._window, tr("New data set"), tr("What is it called?"), text=unused)
        if accepted and name.strip():
            self._session.open(TAUGHT + name.strip())

    def _download(self, name: str) -> None:
        work = partial(fetch, name, user_folder() / "downloads")
        self._session.jobs.start("download", work, lambda path: self._router.open([path]), title=tr("Downloading"))

    def _paste(self) -> None:
        if (mime := QApplication.clipboard().mimeData()) is not None:
            self._router.receive(mime)

    def _set_appearance(self, appearance: Appearance) -> None:
        self._session.preferences.set("appearance", appearance)
        apply_theme(appearance)

    def _largest_plot(self) -> QGraphicsView | None:
        plots = (plot for plot in self._tabs.findChildren(QGraphicsView) if plot.isVisible())
        return max(plots, key=lambda plot: plot.width() * plot.height(), default=None)

    def _export_plot(self, suffix: str) -> None:
        if plot := self._largest_plot():
            ask_export(plot, suffix)


def _sample_titles() -> dict[str, str]:
    """Return the translated title of each bundled data set, by its origin, in the menu's order."""
    first, *others = ((name, tr(title)) for name, title in SAMPLES.items())
    return dict([first, (_SAMPLE_PILE_ORIGIN, tr("Fashion, without its labels")), *others])


def _recent_title(origin: str) -> str:
    path = Path(origin.removeprefix(PILE))
    if not path.is_absolute():
        return _sample_titles().get(origin, origin.removeprefix(TAUGHT))
    if origin.startswith(PILE):
        return tr("{name}, as a pile  ({folder})", name=path.name, folder=path.parent)
    return f"{path.name}  ({path.parent})"
