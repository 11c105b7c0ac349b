"""Speed and memory on photos of a camera's size and on large piles, beside the release. It needs Linux and git.

xvfb-run python -m benchmarks.season [photos] [thousand] [commands] [window] [memory] [copies] [--folder FOLDER]

It makes about 15 GB of files. With `--folder` they are kept for the next run.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import parts_parser, print_machine, reference
from nbgui.core import load_dataset
from nbgui.core.features.weights import weights_file

RELEASE = "6257ba6"
ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Version:
    """The release or this tree, with a folder of its own for projects and caches."""

    code: Path
    home: Path

    def probe(self, *arguments: object) -> dict:
        """Run one of `season_probe`'s functions in a new process, and time it unless it times itself."""
        environment = os.environ | {"PYTHONPATH": str(self.code), "NBGUI_HOME": str(self.home)}
        command = [sys.executable, Path(__file__).with_name("season_probe.py"), *map(str, arguments)]
        self.home.mkdir(parents=True, exist_ok=True)
        started = time.perf_counter()
        printed = subprocess.run(command, env=environment, cwd=self.home, check=True, stdout=subprocess.PIPE).stdout
        return {"seconds": time.perf_counter() - started} | json.loads(printed)

    def fresh(self, name: str) -> "Version":
        shutil.rmtree(self.home / name, ignore_errors=True)
        return Version(self.code, self.home / name)

    def measured_pile(self, pile: Path) -> "Version":
        """Return a version whose p.nbproject is that pile of tiny files, with 100 labels and every feature known."""
        version = Version(self.code, self.home / pile.name)
        if not (version.home / "ready").exists():
            version = self.fresh(pile.name)
            version.probe("command", "new", "p.nbproject", pile, "--unlabelled", "--features", "made-up")
            version.label(pile, range(100))
            version.probe("command", "suggest", "p.nbproject")
            (version.home / "ready").touch()
        return version

    def label(self, pile: Path, numbers: range) -> dict:
        rows = "".join(f"{tiny_path(pile, number)},{number % 10}\n" for number in numbers)
        (self.home / "labels.csv").write_text(f"file,label\n{rows}")
        return self.probe("command", "label", "p.nbproject", "labels.csv")


def versions(folder: Path) -> tuple[Version, Version]:
    if not (code := folder / "release code").exists():
        code.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
    for each in (code, ROOT):
        compileall.compile_dir(each / "nbgui", quiet=1)  # As an install leaves it.
    return Version(code, folder / "release"), Version(ROOT, folder / "now")


def camera_photos(folder: Path, count: int) -> Path:
    """Return a folder of JPEGs of 4000 × 3000: rubbish photos, enlarged and given a sensor's noise."""
    if not (photos := folder / f"{count} photos").exists():
        sources = sorted(reference("rubbish").rglob("*.jpg"))
        noise = np.random.default_rng(0).normal(0, 5, (3000, 4000, 1)).astype(np.int16)
        (draft := folder / "draft").mkdir(exist_ok=True)
        for number in range(count):
            with Image.open(sources[number * len(sources) // count]) as image:
                pixels = np.asarray(image.resize((4000, 3000), Image.Resampling.BILINEAR)) + noise
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(draft / f"IMG_{number:04}.JPG", quality=92)
        draft.rename(photos)
    return photos


def tiny_path(pile: Path, number: int) -> Path:
    return pile / f"site {number // 1000}" / f"{number % 10}_{number:07}.png"


def tiny_files(folder: Path, count: int) -> Path:
    """Return a folder of grey 8 × 8 pictures: ten overlapping classes of twenty clusters, named by class."""
    if not (pile := folder / f"{count} tiny").exists():
        random, draft = np.random.default_rng(0), folder / "tiny draft"
        centres = random.standard_normal((200, 64)) + np.tile(random.normal(size=(10, 64)), (20, 1))
        for number in range(count):
            values = centres[number % 10 + 10 * random.integers(20)] + 2 * random.normal(size=64)
            (path := tiny_path(draft, number)).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray((128 + 16 * values).clip(0, 255).astype(np.uint8).reshape(8, 8)).save(path)
        draft.rename(pile)
    return pile


def report(title: str, release: float, now: float, remark: str = "") -> None:
    print(f"| {title} | {release:.2f} s | {now:.2f} s | {release / now:.1f}× | {remark} |", flush=True)


def first_suggestions(version: Version, folder: Path) -> dict:
    """Run `new` and `suggest` with the real network, and add up what they report."""
    weights = "--weights", weights_file().parent
    made = version.probe("command", "new", "p.nbproject", folder, "--unlabelled", "--features", "pretrained", *weights)
    listed = version.probe("command", "suggest", "p.nbproject", *weights)
    return {name: made[name] + listed[name] for name in made}


def photos(folder: Path) -> None:
    pile, both = camera_photos(folder, 150), [each.fresh("photos") for each in versions(folder)]
    size = sum(path.stat().st_size for path in pile.iterdir())
    release, now = (first_suggestions(each, pile) for each in both)
    remark = f"{now['decoded']} decoded, not {release['decoded']}; {now['read'] / size:.1f} times their bytes read"
    report("`new` and `suggest`, 150 photos", release["seconds"], now["seconds"], remark)
    again = "command", "suggest", "p.nbproject", "--weights", weights_file().parent
    release, now = (min((each.probe(*again) for _ in range(2)), key=lambda run: run["seconds"]) for each in both)
    report("`suggest` again", release["seconds"], now["seconds"], f"{now['decoded']} decoded, not {release['decoded']}")


def thousand(folder: Path) -> None:
    pile, version = camera_photos(folder, 1000), versions(folder)[1].fresh("thousand")
    whole = first_suggestions(version, pile)["seconds"]
    alone = version.probe("floor", pile, weights_file().parent)["seconds"]
    print(f"| 1000 photos | decoding and inference: {alone:.1f} s | {whole:.1f} s | {whole / alone:.2f}× as long | |")


def commands(folder: Path) -> None:
    pile, seconds = tiny_files(folder, 30_000), []
    for version in (each.measured_pile(pile) for each in versions(folder)):
        first = 100 + int(time.time()) % 20_000
        labelling = version.label(pile, range(first, first + 10))
        seconds.append(labelling["seconds"] + version.probe("command", "suggest", "p.nbproject")["seconds"])
    report("`label` and `suggest`, 30,000 files", *seconds)


def quickest_opening(version: Version) -> dict:
    """Return the quicker of two runs, for the first may have to fetch the files' entries from the disk."""
    return min((version.probe("window", "p.nbproject", 3) for _ in range(2)), key=lambda run: run["first"])


def window(folder: Path) -> None:
    runs = {
        count: [quickest_opening(each.measured_pile(tiny_files(folder, count))) for each in versions(folder)]
        for count in (10_000, 100_000)
    }
    (release, now), growth = (
        runs[100_000],
        [large["label"] / small["label"] for small, large in zip(*runs.values(), strict=True)],
    )
    remark = f"{growth[1]:.1f} times that of 10,000, not {growth[0]:.1f}"
    report("a label to fresh suggestions, 100,000", release["label"], now["label"], remark)
    report("reopening 100,000, to the first guesses", release["first"], now["first"])
    report("the same, to guesses for all", release["whole"], now["whole"])


def memory(folder: Path) -> None:
    pile, version = tiny_files(folder, 300_000), versions(folder)[1].fresh("memory")
    peaks = {"new": version.probe("command", "new", "p.nbproject", pile, "--unlabelled", "--features", "made-up")}
    peaks["label"] = version.label(pile, range(100))
    peaks["suggest"] = version.probe("command", "suggest", "p.nbproject")
    peaks["sort --csv"] = version.probe("command", "sort", "p.nbproject", "--csv", "answers.csv")
    peaks["the window"] = version.probe("window", "p.nbproject", 1)
    for name, run in peaks.items():
        print(f"| {name}, 300,000 files | | {run['seconds']:.0f} s | | peak memory {run['peak']:.2f} GiB |")


def copies(folder: Path) -> None:
    if not (data := folder / "large.npz").exists():
        train = load_dataset(reference("cifar5")).train
        rows = np.arange(125_000) % len(train)
        images = train.source.read(rows, train.source.native)
        for turn, start in enumerate(range(0, len(rows), len(train))):  # So that they are not all copies.
            part = images[start : start + len(train)]
            part[:] = np.roll(np.rot90(part, turn, (1, 2)), turn // 4, axis=3)
        np.savez(data, images=images, labels=train.labels[rows])
    release, now = (each.fresh("copies").probe("train", data) for each in versions(folder))
    report(
        "training on 100,000 images",
        release["seconds"],
        now["seconds"],
        f"{now['copies']} copies, not {release['copies']}",
    )


def main() -> None:
    parts = {part.__name__: part for part in (photos, thousand, commands, window, memory, copies)}
    parser = parts_parser(__doc__, parts)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    print_machine()
    print("| | the release | now | | |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name]((arguments.folder or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
