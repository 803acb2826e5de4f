"""A dataset under its costs, which is what `compare`, `evaluate` and the champion price actions on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import positions, text_of
from misclass.data.dataset import Dataset
from misclass.data.roles import number_actions
from misclass.decision.action_log import ActionLog
from misclass.decision.arithmetic import class_means
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.ledger import Ledger
from misclass.decision.limits import Limit
from misclass.decision.policy import Policy
from misclass.decision.requirements.reach import estimate_reach
from misclass.decision.requirements.requirement import Requirement
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import room_per_open_row
from misclass.decision.uplift_ledger import AS_TAKEN, UpliftLedger
from misclass.stats.intervals import Estimate, blocks_of
from misclass.workflows.logged_actions import find_explored


@dataclass(frozen=True, eq=False)
class Case:
    """Rows, and what each action costs on them.

    Attributes
    ----------
    data : Dataset
        The rows.
    costs : CostMatrix
        The costs by name.
    classes : ndarray of shape (n_classes,)
        The labels.
    actual : ndarray of shape (n_rows,)
        Each row's class as an index into `classes`, or -1 if it has no outcome.
    blocks : ndarray of shape (n_rows,) or None
        Rows with the same number are one piece of evidence.
    limits : tuple of Limit
        On the actions.
    base_rates : dict of str to float, optional
        The true shares that the user gave. The dataset's `test_weight` has them already.
    log : ActionLog, optional
        Given where the action changes the outcome.
    seen_weight : ndarray of shape (n_rows,), optional
        How much each row with an outcome counts, if it also stands for rows of the case that have none.
    never : tuple of HardRule
        The hard rules of a comparison.
    requirements : tuple of Requirement
        What its methods must reach.
    barred_share : float
        Of the rows of an explored log, the share for which none stands, since the hard rules hide their outcomes.
    """

    data: Dataset
    costs: CostMatrix
    classes: Array
    actual: Array
    blocks: Array | None
    limits: tuple[Limit, ...] = ()
    base_rates: dict[str, float] | None = None
    log: ActionLog | None = None
    seen_weight: Array | None = None
    never: tuple[HardRule, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    barred_share: float = 0.0

    @cached_property
    def ledger(self) -> Ledger:
        """Each row's cost under each action. Only rows with an outcome may be priced on it."""
        ledger = Ledger.of_outcomes(self.table, self.actual, self.weight, self.blocks)
        if self.log is not None:
            return UpliftLedger.of_log(self.log, ledger)
        return replace(ledger, is_explored=find_explored(self.data.stands_for))

    def seen(self, rows: Array | bool = True) -> Ledger:
        """Give the ledger of the rows that have an outcome, among those that a mask selects."""
        return replace(self.ledger, weight=self.evidence_weight).take(self.is_labelled & rows)

    @cached_property
    def table(self) -> Array:
        """The rows' costs as `[row, class, action]`."""
        return self.costs.to_array(self.classes, self.data.X)

    @cached_property
    def actions(self) -> Array:
        """The labels of the actions."""
        return action_labels(self.costs, self.classes)

    @cached_property
    def current(self) -> Array | None:
        """Today's action for each row as a number, if it is known. In a log it may just be `AS_TAKEN`."""
        if self.data.baseline is None:
            return None
        current = number_actions(self.data.baseline, self.actions)
        is_as_taken = self.log is not None and np.array_equal(current, self.taken)
        return np.full(len(current), AS_TAKEN) if is_as_taken else current

    @cached_property
    def taken(self) -> Any:
        """The action that each row got as a number; None if that is not known."""
        return None if self.data.taken is None else number_actions(self.data.taken, self.actions)

    @cached_property
    def blocks_are_periods(self) -> bool:
        """Whether the `blocks` are stretches of time, and not groups."""
        groups = blocks_of(self.data.groups, None)
        return self.blocks is not None and (groups is None or not np.array_equal(self.blocks, groups))

    @property
    def formula_columns(self) -> list[str]:
        """The columns that the costs and the limits read, as their formulas spell them."""
        return [*self.costs.columns, *(name for limit in self.limits for name in limit.columns)]

    @property
    def weight(self) -> Array:
        """How much each row counts in the evidence."""
        return np.ones(len(self.data)) if self.data.test_weight is None else self.data.test_weight

    @property
    def evidence_weight(self) -> Array:
        """The same, where only the rows with an outcome are looked at."""
        return self.weight if self.seen_weight is None else self.seen_weight

    @property
    def is_labelled(self) -> Array:
        """Which rows have an outcome."""
        return self.actual >= 0

    @property
    def class_shares(self) -> Array:
        """Each class's share of the rows that have an outcome."""
        labelled = self.is_labelled
        class_weights = np.bincount(self.actual[labelled], self.evidence_weight[labelled], len(self.classes))
        return class_weights / (class_weights.sum() or 1)

    @cached_property
    def mean_costs(self) -> Array:
        """The costs' class means."""
        return class_means(self.table, self.actual, self.weight)

    @property
    def open_share(self) -> float:
        """The share of the table as it was given that the model decides. The other rows keep today's action."""
        return 1.0 if self.data.todays_rule is None else self.data.todays_rule.open_share

    def shares_of_whole_table(self, shares: Array) -> Array:
        """Add the rows that keep today's action to the actions' shares of these rows."""
        kept = {} if self.data.todays_rule is None else self.data.todays_rule.kept_shares
        numbers = np.array(positions(kept, self.actions), int)
        return self.open_share * shares + np.bincount(numbers, list(kept.values()), len(shares))

    def use_per_row(self, limit: Limit, ledger: Ledger, answers: Array) -> Estimate:
        """Estimate how much of a limit the whole table uses per row, given the answers to a ledger's rows."""
        use = self.use_of(limit)
        by_kept_rows = self.shares_of_whole_table(np.zeros(len(self.actions))) @ np.average(use, 0, self.weight)
        estimate = ledger.with_figures(use[ledger.rows]).cost(ledger.actions_of(answers)).times(self.open_share)
        return Estimate(*(float(end + by_kept_rows) for end in estimate))

    def reach(self, requirement: Requirement, ledger: Ledger, answers: Array) -> Estimate | None:
        """Estimate a requirement's figure from the answers to a ledger's rows; None if it is a share of no rows."""
        estimate = estimate_reach(requirement, ledger, answers, self.classes, self.actions, self.blocks_are_periods)
        if estimate is None or requirement.label is not None:
            return estimate
        [action] = positions([requirement.action], self.actions)  # the rows that keep today's action count too
        by_kept_rows = self.shares_of_whole_table(np.zeros(len(self.actions)))[action]
        return Estimate(*(float(self.open_share * end + by_kept_rows) for end in estimate))

    def by_class(self, values: Array) -> dict[str, float]:
        """Name a figure for each class."""
        return dict(zip(map(text_of, self.classes), values.tolist(), strict=True))

    def by_action(self, values: Array) -> dict[str, float]:
        """Name a figure for each action."""
        return dict(zip(map(text_of, self.actions), values.tolist(), strict=True))

    def use_of(self, limit: Limit) -> Array:
        """Give what each row would use of a limit under each action."""
        [action] = positions([limit.action], self.actions)
        return np.outer(limit.use(self.data.X), np.arange(len(self.actions)) == action)

    def open_actions(self, limits: tuple[Limit, ...]) -> Array:
        """List the actions that these limits would allow for every row."""
        is_open = np.ones(len(self.actions), bool)
        for limit in limits:
            mean_use = np.average(self.use_of(limit), axis=0, weights=self.weight)
            is_open &= mean_use <= room_per_open_row(self.data.todays_rule, limit, mean_use.max()) * (1 + 1e-12)
        return np.flatnonzero(is_open)

    def cheapest_constant(self, ledger: Ledger, candidates: Array, policy: Policy) -> tuple[int, Array] | None:
        """Find the single action that costs least on a ledger's rows, and give it with its answers.

        Where one of the policy's rules forbids it, a row gets the next cheapest.
        None if no candidate meets the policy's requirements.
        """
        forbidden = forbidden_actions(policy.never, self.data.X, self.actions)[ledger.rows]
        is_candidate = np.isin(np.arange(len(self.actions)), candidates)
        ranking = np.lexsort((ledger.weight @ ledger.costs, ~is_candidate))
        next_cheapest = ranking[forbidden[:, ranking].argmin(axis=1)]
        answers = {int(action): np.where(forbidden[:, action], next_cheapest, action) for action in candidates}

        def meets(action: int, requirement: Requirement) -> bool:
            figure = self.reach(requirement, ledger, answers[action])
            return figure is None or requirement.is_met_by(figure.value)

        eligible = [action for action in answers if all(meets(action, each) for each in policy.requirements)]
        if not eligible:
            return None
        cheapest = min(eligible, key=lambda action: ledger.mean(answers[action]))
        return cheapest, answers[cheapest]
