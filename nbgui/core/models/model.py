"""`Model`, the interface of every trained classifier, and `Run`, the result of one training."""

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
    """A trained classifier, which needs none of its training data to predict.

    Attributes
    ----------
    classes : tuple of str
        The names of the classes. A label is an index into them.
    settings : Settings
        The settings that it was trained with.
    """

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
        """Return a new file's samples as `predict` needs them, and notes on what the model cannot use in them."""
        return source, ()

    @abstractmethod
    def predict(self, source: Source, progress: Progress = SILENT) -> Predictions:
        """Classify every sample.

        Parameters
        ----------
        source : Pictures or Table
            The samples, such as `dataset.test.source`. The wrong kind is refused with `NbguiError`.
        progress : Progress, optional
            Receives reports, and can cancel.

        Returns
        -------
        Predictions
            `labels` and `unfamiliar` of shape (n_samples,), and `probabilities` of shape (n_samples, n_classes).
        """

    @abstractmethod
    def state(self) -> State:
        """Return the fitted parameters, as saved in the model file beside the classes and the settings."""

    @classmethod
    @abstractmethod
    def from_state(cls, classes: tuple[str, ...], settings: Settings, state: State) -> Self:
        """Rebuild a model from its `state`. Parts that do not fit raise `KeyError`, `TypeError` or `ValueError`."""


@dataclass(eq=False)
class Findings:
    """A cache of the slow checks that are made after a run's result is shown. Each is None until it is computed."""

    held_out: Predictions | None = None
    """The held-out predictions for `dataset.train`, from `training.predict_training`."""
    leakage: Leakage | None = None
    """The copies of training pictures in the test set, from `leakage.find_leakage`."""


@dataclass(frozen=True, eq=False)
class Run:
    """The result of one training: a model, its data and its test results.

    Attributes
    ----------
    dataset : Dataset
        The data that was trained and tested on. Its `classes` are the model's.
    model : Model
        The trained classifier.
    predictions : Predictions or None
        The predictions for `dataset.evaluated`, out of fold under cross-validation; None where nothing was tested.
    metrics : Metrics or None
        The accuracy and the other scores of those predictions; None where nothing was tested.
    """

    dataset: Dataset
    model: Model
    predictions: Predictions | None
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
