"""What each column is worth: the money per row that the winner would lose without it.

The winner itself has seen every row, and a forest remembers them by any column at all. So a quick copy is fitted on
half of the rows and judged on the others. The work is counted in rows, not in seconds, so that a rerun gives the same.
"""

import warnings
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.evidence import Evidence
from misclass.comparison.intake import Intake
from misclass.costs import arithmetic
from misclass.costs.policy import Policy
from misclass.costs.pricing_rows import PricingRows
from misclass.deadlines import NEVER, Deadline, OutOfTime, checkpoint
from misclass.errors import MisclassError
from misclass.features.rows import Rows
from misclass.features.typical import N_TYPICAL, Replacer
from misclass.methods.asking import query_for, scores_of
from misclass.methods.base import CostClassifier
from misclass.methods.typical import replacer_for
from misclass.names import positions
from misclass.runner.progress import log
from misclass.runner.worker import build, fit_alone
from misclass.seeds import generator

_TRAINING_ROWS = 10_000  # or a fifth of the table, if that is more
_VARIANTS_PER_ROW = 16  # that the copy is asked about, for each row of the table
_MOST_VARIANTS = 400_000
_FEWEST_TESTED = 100
_STANDARD_ERRORS = 1.96


class Importance(NamedTuple):
    """Each column's worth.

    Attributes
    ----------
    table : DataFrame
        With `column`, `worth` in money per row (at least 0), and the `margin` of its 95% interval; largest first.
    n_rows : int
        The number of rows that it was measured on.
    """

    table: pd.DataFrame
    n_rows: int

    def by_column(self) -> dict[str, float]:
        """Give each column's worth, largest first."""
        return dict(zip(self.table.column, self.table.worth.tolist(), strict=True))


class _Sample(NamedTuple):
    """The rows that the copy is judged on, and how many of the table's each stands for."""

    rows: Array
    weight: Array


def measure_importance(evidence: Evidence, deadline: Deadline = NEVER) -> Importance:
    """Measure each column's worth to the winner. The table is empty without the time, or if half the rows won't do."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the winner's own fit has given them
            return deadline.run(partial(_measured, evidence))
    except MisclassError as error:
        log.warning("Warning: the columns' worth could not be measured on half of the rows. %s", error)
    except OutOfTime:
        warning = "To keep to the time limit, the columns' worth was not measured."
        log.warning("Warning: %s", warning)
        evidence.intake.warnings.append(warning)
    return Importance(pd.DataFrame(columns=["column", "worth", "margin"]), n_rows=0)


def _measured(evidence: Evidence) -> Importance:
    intake = evidence.intake
    rng = generator(evidence.plan.seed, "importance")
    rows = Rows.of_labels(intake.actual, intake.data.groups, intake.data.time)
    split = rows.splits(2, rng)[-1]

    n_trained = max(_TRAINING_ROWS, len(rows) // 5)
    model = _quick_copy(evidence, np.sort(rng.permutation(split.train)[:n_trained]))

    n_variants = min(_VARIANTS_PER_ROW * len(rows), _MOST_VARIANTS)
    n_tested = max(_FEWEST_TESTED, n_variants // (len(model.encoder_.used) * N_TYPICAL // 2))
    sample = _sample(intake, rng.permutation(split.test), n_tested)
    trial = _Trial(model, intake, sample)

    paid = trial.paid_knowing_all()
    lines = []
    for column_index, column in enumerate(trial.replacer.columns):
        checkpoint()
        losses = trial.paid_without(column_index) - paid
        worth = np.average(losses, weights=sample.weight)
        standard_error = np.linalg.norm(sample.weight * (losses - worth)) / sample.weight.sum()
        # Averaging over a useless column can even help, by smoothing the model. Such a column is worth nothing.
        lines.append({"column": column.name, "worth": max(0.0, worth), "margin": _STANDARD_ERRORS * standard_error})
    table = pd.DataFrame(lines).sort_values("worth", ascending=False, kind="stable", ignore_index=True)
    return Importance(table, len(sample.rows))


def _quick_copy(evidence: Evidence, index: Array) -> CostClassifier:
    """Fit the winner on some rows at low effort, and without its limits, which `_Trial` prices."""
    task = evidence.plan.tasks[evidence.winner]
    if "effort" in task.params:
        task = replace(task, params=task.params | {"effort": "low"})
    model = build(task, evidence.plan.seed, evidence.intake.drop).set_params(limits=None)
    return fit_alone(model, evidence.intake.data, index)


def _sample(intake: Intake, shuffled: Array, size: int) -> _Sample:
    """Take equally many rows of each class, as far as it has them, since the rare ones cost most."""
    shuffled = shuffled[intake.weight[shuffled] > 0]
    classes = pd.Series(intake.actual[shuffled])
    place_in_class = classes.groupby(classes).cumcount().to_numpy()
    index = np.sort(shuffled[np.argsort(place_in_class, kind="stable")[:size]])

    actual = intake.actual[index]
    stands_for = np.bincount(classes)[actual] / np.bincount(actual)[actual]
    return _Sample(index, intake.weight[index] * stands_for)


class _Trial:
    """A model that decides on a sample, with or without a column, and pays the true costs."""

    def __init__(self, model: CostClassifier, intake: Intake, sample: _Sample) -> None:
        self._model = model
        self._intake = intake
        self._sample = sample
        self._frame = model.encoder_.aligned(intake.data.X.iloc[sample.rows])
        self._policy: Policy = model.policy_
        self.replacer: Replacer = replacer_for(model, self._frame, self._policy)

    def paid_knowing_all(self) -> Array:
        """Give what each row's action costs."""
        return self._paid(self._scores(self._frame), self._policy.table(self._frame))

    def paid_without(self, column_index: int) -> Array:
        """Give the same if the probabilities and the costs are averaged over typical values of one column."""
        n_rows = len(self._frame)
        pairs, rows = np.divmod(np.arange(N_TYPICAL // 2 * n_rows), n_rows)
        variants = self.replacer.variants(rows, {column_index: 2 * pairs + rows % 2})  # one of each pair will do

        def averaged(values: Array) -> Array:
            return values.reshape(-1, n_rows, *values.shape[1:]).mean(axis=0)

        table = self._policy.table(variants)
        return self._paid(averaged(self._scores(variants)), averaged(table) if len(table) > 1 else table)

    def _scores(self, frame: pd.DataFrame) -> Array:
        return scores_of(self._model, query_for(self._model, frame))

    def _paid(self, scores: Array, believed_costs: Array) -> Array:
        actual = self._intake.actual[self._sample.rows]
        policy = self._policy
        if limits := self._intake.limits:
            columns = policy.with_limits(limits).columns
            # A class that the copy never saw has no base rate, and counts as its first.
            seen_as = np.maximum(positions(self._intake.classes, policy.classes), 0)
            rows = PricingRows.of(scores, seen_as[actual], self._sample.weight, self._frame, columns)
            policy = policy.priced(limits, rows, believed_costs)
        chosen = policy.settle(policy.stakes(scores, self._frame, believed_costs))

        actions = np.array(positions(policy.actions, self._intake.actions))[chosen]
        return arithmetic.realised(arithmetic.of_rows(self._intake.table, self._sample.rows), actual, actions)
