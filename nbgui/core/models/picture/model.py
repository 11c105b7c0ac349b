"""The trained picture model, and the feature spaces through which it can be inspected."""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.errors import NbguiError
from nbgui.core.base.language import tr
from nbgui.core.base.progress import SILENT, Progress
from nbgui.core.base.settings import Fit, Settings
from nbgui.core.base.types import Floats, Pixels, State
from nbgui.core.bayes.curves import Curves
from nbgui.core.bayes.likelihood import LIKELIHOODS, Likelihood
from nbgui.core.data.dataset import Source
from nbgui.core.data.pictures import Frame, Pictures
from nbgui.core.features import KINDS
from nbgui.core.features.lda import Lda
from nbgui.core.features.pixels import RawPixels
from nbgui.core.features.stage import Features, Place, Stage, Trace
from nbgui.core.models.model import Model
from nbgui.core.models.picture.classifier import Classifier
from nbgui.core.models.picture.extraction import extract
from nbgui.core.models.picture.novelty import NoveltyDetector
from nbgui.core.models.picture.preprocessing import Preprocessed, Preprocessor
from nbgui.core.models.predictions import Predictions

_MAX_DESCRIPTIVE_CURVES = 2_000_000


@dataclass(frozen=True, eq=False)
class Space:
    """The feature space that one stage produces, with each class's densities over it."""

    stage: Stage
    stored_curves: Likelihood
    used: bool
    """Whether the model classifies with these densities. Those of the other spaces only describe its inputs."""

    @property
    def name(self) -> str:
        return self.stage.name

    @property
    def title(self) -> str:
        return tr(self.stage.title)

    @property
    def stored_width(self) -> int:
        return self.stage.width

    @cached_property
    def curves(self) -> Likelihood:
        """The densities of every feature of the stage, even where `stored_curves` covers only some."""
        return self.stored_curves

    def describe(self, index: int) -> str:
        return self.stage.describe(index)

    def draw(self, index: int) -> Pixels | None:
        return self.stage.draw(index)

    def place(self, index: int) -> Place | None:
        return self.stage.place(index)


class InputPixels(Space):
    """The pixel space of a model that uses other features. A pixel with no stored density takes a neighbour's."""

    stage: Features

    @property
    def stored_width(self) -> int:
        return int(self._sources.max()) + 1

    @cached_property
    def curves(self) -> Likelihood:
        stored = self.stored_curves
        if self.stored_width == self.stage.width:
            return stored
        mean, var = (each.astype(np.float32)[:, self._sources] for each in (stored.mean, stored.gaussians.var))
        return Curves(mean, var, var, stored.active[self._sources], stored.separation[self._sources])  # type: ignore[arg-type]

    @cached_property
    def _sources(self) -> np.ndarray:
        """For each value of a flattened picture, the index of the stored density that stands for it."""
        frame = self.stage.frame
        stride = pixel_stride(frame, len(self.stored_curves.mean))
        y, x, channel = np.indices(frame.shape).reshape(3, -1)
        return (y // stride * math.ceil(frame.width / stride) + x // stride) * frame.channels + channel


def pixel_stride(frame: Frame, classes: int) -> int:
    """Return the step, across and down, between the pixels whose descriptive densities a model stores.

    With many classes and large pictures, those of every pixel would be most of the model.
    """
    return math.ceil(math.sqrt(classes * math.prod(frame.shape) / _MAX_DESCRIPTIVE_CURVES))


@dataclass(frozen=True, eq=False)
class Inspection:
    """One picture's predictions, with its values at each stage of the model."""

    predictions: Predictions
    values: dict[str, NDArray]
    """The picture's feature vector in each space, by the space's name."""
    trace: Trace


@dataclass(frozen=True, eq=False)
class PictureModel(Model):
    """A trained picture classifier: features, then optionally LDA, then naive Bayes."""

    kind = "pictures"
    features: Features
    classifier: Classifier
    novelty_detector: NoveltyDetector
    light_on_dark: bool
    reference: Floats
    """The training pictures' mean features, against which evidence is measured."""
    described: dict[str, Curves]
    """The densities of the spaces that are only shown and not used to classify, by name."""

    @property
    def frame(self) -> Frame:
        return self.features.frame

    @property
    def input_frame(self) -> Frame:
        return self.frame

    @property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(self.frame, self.light_on_dark)

    @property
    def temperature(self) -> float:
        return self.classifier.temperature

    @property
    def stages(self) -> tuple[Stage, ...]:
        return (self.features, self.classifier.lda) if self.classifier.lda else (self.features,)

    @cached_property
    def spaces(self) -> tuple[Space, ...]:
        """The model's feature spaces, with the pixels first and the one that it classifies in last."""
        *inputs, last = self.stages
        spaces = [Space(stage, self.described[stage.name], used=False) for stage in inputs]
        if not isinstance(self.features, RawPixels):
            spaces.insert(0, InputPixels(RawPixels(self.frame), self.described[RawPixels.name], used=False))
        return *spaces, Space(last, self.classifier.curves, used=True)

    def preprocess(
        self, pictures: Pictures, row: int, *, fit: Fit | None = None, invert: bool | None = None
    ) -> Preprocessed:
        """Return one picture preprocessed as for `predict`, unless `fit` or `invert` says otherwise."""
        rows = np.array([row])
        pixels = pictures.read(rows, replace(self.frame, fit=fit or self.frame.fit))
        inverted = bool(self.preprocessor.inverts(pictures, rows, pixels)[0]) if invert is None else invert
        return Preprocessed(255 - pixels[0] if inverted else pixels[0], inverted)

    @staticmethod
    def require_pictures(source: Source) -> Pictures:
        if not isinstance(source, Pictures):
            raise NbguiError(tr("This model classifies pictures, not the rows of a table."))
        return source

    def predict(self, source: Source, progress: Progress = SILENT) -> Predictions:
        """Classify pictures.

        Parameters
        ----------
        source : Pictures
            N pictures of any size, such as a split's `source`. A table is refused with `NbguiError`.
        progress : Progress, default SILENT
            Receives progress reports, and can cancel the work.

        Returns
        -------
        Predictions
            With `labels` (N indexes into `classes`), `probabilities` (N × K) and `unfamiliar` (N booleans).
        """
        source = self.require_pictures(source)
        log_likelihood, novelty = np.empty((len(source), len(self.classes))), np.empty(len(source))
        for rows, values in extract(self.features, self.preprocessor, source, tr("Classifying"), progress):
            novelty_features = self.features.novelty_features(
                values, partial(self.preprocessor.read, source, rows, progress)
            )
            log_likelihood[rows] = self.classifier.log_likelihood(values)
            novelty[rows] = self.novelty_detector.novelty(novelty_features)
        return self.classifier.predictions(log_likelihood, novelty)

    def inspect(self, pixels: Pixels) -> Inspection:
        """Classify one preprocessed picture, H × W × C, and keep its values at every stage."""
        trace = self.features.trace(pixels)
        values = {RawPixels.name: pixels.ravel(), self.features.name: trace.values}
        if lda := self.classifier.lda:
            values[lda.name] = lda.transform(trace.values)
        return Inspection(self._predict_features(pixels[None], trace.values[None]), values, trace)

    def _predict_features(self, batch: Pixels, values: NDArray) -> Predictions:
        novelty = self.novelty_detector.novelty(self.features.novelty_features(values, lambda: batch))
        return self.classifier.predictions(self.classifier.log_likelihood(values), novelty)

    def state(self) -> State:
        return {
            "frame": asdict(self.frame),
            "light_on_dark": self.light_on_dark,
            "stages": [{"name": stage.name, **stage.state()} for stage in self.stages],
            "classifier": self.classifier.state(),
            "familiarity": self.novelty_detector.state(),
            "reference": self.reference,
            "described": {name: curves.state() for name, curves in self.described.items()},
        }

    @classmethod
    def from_state(cls, classes: tuple[str, ...], settings: Settings, state: State) -> Self:
        frame = Frame(**state["frame"])
        if frame.channels not in (1, 3) or frame.fit not in ("crop", "pad") or min(frame.shape) < 1:
            raise ValueError("the frame is impossible")
        first, *others = state["stages"]
        model = cls(
            classes,
            settings,
            KINDS[first["name"]].from_state(frame, settings, first),
            Classifier.from_state(
                Lda.from_state(*others) if others else None, LIKELIHOODS[settings.likelihood], state["classifier"]
            ),
            NoveltyDetector.from_state(state["familiarity"]),
            bool(state["light_on_dark"]),
            np.asarray(state["reference"], np.float64),
            {name: Curves.from_state(curves) for name, curves in dict(state["described"]).items()},
        )
        model._check()
        return model

    def _check(self) -> None:
        """Raise `ValueError` unless the parts fit together."""
        classes, width, lda = len(self.classes), self.features.width, self.classifier.lda
        if lda and not (lda.axes.ndim == 2 and lda.mean.shape == lda.axes.shape[:1] == (width,)):
            raise ValueError("LDA does not fit the features")
        if any(space.stored_curves.mean.shape != (classes, space.stored_width) for space in self.spaces):
            raise ValueError("the curves do not fit the classes and the features")
        if self.reference.shape != (width,) or self.classifier.log_prior.shape != (classes,):
            raise ValueError("the priors or the reference do not fit")
        trial = self._predict_features(np.zeros((1, *self.frame.shape), np.uint8), self.reference[None])
        if not np.isfinite(trial.probabilities).all():
            raise ValueError("the model gives no probabilities")
