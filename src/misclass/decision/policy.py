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
from misclass.decision.allocation.constraints import all_hold, compute_charges
from misclass.decision.allocation.signed_prices import SignedConstraint
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, true_shares
from misclass.decision.costs.matrix import CostMatrix, CostsLike, action_labels, as_costs
from misclass.decision.costs.reversals import Reversals
from misclass.decision.exploring import Decisions, as_explored_share, draw, make_room, uniform_chances
from misclass.decision.limits import Limit, LimitsLike, as_limits, require_actions, with_rate
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.feasibility import terms_in_words, unmet_error
from misclass.decision.requirements.prices import (
    as_constraint,
    find_joint_prices,
    leaving_room_for,
    requirement_charges,
)
from misclass.decision.requirements.requirement import Requirement, require_known_names
from misclass.decision.rules.enforcement import enforce, forbidden_by, require_no_renaming
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.single_action import price_all_or_nothing, price_single_action, without_priced_out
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

    losses: Array  # [row, action]: what the rule minimises, with the requirements' charges; infinite where forbidden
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
    never : tuple of HardRule
        No row gets an action that one of them forbids.
    requirements : tuple of Requirement
        What the actions must reach on average.
    requirement_prices : ndarray of shape (n_requirements,), optional
        Hold the requirements. `priced` finds them.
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

    # Choosing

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
        if frame is None or not self.reads_row_costs:
            return self.settle(self.stakes(scores, frame))
        slices = self.costs.slices(len(frame))
        if len(slices) == 1:
            return self.settle(self.stakes(scores, frame))
        parts = [self.stakes(scores[rows], frame.iloc[rows]) for rows in slices]
        return self.settle(Stakes.concatenate(parts))

    def stakes(self, scores: Array, frame: pd.DataFrame | None = None, table: Array | None = None) -> Stakes:
        """Do the part of `choose` that looks at one row at a time. A `table` takes the place of the rows' costs."""
        stakes = self._stakes_without_rules(scores, frame, table)
        if not self.never:
            return stakes
        assert frame is not None, "hard rules need the rows"
        forbidden = enforce(self.never, frame, self.actions)
        kept = np.where(forbidden[np.arange(len(scores)), stakes.kept], OPEN, stakes.kept)  # the model decides those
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
        """Give what the requirements add to the losses. While exploring, their prices make up for the draws."""
        prices = (self if self.explore is None else self._room_at_prices[1]).requirement_prices
        assert prices is not None
        return requirement_charges(self.requirements, prices, probabilities, self.classes, self.actions)

    def _stakes_of(self, rows: PricingRows, table: Array | None = None) -> Stakes:
        """Give the stakes of pricing rows, which are all open, before any price."""
        unpriced = replace(self, todays_rule=None, never=(), requirement_prices=None)
        stakes = unpriced.stakes(rows.scores, rows.frame(self.columns), table)
        forbidden = forbidden_by(self.never, rows.binding(self.never), self.actions)
        return stakes._replace(losses=np.where(forbidden, np.inf, stakes.losses))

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
        if self.rule is Rule.MEAN_RISK:
            prices = self.prices
            if prices is None:
                prices = price_all_or_nothing(constraints, np.ones(len(stakes.losses)), self.allowed(stakes))
            actions = choose_cheapest(without_priced_out(stakes.losses, constraints, prices), order)
            if self.prices is not None or all_hold(constraints, actions):
                return actions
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

    def _infeasible_error(self, is_required: bool = False) -> MisclassError:
        if is_required:
            return unmet_error([*self.requirements, *self.limits, *self.never])
        if self.never:
            return MisclassError(
                f"It is impossible to hold {terms_in_words([*self.limits, *self.never])}: the rules leave some rows "
                "only actions that are full. Raise a limit, or narrow a rule."
            )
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
        return np.isfinite(stakes.losses)

    @cached_property
    def _room_at_prices(self) -> tuple[Array, "Policy"]:
        """Give the actions that may be drawn, and the policy whose prices leave room for that on average."""
        rows, share = self.pricing_rows, self.explore or 0.0
        if rows is None or not (self.limits or self.requirements):
            return np.ones(len(self.actions), bool), self
        stakes = self._stakes_of(rows)
        weight = rows.true_weight(self.base_rates) / rows.weight.sum()
        rates = [limit.rate or 0.0 for limit in self.limits]
        is_open, reserved = make_room(share, self.allowed(stakes), self._build_constraints(stakes.use, rates), weight)
        if share in (0, 1):
            return is_open, self
        limits = tuple(map(with_rate, self.limits, (rates - reserved) / (1 - share)))
        drawn = uniform_chances(self.allowed(stakes) & is_open)
        try:
            return is_open, self.at_prices(replace(self, limits=limits).prices_on(rows, drawn=drawn))
        except MisclassError:  # which would name the tightened limits
            terms = terms_in_words([*self.requirements, *self.limits, *self.never])
            raise MisclassError(f"The model cannot explore so many rows and keep to {terms}. Explore less.") from None

    # Deriving other policies

    def exploring(self, explore: float | str | None) -> Self:
        """Give the policy that explores this share of the rows, such as ``"2%"``. None keeps what there is."""
        if explore is None:
            return self
        policy = replace(self, explore=as_explored_share(explore))
        if policy.requirements:
            _ = policy._room_at_prices  # noqa: SLF001  (a server must refuse them at its start)
        return policy

    def priced(self, limits: list[Limit], rows: PricingRows, table: Array | None = None) -> Self:
        """Give the policy that decides each row alone, at prices that hold limits and requirements on `rows`."""
        unpriced = self.with_limits([]).with_limits(limits)
        return replace(unpriced, pricing_rows=rows).at_prices(unpriced.prices_on(rows, table))

    def at_prices(self, prices: Array) -> Self:
        """Give the policy with the prices that `prices_on` gave."""
        of_limits, of_requirements = np.split(prices, [len(self.limits)])
        return replace(self, prices=of_limits, requirement_prices=of_requirements if self.requirements else None)

    def prices_on(self, rows: PricingRows, table: Array | None = None, drawn: Array | None = None) -> Array:
        """Find the prices of the limits, followed by those of the requirements, at which all hold on these rows.

        A `table` takes the place of the rows' costs. `drawn` gives an explored row's chance of each action.
        """
        stakes = self._stakes_of(rows, table)
        weight = rows.true_weight(self.base_rates)
        mean_uses = np.average(stakes.use, axis=0, weights=weight)
        rates = map(partial(room_per_open_row, self.todays_rule), self.limits, mean_uses)
        capacities = [rate * weight.sum() for rate in rates]
        constraints = self._build_constraints(stakes.use, capacities)
        required = self._required_on(rows)
        if drawn is not None:
            required = [leaving_room_for(drawn, self.explore or 0, constraint, weight) for constraint in required]
        if self.rule is Rule.MEAN_RISK:
            return price_single_action(stakes.losses, constraints, required, weight, self.preference())
        try:
            if required:
                return find_joint_prices(stakes.losses, constraints, required, weight, self.preference())
            return find_prices(stakes.losses, constraints, weight, self.preference())
        except InfeasibleError:
            raise self._infeasible_error(is_required=bool(required)) from None

    def _required_on(self, rows: PricingRows) -> list[SignedConstraint]:
        of_rows = self.corrected(rows.scores), rows.actual, rows.true_weight(self.base_rates)
        return [
            as_constraint(each, *of_rows, self.classes, self.actions, self.todays_rule) for each in self.requirements
        ]

    def meets_requirements(self) -> bool:
        """Tell whether the requirements hold on the pricing rows. Only a single action may fail to."""
        rows = self.pricing_rows
        if rows is None or self.requirement_prices is None:
            return not self.requirements
        stakes = self._stakes_of(rows)
        actions = self.settle(stakes._replace(losses=stakes.losses + self._charges(self.corrected(rows.scores))))
        return all(each.excess(actions, rows.true_weight(self.base_rates)) <= 0 for each in self._required_on(rows))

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
        rows = self.pricing_rows
        if limits is None:
            if policy is self or rows is None or not (policy.limits or policy.requirements):
                return policy
            return policy.priced(list(policy.limits), rows)

        exact = policy.with_limits(as_limits(limits))
        if rows is None or not exact.requirements:
            return exact
        if not exact.limits:
            return policy.priced([], rows)
        # The requirements' prices depend on the limits. Those that the rows cannot price count as the model's own.
        limits = [limit for limit in exact.limits if limit.rate is not None and rows.has(limit.columns)]
        unknown = [limit.action for limit in exact.limits if limit not in limits]
        limits += [limit for limit in policy.limits if _is_among(limit.action, unknown)]
        return replace(exact, requirement_prices=policy.priced(limits, rows).requirement_prices)

    def unconstrained(self) -> Self:
        """Give the policy that goes by the costs alone."""
        return replace(self.with_limits([]), never=(), requirements=(), requirement_prices=None)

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
        new_actions = action_labels(new_costs, self.classes)
        require_no_renaming(self.never, self.actions, new_actions)
        require_known_names(self.requirements, self.classes, new_actions, self.is_uplift)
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
