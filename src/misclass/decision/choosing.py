"""Choosing actions from probabilities, by the costs, the rules, and the limits or their prices."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array, normalise
from misclass._utils.names import positions
from misclass.decision import arithmetic
from misclass.decision.allocation import (
    Constraint,
    InfeasibleError,
    allocate,
    choose_at_prices,
    choose_cheapest,
)
from misclass.decision.allocation.constraints import compute_charges
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.costs.reversals import Reversals
from misclass.decision.limits import Limit
from misclass.decision.requirements.feasibility import terms_in_words
from misclass.decision.requirements.prices import requirement_charges
from misclass.decision.requirements.requirement import Requirement
from misclass.decision.rules.enforcement import enforce
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.single_action import rank_by_row_costs, without_priced_out
from misclass.decision.todays_rule import OPEN, TodaysRule
from misclass.errors import MisclassError, listing

_CANCELLED = 1e-12  # as a share of the terms of a sum


class Rule(Enum):
    """When the costs enter a method."""

    MINIMUM_RISK = "at the decision, row by row"
    MEAN_RISK = "at the decision, as class means"
    MOVED = "at the decision, as a factor for each class"
    BLIND = "never"
    TRAINED = "in training"

    @property
    def takes_other_actions(self) -> bool:
        """Whether it can choose among actions that are not classes."""
        return self not in (Rule.MOVED, Rule.TRAINED)


class Stakes(NamedTuple):
    """What a policy needs to know of some rows to decide them: each action's loss, and each limit's use."""

    losses: Array  # [row, action]: what the rule minimises, with the requirements' charges; infinite where forbidden
    use: Array  # [row, limit]: what the row would use of each limit
    kept: Array  # [row]: today's action where the row keeps it, and else `OPEN`

    @classmethod
    def concatenate(cls, parts: Iterable["Stakes"]) -> "Stakes":
        """Put the stakes of several batches end to end."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Chooser:
    """The part of a `Policy` that chooses each row's action, at prices that are given.

    Attributes
    ----------
    rule : Rule
        How the costs enter.
    costs : CostMatrix
        The costs by name.
    classes : ndarray of shape (n_classes,)
        The labels, in the order of the probabilities.
    mean_costs : ndarray of shape (n_classes, n_actions)
        The costs' class means over the training rows.
    priors : ndarray of shape (n_classes,)
        The classes' shares of the training rows.
    base_rates : ndarray of shape (n_classes,), optional
        Their true shares, to which the probabilities are corrected.
    limits : tuple of Limit
        On the actions.
    prices : ndarray of shape (n_limits,), optional
        With them each row is decided alone. Without them the limits hold exactly in each batch.
    todays_rule : TodaysRule, optional
        Says which rows keep today's action, whatever their probabilities.
    given_class_costs : ndarray of shape (n_classes,), optional
        Decide ties in place of the class costs that follow from `mean_costs`.
    tried : ndarray of shape (n_tried,), optional
        Given where the action changes the outcome: the actions under which the model gives its probabilities.
    never : tuple of HardRule
        No row gets an action that one of them forbids.
    requirements : tuple of Requirement
        What the actions must reach on average.
    requirement_prices : ndarray of shape (n_requirements,), optional
        Hold the requirements.
    """

    rule: Rule
    costs: CostMatrix
    classes: Array
    mean_costs: Array
    priors: Array
    base_rates: Array | None = None
    limits: tuple[Limit, ...] = ()
    prices: Array | None = None
    todays_rule: TodaysRule | None = None
    given_class_costs: Array | None = None
    tried: Array | None = None
    never: tuple[HardRule, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    requirement_prices: Array | None = None

    @cached_property
    def actions(self) -> Array:
        """The labels of the actions, which `choose` numbers."""
        return action_labels(self.costs, self.classes)

    @property
    def columns(self) -> list[str]:
        """The columns that the costs and the limits use."""
        spend_columns = [name for limit in self.limits for name in limit.columns]
        return list(dict.fromkeys(self.costs.columns + spend_columns))

    @property
    def is_uplift(self) -> bool:
        """Whether probabilities are indexed `[row, class, action]`, since the action changes the outcome."""
        return self.tried is not None

    @property
    def needs_whole_batch(self) -> bool:
        """Whether a row's action depends on the other rows."""
        return bool(self.limits) and self.prices is None

    def table(self, frame: pd.DataFrame | None) -> Array:
        """Give these rows' costs as `[row, class, action]`."""
        return self.costs.to_array(self.classes, frame)

    def reversals(self) -> Reversals:
        """Start counting the rows whose values turn these costs around."""
        return Reversals(self.costs, self.classes, self.is_uplift)

    def corrected(self, probabilities: Array) -> Array:
        """Move a model's probabilities to the classes' true shares, and to the actions of these costs."""
        if self.tried is not None:
            probabilities = probabilities[:, :, positions(self.actions, self.tried)]
        if self.base_rates is None or self.rule is Rule.TRAINED:  # such a method weighted its training rows instead
            return probabilities
        if self.is_uplift:
            moved = probabilities * (self.base_rates / self.priors)[:, None]
            return moved / moved.sum(axis=1, keepdims=True)
        return normalise(probabilities * (self.base_rates / self.priors))

    def moved(self, probabilities: Array) -> Array:
        """Apply threshold-moving: multiply each output by its class's cost, and renormalise."""
        return normalise(probabilities * arithmetic.class_costs(self.mean_costs))

    def choose(self, scores: Array, frame: pd.DataFrame | None = None) -> Array:
        """Choose each row's action.

        Parameters
        ----------
        scores : ndarray of shape (n_rows, n_classes)
            The model's probabilities, not yet `corrected`; or its outputs, if it was trained on the costs.
        frame : DataFrame, optional
            The rows. Only hard rules, today's rule and formulas need them.

        Returns
        -------
        ndarray of shape (n_rows,)
            Indices into `actions`.
        """
        if frame is None or not self.reads_row_costs or len(slices := self.costs.slices(len(frame))) == 1:
            return self.settle(self.stakes(scores, frame))
        parts = [self.stakes(scores[rows], frame.iloc[rows]) for rows in slices]
        return self.settle(Stakes.concatenate(parts))

    def stakes(self, scores: Array, frame: pd.DataFrame | None = None, table: Array | None = None) -> Stakes:
        """Do the part of `choose` that looks at one row at a time. A `table` takes the place of the rows' costs."""
        stakes = self._stakes_without_rules(scores, frame, table)
        if self.never:
            stakes = self._with_rules(stakes, frame)
        if self.rule is Rule.MEAN_RISK and self.needs_whole_batch and self.costs.columns:
            table = self.table(frame) if table is None else table
            beyond_mean = arithmetic.expected(self.corrected(scores), table - self.mean_costs)
            return stakes._replace(losses=rank_by_row_costs(stakes.losses, beyond_mean, self.preference()))
        return stakes

    def _with_rules(self, stakes: Stakes, frame: pd.DataFrame | None) -> Stakes:
        assert frame is not None, "hard rules need the rows"
        forbidden = enforce(self.never, frame, self.actions)
        kept = np.where(forbidden[np.arange(len(frame)), stakes.kept], OPEN, stakes.kept)  # the model decides those
        return Stakes(np.where(forbidden, np.inf, stakes.losses), stakes.use, kept)

    def _stakes_without_rules(self, scores: Array, frame: pd.DataFrame | None, table: Array | None) -> Stakes:
        use = np.empty((len(scores), len(self.limits)))
        for limit_index, limit in enumerate(self.limits):
            use[:, limit_index] = limit.use(frame)
        if table is None:
            table = self.table(frame) if self.reads_row_costs else self.mean_costs[None]
        kept = np.full(len(scores), OPEN)
        if self.todays_rule is not None and frame is not None:
            kept = self.todays_rule.kept_actions(frame, self.actions)
        corrected = self.corrected(scores)
        losses = self._compute_losses(corrected, table)
        return Stakes(losses if self.requirement_prices is None else losses + self._charges(corrected), use, kept)

    def _charges(self, probabilities: Array) -> Array:
        """Give what the requirements add to the losses."""
        assert self.requirement_prices is not None
        return requirement_charges(
            self.requirements, self.requirement_prices, probabilities, self.classes, self.actions
        )

    def allowed(self, stakes: Stakes) -> Array:
        """Say, as `[row, action]`, what each row may get, limits aside."""
        return np.isfinite(stakes.losses)

    def settle(self, stakes: Stakes) -> Array:
        """Do the rest of `choose`: give each row the action with the least loss that the limits allow."""
        return self._settle_within(stakes, [limit.capacity(len(stakes.losses)) for limit in self.limits])

    def _settle_within(self, stakes: Stakes, capacities: list[float]) -> Array:
        is_open = stakes.kept == OPEN
        if is_open.all():
            return self._settle_open_rows(stakes, capacities)

        left = self._left_by_kept_rows(stakes, capacities)
        if self.needs_whole_batch and min(left) < 0:
            raise MisclassError(
                f"The rows that keep today's action already exceed the limit {self.limits[np.argmin(left)]}. Raise it."
            )
        actions = stakes.kept.copy()
        if is_open.any():
            actions[is_open] = self._settle_open_rows(Stakes(*(values[is_open] for values in stakes)), left)
        return actions

    def _left_by_kept_rows(self, stakes: Stakes, capacities: list[float]) -> list[float]:
        constraints = self._build_constraints(stakes.use, capacities)
        return [capacity - use[stakes.kept == action].sum() for action, use, capacity in constraints]

    def _settle_open_rows(self, stakes: Stakes, capacities: list[float]) -> Array:
        order = self.preference()
        if not self.limits:
            return choose_cheapest(stakes.losses, order)
        constraints = self._build_constraints(stakes.use, capacities)
        if self.rule is Rule.MEAN_RISK and self.prices is not None:
            return choose_cheapest(without_priced_out(stakes.losses, constraints, self.prices), order)
        try:
            if self.prices is not None:
                return choose_at_prices(stakes.losses, constraints, self.prices, order)
            return allocate(stakes.losses, constraints, order)
        except InfeasibleError:
            raise self._infeasible_error() from None

    def priced_losses(self, stakes: Stakes) -> Array:
        """Give the losses with what the limits' prices add to them, of which a row that is alone takes the least."""
        if self.prices is None:
            return stakes.losses
        constraints = self._build_constraints(stakes.use, [np.inf] * len(self.limits))
        return stakes.losses + compute_charges(self.prices, constraints, stakes.losses.shape)

    def preference(self) -> Array:
        """Give the order in which actions win ties: the costliest class, then the rarest, then others by name."""
        n_class_answers = len(self.actions) - len(self.costs.other_actions)
        others = n_class_answers + np.argsort(self.costs.other_actions)
        if not n_class_answers:
            return others
        class_costs = self.given_class_costs
        if class_costs is None:
            class_costs = arithmetic.class_costs(self.mean_costs[:, :n_class_answers])
        return np.append(np.lexsort((self.priors, -class_costs)), others)

    @property
    def reads_row_costs(self) -> bool:
        """Whether the rule looks at each row's own costs."""
        return self.rule is Rule.MINIMUM_RISK or (self.rule is Rule.BLIND and bool(self.costs.other_actions))

    def _compute_losses(self, scores: Array, table: Array) -> Array:
        match self.rule:
            case Rule.MINIMUM_RISK:
                return _compute_risks(scores, table)
            case Rule.MEAN_RISK:
                return _compute_risks(scores, self.mean_costs[None])
            case Rule.MOVED:
                return -self.moved(scores)
            case Rule.BLIND if self.costs.other_actions:
                likeliest = choose_cheapest(-scores, np.argsort(self.priors, kind="stable"))
                return arithmetic.given_class(table, likeliest)
        return -scores

    def _build_constraints(self, use: Array, capacities: list[float]) -> list[Constraint]:
        actions = positions([limit.action for limit in self.limits], self.actions)
        return [Constraint(*fields) for fields in zip(actions, use.T, capacities, strict=True)]

    def _infeasible_error(self) -> MisclassError:
        if self.never:
            return MisclassError(
                f"It is impossible to hold {terms_in_words([*self.limits, *self.never])}: the rules leave some rows "
                "only actions that are full. Raise a limit, or narrow a rule."
            )
        return MisclassError(
            f"The limits {listing(self.limits)} cannot all hold: every row needs an action, and together they leave "
            "too little room. Raise one, or leave one action without a limit."
        )


def _compute_risks(probabilities: Array, table: Array) -> Array:
    """Give the expected costs. Where gains and costs cancel, give exactly 0, so that rounding decides no tie."""
    risks = arithmetic.expected(probabilities, table)
    if table.min(initial=0) < 0:
        risks[np.abs(risks) < _CANCELLED * arithmetic.expected(np.abs(probabilities), np.abs(table))] = 0
    return risks
