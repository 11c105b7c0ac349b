"""The middle of the window: which tabs there are, and when each comes to the front."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from nbgui.core.base.language import tr
from nbgui.ui.panels.answers import AnswersPanel
from nbgui.ui.panels.camera import CameraPanel
from nbgui.ui.panels.distributions import DistributionsPanel
from nbgui.ui.panels.evaluated import EvaluatedPanel
from nbgui.ui.panels.learn import LearnPanel
from nbgui.ui.panels.results import ResultsPanel
from nbgui.ui.panels.review import ReviewPanel
from nbgui.ui.panels.training import TrainingPanel
from nbgui.ui.panels.working import WorkingPanel
from nbgui.ui.session import Session
from nbgui.ui.widgets.controls import offer_tab

_LEAST_HEIGHT = 280
"""Left to itself, a tab widget asks for the room of its tallest page, even while that page is hidden."""


class Tabs(QTabWidget):
    """`with_working` is the widget to place: the tabs, above a table's Working."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.evaluated, self.training = EvaluatedPanel(session), TrainingPanel(session)
        self.distributions, self.results = DistributionsPanel(session), ResultsPanel(session)
        self.review, self.answers = ReviewPanel(session), AnswersPanel(session)
        self.learn, self.working = LearnPanel(session, self), WorkingPanel(session)
        self.camera = CameraPanel(session)
        self._named: dict[str, QWidget] = {}
        for name, panel, title in (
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
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.with_working = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.with_working.addWidget(self)
        self.with_working.addWidget(self.working)
        self.with_working.setStretchFactor(0, 1)

        session.opened.connect(self._greet)
        session.answering.changed.connect(self._arrange)
        session.model_changed.connect(self._arrange)
        self.currentChanged.connect(self._arrange)
        session.answering.arrived.connect(lambda: self.setCurrentWidget(self.answers))
        session.test_filtered.connect(lambda: self.setCurrentWidget(self.evaluated))
        session.selection.feature_opened.connect(lambda: self.setCurrentWidget(self.distributions))
        session.selection.given.connect(self._leave_lessons)
        self._arrange()

    @property
    def is_learning(self) -> bool:
        return self.currentWidget() is self.learn

    @property
    def fills_window(self) -> bool:
        """Whether the tab in front has its own place for the current picture, and needs the right-hand panel's room."""
        return self.currentWidget() in (self.learn, self.camera)

    @property
    def offered(self) -> list[int]:
        """The indexes of the tabs that apply to what is open, from left to right."""
        return [index for index in range(self.count()) if self.isTabVisible(index)]

    @property
    def current_name(self) -> str:
        """A word for the tab in front that is the same in every language and release."""
        return next(name for name, panel in self._named.items() if panel is self.currentWidget())

    def show_named(self, name: str) -> None:
        """Bring that tab to the front, if it applies to what is open."""
        if (panel := self._named.get(name)) is not None and self.isTabVisible(self.indexOf(panel)):
            self.setCurrentWidget(panel)

    def _greet(self) -> None:
        self._arrange()
        if self._session.dataset is None:
            self.setCurrentWidget(self.distributions)
        elif self._session.needs_examples:
            self.setCurrentWidget(self.training)
        elif self.currentWidget() not in (self.distributions, self.results):
            self.setCurrentWidget(self.evaluated)

    def _leave_lessons(self) -> None:
        if self.fills_window:
            self.setCurrentWidget(self.evaluated)

    def _arrange(self) -> None:
        session = self._session
        table = session.is_table
        self.setTabText(self.indexOf(self.evaluated), tr("Test rows") if table else tr("Test images"))
        self.setTabText(self.indexOf(self.training), tr("Training rows") if table else tr("Training images"))
        self._offer(self.review, session.teaching.takes_pictures)
        self._offer(self.answers, session.answering.answers is not None)
        self._offer(self.camera, not table and (session.dataset is not None or session.model is not None))
        lists_rows = self.currentWidget() in (self.evaluated, self.training, self.answers)
        self.working.setVisible(session.is_table and session.model is not None and lists_rows)

    def _offer(self, panel: QWidget, offered: bool) -> None:
        if not offered and self.currentWidget() is panel:
            self.setCurrentWidget(self.evaluated)
        offer_tab(self, panel, offered)
