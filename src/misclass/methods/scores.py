"""An existing model's scores, calibrated and decided on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from misclass.arrays import Array
from misclass.costs.policy import Rule
from misclass.errors import MisclassError, listing, suggestion
from misclass.features.rows import Rows
from misclass.learners.models import Model
from misclass.learners.validation import Candidate, Fold, Validation
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.pricing import Validated
from misclass.methods.training_data import Problem
from misclass.names import NOT_FOUND, find_columns, positions, text_of
from misclass.storable import storable

_PIECES = [1, 3, 8]  # of the curve; one piece is Platt scaling
_EDGE = 1e-6  # keeps the log odds of a score of 0 or 1 finite
_PENALTY = 0.02  # on each piece's rise, which keeps it finite where the scores part the classes


@storable("score curve")
@dataclass
class ScoreCurve:
    """Log odds that rise with the score, in straight pieces. Unlike steps, they keep the scores' order for a limit.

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
    ramps = np.clip((scores[:, None] - knots[:-1]) / np.diff(knots), 0, 1)

    def loss_and_gradient(start_and_rises: Array) -> tuple[float, Array]:
        rises = start_and_rises[1:]
        log_odds = start_and_rises[0] + ramps @ rises
        loss = -log_expit(np.where(is_positive, log_odds, -log_odds)) @ weight + _PENALTY * rises @ rises / 2
        residuals = (expit(log_odds) - is_positive) * weight
        return loss, np.append(residuals.sum(), residuals @ ramps + _PENALTY * rises)

    bounds = [(-30, 30)] + [(0, None)] * ramps.shape[1]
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
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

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

    def _validated(self, problem: Problem) -> Validated:
        candidate, validation = self._candidate(problem)
        return Validated(validation.index, candidate.validated)


def scored_class(label: object, classes: Array) -> int:
    """Find the class that the scores are for."""
    [index] = positions([label], classes)
    if index == NOT_FOUND:
        raise MisclassError(
            f"The scores are for {text_of(label)!r}{suggestion(label, classes)}, which is no class. Choose from "
            f"{listing(classes)}."
        )
    return index
