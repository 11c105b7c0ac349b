"""What keeping the user's work costs: `python -m benchmarks.projects`.

Name parts to run only those: saving, doubts. The second needs a display; `xvfb-run` gives one.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import print_machine
from nbgui.core import label_pictures, load_project, new_project
from nbgui.core.project.project import Project

SIZES = 1000, 100_000
LABELS_TIMED = 600
DOUBTS = 5000


def labelled_pile(folder: Path, count: int) -> Project:
    """Every picture differs from the others, and has a label already: the dearest state in which to give one more."""
    paths = [folder / "pile" / str(number // 1000) / f"{number}.bmp" for number in range(count)]
    Image.new("RGB", (4, 4)).save(blank := folder / "blank.bmp")
    head = blank.read_bytes()[:-4]
    for number, path in enumerate(paths):
        if not number % 1000:
            path.parent.mkdir(parents=True)
        path.write_bytes(head + number.to_bytes(4))
    project = new_project(folder / "pile.nbproject", folder / "pile", unlabelled=True)
    return label_pictures(project, {path: "ab"[number % 2] for number, path in enumerate(paths)})[0]


def saving(folder: Path) -> None:
    """The two projects take turns, so that the disk treats them alike."""
    projects, seconds = {}, {count: list[float]() for count in SIZES}
    for count in SIZES:
        (folder / str(count)).mkdir()
        projects[count] = labelled_pile(folder / str(count), count)
    random = np.random.default_rng(0)
    for _ in range(LABELS_TIMED):
        for count, project in projects.items():
            row, started = int(random.integers(count)), time.perf_counter()
            projects[count] = project.labelled([row], 1 - project.labels[row]).save()
            seconds[count].append(time.perf_counter() - started)
    for name, average in (("median", statistics.median), ("mean", statistics.mean), ("longest", max)):
        few, many = (average(seconds[count]) * 1000 for count in SIZES)
        print(f"one label, {name}: {few:.1f} ms with {SIZES[0]:,}, {many:.1f} ms with {SIZES[1]:,}: {many / few:.2f}×")

    opened: list[object] = []
    sys.addaudithook(lambda event, details: event == "open" and str(details[0]).endswith(".bmp") and opened.append(1))
    started = time.perf_counter()
    project = load_project(projects[SIZES[1]].origin)
    print(f"reopening {len(project.pictures):,} pictures: {time.perf_counter() - started:.1f} s, {len(opened)} read")


def doubts(folder: Path) -> None:
    """Noise with random labels, so that more labels are in doubt than the list holds."""
    from benchmarks.window import Watch

    random = np.random.default_rng(0)
    pictures = random.integers(0, 256, (3 * DOUBTS, 16, 16, 3), np.uint8)
    np.savez(path := folder / "noise.npz", images=pictures, labels=random.integers(0, 5, len(pictures)))
    watch = Watch()
    watch.measure("", [lambda: watch.session.open(str(path))])
    review, history = watch.tabs.review, watch.session.teaching.history
    watch.measure("", [lambda: watch.tabs.setCurrentWidget(review)])
    for title, decide in (("keep", review.keep), ("accept", review.accept)):
        watch.measure("", [review.grid.selectAll])
        watch.measure(f"{title} {len(review.grid.selected()):,} doubts", [decide])
        watch.measure("undo that", [history.undo])
    watch.close()


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NBGUI_HOME"] = str(Path(scratch, "home"))
        for part in sys.argv[1:] or ("saving", "doubts"):
            {"saving": saving, "doubts": doubts}[part](Path(scratch))
