"""What each action does on average, and what acting on more and more of the rows gains."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import loose, text_of
from misclass.decision.arithmetic import expected
from misclass.decision.costs.describe import find_cheapest_actions
from misclass.decision.policy import Policy
from misclass.decision.requirements.prices import requirement_charges
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.uplift.validation import UpliftValidation

EXPLORED_SHARE = 0.02  # whose cost is stated
_SHARES = np.array([0, 0.02, 0.05, *np.arange(1, 11) / 10])
_MOST_CLASSES = 6
_NAMES_OF_NOTHING = ("nothing", "none", "no", "n", "0", "control", "holdout", "placebo")


class ActionEffect(NamedTuple):
    """What giving one action to all rows would change, against doing nothing."""

    action: str
    rows: int  # that got it in the log
    saving: Estimate  # per row
    changes: dict[str, Estimate]  # in the classes' shares


@dataclass(frozen=True, eq=False)
class Effects:
    """The figures that only a comparison with uplift has. `policy` is that of the refitted winner."""

    validation: UpliftValidation
    policy: Policy

    @cached_property
    def passive(self) -> int:
        """The action that counts as doing nothing: the one that costs least while the outcome stays the same."""
        case = self.validation.case
        cheapest = find_cheapest_actions(case.mean_costs).tolist()
        is_named = [loose(case.actions[action]).partition(" ")[0] in _NAMES_OF_NOTHING for action in cheapest]
        return cheapest[int(np.argmax(is_named))]

    @property
    def passive_name(self) -> str:
        """Its label."""
        return text_of(self.validation.case.actions[self.passive])

    @cached_property
    def by_action(self) -> list[ActionEffect]:
        """Each other action's mean effect, on the cost and on the shares of the commonest classes."""
        case = self.validation.case
        assert case.log is not None
        ledger = case.ledger if case.data.time is None else case.ledger.in_time_order()
        one_hot = np.eye(len(case.classes))[:, None, :, None].repeat(len(case.actions), axis=3)
        commonest = np.argsort(-case.class_shares, kind="stable")[:_MOST_CLASSES]
        of_classes = {text_of(case.classes[label]): ledger.with_table(one_hot[label]) for label in commonest}

        def effect(action: int) -> ActionEffect:
            assert case.log is not None
            acting, passive = np.full(len(case.data), action), np.full(len(case.data), self.passive)
            changes = {name: of_class.saving(passive, acting) for name, of_class in of_classes.items()}
            n_rows = int((case.log.taken == action).sum())
            return ActionEffect(text_of(case.actions[action]), n_rows, ledger.saving(acting, passive), changes)

        return [effect(action) for action in range(len(case.actions)) if action != self.passive]

    @cached_property
    def _expected_costs(self) -> Array:
        """Of each action for the judged rows, by the models that had not seen them."""
        return expected(self.validation.of_choices("probabilities").astype(float), self.validation.judged.table)

    @cached_property
    def gain_curve(self) -> pd.DataFrame:
        """What is gained per row against doing nothing, if the most promising share of the rows is acted on.

        Each of those rows gets the action that the model expects most of. No limit applies.
        """
        ledger, passive = self.validation.judged, np.full(len(self._expected_costs), self.passive)
        promise = self._expected_costs[:, [self.passive]] - self._expected_costs
        promise[:, self.passive] = -np.inf
        order = np.argsort(-promise.max(axis=1), kind="stable")
        reached = np.empty(len(order))  # the share at which a row is acted on
        reached[order] = (np.cumsum(ledger.weight[order]) - ledger.weight[order] / 2) / ledger.weight.sum()
        gains = [ledger.saving(np.where(reached < share, promise.argmax(1), passive), passive) for share in _SHARES]
        return pd.DataFrame(gains, columns=["gain", "low", "high"]).assign(share=_SHARES)

    @cached_property
    def winners_point(self) -> tuple[float, float]:
        """The share of the rows that the winner acts on, and its gain per row against doing nothing."""
        ledger, answers = self.validation.judged, self.validation.judged_answers()
        gain = ledger.mean(np.full(len(answers), self.passive)) - ledger.mean(answers)
        return float(1 - ledger.action_shares(answers)[self.passive]), gain

    @property
    def exploring_cost(self) -> float:
        """What the models expect per row that it costs the winner to explore `EXPLORED_SHARE` of the rows.

        A random action also takes room under its limit from a row that deserves it, which costs the limit's price.
        Likewise a model makes up for what the draws do to a required share. A single action has no such margin.
        """
        case, judged, costs = self.validation.case, self.validation.judged, self._expected_costs
        for limit, price in zip(
            self.policy.limits, () if self.policy.prices is None else self.policy.prices, strict=True
        ):
            costs = costs + (price if np.isfinite(price) else 0) * case.use_of(limit)[judged.rows]
        if (prices := self.policy.requirement_prices) is not None and self.validation.winner != CONSTANT:
            shares = case.class_shares[None]
            costs = costs + requirement_charges(self.policy.requirements, prices, shares, case.classes, case.actions)
        ledger = judged.with_figures(costs)
        is_allowed = ~forbidden_actions(case.never, case.data.X, case.actions)[judged.rows]
        at_random = np.average(costs.mean(axis=1, where=is_allowed), weights=ledger.weight)
        return float(EXPLORED_SHARE * (at_random - ledger.mean(self.validation.judged_answers())))

    def summary(self) -> dict[str, Any]:
        """Give their entries of `summary.json`."""
        targeting, mix = self.validation.targeting, self.validation.mix
        return {
            "targeting": {
                "method": self.validation.contender,
                "per_row": targeting.value,
                "interval": targeting.interval,
                "mix": mix and self.validation.case.by_action(mix.shares),
            },
            "effects": [
                {
                    "action": effect.action,
                    "against": self.passive_name,
                    "rows": effect.rows,
                    "saving": effect.saving.value,
                    "interval": effect.saving.interval,
                    "classes": {
                        name: {"change": change.value, "interval": change.interval}
                        for name, change in effect.changes.items()
                    },
                }
                for effect in self.by_action
            ],
            "gain_curve": [
                {"share": point.share, "gain": point.gain, "interval": [point.low, point.high]}
                for point in self.gain_curve.itertuples()
            ],
            "exploring": {"share": EXPLORED_SHARE, "cost_per_row": self.exploring_cost},
        }
