"""Gaussian naive Bayes with scikit-learn's interface, and no need of scikit-learn."""

import inspect
import math
import sys
from copy import deepcopy
from numbers import Real
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbgui.core.base.settings import Priors, Variance
from nbgui.core.base.types import Floats
from nbgui.core.bayes import inputs
from nbgui.core.bayes.curves import Curves, log_prior
from nbgui.core.bayes.inputs import InvalidInput
from nbgui.core.bayes.moments import Moments
from nbgui.core.bayes.posterior import log_normalise


class GaussianNB:
    """Gaussian naive Bayes. NaN is a missing value, and a feature that never varies contributes nothing.

    Parameters
    ----------
    variance : {"mle", "unbiased", "map"}, default "mle"
        Divide each class's sum of squares by n or by n − 1, or shrink it toward the pooled variance.
    priors : {"empirical", "equal"}, None or array-like of shape (n_classes,), default "empirical"
        The classes' shares of the data (also for None), equal shares, or a probability for each of `classes_`.
    min_std : float, optional
        The smallest deviation. Without it, no variance is below 0.001 of its feature's overall variance.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The labels, sorted.
    class_count_, class_prior_ : float arrays of shape (n_classes,)
        Each class's total weight of rows, and its prior probability.
    theta_, var_ : float arrays of shape (n_classes, n_features)
        The means, and the variances with the floor applied.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : array of shape (n_features,)
        The columns' names. Present only after fitting a data frame whose columns are all named in text.
    """

    classes_: NDArray
    class_count_: Floats
    class_prior_: Floats
    theta_: Floats
    var_: Floats
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _moments: Moments
    _metadata_request: Any

    def __init__(
        self, variance: Variance = "mle", priors: Priors | ArrayLike | None = "empirical", min_std: float | None = None
    ) -> None:
        self.variance = variance
        self.priors = priors
        self.min_std = min_std

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to these rows alone, forgetting any earlier ones.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.
        y : array-like of shape (n_samples,)
            Their classes.
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight 2 counts as two rows.

        Returns
        -------
        self
        """
        return self._fit_first_batch(X, y, y, sample_weight)

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Update the model with one more batch. Any batching gives the model of one `fit`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.
        y : array-like of shape (n_samples,)
            Their classes.
        classes : array-like of shape (n_classes,), optional
            Every class that will occur. The first call needs it.
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight 2 counts as two rows.

        Returns
        -------
        self
        """
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise InvalidInput("The first call of partial_fit needs `classes`, a list of every class.")
            return self._fit_first_batch(X, y, classes, sample_weight)
        if classes is not None and not np.array_equal(inputs.distinct(classes), self.classes_):
            raise InvalidInput("`classes` is not the same as on the first call of partial_fit.")
        matrix = self._validated(X)
        moments, sizes = _batch_moments(matrix, inputs.as_labels(y, len(matrix)), self.classes_, sample_weight)
        self._set_fitted(self._moments.merged(moments), self.class_count_ + sizes)
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the likeliest class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.

        Returns
        -------
        array of shape (n_samples,)
            Values from `classes_`.
        """
        matrix = self._validated(X)
        labels = self._curves.classify(matrix, self._log_prior)
        _require_finite(labels >= 0)
        return self.classes_[labels]

    def predict_joint_log_proba(self, X: ArrayLike) -> Floats:
        """Return log P(class) + log P(row | class).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.

        Returns
        -------
        float array of shape (n_samples, n_classes)
            A column for each of `classes_`.
        """
        matrix = self._validated(X)
        joint = self._curves.log_likelihood(matrix) + self._log_prior
        _require_finite(np.isfinite(joint.max(axis=1)))
        return joint

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the logarithm of the posterior, not calibrated.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.

        Returns
        -------
        float array of shape (n_samples, n_classes)
            A column for each of `classes_`.
        """
        return log_normalise(self.predict_joint_log_proba(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the posterior, not calibrated.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.

        Returns
        -------
        float array of shape (n_samples, n_classes)
            A column for each of `classes_`. Each row sums to 1.
        """
        return np.exp(self.predict_log_proba(X))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on these rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN is a missing value.
        y : array-like of shape (n_samples,)
            Their classes.
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight 2 counts as two rows.

        Returns
        -------
        float
            The weighted share of rows that are classified correctly.
        """
        predicted = self.predict(X)
        right = predicted == inputs.as_labels(y, len(predicted))
        return float(np.average(right, weights=inputs.as_weights(sample_weight, len(right))))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise InvalidInput(f"Invalid parameter {min(unknown)!r}: GaussianNB has {', '.join(known)}.")
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Return which methods want `sample_weight`, for scikit-learn's metadata routing."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if hasattr(self, "_metadata_request"):  # scikit-learn's `clone` copies an attribute of this name.
            return deepcopy(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in (request.fit, request.partial_fit, request.score):
            method.add_request(param="sample_weight", alias=None)
        return request

    def set_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether `fit` wants `sample_weight` under scikit-learn's metadata routing.

        Parameters
        ----------
        sample_weight : bool, str or None
            True passes it on, and False does not. A string is its alias, and None makes passing it an error.

        Returns
        -------
        self
        """
        return self._request_weights("fit", sample_weight)

    def set_partial_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether `partial_fit` wants `sample_weight` under scikit-learn's metadata routing.

        Parameters
        ----------
        sample_weight : bool, str or None
            True passes it on, and False does not. A string is its alias, and None makes passing it an error.

        Returns
        -------
        self
        """
        return self._request_weights("partial_fit", sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether `score` wants `sample_weight` under scikit-learn's metadata routing.

        Parameters
        ----------
        sample_weight : bool, str or None
            True passes it on, and False does not. A string is its alias, and None makes passing it an error.

        Returns
        -------
        self
        """
        return self._request_weights("score", sample_weight)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags  # Only scikit-learn calls this.

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True),
        )

    def _request_weights(self, method: str, alias: bool | str | None) -> Self:
        request = self.get_metadata_routing()
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        self._metadata_request = request
        return self

    def _fit_first_batch(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike, sample_weight: ArrayLike | None) -> Self:
        matrix = inputs.as_matrix(X)
        labels = inputs.as_labels(y, len(matrix))
        classes = inputs.distinct(classes)
        self._set_fitted(*_batch_moments(matrix, labels, classes, sample_weight))
        self.classes_, self.n_features_in_ = classes, matrix.shape[1]
        vars(self).pop("feature_names_in_", None)
        if (names := inputs.column_names(X)) is not None:
            self.feature_names_in_ = names
        return self

    def _set_fitted(self, moments: Moments, sizes: Floats) -> None:
        """Set the fitted attributes. Whatever can be refused comes first, so a refusal leaves the model as it was."""
        self._check_parameters()
        priors = "empirical" if self.priors is None else self.priors
        self._log_prior, self._curves = log_prior(sizes, priors), Curves.fit(moments, self.variance, self.min_std)
        self._moments = moments
        self.class_count_, self.class_prior_ = sizes, np.exp(self._log_prior)
        self.theta_, self.var_ = self._curves.mean, self._curves.var

    def _check_parameters(self) -> None:
        if self.variance not in get_args(Variance):
            raise InvalidInput(f"variance must be one of {get_args(Variance)}, not {self.variance!r}.")
        if self.priors is not None and np.ndim(self.priors) != 1 and self.priors not in get_args(Priors):
            raise InvalidInput(f"priors must be one of {get_args(Priors)} or a list, not {self.priors!r}.")
        if self.min_std is not None and not (isinstance(self.min_std, Real) and 0 < self.min_std < math.inf):
            raise InvalidInput(f"min_std must be above 0, or None, not {self.min_std!r}.")

    def _validated(self, X: ArrayLike) -> NDArray:
        """Return X as a matrix, after checking that the model is fitted and that X has its columns."""
        if not self.__sklearn_is_fitted__():
            # Only a program that has imported scikit-learn can be waiting for its error.
            refusal = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", InvalidInput)
            raise refusal("This GaussianNB is not fitted yet: call fit first.")
        matrix = inputs.as_matrix(X)
        found, expected = matrix.shape[1], self.n_features_in_
        if found != expected:
            raise InvalidInput(f"X has {found} features, but GaussianNB is expecting {expected} features as input.")
        names = inputs.column_names(X)
        if names is not None and not np.array_equal(names, getattr(self, "feature_names_in_", names)):
            raise InvalidInput("X's columns must have the names and the order that they had in fit.")
        return matrix


def _batch_moments(X: NDArray, y: NDArray, classes: NDArray, sample_weight: ArrayLike | None) -> tuple[Moments, Floats]:
    """Return one batch's moments, and the size of each class in it."""
    labels, weights = inputs.class_indexes(y, classes), inputs.as_weights(sample_weight, len(X))
    sizes = np.bincount(labels, weights, minlength=len(classes)).astype(np.float64)
    return Moments.of(X, labels, len(classes), weights=weights), sizes


def _require_finite(rows: NDArray[np.bool_]) -> None:
    if not rows.all():
        raise InvalidInput(f"Row {rows.argmin()} holds a value that is infinite, or too large to square.")
