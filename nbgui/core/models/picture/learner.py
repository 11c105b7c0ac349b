"""Fitting a classifier together with its validation: answers for held-out pictures, and the temperature."""

from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows
from nbgui.core.data.split import folds
from nbgui.core.features.lda import fit_lda
from nbgui.core.features.stage import Features
from nbgui.core.models.calibration import fit_temperature
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.models.picture.extraction import Values, chunk_size

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    held_out: Floats
    """The log-likelihoods of the validation rows, each from a model that did not see it."""
    projected: Floats | None = None
    """Where along LDA's axes each training picture would lie had it been left out."""


@dataclass(frozen=True)
class Learner:
    """Fits classifiers of one kind, to all the training pictures or to part of them. `settings` are filled in."""

    features: Features
    classes: int
    settings: Settings
    progress: Progress

    def fit(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        """Train on every row, and calibrate on held-out answers for the validation rows."""
        fitted = (self._with_lda if self.settings.lda else self._plain)(values, labels, validation)
        if not self.settings.calibrate:
            return fitted
        classifier = fitted.classifier
        # Holding out the only picture of a class says nothing of a model that has seen it.
        fair = np.bincount(labels)[labels[validation]] > 1
        if fair.any():
            log_likelihood, truth = fitted.held_out[fair], labels[validation[fair]]
        else:
            log_likelihood, truth = self.log_likelihood(classifier, values, validation), labels[validation]
        temperature = fit_temperature(classifier.log_prior + log_likelihood, truth)
        return replace(fitted, classifier=replace(classifier, temperature=temperature))

    def fitter(self, values: Values) -> CurveFitter:
        return CurveFitter(values, self.features.width, self.classes, self.settings, self.progress)

    def log_likelihood(self, classifier: Classifier, values: Values, rows: Rows) -> Floats:
        parts = self.progress.batches("Checking on pictures left out", len(rows), chunk_size(self.features.width))
        return np.concatenate([classifier.log_likelihood(values[rows[part]]) for part in parts])

    def _plain(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        """Each fifth of the validation rows is classified by the curves of all the other rows."""
        fold = folds(labels[validation], FOLDS, self.settings.seed)
        fitter = self.fitter(values)
        rest = fitter.statistics(labels, np.setdiff1d(np.arange(len(labels)), validation, assume_unique=True))
        held_out = np.zeros((len(validation), self.classes))
        for number in np.unique(fold):
            blind = fitter.classifier(rest.merged(fitter.statistics(labels, validation[fold != number])))
            held_out[fold == number] = self.log_likelihood(blind, values, validation[fold == number])
        return Fitted(fitter.classifier(rest.merged(fitter.statistics(labels, validation))), held_out)

    def _with_lda(self, values: Values, labels: Rows, validation: Rows) -> Fitted:
        assert isinstance(values, np.ndarray)
        fit = fit_lda(
            values,
            labels,
            self.classes,
            self.features.shared_weight_groups,
            validation,
            self.settings.seed,
            self.progress,
        )
        classifier = self.fitter(values).classifier_on_axes(fit, labels)
        return Fitted(
            classifier, classifier.curves.log_likelihood(fit.left_out[validation], self.progress), fit.left_out
        )
