"""Rows that would keep today's action, did a hard rule not forbid it. The model decides them, as `Policy` says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.data.checks.hidden_outcomes import actions_that_hide
from misclass.decision.rules.enforcement import binding_rules
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import OPEN


def reopening_rules(rules: Sequence[HardRule], frame: pd.DataFrame, kept: Array, actions: Array) -> Array:
    """Tell, as `[row, rule]`, where a rule forbids the action to keep, given each row's kept action or `OPEN`."""
    ruled_out = np.array(positions([rule.action for rule in rules], actions), int)
    return binding_rules(rules, frame) & (kept[:, None] == ruled_out) & (kept != OPEN)[:, None]


def lack_outcomes(is_reopened: Array, kept: Array, has_outcome: Array) -> bool:
    """Say whether the reopened rows have no outcomes, or clearly fewer than the rows that were open anyway.

    They have as many in a table from a time when the rule already held.
    """
    if not is_reopened.any():
        return False
    is_decided = is_reopened | (kept == OPEN)
    return 1 in actions_that_hide(is_reopened[is_decided].astype(int), has_outcome[is_decided])
