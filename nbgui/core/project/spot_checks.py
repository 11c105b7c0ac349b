"""Storing the draws of a pile's spot check, each with the pool that it was drawn from."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Rows
from nbgui.core.project.edits import EditChanges
from nbgui.core.project.labels import UNLABELLED
from nbgui.core.project.originals import Originals
from nbgui.core.project.persistent_map import ABSENT
from nbgui.core.project.record import Changes, Record


class Draw(NamedTuple):
    """One random draw of pictures for the spot check."""

    rows: Rows
    """The pictures, in the order drawn."""
    pool: NDArray[np.bool_]
    """A mask of the pictures that it could have taken. It says nothing of the others."""
    lost: int = 0
    """How many of the pictures have lost their label because their class was removed."""


def stored_draws(originals: Originals, record: Record, labels: Rows) -> tuple[Draw, ...]:
    """Return the project's draws, earliest first, without the pictures that are missing now."""
    starts = sorted(map(int, record.pools))
    rows, turns = originals.located(sorted(record.check.items(), key=lambda entry: entry[1]))
    draw_of = np.searchsorted(starts, turns, side="right") - 1
    draws = []
    for number, start in enumerate(starts):
        pool = originals.decode_mask(record.pools[str(start)])
        drawn = rows[draw_of == number]
        lost = sum(record.edits.has_label(originals.key_of(row)) for row in drawn[labels[drawn] == UNLABELLED])
        draws.append(Draw(drawn, pool, lost))
    return tuple(draws)


def storing(draw: Draw, originals: Originals, record: Record) -> Changes:
    """Return the changes that add a draw after the earlier ones."""
    first = record.draws + 1
    turns = {originals.key_of(row): turn for turn, row in enumerate(draw.rows.tolist(), first)}
    pools = {str(first): originals.encode_mask(draw.pool)}
    return Changes(check=turns, pools=pools, facts={"draws": record.draws + len(draw.rows)})


def inferring_pools(originals: Originals, before: Record, labels: Rows) -> Changes:
    """Return the changes that give pools to the spot check of a version 1 project, whose record was `before`.

    That version ended the check when pictures were added, and noted for each label how many had been drawn by then.
    """
    pictures, drawn_before = originals.pictures, np.zeros(len(labels), np.intp)
    rows, counts = originals.located(before.edits.drawn_before.items())
    drawn_before[rows] = counts
    known = np.array([key in before.files or not pictures.path(row) for row, key in enumerate(pictures.ids)], bool)
    ends = sorted({0, *counts, before.draws})
    pools = {
        str(start + 1): originals.encode_mask(known & ((labels == UNLABELLED) | (drawn_before >= end)))
        for start, end in pairwise(ends)
    }
    return Changes(pools=pools, edits=EditChanges(drawn_before=dict.fromkeys(before.edits.drawn_before, ABSENT)))
