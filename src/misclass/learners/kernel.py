"""Kernel ridge regression on the classes.

Independent rows are validated by their leave-one-out predictions, which have a closed form. Rows with groups or
times are validated on folds, since a row's own group or its future would give it away. So are rows with scores, which
hold other rows' classes.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misclass.arrays import Array, in_blocks, softmax
from misclass.features.design import Design, design_matrix
from misclass.features.rows import Rows, Split
from misclass.learners.base import DesignLearner
from misclass.learners.calibration import fit_scores
from misclass.learners.kernel_ridge import FAR, Landmarks, Shape, regress, regress_on_few
from misclass.learners.validation import Candidate, Validation, is_as_good, log_loss
from misclass.seeds import generator
from misclass.storable import storable

# Sample sizes, at normal effort.
_ROWS_TO_CHOOSE_ON = 1000
_ROWS_TO_KEEP = 4000
_ROWS_TO_KEEP_WITH_SCORES = 2000  # each fold is then solved too
_FEW_CENTRES = 600
_USUAL_SLOPE = 5  # from regressed classes to log odds; calibration starts there
_CLEAR_WIN = 0.93  # of the loss without relevance, which was learned from the same rows
_ROWS_IN_THE_CACHE = 96  # with their distances to all centres


@storable("kernel")
@dataclass
class Kernel:
    """Scores are sums of exp(-distance ** power) to stored training rows.

    Attributes
    ----------
    design : Design
        Makes the points.
    scale : ndarray of shape (n_columns,)
        Stretches each column of the design.
    power : float
        1 or 2.
    centres : ndarray of shape (n_centres, n_columns)
        The stored rows, stretched.
    coefficients : ndarray of shape (n_centres, n_classes)
        What each adds to the log odds.
    bias : ndarray of shape (n_classes,)
        The log odds far from all centres.
    """

    design: Design
    scale: Array
    power: float
    centres: Array
    coefficients: Array
    bias: Array

    def probabilities(self, x: Array) -> Array:
        """Give the softmax of the scores."""

        def scores(block: Array) -> Array:
            points = self.design.matrix(block).astype(np.float64) * self.scale
            return self._landmarks.similarities(points, self.power) @ self._coefficients

        return softmax(in_blocks(scores, x, _ROWS_IN_THE_CACHE) + self.bias)

    # In 64-bit floats, so that a row's answer does not depend on its batch.
    @cached_property
    def _landmarks(self) -> Landmarks:
        return Landmarks(self.centres.astype(np.float64))

    @cached_property
    def _coefficients(self) -> Array:
        return self.coefficients.astype(np.float64)


class KernelLearner(DesignLearner):
    """The kernel's shape and each column's relevance are chosen on a sample; the model keeps a larger one."""

    is_slow_to_answer = True

    def may_pay(self, validation: Validation) -> bool:
        """Stay out where there are scores: each fold must then be solved, and the others learn more from them."""
        return not validation.n_scores

    def fit(self, validation: Validation) -> Candidate:
        """Choose the kernel, and solve for the kept rows."""
        rows = validation.rows
        rng = generator(validation.seed, "kernel")
        chosen_on = np.sort(rng.permutation(len(rows))[: int(_ROWS_TO_CHOOSE_ON * validation.effort**0.4)])
        most_kept = _ROWS_TO_KEEP_WITH_SCORES if validation.n_scores else _ROWS_TO_KEEP
        kept = np.sort(rng.permutation(len(rows))[: int(most_kept * validation.effort**0.5)])

        solution = _choose(_Sample.of(validation, chosen_on))
        kept_sample = _Sample.of(validation, kept)
        if len(kept) > len(chosen_on):
            solution = _solve(kept_sample, solution.relevance, solution.shape)
        leaves_one_out = rows.independent and not validation.n_scores
        if leaves_one_out and len(kept) > 2 * _FEW_CENTRES:
            solution = _thinned_if_as_good(kept_sample, solution)
        model = Kernel(
            Design.of(rows, robust=True),
            solution.scale,
            solution.shape.power,
            solution.centres,
            solution.coefficients * _USUAL_SLOPE * solution.slope,
            solution.bias,
        )
        if leaves_one_out:
            return Candidate(model, _left_out_probabilities(validation, kept, solution, model))
        return Candidate(model, _fold_probabilities(validation, kept, solution, model))


class _Sample(NamedTuple):
    """Some training rows, in the design of all."""

    x: Array
    rows: Rows
    splits: list[Split] | None  # None stands for leave-one-out

    @classmethod
    def of(cls, validation: Validation, index: Array) -> "_Sample":
        x = design_matrix(validation.rows, robust=True)[index]
        rows = validation.rows.take(index)
        if rows.independent:
            return cls(x, rows, None)
        return cls(x, rows, rows.validation_splits(5, generator(validation.seed, "kernel folds")))


@dataclass
class _Solution:
    """One kernel on one sample, with the calibration and the loss of its validation scores."""

    shape: Shape
    relevance: Array
    scale: Array
    centres: Array
    coefficients: Array
    slope: float
    bias: Array
    validated: Array
    loss: float


def _choose(sample: _Sample) -> _Solution:
    """Try a rough kernel, then stretching the columns that matter, then two smooth kernels."""
    even = np.ones(sample.x.shape[1])
    rough = [_solve(sample, even, Shape(power=1, sharpness=0.7, ridge=ridge)) for ridge in (0.01, 0.5)]
    best = min(rough, key=lambda solution: solution.loss)

    stretched = _solve(sample, _relevance(sample.x, best), best.shape)
    if stretched.loss < _CLEAR_WIN * best.loss:
        best = stretched

    ridge = best.shape.ridge
    smooth = [Shape(power=2, sharpness=1.0, ridge=0.1 + ridge * 3), Shape(power=2, sharpness=2.0, ridge=0.02 + ridge)]
    solutions = [best] + [_solve(sample, best.relevance, shape) for shape in smooth]
    return min(solutions, key=lambda solution: solution.loss)


def _solve(sample: _Sample, relevance: Array, shape: Shape) -> _Solution:
    spread = np.sqrt(2 * (sample.x * relevance).var(axis=0).sum()) or 1.0
    scale = (relevance * shape.sharpness / spread).astype(np.float32)
    points = sample.x * scale
    regression = regress(points, sample.rows, shape)

    if sample.splits is None:
        scores = regression.leave_one_out()
        tested = sample.rows
    else:
        scores = np.concatenate([_fold_scores(points, sample.rows, shape, split) for split in sample.splits])
        tested = sample.rows.take(np.concatenate([split.test for split in sample.splits]))

    return _Solution(regression.shape, relevance, scale, points, regression.coefficients, *_calibrated(scores, tested))


def _calibrated(scores: Array, rows: Rows) -> tuple[float, Array, Array, float]:
    """Give the last four fields of a `_Solution`."""
    slope, bias = fit_scores(scores * _USUAL_SLOPE, rows, pull=0.02, bias_pull=0.1)
    validated = softmax(scores * _USUAL_SLOPE * slope + bias)
    return slope, bias, validated, log_loss(validated, rows)


def _thinned_if_as_good(sample: _Sample, full: _Solution) -> _Solution:
    """Try a few of the centres, since the time to answer grows with their number. Smooth, noisy classes need few."""
    centres = full.centres[np.linspace(0, len(full.centres) - 1, _FEW_CENTRES).astype(int)]
    coefficients, scores = regress_on_few(full.centres, centres, sample.rows, full.shape)
    thinned = _Solution(
        full.shape, full.relevance, full.scale, centres, coefficients, *_calibrated(scores, sample.rows)
    )
    return thinned if is_as_good(thinned.loss, full.loss, sample.rows) else full


def _fold_scores(points: Array, rows: Rows, shape: Shape, split: Split) -> Array:
    regression = regress(points[split.train], rows.take(split.train), shape)
    similarities = Landmarks(points[split.train]).similarities(points[split.test], shape.power)
    return (similarities @ regression.coefficients).astype(np.float64)


def _left_out_probabilities(validation: Validation, kept: Array, solution: _Solution, model: Kernel) -> Array:
    """Validate independent rows: those that the model kept are left out one by one, and the others are new to it."""
    is_kept = np.isin(validation.index, kept)
    validated = np.empty((len(is_kept), validation.rows.n_classes))
    validated[is_kept] = solution.validated[np.searchsorted(kept, validation.index[is_kept])]
    validated[~is_kept] = model.probabilities(validation.held.x[~is_kept])
    return validated


def _fold_probabilities(validation: Validation, kept: Array, solution: _Solution, model: Kernel) -> Array:
    """Validate each fold on a model of only those kept rows that it may train on."""
    validated = []
    for split, (train, test) in zip(validation.splits, validation.sides, strict=True):
        is_usable = np.isin(split.train, kept)
        usable = train.take(np.flatnonzero(is_usable) if is_usable.any() else np.arange(len(train))[: len(kept)])
        centres = model.design.matrix(usable.x) * solution.scale
        regression = regress(centres, usable, solution.shape)
        fold_model = replace(
            model, centres=centres, coefficients=regression.coefficients * _USUAL_SLOPE * solution.slope
        )
        validated.append(fold_model.probabilities(test.x))
    return np.concatenate(validated)


def _relevance(x: Array, solution: _Solution) -> Array:
    """Measure how steeply a rough kernel's scores change along each column, in root mean square."""
    points = x * solution.scale
    distances = np.sqrt((-Landmarks(points).minus_squared_distances(points)).clip(0, FAR**2))
    slopes = np.divide(np.exp(-distances), distances, out=np.zeros_like(distances), where=distances > 0.01)

    steepness = np.zeros(x.shape[1])
    for coefficients in (solution.coefficients * _USUAL_SLOPE * solution.slope).T.astype(np.float32):
        gradients = slopes @ (points * coefficients[:, None]) - points * (slopes @ coefficients)[:, None]
        steepness += np.square(gradients * solution.scale).mean(axis=0)
    return np.sqrt(steepness / (steepness.mean() or 1.0)) + 1e-3
