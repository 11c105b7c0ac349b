"""Why a picture got its answer: the log-odds of two classes as an exact sum over the picture."""

from dataclasses import dataclass

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Floats
from nbgui.core.models.picture.model import Inspection, PictureModel


@dataclass(frozen=True, eq=False)
class PictureEvidence:
    """`baseline` plus the sum of `evidence` equals `log_odds`. Positive numbers speak for `label`."""

    label: int
    versus: int
    log_odds: float
    baseline_parts: tuple[tuple[str, float], ...]
    """Titles and amounts: the prior, the log-odds of the mean features, then evidence that has no place."""
    evidence: Floats
    """Height × width, over the model's frame."""
    _model: PictureModel
    _inspection: Inspection
    _weights: Floats

    @property
    def baseline(self) -> float:
        return sum(amount for _, amount in self.baseline_parts)

    def strongest(self, y: int, x: int) -> tuple[str, int]:
        """The space and the index of the feature that counts most at a pixel, in the direction of the map there."""
        shares = self._inspection.trace.at(self._weights, self._model.reference, y, x)
        return self._model.features.name, int(np.nanargmax(-shares if self.evidence[y, x] < 0 else shares))


@single_threaded_blas()
def explain_picture(model: PictureModel, inspection: Inspection, label: int, versus: int) -> PictureEvidence:
    """Each curve's change from the reference is its secant slope × the step, and LDA is linear, so nothing is lost."""
    classifier, temperature, lda = model.classifier, model.temperature, model.classifier.lda
    ends = np.array([model.reference, inspection.trace.values], np.float64)
    start, end = lda.transform(ends) if lda else ends
    slopes = classifier.curves.slopes(start, end, [label, versus])
    weights = (slopes[0] - slopes[1]) / temperature
    weights = lda.hand_back(weights) if lda else weights
    evidence, unplaced = inspection.trace.hand_back(weights, model.reference)

    def odds(scores: Floats) -> float:
        return float(scores[label] - scores[versus]) / temperature

    parts = (
        (tr("How common the classes are"), odds(classifier.log_prior)),
        (tr("Head start, whatever the picture"), odds(classifier.log_likelihood(model.reference[None])[0])),
        *unplaced.items(),
    )
    log_odds = odds(inspection.predictions.joint[0])
    return PictureEvidence(label, versus, log_odds, parts, evidence, model, inspection, weights)
