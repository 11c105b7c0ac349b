"""Gaussian log-likelihoods as two matrix products, by multiplying out each (x − mean)² / variance."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.progress import Progress
from nbgui.core.base.types import Floats, Rows
from nbgui.core.bayes.tiles import TILE_BYTES, is_column_major, slices

_WIDEST = 4096  # Columns in one product. Its rounding error grows with them.
_BLOCK = 32  # Rows in one small product.
_SMALL = 10**6  # Up to so many terms, OpenBLAS multiplies without first copying, where it has AVX-512.
_NEAR_ZERO = 4.0  # Means within about three deviations of 0 gain nothing from centring.
_STIFF = 1e4  # Terms this much larger than their sum would cost it four of its sixteen digits.
_FLOAT32_RANGE = 1e20  # With precisions within this factor of 1, underflow in float32 is negligible.


class Expansion:
    """Each class's sum over features of peak − precision × (x − mean)², given those three K × D arrays.

    With z = x − centre, that is square · z² + linear · z + constant.
    """

    @np.errstate(over="ignore", invalid="ignore")
    def __init__(self, mean: Floats, precision: Floats, peak: Floats) -> None:
        self._centre, given = None, mean
        if np.mean(precision * mean**2) > _NEAR_ZERO:
            # Nearest the narrowest curves, and rounded so that float32 measures from the very same place.
            self._centre = np.nan_to_num(((precision * mean).sum(axis=0) / precision.sum(axis=0)).astype(np.float32))
            mean = mean - self._centre
        bulk = precision * mean**2
        kept = bulk <= _STIFF
        self._stiff = label, feature = np.nonzero(~kept)
        """Curves so narrow and so far off centre that they are left out of the products, and added term by term."""
        self._stiff_curves = given[label, feature], precision[label, feature], peak[label, feature]
        self._square = -precision * kept
        self._linear = -2 * self._square * mean
        self._constant = np.sum(peak - bulk, axis=1, where=kept)

    @np.errstate(over="ignore", invalid="ignore")
    def sums(self, X: NDArray, progress: Progress) -> Floats:
        """Return the N × K sums, in float64. They are not finite for a row with a missing or enormous value."""
        sums = np.zeros((len(self._constant), len(X)))
        for columns in slices(X.shape[1], _width(X, np.float64)):
            progress.check()
            z = self._centred(X, columns, np.float64)
            sums += _product(self._linear[:, columns], z)
            sums += _product(self._square[:, columns], np.square(z, out=z))
            del z  # With one tile alive at a time, the allocator reuses its pages.
        labels, features = self._stiff
        for part in slices(len(labels), TILE_BYTES // 8 // len(X)):
            progress.check()
            mean, precision, peak = (each[part] for each in self._stiff_curves)
            squares = X[:, features[part]] - mean
            squares *= squares
            squares *= precision
            present, starts = np.unique(labels[part], return_index=True)
            sums[present] += (np.add.reduceat(peak, starts) - np.add.reduceat(squares, starts, axis=1)).T
        return sums.T + self._constant

    @np.errstate(over="ignore", invalid="ignore")
    def argmax_float32(self, X: NDArray, log_prior: Floats) -> Rows:
        """Return each row's best class by float32 products; −1 where their rounding could have decided it.

        A product of n terms, added in any order, is off by at most n roundings of the sum of their sizes, and forming
        a term takes five more. With `largest` above every |square|, the squared terms' sizes add up to at most
        S = largest · z². By Cauchy–Schwarz, the linear ones' add up to at most reach × √S.
        """
        if self._float32 is None:
            return np.full(len(X), -1)
        square, linear, largest, reach = self._float32
        width = _width(X, np.float32)
        scores, size = np.zeros((len(self._constant), len(X))), np.zeros(len(X))
        for columns in slices(X.shape[1], width):
            z = self._centred(X, columns, np.float32)
            scores[1:] += _product(linear[:, columns], z)
            scores[1:] += _product(square[:, columns], np.square(z, out=z))
            size += z @ largest[columns]
            del z
        finite = np.isfinite(scores).all(axis=0)
        scores += (self._constant + log_prior)[:, None]
        # The 1% covers the rounding of S itself; the last term covers underflow and float64's own rounding.
        error = 1.01 * (width + 5) * 2.0**-24 * (size + reach * np.sqrt(size)) + 1e-9 * X.shape[1]
        contenders = np.sum(scores >= scores.max(axis=0) - 2 * error, axis=0)
        return np.where(finite & (contenders == 1), scores.argmax(axis=0), -1)

    @cached_property
    def _float32(self) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32], float] | None:
        """Each class's coefficients less the first's, which saves a class, and the two parts of the error's bound."""
        narrowest = -self._square.min(axis=0)
        used = narrowest > 0
        if len(self._stiff[0]) or (np.abs(np.log(narrowest[used])) > np.log(_FLOAT32_RANGE)).any():
            return None
        square, linear = self._square[1:] - self._square[0], self._linear[1:] - self._linear[0]
        largest = np.abs(square).max(axis=0, initial=0) + narrowest / 16  # The margin keeps the reach small.
        reach = np.sqrt(np.max(linear**2 @ (1 / np.where(used, largest, 1)), initial=0))
        return square.astype(np.float32), linear.astype(np.float32), largest.astype(np.float32), reach

    def _centred(self, X: NDArray, columns: slice, dtype: type[np.floating]) -> NDArray:
        """Return those columns less the centre, as a fresh array in which each value is rounded to `dtype` once."""
        if self._centre is None:
            return X[:, columns].astype(dtype)
        z = X[:, columns].astype(np.result_type(X, dtype))
        z -= self._centre[columns].astype(z.dtype)
        return z.astype(dtype, copy=False)


def _product(coefficients: NDArray, z: NDArray) -> NDArray:
    """Return coefficients @ z.T, in blocks: with few classes, copying z takes several times as long as multiplying."""
    whole = len(z) - len(z) % _BLOCK
    if not whole or is_column_major(z) or coefficients.size * _BLOCK > _SMALL:
        return coefficients @ z.T
    blocks = coefficients @ z[:whole].reshape(-1, _BLOCK, z.shape[1]).mT
    return np.hstack([*blocks, coefficients @ z[whole:].T])


def _width(X: NDArray, dtype: type[np.floating]) -> int:
    return min(X.shape[1], _WIDEST, TILE_BYTES // np.dtype(dtype).itemsize // len(X))
