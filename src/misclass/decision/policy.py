"""The one step from probabilities to actions."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import is_among
from misclass.decision import arithmetic
from misclass.decision.allocation import InfeasibleError, find_prices
from misclass.decision.allocation.signed_prices import SignedConstraint
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, true_shares
from misclass.decision.choosing import Chooser, Rule, Stakes
from misclass.decision.costs.matrix import CostMatrix, CostsLike, action_labels, as_costs
from misclass.decision.exploring import Decisions, as_explored_share, draw, make_room, uniform_chances
from misclass.decision.limits import Limit, LimitsLike, as_limits, require_actions, with_rate
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.feasibility import terms_in_words, unmet_error
from misclass.decision.requirements.prices import as_constraint, find_joint_prices, leaving_room_for
from misclass.decision.requirements.requirement import require_known_names
from misclass.decision.rules.enforcement import forbidden_by, require_no_renaming
from misclass.decision.single_action import price_single_action
from misclass.decision.todays_rule import room_per_open_row
from misclass.errors import MisclassError, listing


@dataclass(frozen=True, eq=False)
class Policy(Chooser):
    """Turns a model's probabilities into actions. Nothing else does.

    Beyond what a `Chooser` does, it explores, finds the prices, and adapts to other costs, limits and base rates.

    Attributes
    ----------
    pricing_rows : PricingRows, optional
        What the prices were found on, to find them again for other costs or base rates.
    explore : float, optional
        The share of the rows to which `decide` gives a random action.
    """

    pricing_rows: PricingRows | None = None
    explore: float | None = None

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

    def _charges(self, probabilities: Array) -> Array:
        """While exploring, the requirements' prices make up for the draws."""
        priced = self if self.explore is None else self._room_at_prices[1]
        return Chooser._charges(priced, probabilities)  # noqa: SLF001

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
            _ = policy._room_at_prices  # noqa: SLF001  (computed now, so that a server refuses at its start)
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
            if required:
                raise unmet_error([*self.requirements, *self.limits, *self.never]) from None
            raise self._infeasible_error() from None

    def _stakes_of(self, rows: PricingRows, table: Array | None = None) -> Stakes:
        """Give the stakes of pricing rows, which are all open, before any price."""
        no_charge = np.zeros(len(self.limits))  # None would stand for limits that hold in a batch
        unpriced = replace(self, todays_rule=None, never=(), prices=no_charge, requirement_prices=None)
        stakes = unpriced.stakes(rows.scores, rows.frame(self.columns), table)
        forbidden = forbidden_by(self.never, rows.binding(self.never), self.actions)
        return stakes._replace(losses=np.where(forbidden, np.inf, stakes.losses))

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
        # The requirements' prices depend on the limits. Where the rows cannot price a limit, the model's own stands in.
        limits = [limit for limit in exact.limits if limit.rate is not None and rows.has(limit.columns)]
        unknown = [limit.action for limit in exact.limits if limit not in limits]
        limits += [limit for limit in policy.limits if is_among(limit.action, unknown)]
        return replace(exact, requirement_prices=policy.priced(limits, rows).requirement_prices)

    def unconstrained(self) -> Self:
        """Give the policy that goes by the costs alone."""
        return replace(self.with_limits([]), never=(), requirements=(), requirement_prices=None)

    def with_limits(self, limits: list[Limit]) -> Self:
        """Give the policy that holds limits exactly. They replace those on the same actions; [] lifts all."""
        if limits:
            replaced = [limit.action for limit in limits]
            limits = [limit for limit in self.limits if not is_among(limit.action, replaced)] + limits
        require_actions(limits, self.costs.actions)
        # A class that the model never saw is never its answer, so a limit on it holds anyway.
        in_force = [limit for limit in limits if is_among(limit.action, self.actions)]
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
        stays = np.array([is_among(limit.action, new_costs.actions) for limit in self.limits], bool)
        limits, prices = tuple(compress(self.limits, stays)), None if self.prices is None else self.prices[stays]
        mean_costs = self._mean_costs_under(new_costs)
        return replace(self, costs=new_costs, mean_costs=mean_costs, limits=limits, prices=prices)

    def read_costs(self, costs: CostsLike) -> CostMatrix:
        """Put other costs in the order of these. With uplift, they may have no action that the model never saw."""
        new_costs = as_costs(costs, self.classes, is_uplift=self.is_uplift).in_order_of(self.costs)
        actions = new_costs.action_names(self.classes)
        if self.tried is not None and (untried := [name for name in actions if not is_among(name, self.tried)]):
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


def _refit_error(what: str) -> MisclassError:
    return MisclassError(
        f"This model needs a refit for these {what}, because it learned from its own. Fit it again, or use auto or a "
        f"min-risk method, which take any new {what}."
    )
