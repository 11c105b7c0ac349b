"""Ordinary things that used to make the accuracy wrong, replayed on the rubbish photos with fresh ones as the truth.

Each is done to a folder, through the functions that the window calls. The benchmark fails where the figure shown is
outside its own interval of the truth, with no warning, more often than a 95% interval may be.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from benchmarks.common import reference
from nbgui.core import Settings, train
from nbgui.core.features.weights import download_weights, weights_file
from nbgui.core.io.file_pictures import FilePictures
from nbgui.core.models.cautions import cautions
from nbgui.core.models.leakage import find_leakage
from nbgui.core.models.model import Run
from nbgui.core.project.opening import open_project
from nbgui.core.review.checklist import advised_edits, check_doubts

SEEDS, FRESH, LABELLED = 5, 600, 300
MISSES_ALLOWED = 1
"""Of the five seeds. A true 95% interval misses more often than that in one row of forty."""

Story = Callable[[Path, list[Path], Settings], Run]
Copier = Callable[[Path, Path, np.random.Generator], object]


def place(photos: list[Path], folder: Path, copier: Copier | None = None, copies: int = 0) -> None:
    random = np.random.default_rng(0)
    for photo in photos:
        (target := folder / photo.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, target)
        for number in range(copies if copier else 0):
            copier(photo, target / f"{random.integers(10**9)} {number}.jpg", random)


def exact(photo: Path, target: Path, _: np.random.Generator) -> None:
    shutil.copy(photo, target)


def resized(photo: Path, target: Path, random: np.random.Generator) -> None:
    with Image.open(photo) as image:
        size = np.rint(np.array(image.size) * random.uniform(0.4, 1.2)).astype(int)
        image.resize(tuple(size)).save(target, quality=int(random.integers(40, 90)))


def shaken(photo: Path, target: Path, random: np.random.Generator) -> None:
    """The next frame from a hand-held camera: each edge moved by up to 2%, and the exposure by up to 4%."""
    with Image.open(photo) as image:
        box = (random.uniform(0, 0.02, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]) * np.tile(image.size, 2)
        ImageEnhance.Brightness(image.resize(image.size, box=tuple(box))).enhance(random.uniform(0.96, 1.04)).save(
            target
        )


def trained(folder: Path, settings: Settings) -> Run:
    return train(open_project(folder).save().dataset, settings)


def with_copies(copier: Copier, folder: Path, photos: list[Path], settings: Settings) -> Run:
    place(photos[:LABELLED], folder, copier, 2)
    return trained(folder, settings)


def with_copies_in_a_given_test(folder: Path, photos: list[Path], settings: Settings) -> Run:
    place(photos[:LABELLED], folder / "train")
    place(photos[LABELLED - 100 : LABELLED + 100], folder / "test")
    return trained(folder, settings)


def following_advice(accept: bool, folder: Path, photos: list[Path], settings: Settings) -> Run:
    """A class of four photos makes the set cross-validated. The labels are checked twice."""
    rare = [photo for photo in photos if photo.parent.name == "trash"]
    place([photo for photo in photos if photo not in rare][:96] + rare[:4], folder)
    project = open_project(folder)
    for _ in range(2):
        doubts = check_doubts(project, train(project.dataset, settings))
        targets = {entry: entry.suggested if accept else None for entry in doubts.entries}
        project = project.edited(advised_edits(project, targets)).save()
    return trained(folder, settings)


def adding_classes(folder: Path, photos: list[Path], settings: Settings) -> Run:
    place([photo for photo in photos[:LABELLED] if photo.parent.name in ("cardboard", "glass")], folder)
    trained(folder, settings)
    place(photos[:LABELLED], folder)
    return trained(folder, settings)


def renaming_classes(folder: Path, photos: list[Path], settings: Settings) -> Run:
    place(photos[:LABELLED], folder)
    names = ("metal", "paper", "plastic", "trash")
    for name in names:
        (folder / name).rename(folder / f"old {name}")
    trained(folder, settings)
    for name in names:
        (folder / f"old {name}").rename(folder / name)
    return trained(folder, settings)


def thirty_photos(folder: Path, photos: list[Path], settings: Settings) -> Run:
    place(photos[:30], folder)
    return trained(folder, settings)


STORIES: dict[str, tuple[str, Story, str]] = {
    "resized": ("two resized, recompressed copies of each photo", partial(with_copies, resized), "hog"),
    "exact": ("two exact copies of each photo", partial(with_copies, exact), "hog"),
    "bursts": ("bursts of three frames", partial(with_copies, shaken), "hog"),
    "given": ("a given test set, half of it copies", with_copies_in_a_given_test, "hog"),
    "accept": ("accept every doubt, twice", partial(following_advice, True), "pretrained"),
    "remove": ("remove every doubt, twice", partial(following_advice, False), "pretrained"),
    "add": ("add four class folders to two", adding_classes, "hog"),
    "rename": ("rename four class folders of six", renaming_classes, "hog"),
    "thirty": ("label 30 photos", thirty_photos, "patches"),
    "thirty-network": ("label 30 photos", thirty_photos, "pretrained"),
}


def replay(story: Story, settings: Settings, seed: int, scratch: Path) -> list[float]:
    """The figure shown and its bounds; the truth; whether it was warned of; and the sure answers, all and right."""
    photos = sorted(reference("rubbish").glob("*/*.jpg"))
    photos = [photos[row] for row in np.random.default_rng(seed).permutation(len(photos))]
    run, fresh = story(scratch, photos[FRESH:], settings), photos[:FRESH]
    find_leakage(run)
    answers = run.model.predict(FilePictures(fresh))
    right = np.array(run.model.classes)[answers.labels] == [photo.parent.name for photo in fresh]
    sure = answers.confidence > 0.8
    shown = run.metrics.accuracy, *run.metrics.interval
    return [*shown, right.mean(), bool(cautions(run)), sure.sum(), right[sure].sum()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(STORIES)}; by default all")
    rows, missed = parser.parse_args().rows or STORIES, []
    download_weights()
    settings = Settings(weights=str(weights_file().parent))
    print("| what is done | features | shown | its interval | true | truth within | warned | right, of over 80% sure |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("NBGUI_HOME", str(Path(scratch, "home")))
        for row in rows:
            title, story, kind = STORIES[row]
            folders = [Path(scratch, f"{row} {seed}") for seed in range(SEEDS)]
            results = [replay(story, replace(settings, features=kind), *each) for each in enumerate(folders)]
            shown, low, high, truth, warned, sure, right = np.array(results).T
            within = (low <= truth) & (truth <= high)
            print(
                f"| {title} | `{kind}` | {shown.mean():.0%} | {low.mean():.0%} to {high.mean():.0%} "
                f"| {truth.mean():.0%} | {within.sum()} | {warned.sum():.0f} | {right.sum():.0f} of {sure.sum():.0f} |",
                flush=True,
            )
            if np.count_nonzero(~within & (warned == 0)) > MISSES_ALLOWED:
                missed.append(row)
    if missed:
        raise SystemExit(f"Wrong without a warning: {', '.join(missed)}")


if __name__ == "__main__":
    main()
