"""Sharing array work among threads. NumPy computes without the GIL, so they run at once."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

_PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(4, _PROCESSORS)
"""The most threads that array work uses. Each holds one tile of data, so the cap bounds the memory."""
_BYTES_A_THREAD = 2**28
"""What one thread may need for a photo's file, its pixels and the network's activations."""


def extraction_threads() -> int:
    """Return how many threads compute features: `NBGUI_THREADS`, or one to a physical core in half the free memory."""
    if not (text := os.environ.get("NBGUI_THREADS", "").strip()):
        return _default_extraction_threads()
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise NbguiError(tr("NBGUI_THREADS must be a whole number from 1 to 1024, not {text}.", text=text))
    return int(text)


@cache
def _default_extraction_threads() -> int:
    import psutil

    cores = min(psutil.cpu_count(logical=False) or _PROCESSORS, _PROCESSORS)
    return max(min(2, _PROCESSORS), min(cores, psutil.virtual_memory().available // 2 // _BYTES_A_THREAD))


def threads_for(values: int) -> int:
    """Return the number of threads for that many values: 1 for a matrix that is done before a thread would start."""
    return THREADS if values > 2**19 else 1


def in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress, text: str, threads: int = THREADS
) -> Iterator[tuple[Task, Result]]:
    """Run `work` in parallel, and yield each task with its result, in order, so that sums round alike on every run."""
    waiting = deque(enumerate(tasks))
    results: dict[int, Result] = {}

    def work_until(index: int | None) -> None:
        while index not in results:
            try:
                number, task = waiting.popleft()
            except IndexError:
                return
            results[number] = work(task)

    # The caller works too. Handing out the tasks one at a time would cost a thread switch for each.
    with single_threaded_blas(), ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(work_until, None) for _ in range(min(threads, len(tasks)) - 1)]
        try:
            for index, task in enumerate(tasks):
                progress.step(text, index, len(tasks))
                work_until(index)
                if index not in results:
                    for helper in helpers:
                        helper.result()
                yield task, results.pop(index)
        finally:
            waiting.clear()


_lock = threading.RLock()  # The garbage collector may close an abandoned `in_threads` while this is held.
_users = 0
_original_limits: Any = None


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS to one thread, so that it does not compete with ours.

    The setting is the whole process's, so the last user restores it.
    """
    global _users, _original_limits
    with _lock:
        if not _users:
            _original_limits = _shared_pools().info()
            _set_limits(1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _set_limits(_original_limits)


def _set_limits(limits: Any) -> None:
    """Set BLAS's thread limits until further notice, in a way that another thread can undo.

    threadpoolctl 3.8 ignores every thread but the one that last set OpenBLAS's limit, until that one leaves a `with`.
    """
    _shared_pools().limit(limits=limits)
    with _shared_pools().limit():
        pass


@cache
def _shared_pools() -> Any:
    """Return the controller of BLAS's process-wide thread pools, as in NumPy's and SciPy's wheels.

    Other builds keep a limit for each thread, which no other thread could restore.
    """
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(threading_layer="pthreads")
