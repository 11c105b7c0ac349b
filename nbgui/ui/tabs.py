"""The middle of the window: which tabs there are, and when each comes to the front."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from nbgui.core.base.language import tr
from nbgui.core.pile.doubts import late_class_notes
from nbgui.ui.panels.answers import AnswersPanel
from nbgui.ui.panels.camera import CameraPanel
from nbgui.ui.panels.pile import PilePanel
from nbgui.ui.panels.pile.status import PileStatus
from nbgui.ui.panels.review import ReviewPanel
from nbgui.ui.panels.sample.why import EvidencePanel
from nbgui.ui.panels.sample_grids import EvaluatedPanel, TrainingPanel
from nbgui.ui.panels.working import WorkingPanel
from nbgui.ui.session import Notice, Session
from nbgui.ui.widgets.controls import set_tab_visible

_MINIMUM_SIZE = 480, 280
"""The tabs' minimum size. Without one, a tab widget asks for the room of its largest page, even a hidden one."""


class Tabs(QTabWidget):
    """The tab widget in the middle of the window, which shows only the tabs that apply to what is open.

    The widget to put in a layout is `with_working`: a splitter with the tabs above a table's Working panel.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.evaluated, self.training = EvaluatedPanel(session), TrainingPanel(session)
        self.distributions, self.results, self.learn = QWidget(), QWidget(), QWidget()
        self.review, self.answers = ReviewPanel(session), AnswersPanel(session)
        self.working = WorkingPanel(session)
        self.camera, self.pile = CameraPanel(session), PilePanel(session, EvidencePanel(session))
        self.pile_status = PileStatus(session, self.pile.finish)
        self._offered_notes: set[str] = set()
        self._named: dict[str, QWidget] = {}
        for name, panel, title in (
            ("sort", self.pile, tr("Sort")),
            ("test", self.evaluated, ""),
            ("training", self.training, ""),
            ("distributions", self.distributions, tr("Distributions")),
            ("results", self.results, tr("Results")),
            ("review", self.review, tr("Check labels")),
            ("answers", self.answers, tr("Answers")),
            ("camera", self.camera, tr("Camera")),
            ("learn", self.learn, tr("Learn")),
        ):
            self._named[name] = panel
            self.addTab(panel, title)
        self.setAccessibleName(tr("Views"))
        self.setMinimumSize(*_MINIMUM_SIZE)
        self.with_working = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.with_working.addWidget(self)
        self.with_working.addWidget(self.working)
        self.with_working.setStretchFactor(0, 1)
        session.answering.changed.connect(self._update_tabs)

        self._update_tabs()

    def add_plots(self) -> None:
        """Fill in the tabs that hold plots. They start empty, because pyqtgraph takes a third of a launch to import."""
        from nbgui.ui.panels.distributions import DistributionsPanel
        from nbgui.ui.panels.learn import LearnPanel
        from nbgui.ui.panels.results import ResultsPanel

        session, current = self._session, self.currentIndex()
        panels = DistributionsPanel(session), ResultsPanel(session), LearnPanel(session, self)
        self.blockSignals(True)
        for name, panel in zip(("distributions", "results", "learn"), panels, strict=True):
            index = self.indexOf(empty := self._named[name])
            self.insertTab(index, panel, self.tabText(index))
            self.removeTab(index + 1)
            self._named[name] = panel
            empty.deleteLater()
        self.distributions, self.results, self.learn = panels
        self.setCurrentIndex(current)
        self.blockSignals(False)
        # These come after the panels' own connections, so that a panel is up to date before it is shown.
        session.opened.connect(self._choose_first_tab)
        session.pile.replaced.connect(self._update_tabs)
        session.pile.labelled.connect(self._offer_earlier_labels)
        self.pile.wanted.connect(lambda: self.setCurrentWidget(self.pile))
        session.model_changed.connect(self._update_tabs)
        self.currentChanged.connect(self._update_tabs)
        session.answering.arrived.connect(lambda: self.setCurrentWidget(self.answers))
        session.test_filtered.connect(lambda: self.setCurrentWidget(self.evaluated))
        session.selection.feature_opened.connect(lambda: self.setCurrentWidget(self.distributions))
        session.selection.external_selected.connect(self._reveal_sample_panel)
        self._update_tabs()

    @property
    def fills_window(self) -> bool:
        """Whether the tab in front has its own place for the current picture, and needs the right-hand panel's room."""
        return self.currentWidget() in (self.pile, self.learn, self.camera)

    @property
    def offered(self) -> list[int]:
        """The indexes of the tabs that apply to what is open, from left to right."""
        return [index for index in range(self.count()) if self.isTabVisible(index)]

    @property
    def current_name(self) -> str:
        """The name of the tab in front, which is the same in every language and release."""
        return next(name for name, panel in self._named.items() if panel is self.currentWidget())

    def show_named(self, name: str) -> None:
        """Bring that tab to the front, if it applies to what is open."""
        if (panel := self._named.get(name)) is not None and self.isTabVisible(self.indexOf(panel)):
            self.setCurrentWidget(panel)

    def _choose_first_tab(self) -> None:
        self._update_tabs()
        if self._session.dataset is None:
            self.setCurrentWidget(self.distributions)
        elif self._session.is_pile:
            self.setCurrentWidget(self.pile)
        elif self._session.needs_examples:
            self.setCurrentWidget(self.training)
        elif self.currentWidget() not in (self.distributions, self.results):
            self.setCurrentWidget(self.evaluated)

    def _reveal_sample_panel(self) -> None:
        """Leave a tab that hides the right-hand panel."""
        if self.fills_window:
            self.setCurrentWidget(self.distributions if self._session.is_pile else self.evaluated)

    def _offer_earlier_labels(self) -> None:
        """Say, once, that a class which was added late may have pictures among the earlier labels."""

        def check() -> None:
            self.review.check_afresh()
            self.setCurrentWidget(self.review)
            self._session.notified.emit(None)

        project = self._session.project
        for note in late_class_notes(project) if project and project.is_pile else ():
            if note not in self._offered_notes:
                self._offered_notes.add(note)
                self._session.notified.emit(Notice(note, button=tr("Check labels"), act=check))

    def _update_tabs(self) -> None:
        session = self._session
        table = session.is_table
        self.setTabText(self.indexOf(self.evaluated), tr("Test rows") if table else tr("Test images"))
        self.setTabText(self.indexOf(self.training), tr("Training rows") if table else tr("Training images"))
        is_pile = session.is_pile
        applies: dict[QWidget, bool] = {
            self.pile: session.project is not None and session.project.has_pile,
            self.evaluated: not is_pile,
            self.training: not is_pile,
            self.results: not is_pile,
            self.review: session.teaching.takes_pictures,
            self.answers: session.answering.answers is not None,
            self.camera: not table and (session.dataset is not None or session.model is not None),
        }
        self._set_visible_tabs(applies, self.pile if is_pile else self.evaluated)
        self.pile_status.setVisible(is_pile or self.currentWidget() is self.pile)
        lists_rows = self.currentWidget() in (self.evaluated, self.training, self.answers)
        self.working.setVisible(session.is_table and session.model is not None and lists_rows)

    def _set_visible_tabs(self, applies: dict[QWidget, bool], fallback: QWidget) -> None:
        """Show the tabs that apply. If the one in front does not, `fallback` takes its place."""
        set_tab_visible(self, fallback, True)
        if not applies.get(self.currentWidget(), True):
            self.setCurrentWidget(fallback)
        for panel, offered in applies.items():
            set_tab_visible(self, panel, offered)
