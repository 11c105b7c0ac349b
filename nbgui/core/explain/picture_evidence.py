"""Why a picture got its answer: the log-odds of two classes as an exact sum over the picture."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Floats
from nbgui.core.models.picture.model import Inspection, PictureModel


@dataclass(frozen=True, eq=False)
class PictureEvidence:
    """`baseline` plus the sum of `evidence` equals `log_odds`. Positive numbers speak for `label`."""

    label: int
    versus: int
    log_odds: float
    baseline_parts: dict[str, float]
    evidence: Floats
    """Height × width, over the model's frame."""
    _model: PictureModel
    _inspection: Inspection
    _weights: Floats

    @property
    def baseline(self) -> float:
        return sum(self.baseline_parts.values())

    def strongest(self, y: int, x: int) -> tuple[str, int]:
        """The space and the index of the feature that counts most at a pixel, in the direction of the map there."""
        shares = self._inspection.trace.at(self._weights, self._model.reference, y, x)
        return self._model.features.name, int(np.nanargmax(-shares if self.evidence[y, x] < 0 else shares))


@single_threaded_blas()
def explain_picture(model: PictureModel, inspection: Inspection, label: int, versus: int) -> PictureEvidence:
    """The log-odds is quadratic in the features, so its change from the reference is its slope midway × the step."""
    classifier, temperature = model.classifier, model.temperature
    lda, curves = classifier.lda, classifier.curves
    midway = (inspection.trace.values + model.reference) / 2
    pair = [label, versus]
    slopes = (curves.mean[pair] - (lda.transform(midway) if lda else midway)) / curves.var[pair]
    weights = np.where(curves.active, slopes[0] - slopes[1], 0) / temperature
    weights = lda.hand_back(weights) if lda else weights
    evidence, unplaced = inspection.trace.hand_back(weights, model.reference)

    def odds(scores: Floats) -> float:
        return float(scores[label] - scores[versus]) / temperature

    parts = {
        "How common the classes are": odds(classifier.log_prior),
        "An average picture": odds(classifier.log_likelihood(model.reference[None])[0]),
        **unplaced,
    }
    log_odds = odds(inspection.predictions.joint[0])
    return PictureEvidence(label, versus, log_odds, parts, evidence, model, inspection, weights)
