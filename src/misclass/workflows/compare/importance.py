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

from misclass._utils.arrays import Array
from misclass._utils.deadlines import Deadline, OutOfTime, checkpoint
from misclass._utils.names import positions
from misclass._utils.seeds import generator
from misclass.data.features.typical import N_TYPICAL, Replacer
from misclass.decision.ledger import Ledger
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import query_for, replacer_for, scores_of
from misclass.runner.worker import fit_task
from misclass.workflows.case import Case
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.validation import CrossValidation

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


def measure_importance(validation: CrossValidation, deadline: Deadline) -> Importance:
    """Measure each column's worth to the winner. The table is empty without the time, or if half the rows won't do."""
    nothing = Importance(pd.DataFrame(columns=["column", "worth", "margin"]), n_rows=0)
    if validation.plan.options.uplift and validation.winner == CONSTANT:
        return nothing
    try:
        with warnings.catch_warnings(action="ignore"):  # the winner's own fit has given them
            return deadline.run(partial(_measure, validation))
    except MisclassError as error:
        validation.plan.warn(f"The columns' worth could not be measured on half of the rows. {error}")
    except OutOfTime:
        validation.plan.warn("To keep to the time limit, the columns' worth was not measured.")
    return nothing


def _measure(validation: CrossValidation) -> Importance:
    plan, case = validation.plan, validation.case
    rng = generator(plan.options.seed, "importance")
    split = case.data.bare_rows().splits(2, rng)[-1]

    n_trained = max(_TRAINING_ROWS, len(case.data) // 5)
    task = plan.quick_task(validation.winner)
    task = replace(task, params=task.params | {"limits": None, "require": []})  # `_Ablation` prices the limits
    model = fit_task(task, plan.options.seed, case.data.take(np.sort(rng.permutation(split.train)[:n_trained])))

    n_variants = min(_VARIANTS_PER_ROW * len(case.data), _MOST_VARIANTS)
    n_tested = max(_FEWEST_TESTED, n_variants // (len(model.encoder_.used) * N_TYPICAL // 2))
    sample = _draw_sample(case, rng.permutation(split.test), n_tested)
    trial = _Ablation(model, case, sample)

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


def _draw_sample(case: Case, shuffled: Array, size: int) -> Ledger:
    """Take equally many rows of each class, as far as it has them, since the rare ones cost most."""
    shuffled = shuffled[case.weight[shuffled] > 0]
    classes = pd.Series(case.actual[shuffled])
    place_in_class = classes.groupby(classes).cumcount().to_numpy()
    index = np.sort(shuffled[np.argsort(place_in_class, kind="stable")[:size]])

    actual = case.actual[index]
    stands_for = np.bincount(classes)[actual] / np.bincount(actual)[actual]
    return replace(case.ledger.take(index), weight=case.weight[index] * stands_for)


class _Ablation:
    """A model that decides on a sample, with or without a column, and pays the true costs."""

    def __init__(self, model: CostClassifier, case: Case, sample: Ledger) -> None:
        self._model = model
        self._case = case
        self._sample = sample
        self._frame = model.encoder_.align(case.data.X.iloc[sample.rows])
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
        actual = self._case.actual[self._sample.rows]
        policy = self._policy
        if limits := list(self._case.limits):
            columns = policy.with_limits(limits).columns
            # A class that the copy never saw has no base rate, and counts as its first.
            seen_as = np.maximum(positions(self._case.classes, policy.classes), 0)
            rows = PricingRows.of(scores, seen_as[actual], self._sample.weight, self._frame, columns)
            policy = policy.priced(limits, rows, believed_costs)
        chosen = policy.settle(policy.stakes(scores, self._frame, believed_costs))

        actions = np.array(positions(policy.actions, self._case.actions))[chosen]
        return self._sample.paid(actions)
