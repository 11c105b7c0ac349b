"""Filtering a pile for display and export. The model and the spot check never see a filter."""

import fnmatch
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.types import Rows
from nbgui.core.data.cells import fold
from nbgui.core.pile import worklist
from nbgui.core.pile.predictions import PilePredictions
from nbgui.core.project.labels import REMOVED, UNLABELLED, is_labelled
from nbgui.core.project.project import Project
from nbgui.core.project.provenance import Provenance
from nbgui.core.project.record import Changes

Mask = NDArray[np.bool_]

_FINISHED_KEY = "finished"


@dataclass(frozen=True)
class FileFilter:
    """Conditions on a picture's file. They are slow to test, and hold for as long as the pile has the same pictures."""

    name: str = ""
    """A part of the name, in any letter case. It may have the wildcards * and ?."""
    folder: str | None = None
    since: date | None = None
    until: date | None = None
    new: Literal["since finish", "arrived"] | None = None

    def passing(self, project: Project, provenance: Provenance, arrived: Rows, progress: Progress = SILENT) -> Mask:
        """Return a mask of the pictures that meet every condition. `arrived` are those that have just come."""
        mask = np.ones(len(project.labels), bool) if self.folder is None else provenance.within(self.folder)
        if self.since:
            mask &= provenance.days >= np.datetime64(self.since)
        if self.until:
            mask &= provenance.days <= np.datetime64(self.until)
        if self.new:
            mask &= np.isin(np.arange(len(mask)), arrived) if self.new == "arrived" else new_since_finish(project)
        pattern = re.compile(fnmatch.translate(f"*{fold(self.name).replace('[', '[[]')}*"))
        for row in np.flatnonzero(mask).tolist() if self.name else ():
            progress.check()
            mask[row] = bool(pattern.match(fold(project.pictures.name(row))))
        return mask


@dataclass(frozen=True)
class AnswerFilter:
    """Conditions on a picture's label or prediction. They are quick to test, and change with every label."""

    label: int | None = None
    source: Literal["user", "model", "nobody"] | None = None
    confidence: tuple[float, float] | None = None
    """The least confidence, and the one to stay under. Only predictions have a confidence here."""

    def passing(self, labels: Rows, predictions: PilePredictions | None, hidden: Rows) -> Mask:
        """Return a mask of the pictures that meet every condition. The `hidden` rows count as having no prediction."""
        answers, mask = worklist.shown_answers(labels, predictions, hidden), labels != REMOVED
        guessed = (labels == UNLABELLED) & (answers != UNLABELLED)
        if self.label is not None:
            mask &= answers == self.label
        if self.source:
            mask &= {"user": is_labelled(labels), "model": guessed, "nobody": answers == UNLABELLED}[self.source]
        if self.confidence:
            confidence = 0 if predictions is None else predictions.confidence
            mask &= guessed & (confidence >= self.confidence[0]) & (confidence < self.confidence[1])
        return mask


def finishing(project: Project) -> Changes:
    """Return the changes that note which pictures the pile has as it is finished, for `new_since_finish`."""
    return Changes(view={_FINISHED_KEY: project.originals.encode_mask(project.labels != REMOVED)})


def was_finished(project: Project) -> bool:
    return _FINISHED_KEY in project.record.view


def new_since_finish(project: Project) -> Mask:
    """Return a mask of the pictures that were not there at the last Finish: all of them, if there was none."""
    with suppress(KeyError, TypeError, ValueError):
        return ~project.originals.decode_mask(project.record.view[_FINISHED_KEY])
    return np.ones(len(project.labels), bool)
