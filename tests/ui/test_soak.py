"""Random use of the window. NBGUI_SOAK_STEPS makes it longer, and NBGUI_SOAK_SEED varies it."""

import gc
import os
import random
import threading
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QDialog

from nbgui.core import save_model
from nbgui.core.data.dataset import Dataset
from nbgui.core.models.model import Model
from tests.pictures import COLOURS, write_folders, write_pictures
from tests.ui.driver import LEFT, files

STEPS = int(os.environ.get("NBGUI_SOAK_STEPS", 240))
SEED = int(os.environ.get("NBGUI_SOAK_SEED", 0))
ROUNDS = 4


class Monkey:
    """Acts without waiting for anything to finish."""

    def __init__(self, app, rng, origins, pictures):
        self.app, self.rng, self.origins, self.pictures = app, rng, origins, pictures
        self.session, self.window = app.session, app.window

    def act(self):
        self.rng.choice([getattr(self, name) for name in dir(self) if name.startswith("do_")])()
        self.app.qtbot.wait(self.rng.choice([0, 0, 1, 10, 60, 200]))
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()

    def click(self, widget, at=None):
        if widget.isVisible():
            self.app.qtbot.mouseClick(widget, LEFT, pos=at or widget.rect().center())

    def grid(self):
        grids = map(self.app.find, ("testGrid", "trainingGrid", "answersGrid", "reviewGrid"))
        return next((grid for grid in grids if grid.isVisible() and grid.count), None)

    def label(self):
        return self.rng.randrange(len(self.session.classes)) if self.session.dataset and self.session.classes else None

    def drop(self, mime):
        zones = [zone.title for zone in self.window._zones_for(mime)]
        self.app.drop(mime, self.rng.choice([None, *zones]), wait=False)

    def do_open(self):
        self.session.open(str(self.rng.choice(self.origins)))

    def do_train(self):
        self.click(self.app.find("trainButton"))

    def do_cancel(self):
        self.click(self.app.find("cancelButton"))

    def do_textbook(self):
        self.click(self.window.settings.textbook_button)

    def do_setting(self):
        choices = [{"priors": "equal"}, {"variance": "map"}, {"calibrate": False}, {"features": "hog"}, {"lda": True}]
        if self.session.dataset:
            self.session.set_settings(replace(self.session.settings, **self.rng.choice(choices)))

    def do_switch(self):
        tabs = self.rng.choice([self.app.tabs, self.app.tabs, self.window.sample.tabs])
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(self.rng.randrange(tabs.count())).center())

    def do_pick(self):
        if grid := self.grid():
            self.click(grid.viewport(), grid.visualRect(grid.index_of(self.rng.randrange(grid.count))).center())

    def do_filter(self):
        browser = self.rng.choice([self.app.tabs.evaluated, self.app.tabs.training, self.app.tabs.answers]).browser
        box = self.rng.choice(
            [browser.verdict, browser.true, browser.order, self.app.tabs.distributions.pictures.space]
        )
        if box.isVisible() and box.isEnabled() and box.count():
            box.setCurrentIndex(self.rng.randrange(box.count()))

    def do_key(self):
        if grid := self.grid():
            self.app.qtbot.keyClick(grid, self.rng.choice([Qt.Key.Key_Delete, Qt.Key.Key_Right, Qt.Key.Key_A]))

    def do_evidence(self):
        self.click(self.app.find("evidenceMap"))

    def do_drop_files(self):
        self.drop(files(*self.rng.sample(self.pictures, self.rng.choice([1, 3]))))

    def do_drag(self):
        if (grid := self.grid()) and (dragged := grid.dragged()):
            self.drop(dragged)

    def do_rename(self):
        if (label := self.label()) is not None:
            self.session.teaching.rename(label, f"<i>{self.rng.randrange(9)}")

    def do_merge(self):
        if (label := self.label()) is not None and self.rng.random() < 0.4:
            self.session.teaching.merge([label], self.rng.choice([None, self.label()]))

    def do_undo(self):
        history = self.session.teaching.history
        self.rng.choice([history.undo, history.undo, history.redo])()

    def do_resize(self):
        self.window.resize(self.rng.randrange(1100, 1600), 720)


def assert_nothing_is_stale(app):
    session, explanation = app.session, app.session.selection.explanation
    assert explanation is None or explanation.model is session.model
    assert session.answering.answers is None or session.answering.answers.classes == session.model.classes
    if session.run is None:
        assert app.accuracy == ""
    elif session.up_to_date:
        trained, present = session.run.dataset, session.dataset.trainable()
        assert trained.classes == present.classes and np.array_equal(trained.train.labels, present.train.labels)
        assert f"{session.run.metrics.correct} of {session.run.metrics.total}" in app.accuracy
        assert app.tabs.evaluated.browser.listing.predictions is session.run.predictions
    else:
        assert "out of date" in app.accuracy


def footprint(app):
    """With the same small data set open each time."""
    app.session.open("tennis")
    app.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    heavy = sum(issubclass(type(each), Dataset | Model) for each in gc.get_objects())
    return heavy, len(app.window.findChildren(QObject)), threading.active_count()


def test_soak(start, mats, tmp_path):
    rng = random.Random(SEED)
    pictures = [path for colour in COLOURS for path in write_pictures(tmp_path / "loose", colour, 4, 500)]
    app = start(mats)
    save_model(app.session.model, tmp_path / "saved.nbmodel")
    origins = [
        mats,
        mats,
        write_folders(tmp_path / "photos", 5),
        "iris",
        "taught:mine",
        tmp_path / "saved.nbmodel",
        "gone",
    ]
    app.show(app.tabs.learn)
    monkey, footprints = Monkey(app, rng, origins, pictures), []
    for _ in range(ROUNDS):
        for step in range(STEPS // ROUNDS):
            monkey.act()
            if step % 8 == 7:
                app.settle()
                assert_nothing_is_stale(app)
        footprints.append(footprint(app))
    (heavy, objects, threads), last = footprints[0], footprints[-1]
    assert last[0] <= heavy + 8 and last[1] <= objects + 200 and last[2] <= threads + 2, footprints

    for _ in range(3):  # Each start closes the last window in the middle of its work.
        monkey = Monkey(start(rng.choice(origins), wait=False), rng, origins, pictures)
        for _ in range(5):
            monkey.act()
