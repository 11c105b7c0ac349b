"""Fitting a picture classifier, and calibrating its temperature on held-out predictions."""

from dataclasses import dataclass, replace

import numpy as np

from nbgui.core.base.language import tr
from nbgui.core.base.progress import Progress
from nbgui.core.base.settings import Settings
from nbgui.core.base.types import Floats, Rows
from nbgui.core.data.groups import count_by_class, sizes, with_classes_halved
from nbgui.core.data.split import FOLDS, folds
from nbgui.core.features.lda import fit_lda
from nbgui.core.features.stage import Features
from nbgui.core.models.calibration import SmallSampleCorrection, fit_corrected_temperature, fit_temperature
from nbgui.core.models.picture.classifier import Classifier, CurveFitter
from nbgui.core.models.picture.extraction import Values, chunk_size

_CORRECTIONS = {"pixels": SmallSampleCorrection(60, safe_confidence=0.12), "pretrained": SmallSampleCorrection(0)}
"""The correction for each kind of features: the weaker they are, the likelier that a few right answers were luck."""
_DEFAULT_CORRECTION = SmallSampleCorrection(45, safe_confidence=0.3)


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    """A classifier, with the held-out scores that were computed while fitting it."""

    classifier: Classifier
    held_out: Floats
    """The log-likelihoods of the validation rows, each from a model that did not see it."""
    projected: Floats | None = None
    """Each training picture's leave-one-out position along LDA's axes; None without LDA."""


@dataclass(frozen=True)
class Learner:
    """Fits and calibrates classifiers on all or part of the training features. `settings` leave no choice open."""

    features: Features
    classes: int
    settings: Settings
    progress: Progress

    def fit(self, values: Values, labels: Rows, groups: Rows, validation: Rows) -> FittedClassifier:
        """Train on every row, and calibrate on the `validation` rows, each held out with its group.

        A class that is one group is held out a half at a time: without any of it, its curves could not be judged.
        """
        groups = with_classes_halved(groups, labels)
        fitted = (self._with_lda if self.settings.lda else self._without_lda)(values, labels, groups, validation)
        if not self.settings.calibrate:
            return fitted
        classifier = fitted.classifier
        # Holding out the only picture of a class says nothing of a model that has seen it.
        class_seen = count_by_class(groups, labels)[labels[validation]] > 1
        truth, weights = labels[validation], 1 / sizes(groups[validation])
        if class_seen.any():
            correction = _CORRECTIONS.get(self.settings.features, _DEFAULT_CORRECTION)
            temperature = fit_corrected_temperature(
                classifier.log_prior + fitted.held_out, truth, weights, class_seen, correction
            )
        else:
            seen = self.log_likelihood(classifier, values, validation)
            temperature = fit_temperature(classifier.log_prior + seen, truth, weights)
        return replace(fitted, classifier=replace(classifier, temperature=temperature))

    def fitter(self, values: Values) -> CurveFitter:
        return CurveFitter(values, self.features.width, self.classes, self.settings, self.progress)

    def log_likelihood(self, classifier: Classifier, values: Values, rows: Rows) -> Floats:
        parts = self.progress.batches(tr("Checking on pictures left out"), len(rows), chunk_size(self.features.width))
        return np.concatenate([classifier.log_likelihood(values[rows[part]]) for part in parts])

    def _without_lda(self, values: Values, labels: Rows, groups: Rows, validation: Rows) -> FittedClassifier:
        """Fit without LDA, and score each fifth of the validation rows by a fit to all the rows outside its groups."""
        involved = np.isin(groups, groups[validation])
        fold = np.full(len(labels), -1)
        fold[involved] = folds(labels[involved], FOLDS, self.settings.seed, groups[involved])
        fitter = self.fitter(values)
        rest = fitter.statistics(labels, np.flatnonzero(~involved))
        held_out = np.zeros((len(validation), self.classes))
        for number in np.unique(fold[validation]):
            if (fold != number).any():
                out_of_fold = fitter.classifier(
                    rest.merged(fitter.statistics(labels, np.flatnonzero(involved & (fold != number))))
                )
                held = fold[validation] == number
                held_out[held] = self.log_likelihood(out_of_fold, values, validation[held])
        return FittedClassifier(
            fitter.classifier(rest.merged(fitter.statistics(labels, np.flatnonzero(involved)))), held_out
        )

    def _with_lda(self, values: Values, labels: Rows, groups: Rows, validation: Rows) -> FittedClassifier:
        """Fit LDA and the densities on its axes, and score the validation rows at their leave-one-out positions."""
        assert isinstance(values, np.ndarray)
        fit = fit_lda(
            values,
            labels,
            self.classes,
            self.features.shared_weight_groups,
            validation,
            self.settings.seed,
            self.progress,
            groups,
        )
        # A curve shaped by a single group would be too narrow to say how sure the final one should be.
        enough = count_by_class(groups, labels)[labels] > 2
        fitter, fold = self.fitter(values), folds(labels, FOLDS, self.settings.seed, np.where(enough, groups, -1))
        held_out = fitter.held_out_on_axes(fit, labels, validation, fold)
        return FittedClassifier(fitter.classifier_on_axes(fit, labels), held_out, fit.left_out)
