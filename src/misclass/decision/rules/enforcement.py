"""From hard rules to the actions that each row may not get."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, is_among, positions
from misclass.decision.rules.hard_rule import HardRule
from misclass.errors import MisclassError, listing, row_count


def binding_rules(rules: Sequence[HardRule], frame: pd.DataFrame) -> Array:
    """Tell, as `[row, rule]`, where each rule forbids its action."""
    binds = np.zeros((len(frame), len(rules)), bool)
    for index, rule in enumerate(rules):
        binds[:, index] = rule.forbids(frame)
    return binds


def forbidden_by(rules: Sequence[HardRule], binds: Array, actions: Array) -> Array:
    """Turn `binding_rules` into `[row, action]`. A rule on an action that is not among these holds anyway."""
    is_forbidden = np.zeros((len(binds), len(actions)), bool)
    for index, action in enumerate(positions([rule.action for rule in rules], actions)):
        if action != NOT_FOUND:
            is_forbidden[:, action] |= binds[:, index]
    return is_forbidden


def forbidden_actions(rules: Sequence[HardRule], frame: pd.DataFrame, actions: Array) -> Array:
    """Tell, as `[row, action]`, what the rules forbid."""
    return forbidden_by(rules, binding_rules(rules, frame), actions)


def enforce(rules: Sequence[HardRule], frame: pd.DataFrame, actions: Array) -> Array:
    """Give the `forbidden_actions`, and refuse rows that are left none."""
    binds = binding_rules(rules, frame)
    is_forbidden = forbidden_by(rules, binds, actions)
    if (is_stranded := is_forbidden.all(axis=1)).any():
        first = is_stranded.argmax()
        named = " and ".join(repr(rule.text) for rule, does in zip(rules, binds[first], strict=True) if does)
        raise MisclassError(
            f"The rules leave no action for {row_count(is_stranded.sum())}. In row {frame.index[first]}, all are "
            f"forbidden by {named}. A rule also forbids where a value that it needs is missing. Fill that in, narrow "
            "a rule, or add an action such as review to the costs."
        )
    return is_forbidden


def require_no_renaming(rules: Sequence[HardRule], actions: Array, new_actions: Array) -> None:
    """Refuse new costs that may give a forbidden action another name, under which no rule would hold it."""
    added = new_actions[np.array(positions(new_actions, actions)) == NOT_FOUND]
    for rule in rules:
        if len(added) and not is_among(rule.action, new_actions):
            raise MisclassError(
                f"These costs have {listing(added)} but not {rule.action!r}, which the model's rule {rule.text!r} "
                "forbids. Keep that action's name, or fit the model again with other rules."
            )


def overruling_rules(
    rules: Sequence[HardRule], frame: pd.DataFrame, costs: Array, chosen: Array, actions: Array
) -> Array:
    """Give for each row the first rule that forbids an action cheaper than the chosen one, or else `NOT_FOUND`."""
    is_cheaper = costs < costs[np.arange(len(chosen)), chosen, None]
    overruling = np.full(len(chosen), NOT_FOUND)
    for index, action in reversed(list(enumerate(positions([rule.action for rule in rules], actions)))):
        if action != NOT_FOUND:
            overruling[rules[index].forbids(frame) & is_cheaper[:, action]] = index
    return overruling
