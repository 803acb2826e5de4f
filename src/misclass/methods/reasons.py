"""Why each row got its action: the columns that do most, in money, for that action over the next best.

A column's part is its Shapley value, estimated on a few paths that lead from a typical row to the actual one, a column
at a time. All rows take the same paths, so a row's reasons do not depend on its batch. shap's permutation explainer
estimates the same, but compiles for 12 s in each process and then asks the model row by row: 76 ms for a row of 20
columns through `auto`, which answers this module's 160 variants in 23 ms.
"""

from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs.describe import amount
from misclass.costs.policy import Policy
from misclass.errors import MisclassError
from misclass.features.typical import KEEP, N_TYPICAL, Replacer
from misclass.methods.asking import assess
from misclass.methods.base import CostClassifier
from misclass.methods.prediction_table import Assessment, prediction_table
from misclass.methods.typical import replacer_for
from misclass.names import text_of
from misclass.seeds import generator

_MOST_REASONS = 100
_BLOCK_CELLS = 1_000_000  # in the variants that the model is asked about at once
_LEAST_SHARE = 0.01  # of all that speaks for or against the action; less is no reason
_ROUNDING = 1e-5  # of the row's largest cost; networks compute in single precision
_LONGEST_VALUE = 40


class _Paths(NamedTuple):
    """Ways from a typical row to an actual one. Both arrays are `[path, column]`."""

    starts: Array  # which typical value the column starts with
    turns: Array  # how many columns take their actual values before it does


def require_reason_count(count: object) -> None:
    """Refuse anything but a sensible number of reasons."""
    if not isinstance(count, Integral) or not 0 <= int(count) <= _MOST_REASONS:
        raise MisclassError(f"reasons must be a whole number from 0 to {_MOST_REASONS}, such as 3, not {count!r}.")


def decision_table(
    model: CostClassifier, assessment: Assessment, actions: Array, policy: Policy, n_reasons: int
) -> pd.DataFrame:
    """Give the `prediction_table`, followed by each row's reasons, such as ``late_payments = 4 (+31.2)``.

    Parameters
    ----------
    model : CostClassifier
        Fitted.
    assessment : Assessment
        Of the rows, by this model and policy.
    actions : ndarray of shape (n_rows,)
        What the policy chose for them.
    policy : Policy
        Gives the costs and the base rates.
    n_reasons : int
        How many to give. With 0 the model is not asked again.

    Returns
    -------
    DataFrame
        Its last columns are ``reason_1``, ``reason_2``, ..., strongest first, and empty where no further column speaks
        for the action.
    """
    table = prediction_table(assessment, actions, policy)
    if n_reasons:
        for rank, texts in enumerate(_reasons(model, assessment, actions, policy, n_reasons).T, start=1):
            table[f"reason_{rank}"] = pd.array(texts, dtype="str")
    return table


def _reasons(model: CostClassifier, assessment: Assessment, actions: Array, policy: Policy, count: int) -> Array:
    """Give the texts as `[row, rank]`."""
    values = contributions(model, assessment, actions, policy).to_numpy()
    least = np.maximum(
        _LEAST_SHARE * np.abs(values).sum(axis=1), _ROUNDING * np.abs(assessment.expected_costs).max(axis=1)
    )
    is_reason = values > least[:, None]
    ranking = np.argsort(-values, axis=1, kind="stable")[:, :count]

    texts = np.full((len(values), count), "", dtype=object)
    for column_index, column in enumerate(replacer_for(model, assessment.frame, policy).columns):
        rows, ranks = np.nonzero((ranking == column_index) & is_reason[:, [column_index]])
        cells = assessment.frame.iloc[rows, column.position]
        texts[rows, ranks] = [
            f"{column.name} {_in_words(cell)} (+{amount(money)})"
            for cell, money in zip(cells, values[rows, column_index], strict=True)
        ]
    return texts


def contributions(model: CostClassifier, assessment: Assessment, actions: Array, policy: Policy) -> pd.DataFrame:
    """Give what each column adds to each row's gain over the next best action, against its typical values."""
    replacer = replacer_for(model, assessment.frame, policy)
    paths = _paths(len(replacer.columns))
    rivals = _next_best(assessment.expected_costs, actions)
    actual_gains = _gains(assessment, actions, rivals, policy)
    unlimited = policy.with_limits([])

    # The gain before each step of each path, as [row, path, step], is worked out in blocks of its flat order.
    gains = np.empty((len(actions), *paths.turns.shape))
    block_size = max(1, _BLOCK_CELLS // assessment.frame.shape[1])
    for start in range(0, gains.size, block_size):
        block = np.arange(start, min(start + block_size, gains.size))
        rows, path_numbers, steps = np.unravel_index(block, gains.shape)
        variants = _variants(replacer, rows, paths, path_numbers, steps)
        gains.flat[block] = _gains(_assessed(model, variants, unlimited), actions[rows], rivals[rows], policy)

    ends = np.broadcast_to(actual_gains[:, None, None], (len(actions), N_TYPICAL, 1))
    by_step = np.diff(gains, axis=2, append=ends)
    by_column = np.take_along_axis(by_step, paths.turns[None], axis=2).mean(axis=1)
    return pd.DataFrame(by_column, assessment.frame.index, [column.name for column in replacer.columns])


def _paths(n_columns: int) -> _Paths:
    """Start a path at each typical value of each column. Half are the others backwards, which evens out pairs."""
    rng = generator(0, "reasons")
    starts = rng.permuted(np.tile(np.arange(N_TYPICAL), (n_columns, 1)), axis=1).T
    forwards = rng.permuted(np.tile(np.arange(n_columns), (N_TYPICAL // 2, 1)), axis=1)
    return _Paths(starts, turns=np.concatenate([forwards, n_columns - 1 - forwards]))


def _variants(replacer: Replacer, rows: Array, paths: _Paths, path_numbers: Array, steps: Array) -> pd.DataFrame:
    """Give each row as it is after so many steps on its path."""
    replacements = {}
    for column_index in range(len(replacer.columns)):
        has_had_its_turn = paths.turns[path_numbers, column_index] < steps
        replacements[column_index] = np.where(has_had_its_turn, KEEP, paths.starts[path_numbers, column_index])
    return replacer.variants(rows, replacements)


def _assessed(model: CostClassifier, variants: pd.DataFrame, policy: Policy) -> Assessment:
    try:
        return assess(model, variants, policy)
    except MisclassError as error:
        raise MisclassError(
            "Reasons come from rows in which some columns are replaced by typical values, and one of those was "
            f"refused. Leave out the reasons, or make the costs hold for any mix of values. {error}"
        ) from error


def _next_best(expected_costs: Array, actions: Array) -> Array:
    is_chosen = np.arange(expected_costs.shape[1]) == actions[:, None]
    return np.where(is_chosen, np.inf, expected_costs).argmin(axis=1)


def _gains(assessment: Assessment, actions: Array, rivals: Array, policy: Policy) -> Array:
    """Give by how much each row's action is cheaper than its rival."""
    costs = assessment.expected_costs
    if not policy.reads_row_costs:
        costs = assessment.probabilities @ policy.mean_costs  # a row's own costs are no reason for this model
    rows = np.arange(len(actions))
    return costs[rows, rivals] - costs[rows, actions]


def _in_words(cell: object) -> str:
    if pd.isna(cell):
        return "is missing"
    if isinstance(cell, float) and not cell.is_integer():
        return f"= {cell:.7g}"
    text = text_of(cell).removesuffix(" 00:00:00")
    return f"= {text}" if len(text) <= _LONGEST_VALUE else f"= {text[: _LONGEST_VALUE - 1]}…"
