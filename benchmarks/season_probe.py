"""What `benchmarks.season` runs in a new process, with either this tree or the release on the path.

It therefore imports nothing from `benchmarks`, and uses only what both have. Each probe prints one JSON document.
"""

import contextlib
import inspect
import io
import json
import os
import resource
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

STARTED = time.perf_counter()

import numpy as np  # noqa: E402

from nbgui.core import KINDS, Features, Frame  # noqa: E402

WIDTH, LATENT = 2304, 64


@cache
def mixing() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((LATENT, WIDTH), np.float32)


class MadeUp(Features):
    """As many features as the small network's, mixed from a tiny picture's 64 grey values, with noise of their own."""

    name, title, cost, width, cache_key = "made-up", "Made up", "For benchmarks", WIDTH, b"made up"

    @classmethod
    def choose_frame(cls, natural, channels, settings):
        return Frame(8, 8, 1)

    @classmethod
    def seconds(cls, frame):
        return 1e-4

    def transform(self, batch):
        mixed = (batch.reshape(len(batch), -1) / np.float32(16) - 8) @ mixing()
        return mixed + 12 * np.sin(40 * mixed)

    def novelty_features(self, values, pixels):
        return values[:, :LATENT]

    def trace(self, pixels):
        raise NotImplementedError

    def describe(self, index):
        return str(index)


KINDS[MadeUp.name] = MadeUp


def command(*arguments: str) -> dict:
    """Run a command, and count the pictures that it decodes and the bytes that it reads."""
    from PIL import ImageFile

    from nbgui.cli import main

    decoded, load = [], ImageFile.ImageFile.load

    def counting(image):
        decoded.extend([1] * bool(image.tile))
        return load(image)

    ImageFile.ImageFile.load = counting
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(list(arguments)) == 0
    read = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())["rchar"]
    return {"decoded": len(decoded), "read": int(read)}


def floor(folder: str, weights: str) -> dict:
    """Time decoding the photos and running the network on them, on every core, with nothing else."""
    from PIL import Image, ImageOps

    from nbgui.core import Settings
    from nbgui.core.base.progress import SILENT

    kind, settings = KINDS["pretrained"], Settings(features="pretrained", weights=weights)
    stage = kind.fit(frame := kind.choose_frame(None, 3, settings), None, settings, SILENT)
    stage.transform(np.zeros((1, *frame.shape), np.uint8))

    def measure(path: Path) -> None:
        with Image.open(path) as image:
            image.draft(None, frame.shape[:2])
            stage.transform(np.asarray(ImageOps.fit(image, frame.shape[:2], Image.Resampling.LANCZOS))[None])

    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(measure, Path(folder).iterdir()))
    return {"seconds": time.perf_counter() - started}


def window(project: str, labels: str = "0") -> dict:
    """Time opening a pile until its guesses come, and then from each of some labels until fresh suggestions."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from nbgui.ui.app import launch

    _application, loop = QApplication([]), QEventLoop()
    as_run = {"paints_first": True} if "paints_first" in inspect.signature(launch).parameters else {}
    session = (main_window := launch(project, **as_run)).session
    session.selection.select = lambda *_: None  # The made-up features have no evidence to show.
    pile, name = session.pile, "results" if hasattr(session.pile, "results") else "outlook"
    (pile.results_changed if name == "results" else pile.learnt).connect(loop.quit)

    def wait_for(is_done) -> float:
        while not is_done():
            QTimer.singleShot(50, loop.quit)
            loop.exec()
        return time.perf_counter()

    wait_for(lambda: getattr(pile, name) is not None)
    main_window.repaint()
    first, seconds = time.perf_counter() - STARTED, []
    whole = wait_for(lambda: pile.measuring.finished and not session.jobs.busy("pile learning")) - STARTED
    for _ in range(int(labels)):
        wait_for(lambda: session.jobs.idle)
        before, started = getattr(pile, name), time.perf_counter()
        row = int(before.suggestions[0])
        session.teaching.label([row], session.classes.index(pile.pictures.name(row)[0]))
        seconds.append(wait_for(lambda before=before: getattr(pile, name) is not before) - started)
        session.teaching.history.undo()
        wait_for(lambda: not session.jobs.busy("pile learning"))
    return {"first": first, "whole": whole, "label": statistics.median(seconds or [0])}


def train(data: str) -> dict:
    """Time what the window does for labelled data: opening, training, and looking for copies of the test pictures."""
    from nbgui.core import load_dataset, train
    from nbgui.core.models.leakage import find_leakage

    started = time.perf_counter()
    leakage = find_leakage(train(load_dataset(data)))
    return {"seconds": time.perf_counter() - started, "copies": leakage.count}


if __name__ == "__main__":
    found = {probe.__name__: probe for probe in (command, floor, window, train)}[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(found | {"peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20}), flush=True)
    os._exit(0)
