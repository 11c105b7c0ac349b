"""Progress reports from long work, and cancelling it."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nbgui.core.base.errors import Cancelled
from nbgui.core.base.language import tr

_REPORT_EVERY = 0.05
_ESTIMATE_AFTER = 2.0
_PACE_SECONDS = 15.0
"""The window over which the pace is measured. It is short because resumed work races through what was cached."""


@dataclass(frozen=True)
class Status:
    """One progress report. `fraction` and `seconds_left` are None while unknown."""

    text: str
    fraction: float | None = None
    seconds_left: float | None = None

    def __str__(self) -> str:
        if self.seconds_left is None:
            return tr("{task}…", task=self.text)
        if self.seconds_left > 90:
            return tr("{task}… about {minutes:.0f} min left", task=self.text, minutes=self.seconds_left / 60)
        return tr("{task}… about {seconds:.0f} s left", task=self.text, seconds=self.seconds_left + 0.5)


class Progress:
    """A throttled progress callback and a cancel flag."""

    def __init__(self, report: Callable[[Status], None] | None = None, cancel: threading.Event | None = None) -> None:
        self._report = report
        self._cancel = cancel
        self._text = ""
        self._recent: list[tuple[float, int]] = []
        """The time of each recent report on this task, and the units done by then."""

    def check(self) -> None:
        """Raise `Cancelled` if the user has asked to stop."""
        if self._cancel is not None and self._cancel.is_set():
            raise Cancelled

    def step(self, text: str, done: int = 0, total: int = 0) -> None:
        """Report that `done` of `total` units of the task called `text` are finished, and `check`."""
        self.check()
        if self._report is None:
            return
        now = time.monotonic()
        recent = self._recent
        if text != self._text or not recent or done <= recent[0][1]:
            self._text, recent = text, []
        elif now - recent[-1][0] < _REPORT_EVERY:
            return
        recent = [*recent, (now, done)]
        while len(recent) > 2 and now - recent[1][0] >= _PACE_SECONDS and recent[1][1] < done:
            del recent[0]
        self._recent = recent
        elapsed, advance = now - recent[0][0], done - recent[0][1]
        left = elapsed * (total - done) / advance if total and elapsed > _ESTIMATE_AFTER else None
        self._report(Status(text, done / total if total else None, left))

    def batches(self, text: str, total: int, size: int) -> Iterator[slice]:
        """Yield slices of `size` that cover `total` items, with a `step` before each."""
        for start in range(0, total, size):
            self.step(text, start, total)
            yield slice(start, min(start + size, total))


SILENT = Progress()
