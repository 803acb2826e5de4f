"""Checking hard rules against the whole table: where they bind, and where today's rule breaks them."""

from collections.abc import Sequence
from typing import NamedTuple

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.data.dataset import Dataset
from misclass.data.roles import number_actions
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.rules.enforcement import enforce
from misclass.decision.rules.hard_rule import HardRule, require_rule_actions

_ROWS_NAMED = 5


class RuleFinding(NamedTuple):
    """What one rule means for a table, with the rows that have no outcome or keep today's action.

    Attributes
    ----------
    rule : HardRule
        What was asked for.
    n_rows : int
        The rows in which it forbids its action. From a sample, this and the next are estimates for the whole table.
    n_broken_today : int or None
        Those of them that get that action today, if today's actions are known.
    first_broken : list of int
        The first few of these by their number in the file. A DataFrame's index may name people, so it is not shown.
    """

    rule: HardRule
    n_rows: int
    n_broken_today: int | None
    first_broken: list[int]


def examine_rules(
    rules: Sequence[HardRule], table: Dataset, costs: CostMatrix, classes: Array, is_file: bool
) -> list[RuleFinding]:
    """Refuse rules that do not fit the table or leave a row no action, and count where the others bind."""
    if not rules:
        return []
    actions = action_labels(costs, classes)
    require_rule_actions(rules, costs.actions)
    enforce(rules, table.X, actions)

    today = table.baseline if table.baseline is not None else table.taken
    todays_actions = None if today is None else number_actions(today, actions)
    findings = []
    for rule in rules:
        binds = rule.forbids(table.X)
        finding = RuleFinding(rule, table.count_in_table(binds), None, [])
        if todays_actions is not None:
            is_broken = binds & (todays_actions >= 0) & (todays_actions == positions([rule.action], actions)[0])
            first_broken = table.X.index[is_broken][:_ROWS_NAMED].tolist() if is_file else []
            finding = finding._replace(n_broken_today=table.count_in_table(is_broken), first_broken=first_broken)
        findings.append(finding)
    return findings
