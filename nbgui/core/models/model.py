"""What every trained model offers, and the record of one training."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from numpy.typing import NDArray

from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import State
from nbgui.core.data.conventions import Conventions
from nbgui.core.data.dataset import Dataset, Samples, Source
from nbgui.core.data.pictures import Frame
from nbgui.core.models.metrics import Leakage, Metrics
from nbgui.core.models.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A trained classifier, whole without its training data."""

    kind: ClassVar[str]
    classes: tuple[str, ...]
    settings: Settings
    conventions: Conventions = field(default=Conventions(), kw_only=True)
    inputs: tuple[Path, ...] = field(default=(), kw_only=True)
    """The `inputs` of the data set that it was trained on. They are not saved with it."""
    file: Path | None = field(default=None, kw_only=True)
    """The model file that it was loaded from."""

    @property
    def input_frame(self) -> Frame | None:
        """The shape of picture that the model works on; None for a model that takes no pictures."""
        return None

    def accept(self, source: Source) -> tuple[Source, tuple[str, ...]]:
        """A new file's samples as `predict` needs them, and sentences on what the model cannot use in them."""
        return source, ()

    @abstractmethod
    def predict(self, source: Source, progress: Progress = SILENT) -> Predictions:
        """Classify every sample. The wrong kind of source is refused with `NbguiError`."""

    @abstractmethod
    def state(self) -> State:
        """All that the model file must hold beyond the classes and the settings."""

    @classmethod
    @abstractmethod
    def from_state(cls, classes: tuple[str, ...], settings: Settings, state: State) -> Self:
        """The inverse of `state`. Parts that do not fit together raise `KeyError`, `TypeError` or `ValueError`."""


@dataclass(eq=False)
class Findings:
    """What is found out about a run after its result is shown, kept so that it is found once. None until then."""

    held_out: Predictions | None = None
    """For `dataset.train`; see `training.predict_training`."""
    leakage: Leakage | None = None
    """See `leakage.find_leakage`."""


@dataclass(frozen=True, eq=False)
class Run:
    """One training. `dataset.classes` and `model.classes` are the same."""

    dataset: Dataset
    model: Model
    predictions: Predictions | None
    """For `dataset.evaluated`; under cross-validation each comes from a model that did not see the sample."""
    train_values: Mapping[str, NDArray] = field(default_factory=dict)
    """The features of the `fitted` samples, N × D, by the name of the stage that made them. Pixels are not kept."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    missed: int = 0
    """See `Metrics.missed`."""
    findings: Findings = field(default_factory=Findings)
    pseudo_labelled: Samples | None = None
    """For a semi-supervised run, a sample of all the pictures under their propagated labels.

    `dataset` holds only the labels that the user gave.
    """

    @property
    def fitted(self) -> Samples:
        """The samples that the curves were fitted to, for drawing them and for finding similar pictures."""
        return self.dataset.train if self.pseudo_labelled is None else self.pseudo_labelled

    @cached_property
    def metrics(self) -> Metrics | None:
        evaluated = self.dataset.evaluated
        if evaluated is None or self.predictions is None:
            return None
        return Metrics.of(self.predictions, evaluated.labels, evaluated.groups, self.missed)
