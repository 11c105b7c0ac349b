"""The label that each sample is exported with: the user's where there is one, and else the model's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.types import Floats, Rows
from nbgui.core.base.wording import legible
from nbgui.core.models.predictions import Predictions


@dataclass(frozen=True, eq=False)
class FinalLabels:
    """The answers that are exported. Each array has one value for each sample."""

    classes: tuple[str, ...]
    labels: Rows
    """Indexes into `classes`; −1 where the model has no answer, or the user said that it is none of them."""
    confidence: Floats
    """1 for the user's labels, and 0 where there is no answer."""
    unfamiliar: NDArray[np.bool_]
    """A mask of the samples that are like none of the classes, in the user's word or else the model's."""
    from_user: NDArray[np.bool_]

    @classmethod
    def from_model(cls, classes: Sequence[str], predictions: Predictions) -> Self:
        confidence = np.where(predictions.labels < 0, 0.0, predictions.confidence)
        from_user = np.zeros(len(predictions), bool)
        return cls(tuple(classes), predictions.labels, confidence, predictions.unfamiliar, from_user)

    @classmethod
    def unanswered(cls, classes: Sequence[str], count: int) -> Self:
        """Return labels for `count` samples that have no answer."""
        return cls(tuple(classes), np.full(count, -1), np.zeros(count), np.zeros(count, bool), np.zeros(count, bool))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Rows) -> "FinalLabels":
        return FinalLabels(self.classes, *(each[rows] for each in self._arrays))

    def with_rows(self, rows: Rows, others: "FinalLabels") -> "FinalLabels":
        """Return these labels with those rows replaced by `others`, which have the same classes."""
        arrays = [each.copy() for each in self._arrays]
        for array, values in zip(arrays, others._arrays, strict=True):
            array[rows] = values
        return FinalLabels(self.classes, *arrays)

    def in_classes(self, classes: tuple[str, ...]) -> "FinalLabels":
        """Return the same answers as indexes into `classes`, which include all of its own."""
        return replace(self, classes=classes, labels=np.array([*map(classes.index, self.classes), -1])[self.labels])

    def with_user_labels(self, names: Sequence[str | None]) -> "FinalLabels":
        """Return the labels with the user's wherever `names` is not None: any class's name, or "" for none of them."""
        classes = tuple(dict.fromkeys([*self.classes, *filter(None, names)]))
        index = {name: number for number, name in enumerate(classes)}
        given = np.array([index[name] if name else -1 for name in names], np.intp)
        labelled = np.array([name is not None for name in names], bool)
        return FinalLabels(
            classes,
            np.where(labelled, given, self.labels),
            np.where(labelled, 1.0, self.confidence),
            np.where(labelled, given < 0, self.unfamiliar),
            self.from_user | labelled,
        )

    def unsure(self, least_confidence: float) -> NDArray[np.bool_]:
        """Return a mask of the samples that the user did not label, and that have no answer of that confidence."""
        return ~self.from_user & ((self.confidence == 0) | (self.confidence < least_confidence))

    def records(self, inputs: Iterable[str]) -> Iterator[dict[str, Any]]:
        """Yield the answers as `nbgui sort --json` prints them. `inputs` names the samples."""
        columns = self.labels, self.from_user, self.confidence, self.unfamiliar
        for name, label, from_user, confidence, unfamiliar in zip(inputs, *(c.tolist() for c in columns), strict=True):
            yield {
                "input": legible(name),
                "label": self.classes[label] if label >= 0 else None,
                "source": "user" if from_user else "model",
                "confidence": confidence,
                "unfamiliar": unfamiliar,
            }

    @property
    def _arrays(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        return self.labels, self.confidence, self.unfamiliar, self.from_user
