"""What one group of an audited column gets, and what that costs."""

from typing import NamedTuple, Self

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.ledger import Ledger
from misclass.stats.intervals import Estimate
from misclass.stats.shares import estimate_shares
from misclass.workflows.case import Case

Shares = list[Estimate]  # by action


class Treatment(NamedTuple):
    """What the model, or today's rule, does with one group.

    Attributes
    ----------
    actions : list of Estimate or None
        The share of the rows that get each action.
    cost : Estimate or None
        Per row, if the outcomes show it.
    by_class : dict of int to list of Estimate
        The shares among the rows of each class that the group has. With uplift there are none.
    """

    actions: Shares | None
    cost: Estimate | None
    by_class: dict[int, Shares]

    def shares(self, label: int | None) -> Shares | None:
        """Give the shares among the rows of a class, or with None among all."""
        return self.actions if label is None else self.by_class.get(label)


class Group(NamedTuple):
    """The rows with one value of a column, or in one band. `class_rows` has the classes of `Treatment.by_class`."""

    name: str
    rows: int
    class_rows: dict[int, int]
    model: Treatment
    today: Treatment | None
    taken: Treatment | None = None


class Taken(NamedTuple):
    """The actions that were taken on a case's rows.

    Attributes
    ----------
    actions : ndarray of shape (n_rows,)
        As numbers.
    paid : Ledger or None
        The rows with an outcome, if they can stand for all. Its one answer, 0, costs what was paid.
    """

    actions: Array
    paid: Ledger | None


class Decided(NamedTuple):
    """Rows with their actions as numbers, which are -1 where a row has none."""

    actions: Array
    weight: Array
    blocks: Array

    @classmethod
    def of(cls, ledger: Ledger, answers: Array) -> Self:
        """Pick a ledger's rows out of the answers to a whole case."""
        return cls(ledger.actions_of(answers[ledger.rows]), ledger.weight, ledger.blocks)

    def take(self, rows: Array) -> Self:
        """Select some of the rows."""
        return type(self)(*(values[rows] for values in self))

    def shares(self, like: Ledger, in_periods: bool) -> Shares | None:
        """Estimate the share of each of a ledger's actions, with intervals that are widened as its own are."""
        counts = (self.actions >= 0) & (self.weight > 0)
        if not counts.any():
            return None
        actions, weight, blocks = (values[counts] for values in self)
        return estimate_shares(actions, weight, blocks, like.costs.shape[1], like.stretch, in_periods)


def describe_group(
    case: Case, name: str, members: Ledger, seen: Ledger | None, kept: Decided, kept_today: Decided, answers: Array
) -> Group:
    """Sum up a group.

    Parameters
    ----------
    case : Case
        The table and its costs.
    name : str
        The group's.
    members : Ledger
        Its rows that the model decides.
    seen : Ledger or None
        Those of them that have an outcome.
    kept, kept_today : Decided
        Its rows that have left the case for today's action: with the actions that they get, and with today's.
    answers : ndarray
        The model's, by the rows of the case.
    """
    seen = seen if seen and seen.weight.any() else None
    by_class = {}
    if seen and case.log is None:  # with uplift, a row's class follows from the action that it got
        by_class = {int(label): seen.take(seen.actual == label) for label in np.unique(seen.actual)}

    in_periods = case.blocks_are_periods

    def treat(answers: Array, kept: Decided) -> Treatment:
        whole = Decided(*map(np.concatenate, zip(Decided.of(members, answers), kept, strict=True)))
        shares = {
            label: Decided.of(of_class, answers).shares(members, in_periods) for label, of_class in by_class.items()
        }
        cost = seen.cost(answers[seen.rows]) if seen else None
        return Treatment(
            whole.shares(members, in_periods), cost, {label: known for label, known in shares.items() if known}
        )

    class_rows = {label: len(of_class.rows) for label, of_class in by_class.items()}
    today = None if case.current is None else treat(case.current, kept_today)
    if today and case.data.todays_rule is not None:  # it would seem to turn away nobody, of any class
        today = today._replace(by_class={})
    return Group(name, len(members.rows) + len(kept.actions), class_rows, treat(answers, kept), today)


def describe_taken(case: Case, members: Ledger, taken: Taken, kept: Decided) -> Treatment:
    """Sum up the actions taken on a group's `members`, and on its `kept` rows."""
    in_periods = case.blocks_are_periods
    whole = Decided(*map(np.concatenate, zip(Decided.of(members, taken.actions), kept, strict=True)))
    paid = taken.paid.take(np.isin(taken.paid.rows, members.rows)) if taken.paid else None
    if paid is None or not paid.weight.any():
        return Treatment(whole.shares(members, in_periods), None, {})

    by_class = {}
    if case.log is None and case.seen_weight is None:  # else a row's class, or its being known, follows from the action
        for label in np.unique(paid.actual).tolist():
            by_class[label] = Decided.of(paid.take(paid.actual == label), taken.actions).shares(members, in_periods)
    cost = paid.cost(np.zeros(len(paid.rows), int))
    return Treatment(whole.shares(members, in_periods), cost, {label: of for label, of in by_class.items() if of})
