"""The lessons, driven by the mouse and the keyboard."""

import gc

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea

from nbgui.ui.panels.learn import LearnPanel
from nbgui.ui.panels.learn.lesson import Lesson
from nbgui.ui.preferences import Preferences
from nbgui.ui.session import Session
from nbgui.ui.theme import apply_theme, tone

LEFT = Qt.MouseButton.LeftButton
TENNIS, IRISES, BOTTLE_CAP, GENERATED, PICTURES = range(5)


class LessonDriver:
    """Drives a Learn panel with the mouse and the keyboard."""

    def __init__(self, qtbot, session):
        self.qtbot, self.session = qtbot, session
        self.panel = LearnPanel(session, None)
        qtbot.addWidget(self.panel)
        self.panel.resize(1000, 600)
        self.panel.show()

    def settle(self):
        self.qtbot.wait(5)
        self.qtbot.waitUntil(lambda: self.panel.lesson.ready and self.session.jobs.idle, timeout=30_000)
        self.qtbot.wait(5)

    def visit(self, number):
        self.qtbot.mouseClick(self.panel.buttons.button(number), LEFT)
        self.settle()
        return self.panel.lesson

    def press(self, words):
        buttons = self.panel.lesson.findChildren(QPushButton)
        self.qtbot.mouseClick(next(each for each in buttons if words in each.accessibleName() + each.text()), LEFT)
        self.settle()

    def type(self, number, text):
        number.selectAll()
        self.qtbot.keyClicks(number, f"{text}")
        self.qtbot.keyClick(number, Qt.Key.Key_Return)
        self.settle()

    def click(self, plot, x, y):
        self.qtbot.mouseClick(plot.viewport(), LEFT, pos=self._point(plot, x, y))
        self.settle()

    def drag(self, plot, start, end):
        start, end = self._point(plot, *start), self._point(plot, *end)
        for point in (start + QPoint(0, 1), start):
            self.qtbot.wait(20)  # pyqtgraph drops mouse moves that come too fast.
            self.qtbot.mouseMove(plot.viewport(), point)
        self.qtbot.mousePress(plot.viewport(), LEFT, pos=start)
        for point in ((start + end) / 2, end):
            self.qtbot.wait(20)
            self.qtbot.mouseMove(plot.viewport(), point)
        self.qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)
        self.settle()

    @property
    def words(self):
        return " | ".join(label.text() for label in self.panel.lesson.findChildren(QLabel))

    def _point(self, plot, x, y):
        return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))


@pytest.fixture
def learner(qtbot, home):
    session, crashes = Session(Preferences(home / "preferences.ini")), []
    session.crashed.connect(crashes.append)
    gc.collect()
    gc.disable()  # As in the app: a plot that is collected in a worker thread crashes Qt.
    yield LessonDriver(qtbot, session)
    session.jobs.close()
    qtbot.waitUntil(lambda: session.jobs.idle, timeout=30_000)
    gc.enable()
    assert not crashes


def texts(table, column):
    return [table.text(row, column) for row in range(table.cells.rowCount())]


def test_lessons_are_built_when_shown_and_fit_the_tab(learner):
    for number in range(5):
        lesson = learner.visit(number)
        assert len(learner.panel.findChildren(Lesson)) == number + 1
        assert lesson.findChildren(QScrollArea)[-1].verticalScrollBar().maximum() == 0
    assert learner.panel.minimumSizeHint().width() < 600


def test_a_click_on_a_fraction_lights_up_its_days(learner, qtbot):
    lesson = learner.visit(TENNIS)
    sunny_given_yes = lesson.working.cells.index(1, 2)
    qtbot.mouseClick(lesson.working.viewport(), LEFT, pos=lesson.working.visualRect(sunny_given_yes).center())
    fills = [lesson.days.cells.index(day, 0).data(Qt.ItemDataRole.BackgroundRole) for day in range(14)]
    assert sum(fill is not None for fill in fills) == 9
    assert [day + 1 for day, fill in enumerate(fills) if fill is not None and fill.saturation() > 200] == [9, 11]
    assert "of the 9 Yes days, 2 had Outlook = Sunny" in learner.words
    qtbot.keyClick(lesson.working, Qt.Key.Key_Up)
    assert "9 of all 14 days" in learner.words


def test_tennis_shows_the_reference_values(learner, qtbot):
    lesson = learner.visit(TENNIS)
    assert [lesson.working.text(6, column) for column in (1, 2)] == ["18/875 = 0.02057", "1/189 = 0.005291"]
    assert "0.795417" in learner.words
    learner.press("Divide")
    assert "0.0205714 + 0.00529101" in learner.words
    qtbot.keyClick(lesson.smoothing, Qt.Key.Key_Down)
    assert "0.720067" in learner.words


def test_smoothing_lifts_a_zero(learner, qtbot):
    lesson = learner.visit(TENNIS)
    learner.press("Beware of zero")
    assert (lesson.working.text(1, 1), lesson.bars.bars[0][1]) == ("0/5 = 0", 0)
    qtbot.keyClick(lesson.smoothing, Qt.Key.Key_Down)
    assert lesson.working.text(1, 1) == "(0+1)/(5+3) = 0.125"
    learner.press("Open this data")
    assert (learner.session.title, learner.session.model.settings.alpha) == ("Play tennis", 1)


def test_irises_show_the_reference_values(learner, qtbot):
    lesson = learner.visit(IRISES)
    assert texts(lesson.table, 1) == ["0.0648059", "0.413199", "2.07554", "39.8942", "2.21725"]
    assert [lesson.table.text(4, column) for column in (2, 3)] == ["3.04243e−61", "4.99038e−44"]
    assert "petal length | separation 98%" in learner.words
    learner.press("Counting fails")
    assert texts(lesson.table, 1) == ["0/5", "0/5", "1/5", "5/5", "0"]
    qtbot.keyClick(lesson.view, Qt.Key.Key_Down)
    assert texts(lesson.table, 2)[:4] == ["6.46", "2.92", "4.54", "1.44"]
    learner.press("A deviation of zero")
    assert texts(lesson.table, 1)[:4] == ["0.207364", "0.258844", "0.0707107", "0 → 0.01"]
    learner.type(lesson.floor, 0.05)
    assert lesson.table.text(3, 1) == "0 → 0.05"
    learner.press("Open this data")
    assert learner.session.model.columns[3].std[0] == pytest.approx(0.05)


def test_dragging_the_flower_changes_the_answer(learner):
    lesson = learner.visit(IRISES)
    length, width = lesson.measurements[2:]
    learner.drag(length.plot, (1.5, 4), (4.5, 4))
    learner.click(width.plot, 1.4, 20)
    assert (length.number.value(), width.number.value()) == pytest.approx((4.5, 1.4), abs=0.05)
    assert max(lesson.bars.bars, key=lambda bar: bar[1])[0] == "versicolor"


def test_the_bottle_cap(learner):
    throwing = learner.visit(BOTTLE_CAP).throwing
    assert "Peak: 0.03456 at θ = 0.6." in learner.words
    learner.type(throwing.a, 2)
    learner.type(throwing.b, 2)
    assert "MAP: θ = 4/7" in learner.words
    learner.press("Open this data")
    assert learner.session.model.columns[0].likelihoods[0, 0] == pytest.approx(4 / 7)
    learner.type(throwing.heads, 0)
    learner.type(throwing.tails, 0)
    assert "every θ fits alike.  MAP: θ = 1/2" in learner.words


def test_climbing_to_the_gaussians_peak(learner):
    weighing = learner.visit(BOTTLE_CAP).weighing
    learner.drag(weighing.map, (2.0, 0.3), (2.4, 0.2))
    assert (weighing.mean.value(), weighing.deviation.value()) == pytest.approx((2.4, 0.2), abs=0.02)
    learner.press("The same for a curve")
    assert "Log-likelihood: 5.677.  Peak: 5.677" in learner.words


def test_generated_data(learner):
    lesson = learner.visit(GENERATED)
    assert lesson.scores[2].text() == "0.841345"
    learner.click(lesson.plane, -2, 1)
    assert lesson.bars.bars[0][1] > 0.9
    learner.press("naive” costs")
    assert [score.text() for score in lesson.scores[1:]] == ["0.841345", "0.952210"]
    learner.press("Nothing to learn")
    assert lesson.scores[2].text() == "0.500000"
    learner.type(lesson.classes, 4)
    assert (len(lesson.bars.bars), lesson.scores[2].text()) == (4, "0.250")
    learner.press("Open this data")
    assert f"{learner.session.run.metrics.accuracy:.3f}" == lesson.scores[0].text()


def test_two_humps_defeat_the_bell_and_not_the_kernel(learner, qtbot):
    lesson = learner.visit(GENERATED)
    learner.press("Two humps")
    measured, endless, best = (float(score.text()) for score in lesson.scores)
    assert measured < 0.53 and endless == 0.5 and best > 0.75
    qtbot.keyClick(lesson.likelihood, Qt.Key.Key_Down)
    learner.settle()
    assert [float(score.text()) for score in lesson.scores] == pytest.approx([best] * 3, abs=0.025)
    learner.press("Open this data")
    assert f"{learner.session.run.metrics.accuracy:.3f}" == lesson.scores[0].text()


def test_a_pictures_product_underflows(learner, qtbot):
    lesson = learner.visit(PICTURES)
    qtbot.mouseClick(lesson.picture, LEFT, pos=lesson.picture.target.topLeft().toPoint() + QPoint(17, 2))
    assert lesson.count.value() == 4
    assert lesson.table.text(0, 2) != "0"
    learner.press("Run out of room")
    assert set(texts(lesson.table, 2)) == {"0"}
    assert "The logarithms say" in learner.words
    before = lesson.picture.image
    learner.press("Another picture")
    assert lesson.picture.image != before


def test_a_lesson_follows_the_scheme(learner, qapp):
    handle, palette = learner.visit(BOTTLE_CAP).throwing.handle, qapp.palette()
    light = handle.pen.color()
    apply_theme("Dark")
    learner.settle()
    dark, ink = handle.pen.color(), tone("ink")
    qapp.setPalette(palette)
    assert light != dark == ink
