"""Why each row got its action: the columns that do most, in money, for that action over the next best.

A column's part is its Shapley value, estimated on a few paths that lead from a typical row to the actual one, a column
at a time. All rows take the same paths, so a row's reasons do not depend on its batch. shap's permutation explainer
estimates the same, but compiles for 12 s in each process and then asks the model row by row: 76 ms for a row of 20
columns through `auto`, which answers this module's 160 variants in 23 ms.

A column that multiplies the costs of both actions alike changes the money, but never which of them is cheaper. So the
costs keep that column's actual value along the paths, and only its effect on the probabilities counts.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass._utils.seeds import generator
from misclass.data.features.typical import KEEP, N_TYPICAL, Replacer
from misclass.decision.arithmetic import under_actions
from misclass.decision.costs.describe import amount
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.errors import MisclassError

Assessor = Callable[[pd.DataFrame, Policy], Assessment]

_MOST_REASONS = 100
_BLOCK_CELLS = 1_000_000  # in the variants that the model is asked about at once
_LEAST_SHARE = 0.01  # of all that speaks for or against the action; less is no reason
_LEAST_SHARE_OF_SCALE = 0.15  # of the strongest column's mean step; a model gives that much to a column of noise
_ROUNDING = 1e-5  # of the row's largest cost; networks compute in single precision
_LONGEST_VALUE = 40


class _Paths(NamedTuple):
    """Ways from a typical row to an actual one. Both arrays are `[path, column]`."""

    starts: Array  # which typical value the column starts with
    turns: Array  # how many columns take their actual values before it does


class Contributions(NamedTuple):
    """What each column adds to each row's gain over the next best action, against its typical values."""

    steps: Array  # [row, path, column]
    only_scales: Array  # [row, column]: whether it multiplies the costs of both actions alike

    @property
    def values(self) -> Array:
        """The Shapley values, as `[row, column]`."""
        return self.steps.mean(axis=1)


def require_reason_count(count: object) -> None:
    """Refuse anything but a sensible number of reasons."""
    if not isinstance(count, Integral) or not 0 <= int(count) <= _MOST_REASONS:
        raise MisclassError(f"reasons must be a whole number from 0 to {_MOST_REASONS}, such as 3, not {count!r}.")


def reason_columns(
    assess: Assessor, replacer: Replacer, assessment: Assessment, actions: Array, policy: Policy, count: int
) -> dict[str, ExtensionArray]:
    """Give each row's reasons, such as ``late_payments = 4 (+31.2)``.

    Parameters
    ----------
    assess : callable
        Takes rows and a policy, and gives the model's `Assessment` of them.
    replacer : Replacer
        Puts the model's typical values into the assessed rows.
    assessment : Assessment
        Of the rows, by this model and policy.
    actions : ndarray of shape (n_rows,)
        What the policy chose for them.
    policy : Policy
        Gives the costs and the base rates.
    count : int
        How many reasons to give.

    Returns
    -------
    dict of str to array of shape (n_rows,)
        ``reason_1``, ``reason_2``, ..., strongest first. A text is empty where no further column speaks for the action.
    """
    if not replacer.columns:
        raise MisclassError(
            "This model knows no typical values of its columns, which reasons are measured against. Fit it again, or "
            "leave out the reasons."
        )
    found = contributions(assess, replacer, assessment, actions, policy)
    values = found.values
    is_reason = _is_large_enough(found, assessment)
    ranking = np.argsort(np.where(is_reason, -values, 0), axis=1, kind="stable")[:, :count]

    texts = np.full((len(values), count), "", dtype=object)
    for column_index, column in enumerate(replacer.columns):
        rows, ranks = np.nonzero((ranking == column_index) & is_reason[:, [column_index]])
        cells = assessment.frame.iloc[rows, column.position]
        texts[rows, ranks] = [
            f"{column.name} {cell_in_words(cell)} (+{amount(money)})"
            for cell, money in zip(cells, values[rows, column_index], strict=True)
        ]
    return {f"reason_{rank + 1}": pd.array(texts[:, rank], dtype="str") for rank in range(count)}


def contributions(
    assess: Assessor, replacer: Replacer, assessment: Assessment, actions: Array, policy: Policy
) -> Contributions:
    """Walk each row along the paths."""
    paths = _paths(len(replacer.columns))
    rivals = next_best_actions(assessment, actions)
    actual_margins = margins_over(assessment.frame, actions, rivals, policy)
    unlimited = policy.with_limits([])

    # The gain before each step of each path, as [row, path, step], is worked out in blocks of its flat order.
    gains = np.empty((len(actions), *paths.turns.shape))
    block_size = max(1, _BLOCK_CELLS // assessment.frame.shape[1])
    with _explaining_refusals():
        only_scales = _find_scales(replacer, actual_margins, actions, rivals, policy)
        for start in range(0, gains.size, block_size):
            block = np.arange(start, min(start + block_size, gains.size))
            rows, path_numbers, steps = np.unravel_index(block, gains.shape)
            choices = np.where(paths.turns[path_numbers] < steps[:, None], KEEP, paths.starts[path_numbers])
            variants = assess(replacer.variants(rows, dict(enumerate(choices.T))), unlimited)

            priced = variants.frame
            if only_scales[rows].any():
                priced = replacer.variants(rows, dict(enumerate(np.where(only_scales[rows], KEEP, choices).T)))
            margins = margins_over(priced, actions[rows], rivals[rows], policy)
            gains.flat[block] = _gains(variants.probabilities, margins, actions[rows], rivals[rows])

    actual_gains = _gains(assessment.probabilities, actual_margins, actions, rivals)
    ends = np.broadcast_to(actual_gains[:, None, None], (len(actions), N_TYPICAL, 1))
    by_step = np.diff(gains, axis=2, append=ends)
    return Contributions(np.take_along_axis(by_step, paths.turns[None], axis=2), only_scales)


def _is_large_enough(found: Contributions, assessment: Assessment) -> Array:
    """Say which values are reasons. A column that only scales the costs must clearly move the probabilities."""
    least = np.maximum(
        _LEAST_SHARE * np.abs(found.values).sum(axis=1), _ROUNDING * np.abs(assessment.expected_costs).max(axis=1)
    )
    least_of_scale = _LEAST_SHARE_OF_SCALE * np.abs(found.steps).mean(axis=1).max(axis=1)
    return found.values > np.maximum(least[:, None], found.only_scales * least_of_scale[:, None])


def _find_scales(replacer: Replacer, actual_margins: Array, actions: Array, rivals: Array, policy: Policy) -> Array:
    """Mark, as `[row, column]`, the formulas' columns whose typical values all leave the margins in proportion.

    The price of a limit does not grow with such a column. So none is marked where either action has a price.
    """
    only_scales = np.zeros((len(actions), len(replacer.columns)), bool)
    if not policy.reads_row_costs:
        return only_scales
    limited = np.array(positions([limit.action for limit in policy.limits], policy.actions), int)
    priced = limited if policy.prices is None else limited[policy.prices > 0]
    rows = np.flatnonzero(~np.isin(actions, priced) & ~np.isin(rivals, priced))
    if not len(rows):
        return only_scales

    actual = actual_margins[rows]
    in_formulas = set(positions(policy.costs.columns, [column.name for column in replacer.columns])) - {NOT_FOUND}
    for column_index in in_formulas:
        is_proportional = np.ones(len(rows), bool)
        for choice in range(N_TYPICAL):
            variants = replacer.variants(rows, {column_index: np.full(len(rows), choice)})
            margins = margins_over(variants, actions[rows], rivals[rows], policy)
            is_proportional &= np.isclose(margins * _size(actual), actual * _size(margins), atol=0).all(axis=1)
        only_scales[rows, column_index] = is_proportional
    return only_scales


def _size(margins: Array) -> Array:
    return np.abs(margins).sum(axis=1, keepdims=True)


def _paths(n_columns: int) -> _Paths:
    """Start one path at each typical value of each column.

    The permutations are antithetic: each is also walked in reverse, which lowers the variance.
    """
    rng = generator(0, "reasons")
    starts = rng.permuted(np.tile(np.arange(N_TYPICAL), (n_columns, 1)), axis=1).T
    forwards = rng.permuted(np.tile(np.arange(n_columns), (N_TYPICAL // 2, 1)), axis=1)
    return _Paths(starts, turns=np.concatenate([forwards, n_columns - 1 - forwards]))


@contextmanager
def _explaining_refusals() -> Iterator[None]:
    try:
        yield
    except MisclassError as error:
        raise MisclassError(
            "Reasons come from rows in which some columns are replaced by typical values, and one of those was "
            f"refused. Leave out the reasons, or make the costs hold for any mix of values. {error}"
        ) from error


def next_best_actions(assessment: Assessment, actions: Array) -> Array:
    """Give the action that each row's gain is measured against, or if none is left the cheapest forbidden one."""
    of_rivals = assessment.costs_of_rivals(actions)
    is_chosen = np.arange(of_rivals.shape[1]) == actions[:, None]
    of_others = np.where(is_chosen, np.inf, assessment.expected_costs)
    return np.where(np.isinf(of_rivals).all(axis=1), of_others.argmin(axis=1), of_rivals.argmin(axis=1))


def margins_over(frame: pd.DataFrame, actions: Array, rivals: Array, policy: Policy) -> Array:
    """Give by how much each row's action is cheaper than its rival, as `[row, class]`.

    With uplift the two have different probabilities. So the rival's costs come first, and then minus the action's.
    """

    def of_table(table: Array, block: slice) -> Array:
        rows = np.arange(len(actions[block])) % len(table)  # costs without formulas have one row
        of_rivals, of_actions = table[rows, :, rivals[block]], table[rows, :, actions[block]]
        return np.hstack([of_rivals, -of_actions]) if policy.is_uplift else of_rivals - of_actions

    if not policy.reads_row_costs:  # a row's own costs are no reason for this model
        return of_table(policy.mean_costs[None], slice(None))
    slices = policy.costs.slices(len(frame))
    return np.concatenate([of_table(policy.table(frame.iloc[block]), block) for block in slices])


def _gains(probabilities: Array, margins: Array, actions: Array, rivals: Array) -> Array:
    """Give what each row's action is expected to save against its rival."""
    if probabilities.ndim == 3:
        probabilities = np.hstack([under_actions(probabilities, rivals), under_actions(probabilities, actions)])
    return np.vecdot(probabilities, margins)


def cell_in_words(cell: object) -> str:
    """Write a row's value as it follows the column's name in a reason."""
    if pd.isna(cell):
        return "is missing"
    if isinstance(cell, float) and not cell.is_integer():
        return f"= {cell:.7g}"
    text = text_of(cell).removesuffix(" 00:00:00")
    return f"= {text}" if len(text) <= _LONGEST_VALUE else f"= {text[: _LONGEST_VALUE - 1]}…"
