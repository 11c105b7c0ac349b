"""The features of a pile, computed a step at a time so that labelling can start before they are all there."""

import hashlib
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Pixels, Rows
from nbgui.core.data.dataset import Dataset, Samples
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.features.stage import Features
from nbgui.core.features.weights import weights_ready
from nbgui.core.io.images import PictureError
from nbgui.core.models.picture.extraction import extract_all
from nbgui.core.models.picture.plan import Plan
from nbgui.core.models.picture.preprocessing import Preprocessor

_SAMPLE_SIZE = 128
_BATCH_SIZE = 32
_TASK = translatable("Measuring the pictures")


def pile_settings(settings: Settings) -> Settings:
    """Return the settings as a pile uses them: with LDA on, and a kind of features in place of `auto`.

    That kind is pretrained features if their weights are here or were asked for, and else learnt patches.
    """
    if settings.features == "auto":
        pretrained = settings.network or settings.weights or weights_ready()
        settings = replace(settings, features="pretrained" if pretrained else "patches")
    return replace(settings, lda=True)


@dataclass(frozen=True, eq=False)
class PileFeatures:
    """A pile's features, as far as they are computed. They depend on the pictures and settings, never on labels."""

    pictures: Pictures
    settings: Settings
    """The settings, with every automatic choice filled in."""
    stage: Features
    preprocessor: Preprocessor
    values: NDArray
    """The features, pictures × features. Only the `ready` rows mean anything; later steps fill in this same array."""
    ready: NDArray[np.bool_]
    broken: Mapping[int, str]
    """The reason why each unreadable picture could not be read, by row."""
    waiting: Rows
    """The rows still to do, shuffled, so that those done at any time are a fair sample of the pile."""

    @classmethod
    def start(cls, pictures: Pictures, settings: Settings, progress: Progress = SILENT) -> Self:
        """Choose the frame and the features, with no picture done yet. Weights that were asked for are downloaded."""
        order = _shuffled(pictures)
        sample = pictures.take(_readable(pictures, order, progress))
        unlabelled = Dataset("", ("",), Samples(sample, np.zeros(len(sample), np.intp)), None, "none")
        plan = Plan.of(unlabelled, pile_settings(settings), progress)

        def read(count: int) -> Pixels:
            return plan.preprocessor.read(sample, np.arange(len(sample))[:count], progress)

        stage = plan.kind.fit(plan.preprocessor.frame, read, plan.settings, progress)
        values = np.zeros((len(pictures), stage.width), stage.transform(read(1)).dtype)
        return cls(pictures, plan.settings, stage, plan.preprocessor, values, np.zeros(len(pictures), bool), {}, order)

    @property
    def finished(self) -> bool:
        return not len(self.waiting)

    def advanced(
        self, seconds: float = math.inf, first: Rows | Sequence[int] = (), progress: Progress = SILENT
    ) -> Self:
        """Return these features after about `seconds` more of extraction, which begins with the rows `first`.

        What an earlier or a cancelled step computed comes from the feature cache.
        """
        deadline = time.monotonic() + seconds
        waiting = self.waiting[np.argsort(~np.isin(self.waiting, first), kind="stable")]
        ready, broken = self.ready.copy(), dict(self.broken)
        while len(waiting):
            progress.step(tr(_TASK), len(ready) - len(waiting), len(ready))
            rows, waiting = waiting[:_BATCH_SIZE], waiting[_BATCH_SIZE:]
            broken |= self._compute(rows, _CancelOnly(progress))
            ready[rows] = [row not in broken for row in rows.tolist()]
            if time.monotonic() >= deadline and ready.any():
                break
        return replace(self, ready=ready, broken=broken, waiting=waiting)

    def _compute(self, rows: Rows, progress: Progress) -> dict[int, str]:
        """Fill in those rows of `values`, and return the reasons for any that cannot be read."""
        try:
            self.values[rows] = extract_all(self.stage, self.preprocessor, self.pictures.take(rows), "", progress)
        except PictureError as error:
            if len(rows) == 1:
                return {int(rows[0]): error.reason}
            left, right = np.array_split(rows, 2)
            return self._compute(left, progress) | self._compute(right, progress)
        return {}


class _CancelOnly(Progress):
    """A `Progress` that can be cancelled but drops a batch's reports, which would restart the pile's progress bar."""

    def __init__(self, outer: Progress) -> None:
        super().__init__()
        self._outer = outer

    def check(self) -> None:
        self._outer.check()


def _shuffled(pictures: Pictures) -> Rows:
    """Order the rows by a hash of their names, which reads no file and stays the same when the folder moves."""
    hashes = [hashlib.sha256(ascii(pictures.name(row)).encode()).digest() for row in range(len(pictures))]
    return np.array(sorted(range(len(hashes)), key=hashes.__getitem__), np.intp)


def _readable(pictures: Pictures, order: Rows, progress: Progress) -> Rows:
    """Return the first `_SAMPLE_SIZE` rows of `order` that can be read. Raises `NbguiError` if there is none."""
    found: list[int] = []
    for row in order.tolist():
        progress.step(tr("Looking at the pictures"), len(found), min(_SAMPLE_SIZE, len(order)))
        try:
            pictures.read(np.array([row]), Frame(8, 8, 1))
        except PictureError:
            continue
        found.append(row)
        if len(found) == _SAMPLE_SIZE:
            break
    if not found:
        raise NbguiError(tr("The pile has no picture that can be read."))
    return np.array(found, np.intp)
