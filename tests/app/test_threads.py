import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from nbgui.core.base.progress import SILENT
from nbgui.core.base.threads import _set_limits, in_threads, single_threaded_blas


@pytest.fixture
def blas_threads():
    """Reads how many threads NumPy's BLAS may use: two to begin with."""
    pools = ThreadpoolController().select(threading_layer="pthreads").lib_controllers
    numpys = [pool for pool in pools if np.__name__ in pool.filepath]
    if not numpys:
        pytest.skip("NumPy's BLAS has no pool of threads here")
    usual = numpys[0].num_threads
    _set_limits(2)
    assert numpys[0].num_threads == 2
    yield lambda: numpys[0].num_threads
    _set_limits(usual)


def test_blas_is_restored_when_the_job_that_limited_it_ends_first(blas_threads):
    before, limited, joined = blas_threads(), threading.Event(), threading.Event()

    def first_job():
        with single_threaded_blas():
            limited.set()
            joined.wait()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(first_job)
        limited.wait()
        with single_threaded_blas():
            joined.set()
            first.result()
            assert blas_threads() == 1
        assert blas_threads() == before
        with single_threaded_blas():  # The first job's thread is still alive, and must not stand in the way.
            assert blas_threads() == 1
    assert blas_threads() == before


def test_blas_is_restored_when_abandoned_work_is_freed_by_another_thread(blas_threads):
    before, results = blas_threads(), in_threads(abs, range(9), SILENT, "")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(next, results).result()
        assert blas_threads() == 1
        del results
        assert blas_threads() == before


def test_blas_is_restored_after_a_failure(blas_threads):
    before = blas_threads()
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [2, 1, 0], SILENT, ""))
    assert blas_threads() == before
