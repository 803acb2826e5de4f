"""Minimum risk on a scorecard: a model that can be read, checked by hand and run as SQL."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from misclass._utils.aliases import TableLike
from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass.decision.choosing import Rule
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.errors import MisclassError, listing
from misclass.estimators.base import parameters
from misclass.estimators.limit_prices import MOST_PRICING_ROWS
from misclass.estimators.monotone import MonotoneClassifier
from misclass.estimators.out_of_fold import OutOfFold, cross_validate
from misclass.estimators.training_data import Problem
from misclass.explain.points import ColumnPoints, point_reasons
from misclass.io.frames import as_frame
from misclass.io.typed_frames import read_frame
from misclass.learners.scorecard.card import Scorecard
from misclass.learners.scorecard.training import ScorecardTrainer


@parameters
class ScorecardClassifier(MonotoneClassifier):
    """Whole points for the bands of at most 15 columns, and minimum risk on the probability that their sum gives.

    Of two classes, the points speak for the rarer, and 20 more double its odds. Of more, each class has its own points.
    It takes costs that differ by row, and new costs without a refit.

    Parameters
    ----------
    monotone : dict, str or list of str, optional
        ``{"late": "bad"}`` or ``"late:bad"``: more of that number or date never makes that class less likely. It takes
        two classes. A missing value has its own points, which may be any.

    Attributes
    ----------
    points_ : DataFrame
        The card, with ``column``, ``band`` and ``points``; with more than two classes also ``class``.
    offsets_ : dict
        For each class that gets points, what is subtracted from their sum. Of two classes it is the sum at even odds.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    to_sql : Writes the fitted model as a query.

    Notes
    -----
    The card is an additive logistic model. Its columns are chosen by forward selection, and their effects are smoothed
    and shrunk by empirical Bayes. The effects are then merged into bands, calibrated out of fold, and rounded.

    A class's probability is in proportion to ``2 ** ((points - offset) / 20)``, and to 1 for the commoner of two.

    Examples
    --------
    >>> import pandas as pd
    >>> from misclass import ScorecardClassifier
    >>> past = pd.DataFrame({"late": [0] * 100 + [1] * 50})
    >>> outcomes = ["good"] * 95 + ["bad"] * 30 + ["good"] * 25
    >>> costs = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 4, "decline": 0}}
    >>> model = ScorecardClassifier(costs=costs, monotone={"late": "bad"}, random_state=0).fit(past, outcomes)
    >>> model.points_.band.tolist()
    ['below 1', '1 or more', 'missing']
    >>> model.cutoffs().action.tolist()
    ['approve', 'decline']
    """

    _rule = Rule.MINIMUM_RISK
    _keeps_duplicates_together = True
    _enough_gaps = 0  # every column has a band for them

    @property
    def points_(self) -> pd.DataFrame:
        """The card as a table."""
        card = card_of(self)
        lines = [
            (column.name, band, points[label], self.classes_[label])
            for column in card.columns
            for band, points in zip(column.bands.labels(), column.points.tolist(), strict=True)
            for label in card.scored_classes
        ]
        table = pd.DataFrame(lines, columns=["column", "band", "points", "class"]).astype({"points": int})
        return table if len(card.scored_classes) > 1 else table.drop(columns="class")

    @property
    def offsets_(self) -> dict[object, float]:
        """What is subtracted from each scored class's points, at the base rates."""
        card, labels = card_at_base_rates(self), self.classes_.tolist()
        return {labels[label]: float(card.offsets[label]) for label in card.scored_classes}

    def cutoffs(self, row: TableLike | None = None) -> pd.DataFrame:
        """Give the action for each sum of points, with the base rates and the limits' prices. It takes two classes.

        Parameters
        ----------
        row : DataFrame of shape (1, n_columns), optional
            The values of the columns that formulas use, if there are any. The cut-offs may move with them.

        Returns
        -------
        DataFrame
            With ``action``, and the ``least`` and the ``most`` points that get it, from 0 to the card's highest sum.
        """
        card = card_of(self)
        policy = replace(self.policy_, todays_rule=None, never=())  # a hard rule comes before any cut-off
        if len(card.scored_classes) > 1:
            raise MisclassError(
                f"Cut-offs need two classes, and there are {len(self.classes_)}. With more, decide gives each action's "
                "expected cost."
            )
        frame = pd.DataFrame(index=[0]) if row is None else as_frame(row)
        if len(frame) != 1 or (row is None and policy.columns):
            needed = f", with the columns {listing(policy.columns)}" if policy.columns else ""
            raise MisclassError(f"The cut-offs are those of one row. Give a table of one row{needed}.")
        frame = read_frame(frame, self.schema_.of_columns([], policy.columns))

        sums = np.arange(1 + sum(column.points.max() for column in card.columns))
        totals = np.outer(sums, np.arange(2) == card.scored_classes[0])
        actions = policy.choose(card.probabilities_at(totals), frame.iloc[np.zeros_like(sums)])
        least = np.flatnonzero(np.diff(actions, prepend=-1))
        most = np.append(least[1:], len(sums)) - 1
        return pd.DataFrame({"action": policy.actions[actions[least]], "least": least, "most": most})

    def _learn(self, problem: Problem) -> Scorecard:
        return self._trainer(problem).fit()

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        def fit_and_score(train: Array, test: Array) -> Array:
            return self._trainer(problem).fit(train).probabilities(problem.rows.x[test])

        return cross_validate(fit_and_score, problem.rows, generator(problem.seed, "prices"), MOST_PRICING_ROWS)

    def _trainer(self, problem: Problem) -> ScorecardTrainer:
        training = problem.training
        return problem.rows.remember(
            ("scorecard", problem.seed),
            lambda: ScorecardTrainer(problem.rows, training.encoder, training.frame, problem.seed),
        )

    def _reason_columns(
        self, assessment: Assessment, actions: Array, policy: Policy, count: int
    ) -> dict[str, ExtensionArray]:
        x = self.encoder_.encode(assessment.frame)
        columns = [
            ColumnPoints(column.name, column.points, column.bands.index(x[:, column.feature]))
            for column in card_of(self).columns
        ]
        return point_reasons(columns, assessment, actions, policy, count)


def card_of(model: ScorecardClassifier) -> Scorecard:
    """Give a fitted model's bands and points. Its offsets are those of the training rows, before any base rates."""
    model._require_fitted()
    return cast(Scorecard, model.model_)


def card_at_base_rates(model: ScorecardClassifier) -> Scorecard:
    """Give the same card with the offsets at which its probabilities are those of `predict_proba`."""
    card = card_of(model)
    return card if model.base_rates_ is None else card.shifted(np.log(model.base_rates_ / model.priors_))
