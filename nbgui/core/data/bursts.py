"""Finding events: the frames that one camera took seconds apart, as in a burst or one trigger of a camera trap."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from nbgui.core.base.types import Rows

DEFAULT_GAP = 5.0
LONGEST_EVENT = 100
"""A longer run of frames, such as a time-lapse or a production line, is cut into events of this many."""
_FASTEST_BURST = 30
"""More frames than this at one time come from a clock that stood still."""


def find_events(cameras: Sequence[Hashable], times: Sequence[float | None], gap: float = DEFAULT_GAP) -> Rows:
    """Group frames into events.

    Parameters
    ----------
    cameras : sequence of hashables
        For each frame, a value that is the same for the frames of one camera in one folder.
    times : sequence of float or None
        When each frame was taken, in seconds, if that is known.
    gap : float, default 5
        The longest pause within an event, in seconds. With 0 there are no events.

    Returns
    -------
    int array of shape (n_frames,)
        The row of the earliest frame of each frame's event; −1 for a frame that stands alone.
    """
    events, by_camera = np.full(len(times), -1, np.intp), defaultdict(list)
    for row, (camera, time) in enumerate(zip(cameras, times, strict=True)):
        if gap and time is not None:
            by_camera[camera].append((time, row))
    for frames in by_camera.values():
        counts = Counter(time for time, _ in frames)
        if len(counts) == 1:  # This clock never moved.
            continue
        first, size, last_time = -1, 0, -np.inf
        for time, row in sorted(frame for frame in frames if counts[frame[0]] <= _FASTEST_BURST):
            if time - last_time > gap or size == LONGEST_EVENT:
                first, size = row, 0
            else:
                events[[first, row]] = first
            size, last_time = size + 1, time
    return events


def frames_of(events: Rows, rows: Rows | Sequence[int]) -> Rows:
    """Return those rows and every other frame of their events, in rising order."""
    own = events[rows]
    return np.union1d(np.asarray(rows, np.intp), np.flatnonzero(np.isin(events, own[own >= 0])))
