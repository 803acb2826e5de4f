"""An existing model's scores, calibrated and decided on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions, text_of
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.decision.choosing import Rule
from misclass.errors import MisclassError, listing, suggestion
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model
from misclass.learners.validation import Candidate, Fold, Validation

_PIECES = [1, 3, 8]  # of the curve; one piece is Platt scaling
_EDGE = 1e-6  # keeps the log odds of a score of 0 or 1 finite
_PENALTY = 0.02  # on each piece's rise, which keeps it finite where the scores part the classes


@storable("score curve")
@dataclass
class ScoreCurve:
    """A monotone linear spline from scores to log odds. Unlike isotonic steps, it keeps the order that limits need.

    Attributes
    ----------
    positive : int
        The class that high scores speak for.
    on_log_odds : bool
        Whether the scores lie between 0 and 1, and the curve is drawn over their log odds.
    knots, log_odds : ndarray of shape (n_knots,)
        The curve's corners. Beyond them it is flat.
    share : float
        The probability for a row without a score.
    """

    positive: int
    on_log_odds: bool
    knots: Array
    log_odds: Array
    share: float

    def probabilities(self, x: Array) -> Array:
        """Give both classes' probabilities for the scores in the one feature."""
        scores = _on_scale(x[:, 0], self.on_log_odds)
        probability = np.where(np.isnan(scores), self.share, expit(np.interp(scores, self.knots, self.log_odds)))
        columns = [1 - probability, probability]
        return np.column_stack(columns if self.positive == 1 else columns[::-1])


def _on_scale(scores: Array, on_log_odds: bool) -> Array:
    return logit(np.clip(scores, _EDGE, 1 - _EDGE)) if on_log_odds else scores


def fit_curve(rows: Rows, positive: int, on_log_odds: bool, n_pieces: int) -> ScoreCurve:
    """Find the rising curve with the best log score."""
    share = float(rows.priors()[positive])
    scored = rows.take(np.flatnonzero(~np.isnan(rows.x[:, 0])))
    if not len(scored):
        return ScoreCurve(positive, on_log_odds, np.zeros(1), logit(np.clip([share], _EDGE, 1 - _EDGE)), share)
    scores = _on_scale(scored.x[:, 0], on_log_odds)
    is_positive = scored.y == positive
    weight = scored.weight / scored.weight.mean()

    # Each class places half of the knots, so that the curve can bend where the rare one lies.
    balanced = 1 / scored.counts()[scored.y]
    knots = np.unique(np.quantile(scores, np.linspace(0, 1, n_pieces + 1), weights=balanced, method="inverted_cdf"))
    pieces = np.clip((scores[:, None] - knots[:-1]) / np.diff(knots), 0, 1)

    def loss_and_gradient(start_and_rises: Array) -> tuple[float, Array]:
        rises = start_and_rises[1:]
        log_odds = start_and_rises[0] + pieces @ rises
        loss = -log_expit(np.where(is_positive, log_odds, -log_odds)) @ weight + _PENALTY * rises @ rises / 2
        residuals = (expit(log_odds) - is_positive) * weight
        return loss, np.append(residuals.sum(), residuals @ pieces + _PENALTY * rises)

    bounds = [(-30, 30)] + [(0, None)] * pieces.shape[1]
    best = minimize(loss_and_gradient, np.zeros(len(knots)), jac=True, bounds=bounds, method="L-BFGS-B").x
    return ScoreCurve(positive, on_log_odds, knots, np.cumsum(best), share)


@parameters
class ScoresClassifier(CostClassifier):
    """Minimum risk on the scores of an existing model, which are calibrated first. It takes two classes.

    The scores may be on any scale. They should be for rows that the existing model was not trained on.

    Parameters
    ----------
    column : str, default="score"
        The column that holds the scores. No other is learned from.
    positive : label, optional
        The class that high scores speak for; by default the rarer.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Examples
    --------
    >>> import pandas as pd
    >>> from misclass import ScoresClassifier
    >>> past = pd.DataFrame({"points": [300, 450, 500, 640, 700, 720, 800, 850] * 5})
    >>> outcomes = ["bad", "bad", "good", "bad", "good", "good", "good", "good"] * 5
    >>> costs = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 2, "decline": 0}}
    >>> model = ScoresClassifier("points", "good", costs=costs).fit(past, outcomes)
    >>> model.predict(pd.DataFrame({"points": [400, 820]})).tolist()
    ['decline', 'approve']
    """

    column: str = field(default="score", kw_only=False)
    positive: Any = field(default=None, kw_only=False)

    _rule = Rule.MINIMUM_RISK
    _two_classes_only = True

    def _unused_columns(self, frame: pd.DataFrame) -> list[str]:
        [score_index] = find_columns([self.column], frame.columns, "as the scores")
        return list(frame.columns.delete(score_index))

    def _candidate(self, problem: Problem) -> tuple[Candidate, Validation]:
        rows = problem.rows
        if rows.levels.tolist() != [0]:
            raise MisclassError(f"The scores in {self.column!r} must be numbers.")
        positive = self._positive_index(problem)
        scores = rows.x[:, 0]
        on_log_odds = not ((scores < 0) | (scores > 1)).any()

        def fit_fold(fold: Fold, n_pieces: int) -> ScoreCurve:
            return fit_curve(fold.train, positive, on_log_odds, n_pieces)

        validation = Validation.of(rows, effort=3.0, seed=problem.seed)  # fits are cheap, so validate on many rows
        return validation.search(fit_fold, _PIECES, refit=True), validation

    def _positive_index(self, problem: Problem) -> int:
        if self.positive is None:
            return int(problem.rows.priors().argmin())
        return scored_class(self.positive, problem.training.classes)

    def _learn(self, problem: Problem) -> Model:
        candidate, _ = self._candidate(problem)
        return candidate.model

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        candidate, validation = self._candidate(problem)
        return OutOfFold(validation.index, candidate.validated)


def scored_class(label: object, classes: Array) -> int:
    """Find the class that the scores are for."""
    [index] = positions([label], classes)
    if index == NOT_FOUND:
        raise MisclassError(
            f"The scores are for {text_of(label)!r}{suggestion(label, classes)}, which is no class. Choose from "
            f"{listing(classes)}."
        )
    return index
