"""From the user's labels to naive Bayes: the labels are spread over the pile, and LDA and the curves learn from all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nbgui.core.base.progress import SILENT
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.moments import Moments
from nbgui.core.features.lda import Lda
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.labels import NONE, REMOVED
from nbgui.core.pile.spreading import spread

_SHRINKAGE = 0.1


@dataclass(frozen=True, eq=False)
class Learnt:
    """What was learnt from one set of labels. Its arrays have one entry for each place of the index."""

    classes: Rows
    """The labels of the classes that have an example, in rising order."""
    taught: Rows
    """The label that each picture had in training: the user's, or else the one that was spread to it."""
    shares: Floats
    """How much of each of `classes` was spread to each picture, with a last column for "none of these"."""
    classifier: Classifier | None
    """Over the index's scores, not calibrated; None with fewer than two classes."""

    @classmethod
    def of(cls, index: PileIndex, labels: Rows) -> Self:
        """`labels` has one entry for each place, and one class or more."""
        classes = np.unique(labels[labels >= 0])
        places = np.flatnonzero((labels >= 0) | (labels == NONE))
        targets = np.where(labels[places] == NONE, len(classes), np.searchsorted(classes, labels[places]))
        shares = spread(index, places, targets, len(classes) + 1)
        taught = np.where(labels == REMOVED, REMOVED, np.append(classes, NONE)[shares.argmax(axis=1)])
        classifier = _classifier(index, taught, classes) if len(classes) > 1 else None
        return cls(classes, taught, shares.astype(np.float64), classifier)

    def joint(self, index: PileIndex, places: Rows | slice) -> Floats:
        """The log-scores of those pictures for each of `classes`."""
        scores = index.scores[places]
        if self.classifier is None:
            return np.zeros((len(scores), 1))
        return self.classifier.log_prior + self.classifier.log_likelihood(scores)

    def answers(self, joint: Floats, places: Rows | slice) -> Rows:
        """The likeliest class, unless "none of these" was spread to the picture."""
        return np.where(self.taught[places] == NONE, NONE, self.classes[joint.argmax(axis=1)])


def _classifier(index: PileIndex, taught: Rows, classes: Rows) -> Classifier:
    """Shrinkage LDA, and curves along its axes. The index already holds the scatter of the whole pile."""
    members = (classes[:, None] == taught).astype(np.float32)
    counts = members.sum(axis=1, dtype=np.float64)
    means = members @ index.scores / counts[:, None]
    outside = index.scores[taught < 0]
    within = (len(index) * index.gram - outside.T @ outside - (means.T * counts) @ means) / counts.sum()
    within[np.diag_indices_from(within)] += _SHRINKAGE * (np.trace(index.gram) or 1) / len(within)
    centre = counts @ means / counts.sum()
    apart = (means - centre) * np.sqrt(counts / counts.sum())[:, None]
    directions = np.linalg.solve(within, apart.T)
    separation, turn = np.linalg.eigh(apart @ directions)
    kept = slice(None, -min(len(classes), len(within) + 1), -1)
    lda = Lda(centre, directions @ turn[:, kept] / np.sqrt(separation[kept].clip(1e-9)))
    values = (index.scores @ lda.axes.astype(np.float32) - centre @ lda.axes)[taught >= 0]
    moments = Moments.of(values, np.searchsorted(classes, taught[taught >= 0]), len(classes))
    return CurveFitter(values, lda.width, len(classes), index.features.settings, SILENT).classifier(moments, lda)
