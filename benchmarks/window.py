"""How soon the window appears, and how long it ever keeps the user waiting: `python -m benchmarks.window`.

It needs a display, which `xvfb-run` gives, and Linux or macOS.
Name parts to run only those: launch, stalls, folder, pile.
"""

import compileall
import gc
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import print_machine, reference

LAUNCHES = 25
_EXIT_ON_PAINT = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
"""
_BARE = """
import pyqtgraph
app = pyqtgraph.mkQApp()
window = QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.resize(1280, 720)
window.setContentsMargins(1, 1, 1, 1)
window.show()
app.exec()
"""
_OURS = "from nbgui.cli import main; main([])"


def launch() -> None:
    """From starting Python to the end of the first frame; the two programs take turns."""
    compileall.compile_dir(Path(__file__).parents[1] / "nbgui", quiet=1)  # As an install leaves it.
    times: dict[str, list[float]] = {_BARE: [], _OURS: []}
    for _ in range(LAUNCHES):
        for program, seconds in times.items():
            started = time.perf_counter()
            command = [sys.executable, "-c", _EXIT_ON_PAINT + program]
            # With no pipe to wait on, a timeout makes `run` look for the exit only every 50 ms.
            subprocess.run(command, check=True, timeout=60, stdout=subprocess.PIPE)
            seconds.append(time.perf_counter() - started)
    bare, ours = map(statistics.median, times.values())
    print(
        f"launch: {ours * 1000:.0f} ms, {ours / bare:.2f}× a bare PySide6 and pyqtgraph window ({bare * 1000:.0f} ms)"
    )


def rest() -> None:
    """A frame in which the user does nothing."""


class Watch:
    """A real window, and a 1 ms timer whose longest gap is the longest stall."""

    def __init__(self) -> None:
        from PySide6.QtWidgets import QApplication

        from nbgui.ui import app

        self._application = QApplication([])
        gc.freeze()
        self.window = app.launch("tennis")
        self.session, self.tabs = self.window.session, self.window.tabs
        self.measure("", [])

    def measure(self, title: str, steps, seconds: float = 0) -> None:
        """One step a frame, and then until the work that they started has ended, or for that many seconds."""
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, steps, beats = QEventLoop(), list(steps), [started := time.perf_counter()]
        quiet = 0

        def frame() -> None:
            nonlocal quiet
            quiet = quiet + 1 if self.session.jobs.idle and not self.session.training and not steps else 0
            if steps:
                steps.pop(0)()
            elif time.perf_counter() - started > seconds if seconds else quiet > 12:
                loop.quit()

        for interval, act in ((1, lambda: beats.append(time.perf_counter())), (17, frame)):
            timer = QTimer(loop, interval=interval, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(act)
            timer.start()
        loop.exec()
        gaps = np.diff(beats) * 1000
        if title:
            stall = f"longest stall {gaps.max():4.0f} ms, 99% under {np.percentile(gaps, 99):3.0f} ms"
            print(f"  {title:34} {stall}, in {beats[-1] - started:5.1f} s")

    def close(self) -> None:
        self.window.close()
        self.session.jobs.wait()

    def open(self, title: str, origin: object) -> None:
        self.tabs.setCurrentWidget(self.tabs.evaluated)
        self.measure(f"open and train {title}", [lambda: self.session.open(str(origin))])

    def scroll(self) -> None:
        self.tabs.setCurrentWidget(self.tabs.training)
        bar = self.tabs.training.browser.grid.verticalScrollBar()
        self.measure("", [])
        glide = [lambda: bar.setValue(bar.value() + 40)] * 90
        self.measure("scroll", [*glide, *[lambda: bar.setValue(bar.value() + bar.maximum() // 60)] * 60])

    def switch(self) -> None:
        shows = [partial(self.tabs.setCurrentIndex, index) for index in self.tabs.offered]
        self.measure("switch through the tabs", [step for show in shows for step in (show, *[rest] * 15)])

    def enlarge(self) -> None:
        grid = self.tabs.training.browser.grid
        steps = [step for position in range(30) for step in (partial(grid.go_to, position), rest, rest)]
        self.measure("show pictures large", [steps[0], grid.show_large, *steps, lambda: grid.large.hide()])

    def read_manual(self) -> None:
        from nbgui.core.base.locations import bundled
        from nbgui.ui.manual import Manual, show_manual

        pages = [partial(show_manual, self.window, page.name) for page in bundled("docs").glob("*.md")]
        self.measure("read the manual", [step for page in pages for step in (page, *[rest] * 4)])
        self.window.findChild(Manual).close()

    def explain(self) -> None:
        from PySide6.QtCore import QEventLoop

        self.tabs.setCurrentWidget(self.tabs.evaluated)
        seconds, loop = [], QEventLoop()
        self.session.selection.changed.connect(loop.quit)
        for position in range(1, 21):
            started = time.perf_counter()
            self.tabs.evaluated.browser.grid.go_to(position)
            loop.exec()
            self.window.sample.repaint()
            seconds.append(time.perf_counter() - started)
        print(f"  {'from a click to its map':34} at most {max(seconds) * 1000:.0f} ms")


def stalls() -> None:
    from nbgui.core import load_dataset

    watch = Watch()
    watch.open("CIFAR-5", reference("cifar5"))
    watch.scroll()
    watch.enlarge()
    watch.switch()
    watch.read_manual()
    watch.explain()
    for kind in ("hog", "patches"):
        watch.measure(f"train {kind}", [lambda kind=kind: watch.session.choose_features(kind), watch.session.train])
        watch.explain()
    train = load_dataset(reference("cifar5")).train
    rows = np.arange(125_000) % len(train)
    large = Path(os.environ["NBGUI_HOME"], "large.npz")
    np.savez(large, images=train.source.read(rows, train.source.native), labels=train.labels[rows])
    watch.open("100,000 images", large)
    watch.scroll()
    watch.close()


def write_photos() -> Path:
    """10,000 different JPEGs of 640 × 480, cut from the reference photos and tinted."""
    from PIL import Image

    root, rng = Path(os.environ["NBGUI_HOME"], "photos"), np.random.default_rng(0)
    photos = sorted(reference("trashnet").rglob("*.jpg"))
    for number in range(10_000):
        source = photos[number % len(photos)]
        with Image.open(source) as image:
            left, top = rng.integers(0, 40, 2)
            grey = image.convert("L").resize((640, 480), Image.Resampling.BILINEAR, (left, top, left + 200, top + 150))
        tinted = Image.merge(
            "RGB", [grey, grey.point(lambda value: value * 0.9), grey.point(lambda value: value * 0.8)]
        )
        (root / source.parent.name).mkdir(parents=True, exist_ok=True)
        tinted.save(root / source.parent.name / f"{number}.jpg")
    return root


def folder() -> None:
    root, watch = write_photos(), Watch()
    watch.open("10,000 JPEGs", root)
    watch.scroll()
    watch.enlarge()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"  {watch.session.model.settings.features}, peak memory {peak:.0f} MiB")
    watch.close()


def pile() -> None:
    """The same photos without their labels, which are then given by key."""
    from PySide6.QtTest import QTest

    from nbgui.core.base.settings import Settings
    from nbgui.core.project.opening import PILE

    root, watch = write_photos(), Watch()
    session, panel, classes = watch.session, watch.tabs.pile, sorted(path.name for path in root.iterdir())
    session.preferences.set("pile_network_asked", "yes")
    watch.measure(
        "open and measure a pile of 10,000", [lambda: session.open(f"{PILE}{root}", settings=Settings(features="hog"))]
    )
    watch.measure("", [partial(session.teaching.add_class, name) for name in classes])
    watch.measure("", [lambda: panel.show_view("suggested")])
    painted, learnt = [], []

    def label() -> None:
        key, started = classes.index(session.pile.pictures.path(panel.grid.row).parent.name) + 1, time.perf_counter()
        QTest.keyClick(panel.grid, str(key))
        panel.repaint()
        painted.append(time.perf_counter() - started)
        learnt.append(-started)

    def note_learning() -> None:
        learnt[:] = [each + time.perf_counter() if each < 0 else each for each in learnt]

    session.pile.results_changed.connect(note_learning)
    watch.measure("label 40 pictures by key", [label, *[rest] * 25] * 40)
    for title, seconds in (("from a key to the next picture", painted), ("from a key to new guesses", learnt)):
        print(f"  {title:34} {statistics.median(seconds) * 1000:.0f} ms, at most {max(seconds) * 1000:.0f} ms")
    for view in ("groups", "by_class", "map", "check"):
        watch.measure(f"show the view {view}", [partial(panel.show_view, view)])
    watch.measure("open the filter", [partial(panel.show_view, "by_class"), panel.filters.start_typing])
    watch.measure("filter by name", [partial(QTest.keyClicks, panel.filters.name, "1\r")])
    watch.switch()
    watch.close()


def run_parts(module: str, parts: dict) -> None:
    """Run the parts that the command line names, or all, each in a process of its own so that it starts cold."""
    if len(sys.argv) == 2:
        with tempfile.TemporaryDirectory() as os.environ["NBGUI_HOME"]:
            parts[sys.argv[1]]()
    else:
        print_machine()
        for name in sys.argv[1:] or parts:
            sys.stdout.flush()
            subprocess.run([sys.executable, "-m", module, name], check=True)


if __name__ == "__main__":
    run_parts("benchmarks.window", {"launch": launch, "stalls": stalls, "folder": folder, "pile": pile})
