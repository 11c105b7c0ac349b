"""Fitting a pile's classifier: label propagation, then shrinkage LDA and naive Bayes on the pseudo-labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nbgui.core.base.progress import SILENT
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.bayes.likelihood import LIKELIHOODS
from nbgui.core.features.lda import Lda, fit_lda_to_scatter
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.pile.index import PileIndex
from nbgui.core.pile.label_propagation import propagate
from nbgui.core.pile.words import WordPrior
from nbgui.core.project.labels import NO_REJECTIONS, NONE_OF_THESE, REMOVED, is_labelled

_LEAST_WEIGHT = 1e-3
_SHRINKAGE = 0.5
"""LDA's ridge penalty, in units of one picture's squared norm. It is fixed, so it counts less as a pile grows."""


@dataclass(frozen=True, eq=False)
class FittedPile:
    """The pseudo-labels and the classifier fitted to one set of labels. Per-picture arrays go by index position."""

    classes: Rows
    """The labels of the classes that have an example or, by their words, a picture, in rising order."""
    pseudo_labels: Rows
    """The label that each picture had in training: the user's, or else the one that was propagated to it."""
    soft_labels: Floats32
    """Each picture's propagated weight in each of `classes`, with a last column for "none of these"."""
    classifier: Classifier | None
    """The uncalibrated classifier over the index's PCA scores; None where a lone class has claimed every picture."""
    projected: Floats
    """Each picture's coordinates along the LDA axes."""

    @property
    def outputs(self) -> Rows:
        """The label of each of the classifier's classes. A lone class is told from "none of these"."""
        has_none = len(self.classes) < 2 if self.classifier else not len(self.classes)
        return np.append(self.classes, NONE_OF_THESE) if has_none else self.classes

    @classmethod
    def fit(
        cls, index: PileIndex, labels: Rows, rejected: Rows = NO_REJECTIONS, words: WordPrior | None = None
    ) -> Self:
        """Propagate `labels` and fit the classifier. There is a label for each index position, and a class or words.

        `rejected` holds pairs of an unlabelled picture's position and a class that it is not.
        """
        known = labels if words is None else np.append(labels, words.labels)
        classes = np.unique(known[known >= 0])
        rejected, lone = rejected[np.isin(rejected[:, 1], classes)], len(classes) == 1
        if lone:
            labels = labels.copy()
            labels[rejected[:, 0]], rejected = NONE_OF_THESE, NO_REJECTIONS
        positions = np.flatnonzero(is_labelled(labels))
        targets = np.where(
            labels[positions] == NONE_OF_THESE, len(classes), np.searchsorted(classes, labels[positions])
        )
        rejected = np.column_stack([rejected[:, 0], np.searchsorted(classes, rejected[:, 1])])
        intercept, prior = _prevalence(index, labels) if lone else None, None
        if words is not None:
            prior, trust = words.weighted(index.embeddings, labels, np.append(classes, NONE_OF_THESE))
            intercept = None if intercept is None else intercept * (1 - trust)
        soft_labels = propagate(index, positions, targets, len(classes) + 1, rejected, intercept, prior)
        # A class that has only words, and no picture that they fit best, is not in this pile.
        present = np.append(np.isin(np.arange(len(classes)), soft_labels[labels != REMOVED].argmax(axis=1)), True)
        if not present.all():
            classes, soft_labels = classes[present[:-1]], soft_labels[:, present]
            soft_labels /= soft_labels.sum(axis=1, keepdims=True).clip(_LEAST_WEIGHT)
        columns, lone = soft_labels.argmax(axis=1), len(classes) == 1
        pseudo_labels = np.where(labels == REMOVED, REMOVED, np.append(classes, NONE_OF_THESE)[columns])
        if not len(classes) or (lone and NONE_OF_THESE not in pseudo_labels):
            return cls(classes, pseudo_labels, soft_labels, None, np.zeros((len(index), 0)))
        count, settings = len(classes) + lone, index.features.settings
        included = (columns < count) & (labels != REMOVED)
        lda = _lda(index, soft_labels[:, :count], included)
        projected = index.embeddings @ lda.axes.astype(np.float32) * index.norms[:, None] - lda.mean @ lda.axes
        values = projected[included]
        statistics = LIKELIHOODS[settings.likelihood].statistics.of(values, columns[included], count)
        if lone:  # Equal priors would give a rare class every picture in doubt.
            settings = replace(settings, priors="empirical")
        classifier = CurveFitter(values, lda.width, count, settings, SILENT).classifier(statistics, lda)
        return cls(classes, pseudo_labels, soft_labels, classifier, projected)

    def extended(self, fitted_on: PileIndex, positions: Rows, whole: PileIndex) -> Self:
        """Return this fit for a whole pile, of which it was fitted to the pictures at those index positions.

        The others get their soft labels from a linear regression on the logarithms of these.
        """
        present = self.soft_labels.any(axis=0)
        logits = np.log(self.soft_labels[:, present] + _LEAST_WEIGHT)
        scores = np.column_stack([fitted_on.embeddings, np.ones(len(fitted_on), np.float32)])
        weights = np.linalg.solve(
            scores.T @ scores + 1e-2 * np.eye(scores.shape[1], dtype=np.float32), scores.T @ logits
        )
        lda = self.classifier and self.classifier.lda
        axes = lda.axes if lda else np.zeros((whole.components.width, 0))
        # With a row for each class, the sums over classes are several times as fast.
        products = (whole.embeddings @ np.hstack([weights[:-1], axes], dtype=np.float32)).T.copy()
        powers = np.exp((products[: logits.shape[1]] + weights[-1][:, None]).clip(-30, 30))
        soft_labels = np.zeros((len(whole), len(self.classes) + 1), np.float32, order="F")
        soft_labels[:, present] = (powers / powers.sum(axis=0)).T
        soft_labels[positions] = self.soft_labels
        pseudo_labels = np.append(self.classes, NONE_OF_THESE)[soft_labels.argmax(axis=1)]
        pseudo_labels[positions] = self.pseudo_labels
        projected = (products[logits.shape[1] :] * whole.norms).T - (lda.mean @ axes if lda else 0)
        return replace(self, pseudo_labels=pseudo_labels, soft_labels=soft_labels, projected=projected)

    def joint(self, positions: Rows | slice) -> Floats:
        """Return those pictures' joint log-likelihoods, with a column for each of `outputs`."""
        projected = self.projected[positions]
        if self.classifier is None:
            return np.zeros((len(projected), 1))
        return self.classifier.log_prior + self.classifier.curves.log_likelihood(projected)


def _prevalence(index: PileIndex, labels: Rows) -> Floats32:
    """Return rough shares of a lone class and of the other pictures: their shares of each region's labels, averaged.

    A region without a label is taken to lack the class, so that one example does not claim the whole pile.
    """
    labelled = is_labelled(labels)
    shares = [np.sum(labels[region] >= 0) / max(labelled[region].sum(), 1) for region in index.regions]
    share = np.average(shares, weights=[len(region) for region in index.regions])
    return np.array([share, 1 - share], np.float32)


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
