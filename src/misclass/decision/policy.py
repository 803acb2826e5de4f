"""The one step from probabilities to actions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array, normalise
from misclass._utils.names import NOT_FOUND, positions
from misclass.decision import arithmetic
from misclass.decision.allocation import (
    Constraint,
    InfeasibleError,
    allocate,
    choose_at_prices,
    choose_cheapest,
    find_prices,
)
from misclass.decision.allocation.constraints import compute_charges
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, true_shares
from misclass.decision.costs.matrix import CostMatrix, CostsLike, action_labels, as_costs
from misclass.decision.costs.reversals import Reversals
from misclass.decision.exploring import Decisions, as_explored_share, draw, make_room
from misclass.decision.limits import Limit, LimitsLike, as_limits, require_actions, with_rate
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.todays_rule import OPEN, TodaysRule, room_per_open_row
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

    losses: Array  # [row, action]: what the rule minimises
    use: Array  # [row, limit]: what the row would use of each limit
    kept: Array  # [row]: today's action where the row keeps it, and else `OPEN`

    @classmethod
    def concatenate(cls, parts: Iterable["Stakes"]) -> "Stakes":
        """Put the stakes of several batches end to end."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Policy:
    """Turns a model's probabilities into actions. Nothing else does.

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
    pricing_rows : PricingRows, optional
        What the prices were found on, to find them again for other costs or base rates.
    todays_rule : TodaysRule, optional
        Says which rows keep today's action, whatever their probabilities.
    given_class_costs : ndarray of shape (n_classes,), optional
        Decide ties in place of the class costs that follow from `mean_costs`.
    tried : ndarray of shape (n_tried,), optional
        Given where the action changes the outcome: the actions under which the model gives its probabilities.
    explore : float, optional
        The share of the rows to which `decide` gives a random action.
    """

    rule: Rule
    costs: CostMatrix
    classes: Array
    mean_costs: Array
    priors: Array
    base_rates: Array | None = None
    limits: tuple[Limit, ...] = ()
    prices: Array | None = None
    pricing_rows: PricingRows | None = None
    todays_rule: TodaysRule | None = None
    given_class_costs: Array | None = None
    tried: Array | None = None
    explore: float | None = None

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

    # Choosing

    def choose(self, scores: Array, frame: pd.DataFrame | None = None) -> Array:
        """Choose each row's action.

        Parameters
        ----------
        scores : ndarray of shape (n_rows, n_classes)
            The model's probabilities, not yet `corrected`; or its outputs, if it was trained on the costs.
        frame : DataFrame, optional
            The rows. Only formulas that the rule or a limit looks at need them.

        Returns
        -------
        ndarray of shape (n_rows,)
            Indices into `actions`.
        """
        if frame is None or not self.reads_row_costs:
            return self.settle(self.stakes(scores, frame))
        slices = self.costs.slices(len(frame))
        if len(slices) == 1:
            return self.settle(self.stakes(scores, frame))
        parts = [self.stakes(scores[rows], frame.iloc[rows]) for rows in slices]
        return self.settle(Stakes.concatenate(parts))

    def stakes(self, scores: Array, frame: pd.DataFrame | None = None, table: Array | None = None) -> Stakes:
        """Do the part of `choose` that looks at one row at a time. A `table` takes the place of the rows' costs."""
        use = np.empty((len(scores), len(self.limits)))
        for limit_index, limit in enumerate(self.limits):
            use[:, limit_index] = limit.use(frame)
        if table is None:
            table = self.table(frame) if self.reads_row_costs else self.mean_costs[None]
        kept = np.full(len(scores), OPEN)
        if self.todays_rule is not None and frame is not None:
            kept = self.todays_rule.kept_actions(frame, self.actions)
        return Stakes(self._compute_losses(self.corrected(scores), table), use, kept)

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
        if self.prices is not None:
            return choose_at_prices(stakes.losses, constraints, self.prices, order)
        if self.rule is Rule.MEAN_RISK:
            prices = self._price_all_or_nothing(constraints, np.ones(len(stakes.losses)))
            return choose_at_prices(stakes.losses, constraints, prices, order)
        try:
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

    def _price_all_or_nothing(self, constraints: list[Constraint], weight: Array) -> Array:
        """Price out the actions that cannot be given to all rows, since this rule gives all the same one."""
        is_short = np.array([weight @ use > capacity * (1 + 1e-12) for _, use, capacity in constraints])
        shut_out = {constraint.action for constraint, short in zip(constraints, is_short, strict=True) if short}
        if len(shut_out) == len(self.actions):
            raise MisclassError("No single action may be given to all rows. Leave one action without a limit.")
        return np.where(is_short, np.inf, 0.0)

    def _infeasible_error(self) -> MisclassError:
        return MisclassError(
            f"The limits {listing(self.limits)} cannot all hold: every row needs an action, and together they leave "
            "too little room. Raise one, or leave one action without a limit."
        )

    # Exploring

    def decide(self, stakes: Stakes, rng: np.random.Generator) -> Decisions:
        """`settle` some rows, and then explore, if this policy does. Rows that keep today's action are explored too."""
        usual = self.settle(stakes)
        if self.explore is None:
            return Decisions(usual, usual, usual)

        allowed, must_hold = self.allowed(stakes), []
        if self.needs_whole_batch:
            capacities = [limit.capacity(len(usual)) for limit in self.limits]
            left = self._build_constraints(stakes.use, self._left_by_kept_rows(stakes, capacities))
            is_open, reserved = make_room(self.explore, allowed, left)
            reserved = np.where([limit.budget is None for limit in self.limits], np.ceil(reserved), reserved)
            choices = self._settle_within(stakes, list(capacities - reserved))
            must_hold = self._build_constraints(stakes.use, capacities)
        else:
            is_open, at_higher_prices = self._room_at_prices
            choices = at_higher_prices.settle(stakes)
        actions, chances = draw(choices, allowed & is_open, self.explore, must_hold, rng)
        return Decisions(actions, choices, usual, chances)

    def allowed(self, stakes: Stakes) -> Array:
        """Say, as `[row, action]`, what each row may get at random, limits aside."""
        return np.ones(stakes.losses.shape, bool)

    @cached_property
    def _room_at_prices(self) -> tuple[Array, "Policy"]:
        """Give the actions that may be drawn, and the policy whose prices leave room for that on average."""
        rows, share = self.pricing_rows, self.explore or 0.0
        if rows is None or not self.limits:
            return np.ones(len(self.actions), bool), self
        stakes = replace(self, todays_rule=None).stakes(rows.scores, rows.frame(self.columns))
        weight = rows.true_weight(self.base_rates) / rows.weight.sum()
        rates = [limit.rate or 0.0 for limit in self.limits]
        is_open, reserved = make_room(share, self.allowed(stakes), self._build_constraints(stakes.use, rates), weight)
        if share in (0, 1):
            return is_open, self
        limits = tuple(map(with_rate, self.limits, (rates - reserved) / (1 - share)))
        return is_open, replace(self, prices=replace(self, limits=limits).prices_on(rows))

    # Deriving other policies

    def exploring(self, explore: float | str | None) -> Self:
        """Give the policy that explores this share of the rows, such as ``"2%"``. None keeps what there is."""
        return self if explore is None else replace(self, explore=as_explored_share(explore))

    def priced(self, limits: list[Limit], rows: PricingRows, table: Array | None = None) -> Self:
        """Give the policy that decides each row alone, with prices at which the limits hold on average on `rows`."""
        unpriced = self.with_limits([]).with_limits(limits)
        return replace(unpriced, prices=unpriced.prices_on(rows, table), pricing_rows=rows)

    def prices_on(self, rows: PricingRows, table: Array | None = None) -> Array:
        """Find the prices at which the limits hold on these rows. A `table` takes the place of their costs."""
        stakes = replace(self, todays_rule=None).stakes(rows.scores, rows.frame(self.columns), table)  # all are open
        weight = rows.true_weight(self.base_rates)
        mean_uses = np.average(stakes.use, axis=0, weights=weight)
        rates = map(partial(room_per_open_row, self.todays_rule), self.limits, mean_uses)
        capacities = [rate * weight.sum() for rate in rates]
        constraints = self._build_constraints(stakes.use, capacities)
        if self.rule is Rule.MEAN_RISK:
            return self._price_all_or_nothing(constraints, weight)
        try:
            return find_prices(stakes.losses, constraints, weight, self.preference())
        except InfeasibleError:
            raise self._infeasible_error() from None

    def adapted(
        self, costs: CostsLike | None = None, limits: LimitsLike | None = None, base_rates: BaseRatesLike | None = None
    ) -> Self:
        """Give the policy for the arguments of `decide`. None keeps what there is, and stored prices are renewed.

        Raises
        ------
        MisclassError
            If the model would have been trained otherwise under these costs or base rates.
        """
        policy = self.with_costs(costs).with_base_rates(base_rates)
        if limits is not None:
            return policy.with_limits(as_limits(limits))
        if policy is self or self.pricing_rows is None or not policy.limits:
            return policy
        return policy.priced(list(policy.limits), self.pricing_rows)

    def with_limits(self, limits: list[Limit]) -> Self:
        """Give the policy that holds limits exactly. They replace those on the same actions; [] lifts all."""
        if limits:
            replaced = [limit.action for limit in limits]
            limits = [limit for limit in self.limits if not _is_among(limit.action, replaced)] + limits
        require_actions(limits, self.costs.actions)
        # A class that the model never saw is never its answer, so a limit on it holds anyway.
        in_force = [limit for limit in limits if _is_among(limit.action, self.actions)]
        return replace(self, limits=tuple(in_force), prices=None, pricing_rows=None)

    def with_base_rates(self, base_rates: BaseRatesLike | None) -> Self:
        """Give the policy for other true shares of the classes, not yet priced again."""
        if base_rates is None:
            return self
        shares = true_shares(as_base_rates(base_rates), self.classes, self.priors, self.costs.classes)
        if self.rule is Rule.TRAINED and not np.allclose(shares, self.priors, rtol=1e-9, atol=0):
            raise _refit_error("base rates")
        return replace(self, base_rates=shares)

    def with_costs(self, costs: CostsLike | None) -> Self:
        """Give the policy for other costs, not yet priced again. A limit on an action that they lack is dropped."""
        if costs is None:
            return self
        new_costs = self.read_costs(costs)
        if new_costs == self.costs:
            return self
        require_actions_taken(self.rule, new_costs, "This model")
        limits = tuple(limit for limit in self.limits if _is_among(limit.action, new_costs.actions))
        return replace(self, costs=new_costs, mean_costs=self._mean_costs_under(new_costs), limits=limits)

    def read_costs(self, costs: CostsLike) -> CostMatrix:
        """Put other costs in the order of these. With uplift, they may have no action that the model never saw."""
        new_costs = as_costs(costs, self.classes, is_uplift=self.is_uplift).in_order_of(self.costs)
        actions = new_costs.action_names(self.classes)
        if self.tried is not None and (untried := [name for name in actions if not _is_among(name, self.tried)]):
            raise MisclassError(
                f"The costs have the action {listing(untried)}, which was never taken in the model's training rows. So "
                f"it does not know what that does to the outcome. Keep to {listing(self.tried)}."
            )
        return new_costs

    def _mean_costs_under(self, new_costs: CostMatrix) -> Array:
        if new_costs.columns:
            # Their class means would need the training rows; these rules use the means only to break ties.
            if self.rule not in (Rule.MINIMUM_RISK, Rule.BLIND):
                raise _refit_error("costs")
            shape = (len(self.classes), len(new_costs.action_names(self.classes)))
            return self.mean_costs if shape == self.mean_costs.shape else np.zeros(shape)

        [matrix] = new_costs.to_array(self.classes)
        if self.rule is Rule.MOVED:
            arithmetic.require_positive(arithmetic.class_costs(matrix), self.classes, "Threshold-moving")
        if self.rule is Rule.TRAINED and not self._differs_only_in_unit(matrix):
            raise _refit_error("costs")
        return matrix

    def _differs_only_in_unit(self, matrix: Array) -> bool:
        if self.costs.columns:
            return False
        return np.allclose(arithmetic.unit_free(matrix), arithmetic.unit_free(self.mean_costs), rtol=1e-9, atol=0)


def require_actions_taken(rule: Rule, costs: CostMatrix, method: str) -> None:
    """Refuse actions that are not classes, for a method that can only answer with classes."""
    if costs.other_actions and not rule.takes_other_actions:
        raise MisclassError(
            f"{method} can only answer with classes, and the costs have the actions {listing(costs.other_actions)}. "
            "Use auto or a min-risk method, which take any actions."
        )


def _compute_risks(probabilities: Array, table: Array) -> Array:
    """Give the expected costs. Where gains and costs cancel, give exactly 0, so that rounding decides no tie."""
    risks = arithmetic.expected(probabilities, table)
    if table.min(initial=0) < 0:
        risks[np.abs(risks) < _CANCELLED * arithmetic.expected(np.abs(probabilities), np.abs(table))] = 0
    return risks


def _is_among(action: object, actions: Iterable[object]) -> bool:
    return positions([action], actions) != [NOT_FOUND]


def _refit_error(what: str) -> MisclassError:
    return MisclassError(
        f"This model needs a refit for these {what}, because it learned from its own. Fit it again, or use auto or a "
        f"min-risk method, which take any new {what}."
    )
