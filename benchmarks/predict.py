"""The memory of `nbgui predict` on a million rows with 1000 classes. Fails above 1 GiB."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import print_machine

CLASSES, NUMBERS = 1000, 4
MOST_MIB = 1024
RUNS = [(100_000, []), (1_000_000, []), (1_000_000, ["--csv", "answers.csv"]), (20_000, ["--json"])]
"""Rows and flags. JSON takes 30 kB a row; it is streamed from 16,778 rows on, as the others are."""


def write_table(path: Path, rows: int) -> None:
    """Numbers around their class's own centre, a category, and the class."""
    centres = np.random.default_rng(0).uniform(0, 50, (CLASSES, NUMBERS))
    random = np.random.default_rng(rows)
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(NUMBERS)), "kind", "class", sep=",", file=file)
        for row in range(rows):
            label = row % CLASSES
            numbers = (f"{value:.3f}" for value in centres[label] + random.standard_normal(NUMBERS))
            print(*numbers, f"k{label % 7}", f"c{label}", sep=",", file=file)


def nbgui(folder: str, *arguments: str) -> tuple[float, float]:
    """Run the command, and give its seconds of processor time and its peak memory in MiB."""
    with subprocess.Popen([sys.executable, "-m", "nbgui", *arguments], cwd=folder, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"nbgui {' '.join(arguments)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    print_machine()
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in {10 * CLASSES, *(rows for rows, _ in RUNS)}:
            write_table(Path(folder, f"{rows}.csv"), rows)
        nbgui(folder, "train", f"{10 * CLASSES}.csv", "--test", "none", "--out", "model.nbmodel")
        print("| rows | output | processor time, s | peak memory, MiB |\n|--:|---|--:|--:|")
        for rows, flags in RUNS:
            seconds, peak = nbgui(folder, "predict", "model.nbmodel", f"{rows}.csv", *flags)
            peaks.append(peak)
            print(f"| {rows:,} | {f'`{flags[0]}`' if flags else 'text'} | {seconds:.0f} | {peak:.0f} |", flush=True)
    if max(peaks) > MOST_MIB:
        raise SystemExit(f"Missed: at most {MOST_MIB} MiB.")


if __name__ == "__main__":
    main()
