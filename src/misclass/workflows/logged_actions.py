"""What `compare` and `evaluate` both make of the actions that were taken, and of their chances."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.propensities import require_matching_propensities
from misclass.data.rows import Rows
from misclass.learners.uplift.chances import estimate_chances

_USUAL = 0.5  # a chance above this makes an action the old rule's likeliest
_EXPLORED = 2  # a row that stands for so many had its outcome by a small chance


def rows_as_decided(data: Dataset, encoder: Encoder, rules: list[Array], n_actions: int) -> Rows:
    """Encode all that the old decisions may have looked at: the columns, and the actions that some `rules` give."""
    x = np.column_stack([encoder.encode(data.X), *rules])
    levels = np.append(encoder.levels, np.full(len(rules), n_actions + 1))
    weight = next((weight for weight in (data.test_weight, data.weight) if weight is not None), np.ones(len(data)))
    return Rows(x, np.zeros(len(data), int), weight, levels, 1, data.groups, data.time)


def allow_for_missing_outcomes(data: Dataset, taken: Array, counts: Array | None = None) -> Dataset:
    """Turn each propensity into the chance of the action among the rows that have an outcome.

    In a sample, `counts` says for how many rows each stands.
    """
    if data.propensity is None or data.has_outcome.all() or not data.has_outcome.any():
        return data
    rows = (taken >= 0) * (np.ones(len(taken)) if counts is None else counts)
    labelled = rows * data.has_outcome
    by_action = np.bincount(taken.clip(0), labelled) / np.bincount(taken.clip(0), rows).clip(1)
    scaled = data.propensity * by_action[taken] / (labelled.sum() / rows.sum())
    return replace(data, propensity=np.where(data.propensity == 1, 1, np.minimum(scaled, 1)))


class Exploration(NamedTuple):
    """A log in which some actions hide the outcome, and whose propensities are recorded.

    Attributes
    ----------
    usual : ndarray of shape (n_rows,)
        The action that each row would have got without exploring.
    stands_for : ndarray of shape (n_rows,)
        For a row whose action shows the outcome, one over its chance of getting such an action; else 0.
    is_closed : ndarray of bool of shape (n_rows,)
        The rows that were certain to get an action that hides the outcome.
    """

    usual: Array
    stands_for: Array
    is_closed: Array


def read_exploration(
    rows: Rows, taken: Array, propensity: Array, hiding: list[int], actions: Array, seed: int
) -> Exploration:
    """Work out each row's chance of an outcome, given the numbers of the actions that are `hiding` it.

    Only the chance of the action taken is recorded. If several actions show the outcome, each gets the part of a row
    that the estimated chances give it. The parts add up to 1, so a poor estimate costs precision but adds no bias.
    """
    require_matching_propensities(taken, propensity, rows.weight, actions)
    got = np.eye(len(actions), dtype=bool)[taken]
    is_present = got.any(axis=0)
    if is_present.sum() <= 2:
        chances = np.where(got, propensity[:, None], (1 - propensity[:, None]) * is_present)
    else:
        chances = estimate_chances(rows, taken, len(actions), seed, propensity)

    is_unlikely = got & (propensity < 1 / is_present.sum())[:, None]
    usual = np.where(propensity > _USUAL, taken, np.where(is_unlikely | ~is_present, -1, chances).argmax(axis=1))
    showing = np.where(np.isin(np.arange(len(actions)), hiding), 0, chances)
    part = showing[got] / showing.sum(axis=1).clip(1e-300)
    return Exploration(usual, np.where(propensity == 1, part > 0, part / propensity), (propensity == 1) & (part == 0))


def find_explored(stands_for: Array | None) -> Array | None:
    """Mark the rows whose outcome is known only by a small chance."""
    return None if stands_for is None else stands_for >= _EXPLORED
