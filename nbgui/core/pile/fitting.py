"""Fitting a pile's classifier: label propagation, then shrinkage LDA and naive Bayes on the pseudo-labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nbgui.core.base.progress import SILENT
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.features.lda import Lda, fit_lda_to_scatter
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.label_propagation import propagate
from nbgui.core.project.labels import NONE_OF_THESE, REMOVED, is_labelled

_SHRINKAGE = 0.5
"""LDA's ridge penalty, in units of one picture's squared norm. It is fixed, so it counts less as a pile grows."""


@dataclass(frozen=True, eq=False)
class FittedPile:
    """The pseudo-labels and the classifier fitted to one set of labels. Per-picture arrays go by index position."""

    classes: Rows
    """The labels of the classes that have an example, in rising order."""
    pseudo_labels: Rows
    """The label that each picture had in training: the user's, or else the one that was propagated to it."""
    soft_labels: Floats32
    """Each picture's propagated weight in each of `classes`, with a last column for "none of these"."""
    classifier: Classifier | None
    """The uncalibrated classifier over the index's PCA scores; None with fewer than two classes."""
    projected: Floats
    """Each picture's coordinates along the LDA axes."""

    @classmethod
    def fit(cls, index: PileIndex, labels: Rows) -> Self:
        """Propagate `labels` and fit the classifier. There is a label for each index position, and a class or more."""
        classes, positions = np.unique(labels[labels >= 0]), np.flatnonzero(is_labelled(labels))
        given = labels[positions]
        targets = np.where(given == NONE_OF_THESE, len(classes), np.searchsorted(classes, given))
        soft_labels = propagate(index, positions, targets, len(classes) + 1)
        likeliest = np.append(classes, NONE_OF_THESE)[soft_labels.argmax(axis=1)]
        pseudo_labels = np.where(labels == REMOVED, REMOVED, likeliest)
        if len(classes) == 1:
            return cls(classes, pseudo_labels, soft_labels, None, np.zeros((len(index), 0)))
        included, settings = pseudo_labels >= 0, index.features.settings
        lda = _lda(index, soft_labels[:, :-1], included)
        projected = index.embeddings @ lda.axes.astype(np.float32) * index.norms[:, None] - lda.mean @ lda.axes
        values, members = projected[included], np.searchsorted(classes, pseudo_labels[included])
        statistics = LIKELIHOODS[settings.likelihood].statistics.of(values, members, len(classes))
        classifier = CurveFitter(values, lda.width, len(classes), settings, SILENT).classifier(statistics, lda)
        return cls(classes, pseudo_labels, soft_labels, classifier, projected)

    def joint(self, positions: Rows | slice) -> Floats:
        """Return those pictures' joint log-likelihoods, with a column for each of `classes`."""
        projected = self.projected[positions]
        if self.classifier is None:
            return np.zeros((len(projected), 1))
        return self.classifier.log_prior + self.classifier.curves.log_likelihood(projected)

    def answers(self, joint: Floats, positions: Rows | slice) -> Rows:
        """Return each picture's likeliest class, or `NONE_OF_THESE` where that is its pseudo-label."""
        likeliest = self.classes[joint.argmax(axis=1)]
        return np.where(self.pseudo_labels[positions] == NONE_OF_THESE, NONE_OF_THESE, likeliest)


def _lda(index: PileIndex, soft_labels: Floats32, included: np.ndarray) -> Lda:
    """Fit shrinkage LDA to the `included` pictures, whose class memberships go by the squares of their soft labels.

    An uncertain picture thus stays between its classes. The index already holds the scatter of the whole pile.
    """
    members = np.square(soft_labels) * included[:, None]
    members /= np.maximum(members.sum(axis=1, keepdims=True), 1e-12)
    counts = members.sum(axis=0, dtype=np.float64)
    means = (members * index.norms[:, None]).T @ index.embeddings / counts[:, None]
    excluded = index.scores(np.flatnonzero(~included))
    scatter = len(index) * index.gram - excluded.T @ excluded
    return fit_lda_to_scatter(means, counts, scatter, _SHRINKAGE * (np.trace(index.gram) or 1))
