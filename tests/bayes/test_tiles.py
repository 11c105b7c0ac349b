import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from nbgui.core.base.progress import SILENT
from nbgui.core.base.threads import in_threads
from nbgui.core.bayes.tiles import slices


@given(st.integers(0, 200), st.integers(0, 50))
def test_slices_cover_everything_once(total, most):
    parts = [range(total)[part] for part in slices(total, most)]
    assert [item for part in parts for item in part] == list(range(total))
    assert all(1 <= len(part) <= max(most, 1) for part in parts)


def test_results_come_in_order_whichever_finishes_first():
    def square(number):
        time.sleep(0.003 * (number % 3))
        return number**2

    assert list(in_threads(square, range(20), SILENT, "")) == [(number, number**2) for number in range(20)]


@pytest.mark.parametrize("bad", range(4))
def test_an_error_in_any_thread_reaches_the_caller(bad):
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / (number - bad), range(4), SILENT, ""))


def test_overlapping_jobs_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        first, second = (in_threads(abs, [1, 2], SILENT, "") for _ in range(2))
        next(first), next(second), list(first), list(second)
        assert threadpool_info() == before
