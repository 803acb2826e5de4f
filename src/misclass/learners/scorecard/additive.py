"""An additive logistic model on banded columns, fitted by backfitting: one Newton step for one column at a time.

A *score* is the log odds of the second of two classes. More classes have a score each, and a softmax.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from misclass._utils.arrays import Array
from misclass.learners.scorecard.bands import Bands
from misclass.learners.scorecard.priors import Evidence, Prior

_LONGEST_STEP = 2.0  # in log odds; Newton's step overshoots where a class is rare
_DAMPING = 2 / 3  # of the steps of several scores, which are taken as if each were alone
_INTERCEPT_VARIANCE = 100.0
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class BandedColumn:
    """A column of the training rows, in bands.

    Attributes
    ----------
    name : str
        The column's name.
    feature : int
        Where the encoded rows have it.
    bands : Ranges or Groups
        How its values are divided.
    index : ndarray of shape (n_rows,)
        Each row's band.
    prior : Prior
        Of its effect.
    direction : int
        1 if the effect must rise from range to range, -1 if it must fall, and else 0.
    """

    name: str
    feature: int
    bands: Bands
    index: Array
    prior: Prior
    direction: int


@dataclass(eq=False)
class Term:
    """A column in the model, with its effect as `[score, band]` and the variance of that effect's prior."""

    column: BandedColumn
    effect: Array
    variance: float


class AdditiveModel:
    """The state of a fit. At first it has no terms, and gives every row the classes' shares.

    Attributes
    ----------
    terms : list of Term
        In the order in which they entered.
    scores : ndarray of shape (n_scores, n_rows)
        What the terms and the intercept add up to.
    """

    def __init__(self, y: Array, weight: Array, n_classes: int) -> None:
        truth = (y == np.arange(n_classes)[:, None]).astype(float)
        shares = (truth @ weight / weight.sum()).clip(_TINY)
        start = np.log(shares[1:] / shares[0]) if n_classes == 2 else np.log(shares)
        self.terms: list[Term] = []
        self.scores = np.repeat(start[:, None], len(y), axis=1)
        self._truth = truth[1:] if n_classes == 2 else truth

        # Unequal weights hold less evidence than their sum says. This is the sandwich estimate of how much.
        squared_errors = np.square(truth - shares[:, None]).sum(axis=0) + _TINY
        relative = weight / weight.max()
        self._weight = relative * (relative @ squared_errors) / (relative**2 @ squared_errors)
        self._refresh()

    def evidence_for(self, column: BandedColumn) -> Evidence:
        """Say how well the rows bear out a column that is not in the model."""
        return column.prior.evidence(*self.derivatives(column))

    def add(self, column: BandedColumn) -> Term:
        """Enter a column, and take a first step with it."""
        term = Term(column, np.zeros((len(self.scores), len(column.bands))), variance=0)
        self.terms.append(term)
        self._step(term, tunes_variance=True)
        return term

    def replace(self, term: Term, column: BandedColumn, effect: Array) -> None:
        """Give a term other bands, with their effect."""
        self.scores += effect[:, column.index] - term.effect[:, term.column.index]
        term.column, term.effect = column, effect
        self._refresh()

    def backfit(self, tunes_variances: bool) -> None:
        """Take a step with each term, the latest first."""
        for term in reversed(self.terms):
            self._step(term, tunes_variances)

    def derivatives(self, column: BandedColumn) -> tuple[Array, Array]:
        """Give the log likelihood's gradient and curvature by a column's effect, both as `[score, band]`."""
        index, n_bands = column.index.astype(np.intp), len(column.bands)
        gradient, curvature = (
            np.array([np.bincount(index, of_score, n_bands) for of_score in by_row])
            for by_row in (self._gradient, self._curvature)
        )
        return gradient, curvature

    def _step(self, term: Term, tunes_variance: bool) -> None:
        """Move a term and the intercept together."""
        column = term.column
        gradient, curvature = self.derivatives(column)
        gradient_at_zero = gradient + curvature * term.effect
        if tunes_variance:
            term.variance = column.prior.evidence(gradient_at_zero, curvature).variance

        covariance = term.variance * column.prior.covariance + _INTERCEPT_VARIANCE
        system = np.eye(len(covariance)) + covariance * curvature[:, None, :]
        step = np.linalg.solve(system, (gradient_at_zero @ covariance)[:, :, None])[:, :, 0] - term.effect
        step /= np.maximum(1, np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        moved = term.effect + (step if len(step) == 1 else _DAMPING * step)
        if column.direction:
            ranges = moved[0, :-1]
            ranges[:] = isotonic_regression(
                ranges, weights=curvature[0, :-1] + _TINY, increasing=column.direction > 0
            ).x

        self.scores += np.take(moved - term.effect, column.index, axis=1)
        term.effect = moved - (moved @ column.prior.shares)[:, None]  # its mean goes to the intercept
        self._refresh()

    def _refresh(self) -> None:
        if len(self.scores) == 1:
            probabilities = expit(self.scores)
        else:
            probabilities = np.exp(self.scores - self.scores.max(axis=0))
            probabilities /= probabilities.sum(axis=0)
        self._gradient = self._weight * (self._truth - probabilities)
        self._curvature = self._weight * probabilities * (1 - probabilities)
