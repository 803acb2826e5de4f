"""Kernel ridge regression on the classes.

The centres are means of several rows, and are far fewer than the rows. With a centre for each row, the model would
hold the table, and its coefficients would give the classes.

Independent rows are validated by their leave-one-out predictions, which have a closed form. Rows with groups or
times are validated on folds, since a row's own group or its future would give it away. So are rows with target
encodings, which hold other rows' classes.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array, in_blocks, softmax
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass.data.features.design import Design, design_matrix
from misclass.data.features.microaggregation import group_similar
from misclass.data.features.privacy import FEWEST_AVERAGED
from misclass.data.rows import Rows, Split
from misclass.learners.base import DesignLearner
from misclass.learners.calibration import fit_scores
from misclass.learners.kernel_ridge import FAR, Landmarks, Shape, regress
from misclass.learners.validation import Candidate, Validation, is_as_good, log_loss

# Sample sizes, at normal effort.
_ROWS_TO_CHOOSE_ON = 1000
_ROWS_TO_FIT = 6000
_ROWS_TO_FIT_IF_TARGET_ENCODED = 2000  # each fold is then solved too
_FEW_CENTRES = 600
_BLUR = 0.2  # moves a centre by about a tenth of each column's deviation
_SMOOTH_SHAPES = ((1.0, 3.0), (1.0, 0.1), (2.0, 1.0))  # a sharpness, and a factor on the rough kernel's ridge
_USUAL_SLOPE = 5  # from regressed classes to log odds; calibration starts there
_CLEAR_WIN = 0.93  # of the loss without relevance, which was learned from the same rows
_ROWS_IN_THE_CACHE = 96  # with their distances to all centres


@storable("kernel")
@dataclass
class Kernel:
    """Scores are sums of exp(-distance ** power) to the centres.

    Attributes
    ----------
    design : Design
        Makes the points.
    scale : ndarray of shape (n_columns,)
        Stretches each column of the design.
    power : float
        1 or 2.
    centres : ndarray of shape (n_centres, n_columns)
        Means of several training rows each, stretched.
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
    """The kernel's shape and each column's relevance are chosen on a sample; the model is fitted on a larger one."""

    is_slow_to_answer = True

    def may_pay(self, validation: Validation) -> bool:
        """Stay out where there are target encodings: each fold must be solved, and other learners use them better."""
        return not validation.n_target_encoded

    def fit(self, validation: Validation) -> Candidate:
        """Choose the kernel, and solve it for the larger sample."""
        rows = validation.rows
        rng = generator(validation.seed, "kernel")
        chosen_on = np.sort(rng.permutation(len(rows))[: int(_ROWS_TO_CHOOSE_ON * validation.effort**0.4)])
        most_rows = _ROWS_TO_FIT_IF_TARGET_ENCODED if validation.n_target_encoded else _ROWS_TO_FIT
        fitted_on = np.sort(rng.permutation(len(rows))[: int(most_rows * validation.effort**0.5)])

        solution = _choose(_KernelSample.of(validation, chosen_on))
        sample = _KernelSample.of(validation, fitted_on)
        if len(fitted_on) > len(chosen_on):
            solution = _solve(sample, solution.relevance, solution.shape)
        leaves_one_out = rows.independent and not validation.n_target_encoded
        if leaves_one_out and len(solution.centres) > 1.5 * _FEW_CENTRES:
            solution = _thin_if_as_good(sample, solution)
        model = Kernel(
            Design.of(rows, robust=True),
            solution.scale,
            solution.shape.power,
            solution.centres.astype(np.float32),
            solution.coefficients * _USUAL_SLOPE * solution.slope,
            solution.bias,
        )
        if leaves_one_out:
            return Candidate(model, _left_out_probabilities(validation, fitted_on, solution, model))
        return Candidate(model, _fold_probabilities(validation, fitted_on, solution, model))


class _KernelSample(NamedTuple):
    """Some training rows, in the design of all."""

    x: Array
    rows: Rows
    splits: list[Split] | None  # None stands for leave-one-out
    seed: int

    @classmethod
    def of(cls, validation: Validation, index: Array) -> "_KernelSample":
        x = design_matrix(validation.rows, robust=True)[index].astype(np.float64)
        rows = validation.rows.take(index)
        if rows.independent:
            return cls(x, rows, None, validation.seed)
        return cls(x, rows, rows.validation_splits(5, generator(validation.seed, "kernel folds")), validation.seed)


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


def _choose(sample: _KernelSample) -> _Solution:
    """Try a rough kernel, then stretching the columns that matter, then smooth kernels."""
    even = np.ones(sample.x.shape[1])
    rough = _solve_each(sample, even, [Shape(power=1, sharpness=0.7, ridge=ridge) for ridge in (0.01, 0.5)])
    best = min(rough, key=lambda solution: solution.loss)

    stretched = _solve(sample, _relevance(sample.x, best), best.shape)
    if stretched.loss < _CLEAR_WIN * best.loss:
        best = stretched

    ridge = best.shape.ridge
    smooth = [Shape(power=2, sharpness=sharpness, ridge=ridge * factor) for sharpness, factor in _SMOOTH_SHAPES]
    return min([best, *_solve_each(sample, best.relevance, smooth)], key=lambda solution: solution.loss)


def _solve(sample: _KernelSample, relevance: Array, shape: Shape, group_size: int = FEWEST_AVERAGED) -> _Solution:
    [solution] = _solve_each(sample, relevance, [shape], group_size)
    return solution


def _solve_each(
    sample: _KernelSample, relevance: Array, shapes: list[Shape], group_size: int = FEWEST_AVERAGED
) -> list[_Solution]:
    """Solve for several shapes, which share their centres."""
    spread = np.sqrt(2 * (sample.x * relevance).var(axis=0).sum()) or 1.0
    unit_points = sample.x * relevance / spread
    unit_centres = _find_centres(unit_points, group_size, sample.seed)
    folds = [(split, _find_centres(unit_points[split.train], group_size, sample.seed)) for split in sample.splits or []]

    def solve(shape: Shape) -> _Solution:
        points, centres = unit_points * shape.sharpness, unit_centres * shape.sharpness
        coefficients, scores = regress(points, centres, sample.rows, shape)
        tested = sample.rows
        if folds:
            scores = np.concatenate(
                [_fold_scores(points, own * shape.sharpness, sample.rows, shape, split) for split, own in folds]
            )
            tested = sample.rows.take(np.concatenate([split.test for split, _ in folds]))
        scale = relevance * shape.sharpness / spread
        return _Solution(shape, relevance, scale, centres, coefficients, *_calibrate(scores, tested))

    return [solve(shape) for shape in shapes]


def _find_centres(points: Array, group_size: int, seed: int) -> Array:
    """Average groups of similar, distinct points. The classes play no part, so leave-one-out stays fair.

    A group may be one customer's rows, which agree in most columns. So each mean is also moved a little, by how far
    some random other points lie from the middle. Plain noise could be made again from the seed, and taken off.
    """
    distinct = np.unique(points, axis=0)
    means = np.array([distinct[group].mean(axis=0) for group in group_similar(distinct, group_size)])
    others = generator(seed, "kernel centres").integers(len(distinct), size=(FEWEST_AVERAGED, len(means)))
    return means + _BLUR * (distinct[others].mean(axis=0) - distinct.mean(axis=0))


def _calibrate(scores: Array, rows: Rows) -> tuple[float, Array, Array, float]:
    """Give the last four fields of a `_Solution`."""
    slope, bias = fit_scores(scores * _USUAL_SLOPE, rows, pull=0.02, bias_pull=0.1)
    validated = softmax(scores * _USUAL_SLOPE * slope + bias)
    return slope, bias, validated, log_loss(validated, rows)


def _thin_if_as_good(sample: _KernelSample, full: _Solution) -> _Solution:
    """Try fewer centres, since the time to answer grows with their number. Smooth, noisy classes need few."""
    thinned = _solve(sample, full.relevance, full.shape, math.ceil(FEWEST_AVERAGED * len(full.centres) / _FEW_CENTRES))
    return thinned if is_as_good(thinned.loss, full.loss, sample.rows) else full


def _fold_scores(points: Array, centres: Array, rows: Rows, shape: Shape, split: Split) -> Array:
    regression = regress(points[split.train], centres, rows.take(split.train), shape)
    return Landmarks(centres).similarities(points[split.test], shape.power) @ regression.coefficients


def _left_out_probabilities(validation: Validation, fitted_on: Array, solution: _Solution, model: Kernel) -> Array:
    """Validate independent rows: those of the sample are left out one by one, and the others are new to the model."""
    is_fitted_on = np.isin(validation.index, fitted_on)
    validated = np.empty((len(is_fitted_on), validation.rows.n_classes))
    validated[is_fitted_on] = solution.validated[np.searchsorted(fitted_on, validation.index[is_fitted_on])]
    validated[~is_fitted_on] = model.probabilities(validation.held.x[~is_fitted_on])
    return validated


def _fold_probabilities(validation: Validation, fitted_on: Array, solution: _Solution, model: Kernel) -> Array:
    """Validate each fold on a model of only those sampled rows that it may train on."""
    validated = []
    for split, (train, test) in zip(validation.splits, validation.sides, strict=True):
        is_usable = np.isin(split.train, fitted_on)
        usable = train.take(np.flatnonzero(is_usable) if is_usable.any() else np.arange(len(train))[: len(fitted_on)])
        points = model.design.matrix(usable.x) * solution.scale
        centres = _find_centres(points, FEWEST_AVERAGED, validation.seed)
        regression = regress(points, centres, usable, solution.shape)
        fold_model = replace(
            model, centres=centres, coefficients=regression.coefficients * _USUAL_SLOPE * solution.slope
        )
        validated.append(fold_model.probabilities(test.x))
    return np.concatenate(validated)


def _relevance(x: Array, solution: _Solution) -> Array:
    """Measure how steeply a rough kernel's scores change along each column, in root mean square."""
    points = x * solution.scale
    distances = np.sqrt((-Landmarks(solution.centres).minus_squared_distances(points)).clip(0, FAR**2))
    slopes = np.divide(np.exp(-distances), distances, out=np.zeros_like(distances), where=distances > 0.01)

    steepness = np.zeros(x.shape[1])
    for coefficients in (solution.coefficients * _USUAL_SLOPE * solution.slope).T:
        gradients = slopes @ (solution.centres * coefficients[:, None]) - points * (slopes @ coefficients)[:, None]
        steepness += np.square(gradients * solution.scale).mean(axis=0)
    return np.sqrt(steepness / (steepness.mean() or 1.0)) + 1e-3
