"""From the user's labels to naive Bayes: the labels are spread over the pile, and LDA and the curves learn from all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nbgui.core.base.progress import SILENT
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.features.lda import Lda, fit_lda_to_scatter
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.label_propagation import spread
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, is_labelled

_SHRINKAGE = 0.5
"""Added to every direction's scatter, in units of one picture's squared length. So it counts less as a pile grows."""


@dataclass(frozen=True, eq=False)
class Learnt:
    """What was learnt from one set of labels. Its arrays have one entry for each place of the index."""

    classes: Rows
    """The labels of the classes that have an example, in rising order."""
    taught: Rows
    """The label that each picture had in training: the user's, or else the one that was spread to it."""
    shares: Floats32
    """How much of each of `classes` was spread to each picture, with a last column for "none of these"."""
    classifier: Classifier | None
    """Over the index's scores, not calibrated; None with fewer than two classes."""
    projected: Floats
    """Where each picture lies along the classifier's axes."""

    @classmethod
    def of(cls, index: PileIndex, labels: Rows) -> Self:
        """`labels` has one entry for each place, and one class or more."""
        classes, places = np.unique(labels[labels >= 0]), np.flatnonzero(is_labelled(labels))
        targets = np.where(labels[places] == NONE_OF_THESE, len(classes), np.searchsorted(classes, labels[places]))
        shares = spread(index, places, targets, len(classes) + 1)
        taught = np.where(labels == REMOVED, REMOVED, np.append(classes, NONE_OF_THESE)[shares.argmax(axis=1)])
        if len(classes) == 1:
            return cls(classes, taught, shares, None, np.zeros((len(index), 0)))
        inside, settings = taught >= 0, index.features.settings
        lda = _lda(index, shares[:, :-1], inside)
        projected = index.points @ lda.axes.astype(np.float32) * index.lengths[:, None] - lda.mean @ lda.axes
        values, members = projected[inside], np.searchsorted(classes, taught[inside])
        statistics = LIKELIHOODS[settings.likelihood].statistics.of(values, members, len(classes))
        classifier = CurveFitter(values, lda.width, len(classes), settings, SILENT).classifier(statistics, lda)
        return cls(classes, taught, shares, classifier, projected)

    def joint(self, places: Rows | slice) -> Floats:
        """The log-scores of those pictures for each of `classes`."""
        projected = self.projected[places]
        if self.classifier is None:
            return np.zeros((len(projected), 1))
        return self.classifier.log_prior + self.classifier.curves.log_likelihood(projected)

    def answers(self, joint: Floats, places: Rows | slice) -> Rows:
        """The likeliest class, unless "none of these" was spread to the picture."""
        return np.where(self.taught[places] == NONE_OF_THESE, NONE_OF_THESE, self.classes[joint.argmax(axis=1)])


def _lda(index: PileIndex, shares: Floats32, inside: np.ndarray) -> Lda:
    """Shrinkage LDA of the pictures `inside`. Each belongs to the classes in proportion to the squares of its shares.

    A doubtful picture thus stays between its classes. The index already holds the scatter of the whole pile.
    """
    members = np.square(shares) * inside[:, None]
    members /= np.maximum(members.sum(axis=1, keepdims=True), 1e-12)
    counts = members.sum(axis=0, dtype=np.float64)
    means = (members * index.lengths[:, None]).T @ index.points / counts[:, None]
    outside = index.scores(np.flatnonzero(~inside))
    scatter = len(index) * index.gram - outside.T @ outside
    return fit_lda_to_scatter(means, counts, scatter, _SHRINKAGE * (np.trace(index.gram) or 1))
