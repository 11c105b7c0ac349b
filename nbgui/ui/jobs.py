"""Running the core's long functions off the window's thread."""

import os
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from nbgui.core.base.errors import Cancelled
from nbgui.core.base.progress import Progress, Status

_Result = TypeVar("_Result")
_NICENESS = 5


def let_window_draw(seconds: float = 0.15) -> None:
    """Wait before heavy work that starts just as the window has much to draw. The default is for a whole new view."""
    time.sleep(seconds)


class _Job(QThread):
    reported = Signal()

    def __init__(
        self,
        parent: QObject,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
        title: str,
    ) -> None:
        super().__init__(parent)
        self.work, self.done, self.failed = work, done, failed
        self.status = Status(title) if title else None
        self.stop = threading.Event()
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        if sys.platform == "linux":  # There Qt's low priority does nothing, and each thread has a niceness of its own.
            os.nice(_NICENESS)
        try:
            self.result = self.work(Progress(self._report if self.status else None, self.stop))
        except Cancelled:
            self.stop.set()
        except Exception as error:
            self.error = error

    def _report(self, status: Status) -> None:
        self.status = status
        self.reported.emit()


class Jobs(QObject):
    """A runner of background jobs on named channels, each of which runs one job at a time.

    Callbacks run on the window's thread. A cancelled or replaced job's result is dropped, even if it was ready.
    """

    changed = Signal()
    """A job started, reported, ended or was cancelled."""
    failed = Signal(object)
    """The exception of a job that has no `failed` callback of its own."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[str, _Job] = {}
        self._waiting: defaultdict[str, deque[_Job]] = defaultdict(deque)
        self._closed = False

    def start(
        self,
        channel: str,
        work: Callable[[Progress], _Result],
        done: Callable[[_Result], object],
        *,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
        queue: bool = False,
        latest: bool = False,
    ) -> None:
        """Run `work` on a thread, and call `done` with its result or `failed` with its exception.

        A job with a `title` shows progress and Cancel. By default it replaces the channel's other jobs. With `queue`,
        it follows them instead. With `latest`, it lets the running job finish and deliver its result, and replaces only
        those that wait: however fast requests come, results keep coming, and none piles up.
        """
        if self._closed:
            return
        if latest:
            self._drop_waiting(channel)
        elif not queue:
            self._drop(channel)
        job = _Job(self, work, done, failed or self.failed.emit, title)
        job.setObjectName(channel)
        job.reported.connect(self.changed)
        job.finished.connect(self._finish)
        self._waiting[channel].append(job)
        self._advance(channel)

    def busy(self, channel: str) -> bool:
        """Return whether the channel has a job that is waiting, or running and not cancelled."""
        return bool(self._live(channel))

    def is_running(self, channel: str) -> bool:
        """Return whether the channel has a job whose thread has not ended, even a cancelled one."""
        return channel in self._running or bool(self._waiting[channel])

    @property
    def idle(self) -> bool:
        """Whether no thread is running, not even a cancelled one."""
        return not self._running

    @property
    def status(self) -> Status | None:
        """The progress of the newest job that has a title, if any."""
        statuses = (job.status for channel in reversed(self._running) for job in self._live(channel))
        return next(filter(None, statuses), None)

    def cancel(self, *channels: str) -> None:
        for channel in channels:
            self._drop(channel)
        self.changed.emit()

    def cancel_titled(self) -> None:
        """Cancel every channel that has a job with a title, as the Cancel button does."""
        self.cancel(*(channel for channel in self._running if any(job.status for job in self._live(channel))))

    def close(self) -> None:
        """Cancel everything and take no more. `changed` is emitted as the threads end."""
        self._closed = True
        self.cancel(*self._running)

    def wait(self) -> None:
        """Close, and block until the threads end: for when the event loop has stopped."""
        self.close()
        for job in self._running.values():
            job.wait()

    def _live(self, channel: str) -> list[_Job]:
        running = self._running.get(channel)
        return [*([running] if running and not running.stop.is_set() else []), *self._waiting[channel]]

    def _drop(self, channel: str) -> None:
        if channel in self._running:
            self._running[channel].stop.set()
        self._drop_waiting(channel)

    def _drop_waiting(self, channel: str) -> None:
        while self._waiting[channel]:
            self._waiting[channel].pop().deleteLater()

    def _advance(self, channel: str) -> None:
        if channel not in self._running and self._waiting[channel]:
            self._running[channel] = self._waiting[channel].popleft()
            self._running[channel].start(QThread.Priority.LowPriority)
        self.changed.emit()

    def _finish(self) -> None:
        job = self.sender()
        assert isinstance(job, _Job)
        job.wait()
        job.deleteLater()
        channel = job.objectName()
        del self._running[channel]
        try:
            if job.stop.is_set():
                pass
            elif job.error is None:
                job.done(job.result)
            else:
                job.failed(job.error)
        finally:
            self._advance(channel)
