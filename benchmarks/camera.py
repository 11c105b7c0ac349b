"""Whether the Camera view keeps up with a video: `python -m benchmarks.camera`.

It needs a display, which `xvfb-run` gives, and Linux or macOS. Name parts to run only those: pace, memory.
"""

import os
import subprocess
import time
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.window import Watch, run_parts
from nbgui.core.base.settings import Settings
from nbgui.core.features.weights import weights_file, weights_ready
from nbgui.ui.panels.camera import answer
from tests.camera.videos import scene, write_video
from tests.pictures import COLOURS, write_folders

RATE = 30
MINUTES = 10
WEIGHTS = str(weights_file().parent)  # Those that the user has, found before the benchmark moves to a home of its own.


def playing() -> Watch:
    """The Camera view, with evidence, on a video of 640 × 480 that repeats every six seconds."""
    home, watch = Path(os.environ["NBGUI_HOME"]), Watch()
    frames = (scene(colour, step, (480, 640)) for colour in COLOURS for step in range(2 * RATE))
    video = write_video(home / "video.y4m", frames, RATE)
    watch.session.open(str(write_folders(home / "colours", 12)))
    watch.measure("", [])
    watch.measure("open the Camera view", [lambda: watch.tabs.show_named("camera")])
    watch.tabs.camera.answer.evidence_box.setChecked(True)
    watch.measure("start the video", [lambda: watch.tabs.camera.sources.play_video(video)], seconds=2)
    return watch


def pace() -> None:
    """Frames are counted as they are painted. An answer's age runs from when its frame stopped being the newest."""
    from nbgui.ui.panels.camera.preview import Preview

    arrived, painted, answered, inferences = {}, set(), [], []
    paint, infer = Preview.paintEvent, answer.predict_frame

    def timed(*arguments):
        started, result = time.perf_counter(), infer(*arguments)
        inferences.append((started, time.perf_counter()))
        return result

    Preview.paintEvent = lambda self, event: painted.add(self.image.cacheKey()) or paint(self, event)
    answer.predict_frame = timed
    watch, seconds = playing(), 12
    view = watch.tabs.camera
    view.sources.arrived.connect(lambda image: arrived.setdefault(image.cacheKey(), time.perf_counter()))
    view.answer.answered.connect(lambda image: answered.append((image.cacheKey(), time.perf_counter())))
    for kind in ("pixels", "hog", "patches", *["pretrained"] * weights_ready(WEIGHTS)):
        watch.tabs.show_named("training")
        watch.session.set_settings(Settings(features=kind, weights=WEIGHTS))
        watch.measure("", [watch.session.train])
        watch.measure("", [lambda: watch.tabs.show_named("camera")], seconds=1)
        for record in (arrived, painted, answered, inferences):
            record.clear()
        watch.measure(f"play with {kind}", [], seconds=seconds)
        times, (starts, ends) = list(arrived.values()), np.transpose(inferences)
        # Each answer is at its oldest when the next replaces it.
        spans = [
            (times[newer], replaced)
            for (frame, _), (_, replaced) in pairwise(answered)
            if frame in arrived and (newer := bisect_right(times, arrived[frame])) < len(times)
        ]
        oldest = max(((starts < replaced) & (ends > since)).sum() for since, replaced in spans)
        ages = np.diff(spans) * 1000
        print(
            f"    {len(painted) / seconds:.1f} of {RATE} frames a second; an inference takes "
            f"{np.median(ends - starts) * 1000:.0f} ms; an answer is replaced at {np.median(ages):.0f} ms old "
            f"(at most {ages.max():.0f} ms, or {oldest} inferences)"
        )
    watch.close()


def memory() -> None:
    watch, sizes = playing(), []
    for _ in range(MINUTES + 1):
        sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) // 1024)
        watch.measure("", [], seconds=60 if len(sizes) <= MINUTES else 1)
    print(f"  resident MiB, minute by minute: {', '.join(map(str, sizes))}")
    watch.close()


if __name__ == "__main__":
    run_parts("benchmarks.camera", {"pace": pace, "memory": memory})
