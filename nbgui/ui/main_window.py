"""The main window: the layout of the panels, and the zones that take a drop."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QSplitter, QWidget

from nbgui.core.base.language import tr
from nbgui.core.export.finding import example_pictures
from nbgui.core.io.options import AmbiguousError
from nbgui.ui import prompts
from nbgui.ui.closing import Closing
from nbgui.ui.drops import DraggedPictures, local_files, may_hold_files
from nbgui.ui.file_router import FileRouter, kind_of_paths
from nbgui.ui.menus import Menus
from nbgui.ui.panels.banners import AdviceBanner, Banner, MessageBanner
from nbgui.ui.panels.classes import ClassesPanel
from nbgui.ui.panels.data import DataPanel
from nbgui.ui.panels.drop_zones import DropZones, Zone
from nbgui.ui.panels.readings import ReadingsDialog
from nbgui.ui.panels.sample import SamplePanel
from nbgui.ui.panels.settings import SettingsPanel
from nbgui.ui.panels.status import StatusPanel
from nbgui.ui.project_actions import ProjectActions
from nbgui.ui.resuming import Resuming
from nbgui.ui.session import Session
from nbgui.ui.tabs import Tabs
from nbgui.ui.theme import apply_theme
from nbgui.ui.widgets.controls import button
from nbgui.ui.widgets.layouts import boxed, column, row, scrolling

_WINDOW_SIZE = 1280, 720
_TITLE_BAR_HEIGHT = 40
_PANEL_WIDTHS = [240, 730, 310]


class MainWindow(QMainWindow):
    """The window, with the data and settings on the left, the tabs in the middle and the selected sample at right."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.router = session, FileRouter(session, self)
        session.setParent(self)
        self.tabs = Tabs(session)
        self.project_actions = ProjectActions(session, self)
        self._closing, self._resuming = Closing(session, self, self.project_actions), Resuming(session, self.tabs)
        self.menus = Menus(self, session, self.router, self.tabs, self.project_actions)
        self.trouble, self._trouble_text = Banner("projectLabel", tr("Project")), ""
        self.arrivals = Banner("arrivalsLabel", tr("New pictures"))
        self.data, self.classes, self.settings = DataPanel(session), ClassesPanel(session), SettingsPanel(session)
        self.sample = SamplePanel(session, self.menus.choose_files_to_classify)
        self.message, self.advice, self.status = MessageBanner(session), AdviceBanner(session), StatusPanel(session)
        self._advice_place = boxed(column(self.advice))
        self._centre = boxed(
            column(
                (self.tabs.with_working, 1), self.trouble, self.arrivals, self.message, self._advice_place, spacing=4
            )
        )
        self._centre.setContentsMargins(0, 6, 0, 0)
        self._splitter = QSplitter(childrenCollapsible=False)
        for part in (self._side_panel(), self._centre, self.sample):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        self.setCentralWidget(self._splitter)
        self.setStatusBar(self.status)
        self.status.add_estimate(self.tabs.pile_status)
        self.zones = DropZones(self)
        self.setAcceptDrops(True)
        self._restore_layout()

        session.opened.connect(self._show_title)
        session.ambiguous.connect(self._ask_reading)
        session.weights_needed.connect(lambda: prompts.ask_for_weights(session, self))
        session.crashed.connect(partial(prompts.show_crash, self))
        session.retitled.connect(self._show_title)
        session.watcher.changed.connect(lambda: self.arrivals.show_notice(session.watcher.notice))
        session.saver.changed.connect(self._show_trouble)
        session.dataset_changed.connect(self._show_trouble)
        self.tabs.currentChanged.connect(self._fit_panels_to_tab)
        self._show_title()

    def follow_scheme(self) -> None:
        """Apply the preferred theme again, for when the system's colour scheme has changed."""
        apply_theme(self.session.preferences.get("appearance", "System"))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing.may_close():
            event.ignore()
            return
        self.sample.show()
        self.session.preferences.set("geometry", self.saveGeometry())
        self.session.preferences.set("panels", self._splitter.saveState())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime = event.mimeData()
        if isinstance(mime, DraggedPictures) or may_hold_files(mime):
            self.zones.show_zones(list(self._zones_for(mime)))
            _accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self.zones.hover(event.position().toPoint())
        _accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.zones.show_zones(())

    def dropEvent(self, event: QDropEvent) -> None:
        zone, mime = self.zones.hover(event.position().toPoint()), event.mimeData()
        self.zones.show_zones(())
        _accept_as_copy(event)
        if zone is not None:
            zone.act(mime)
        elif not isinstance(mime, DraggedPictures):
            self.router.receive(mime)

    def _zones_for(self, mime: QMimeData) -> Iterator[Zone]:
        """Yield the drop zones that make sense for what is being dragged."""
        router, paths = self.router, local_files(mime)
        kind = kind_of_paths(paths)
        teaches = self.session.teaching.takes_pictures and kind in ("pictures", "folders")
        if teaches:
            moves = isinstance(mime, DraggedPictures) and mime.own
            for label, area in self.classes.drop_targets(self).items():
                name = "" if label is None else self.session.classes[label]
                title = tr("Move to {name}", name=name) if moves else tr("Add to {name}", name=name)
                yield Zone(area, tr("New class") if label is None else title, partial(router.teach, label))
        if isinstance(mime, DraggedPictures):
            return
        centre, right = (QRect(part.mapTo(self, QPoint()), part.size()) for part in (self._centre, self.sample))
        whole = centre | right if self.sample.isVisible() else centre
        classify, open_ = (partial(router.receive, act=act) for act in (router.classify, router.open))
        new_class = tr("Make a new class"), partial(router.teach, None)
        if kind in ("pictures", "folders") and len(paths) == 1 and paths[0].is_dir():
            above_classes = QPoint(centre.left(), self.classes.mapTo(self, QPoint()).y()) - QPoint(4, 4)
            corner = QRect(QPoint(4, centre.top() + 4), above_classes)
            yield Zone(corner, tr("Sort as a pile"), partial(router.receive, act=router.sort))
        if kind == "pictures" and self.tabs.currentWidget() is self.tabs.pile:
            example = QRect(self.tabs.pile.current.mapTo(self, QPoint()), self.tabs.pile.current.size())
            example.setTop(centre.top())
            example.setBottomRight(centre.bottomRight())
            yield Zone(example, tr("Find pictures like it"), partial(router.receive, act=self._find_like))
            whole = centre = centre.adjusted(0, 0, example.left() - centre.right() - 4, 0)
        if kind != "pictures":
            titles = {"model": tr("Open the model"), "project": tr("Open the project")}
            yield Zone(centre, titles.get(kind, tr("Open as data")), open_)
        elif self.session.is_pile:
            yield Zone(centre, tr("Add to the pile"), partial(router.receive, act=self.session.teaching.add_unlabelled))
        elif teaches and self.session.needs_examples:
            yield Zone(whole, *new_class)
            return
        elif teaches and self.tabs.currentWidget() is self.tabs.training and paths and paths[0].is_dir():
            yield Zone(centre, *new_class)
        else:
            yield Zone(whole, tr("Classify"), classify)
            return
        if self.sample.isVisible() and kind not in ("model", "project"):
            yield Zone(right, tr("Classify"), classify)

    def _find_like(self, paths: list[Path]) -> None:
        """Look through the pile for pictures like those files, which do not join it."""
        if project := self.session.project:
            pile = self.tabs.pile
            label = pile.find_view.choice.value if pile.view is pile.find_view else None
            self.session.jobs.start("find", partial(example_pictures, project, paths), partial(pile.look_for, label))

    def _side_panel(self) -> QWidget:
        def menu_button(text: str, menu: QMenu) -> QPushButton:
            made = QPushButton(text)
            made.setMenu(menu)
            return made

        save = button(tr("Save model"), self.menus.save_model.trigger)
        save.setEnabled(False)
        self.menus.save_model.enabledChanged.connect(save.setEnabled)
        top = row(menu_button(tr("Open"), self.menus.open), menu_button(tr("Samples"), self.menus.samples))
        body = column(top, self.data, self.classes, self.settings, None, margin=8, spacing=10)
        footer = row(save, menu_button(tr("Export"), self.menus.export))
        footer.setContentsMargins(8, 0, 8, 4)
        panel = boxed(column(scrolling(boxed(body)), footer, spacing=2))
        panel.setMinimumWidth(_PANEL_WIDTHS[0])
        return panel

    def _restore_layout(self) -> None:
        self.resize(*_WINDOW_SIZE)
        self._splitter.setSizes(_PANEL_WIDTHS)
        if geometry := self.session.preferences.get("geometry"):
            self.restoreGeometry(geometry)
        elif self._is_tight(self.screen().availableSize()):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if panels := self.session.preferences.get("panels"):
            self._splitter.restoreState(panels)

    def _is_tight(self, screen: QSize) -> bool:
        """Return whether the window can fit that screen, but not at its usual size and under a title bar."""
        too_small = screen.width() < self.width() or screen.height() < self.height() + _TITLE_BAR_HEIGHT
        return too_small and screen.width() >= self.minimumSizeHint().width()

    def _fit_panels_to_tab(self) -> None:
        """Hide the right-hand panel and the advice while the current tab needs their room."""
        for part in (self.sample, self._advice_place):
            part.setVisible(not self.tabs.fills_window)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.session.title} – nbgui" if self.session.title else "nbgui")

    def _ask_reading(self, origin: str, error: AmbiguousError) -> None:
        ReadingsDialog(self, error, partial(self.session.open, origin)).open()

    def _show_trouble(self) -> None:
        """Update the banner about unsaved work or missing pictures. Once dismissed, it returns only with new text."""
        notice = self.project_actions.trouble()
        if (text := notice.text if notice else "") != self._trouble_text:
            self._trouble_text = text
            self.trouble.show_notice(notice)
        self.trouble.close_button.setVisible(not self.session.saver.trouble)


def _accept_as_copy(event: QDropEvent) -> None:
    """Accept a drag as a copy, because a move would let the file manager delete the user's file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
