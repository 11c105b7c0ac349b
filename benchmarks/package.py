"""The packaged program's first frame, against the wheel that it was built from. Run `./run package` first.

xvfb-run -s "-screen 0 800x600x24 -noreset" python -m benchmarks.package

The screen is watched from outside, so that both are timed alike. It needs a black, empty X screen.
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import ImageGrab

from benchmarks.common import print_machine

BUILD = Path(__file__).resolve().parents[1] / "build"
PROGRAMS = {"the package": BUILD / "frozen/nbgui/nbgui", "the wheel": BUILD / "venv/bin/nbgui"}
LAUNCHES, LATEST = 15, 1.3


def is_painted() -> bool:
    """Return whether the screen shows more than plain areas, as it does once there is text."""
    return ImageGrab.grab((0, 0, 400, 300), xdisplay=os.environ["DISPLAY"]).getcolors(16) is None


def first_frame(program: Path, home: str) -> float:
    while is_painted():
        time.sleep(0.05)
    started = time.perf_counter()
    with subprocess.Popen([program], cwd=home, env=os.environ | {"NBGUI_HOME": home}) as running:
        while running.poll() is None and not is_painted():
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        if running.poll() is not None:
            raise SystemExit(f"{program} ended without a window.")
        running.kill()
    return seconds


def main() -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as home:
        turns = [[first_frame(program, home) for program in PROGRAMS.values()] for _ in range(LAUNCHES)]
    package, wheel = map(statistics.median, zip(*turns, strict=True))
    print(f"The first frame comes after {package * 1000:.0f} ms, and {wheel * 1000:.0f} ms from the wheel.")
    print(f"That is {package / wheel:.2f} times as late.")
    if package > LATEST * wheel:
        raise SystemExit(f"More than {LATEST} times.")


if __name__ == "__main__":
    main()
