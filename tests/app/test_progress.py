"""The time left that a progress report states."""

from unittest import mock

import pytest

from nbgui.core.base import progress


def seconds_left(steps, total):
    """What is reported at each of the (time, done) `steps`."""
    reports = []
    reporter = progress.Progress(reports.append)
    for now, done in steps:
        with mock.patch.object(progress, "time", mock.Mock(monotonic=lambda now=now: now)):
            reporter.step("Working", done, total)
    return [report.seconds_left for report in reports]


def test_steady_work_is_estimated_after_two_seconds():
    assert seconds_left([(second, 10 * second) for second in range(5)], 100) == [None, None, None, 7, 6]


def test_a_quick_start_from_the_cache_is_forgotten():
    steps = [(0, 0), *((second, 1000 + 10 * second) for second in range(1, 21))]
    assert seconds_left(steps, 2000)[-1] == pytest.approx(80)


def test_a_long_pause_lengthens_the_estimate():
    steps = [(0, 0), *((second, 50) for second in range(1, 61))]
    assert seconds_left(steps, 100)[-1] == pytest.approx(60)
