"""Ridge regression with exact leave-one-out fits, in blocks, so that it can be cancelled and needs little memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbgui.core.base.language import tr, translatable
from nbgui.core.base.progress import Progress
from nbgui.core.base.threads import single_threaded_blas
from nbgui.core.base.types import Floats, Floats32, Rows
from nbgui.core.data.groups import blocks, sizes

TASK = translatable("Finding the directions that tell the classes apart")
_BLOCK = 256
_CHUNK = 1024
_CHUNK_VALUES = 2**22
_PENALTIES = np.geomspace(0.003, 100, 19)
_LEAST = 1e-6
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Design:
    """A design matrix that is computed as it is read: a centred, scaled column for the sum of each weight group."""

    values: NDArray
    weight_groups: Rows
    """The indexes of the features that share each weight: columns × members."""
    mean: Floats32
    scale: Floats32

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.weight_groups)

    @property
    def chunk(self) -> int:
        """How many rows to read at a time."""
        return max(1, _CHUNK_VALUES // len(self.weight_groups))

    def read(self, rows: slice | Rows = _ALL, columns: slice = _ALL) -> Floats32:
        source = self.values[rows]
        first, *others = self.weight_groups[columns].T
        block = source.take(first, axis=1).astype(np.float32, copy=False)
        for members in others:
            block += source.take(members, axis=1)
        block -= self.mean[columns]
        block *= self.scale[columns]
        return block

    def gram(self, of_rows: bool, progress: Progress) -> list[Floats32]:
        """Return the Gram matrix of the rows or of the columns, as horizontal strips that each end at the diagonal."""
        size, depth = self.shape if of_rows else self.shape[::-1]
        stops = [*range(_BLOCK, size, _BLOCK), size]
        strips = [np.zeros((stop - number * _BLOCK, stop), np.float32) for number, stop in enumerate(stops)]
        for part in progress.batches(tr(TASK), depth, _CHUNK):
            block = self.read(columns=part) if of_rows else self.read(part).T
            for strip, rows in map(_with_rows, strips):
                progress.check()
                strip += block[rows] @ block[: rows.stop].T
        return strips


def _with_rows(strip: Floats32) -> tuple[Floats32, slice]:
    height, stop = strip.shape
    return strip, slice(stop - height, stop)


class _Cholesky:
    """The factor L of a Gram matrix plus a ridge. It overwrites the strips, and keeps diagonal blocks inverted."""

    def __init__(self, strips: list[Floats32], ridge: float, progress: Progress) -> None:
        self._strips: list[tuple[Floats32, slice]] = []
        self._progress = progress
        for strip, rows in map(_with_rows, strips):
            left = strip[:, : rows.start] = self.whiten(strip[:, : rows.start].T).T
            corner = (strip[:, rows] - left @ left.T).astype(np.float64) + ridge * np.eye(len(strip))
            with single_threaded_blas():
                strip[:, rows] = np.linalg.inv(np.linalg.cholesky(corner))
            self._strips.append((strip, rows))

    def whiten(self, x: NDArray) -> Floats32:
        """Return L⁻¹ x."""
        x = x.astype(np.float32, order="C")
        for strip, rows in self._strips:
            self._progress.check()
            x[rows] = strip[:, rows] @ (x[rows] - strip[:, : rows.start] @ x[: rows.start])
        return x

    def solve(self, x: NDArray) -> Floats32:
        x = self.whiten(x)
        for strip, rows in reversed(self._strips):
            self._progress.check()
            x[rows] = strip[:, rows].T @ x[rows]
            x[: rows.start] -= strip[:, : rows.start].T @ x[rows]
        return x


class Ridge:
    """A ridge fit of centred N × K targets, with a free intercept. It solves the smaller of primal and dual."""

    def __init__(self, design: Design, targets: Floats32, penalty: float, progress: Progress) -> None:
        self._design, self._targets, self._penalty, self._progress = design, targets, penalty, progress
        count, width = design.shape
        self._over_rows = count < width
        self._cholesky = _Cholesky(design.gram(self._over_rows, progress), penalty, progress)

    @cached_property
    def weights(self) -> Floats32:
        """The coefficients, columns × K."""
        if self._over_rows:
            return self._transposed_times(self._cholesky.solve(self._targets))
        return self._cholesky.solve(self._transposed_times(self._targets))

    @cached_property
    def fitted(self) -> Floats32:
        parts = self._progress.batches(tr(TASK), len(self._targets), self._design.chunk)
        return np.concatenate([self._design.read(part) @ self.weights for part in parts])

    def left_out(self, exact: Rows, groups: Rows | None = None) -> Floats:
        """Return each row's leave-one-group-out prediction: that of the fit to all the rows outside its group.

        That needs the row's leverage, which is costly: lone rows other than `exact` are given the mean of theirs.
        """
        count, task = len(self._targets), tr("Checking on pictures left out")
        groups = np.arange(count) if groups is None else groups
        exact = exact[sizes(groups)[exact] == 1]
        residuals = (self._targets - self.fitted).astype(np.float64)
        lengths = np.empty(len(exact))
        for part in self._progress.batches(task, len(exact), 2 * _BLOCK):
            lengths[part] = np.square(self._whitened(exact[part])).sum(axis=1, dtype=np.float64)
        leverages = 1 / count + (1 - self._penalty * lengths if self._over_rows else lengths)
        leverage = np.full(count, leverages.mean() if len(exact) else 0)
        leverage[exact] = leverages
        errors = residuals / np.maximum(1 - leverage, _LEAST)[:, None]
        for block in blocks(groups):
            if (size := block.shape[1]) > 1:
                for part in self._progress.batches(task, len(block), max(2 * _BLOCK // size, 1)):
                    errors[block[part]] = self._group_errors(block[part], residuals[block[part]])
        return self._targets - errors

    def _whitened(self, rows: Rows) -> Floats32:
        """Return a vector for each of those rows, whose products with each other give the hat matrix."""
        columns = np.arange(len(self._targets))[:, None] == rows if self._over_rows else self._design.read(rows).T
        return self._cholesky.whiten(columns).T

    def _group_errors(self, block: Rows, residuals: Floats) -> Floats:
        """Return (I − H)⁻¹ times the residuals of each group, where H is the group's part of the hat matrix."""
        count, size = len(self._targets), block.shape[1]
        lines = self._whitened(block.ravel()).reshape(*block.shape, -1).astype(np.float64)
        if self._over_rows:
            return _left_out_errors(np.eye(size) + 1 / count - self._penalty * lines @ lines.mT, residuals)
        lines = np.pad(lines, ((0, 0), (0, 0), (0, 1)), constant_values=count**-0.5)
        if size <= lines.shape[2]:
            return _left_out_errors(lines @ lines.mT, residuals)
        return residuals + lines @ _left_out_errors(lines.mT @ lines, lines.mT @ residuals)  # Woodbury's identity.

    def _transposed_times(self, matrix: Floats32) -> Floats32:
        product = np.zeros((self._design.shape[1], matrix.shape[1]), np.float32)
        for part in self._progress.batches(tr(TASK), len(matrix), self._design.chunk):
            product += self._design.read(part).T @ matrix[part]
        return product


def best_penalty(design: Design, targets: Floats32, groups: Rows, progress: Progress) -> tuple[float, float]:
    """Choose the penalty for a design of few rows, by leaving out each group in turn.

    Return how well the best left-out fits agree with the targets, and then their penalty.
    """
    count = len(targets)
    lower = [np.pad(strip, ((0, 0), (0, count - strip.shape[1]))) for strip in design.gram(True, progress)]
    spectrum, basis = np.linalg.eigh(np.concatenate(lower, dtype=np.float64))
    unit = spectrum.mean() or 1.0
    projected, parts = basis.T @ targets, [(block, basis[block]) for block in blocks(groups)]
    tilt, results = intercept_bias(targets, groups), []
    for penalty in _PENALTIES * unit:
        progress.check()
        kept = spectrum / (spectrum + penalty)
        residuals, fits = targets - basis @ (kept[:, None] * projected), targets - tilt
        for block, lines in parts:
            fits[block] -= _left_out_errors(1 / count + (lines * kept) @ lines.mT, residuals[block])
        results.append((float(np.vdot(fits, targets) / (np.linalg.norm(fits) + 1e-9)), float(penalty)))
    return max(results)


def intercept_bias(targets: Floats32, groups: Rows) -> Floats:
    """Return for each row the mean target of the rows outside its group, which is part of its left-out fit.

    It leans away from the row's own class, and so gives that class away wherever the features say little.
    """
    tilt = np.empty(targets.shape)
    for block in blocks(groups):
        tilt[block] = -targets[block].sum(axis=1, keepdims=True) / max(len(targets) - block.shape[1], 1)
    return tilt


def _left_out_errors(hats: Floats, residuals: Floats) -> Floats:
    """Return each group's errors when it is left out, from its part of the hat matrix and its fitted residuals."""
    return np.linalg.solve((1 + _LEAST) * np.eye(hats.shape[-1]) - hats, residuals).astype(np.float64, copy=False)
