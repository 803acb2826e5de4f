"""A `Policy` in SQL: from the classes' probabilities to each action's loss, and from the losses to the action."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misclass._utils.names import is_among, positions, text_of
from misclass.decision.allocation.constraints import PRICED_ROUNDING, compute_tie_widths
from misclass.decision.costs.formula import Formula
from misclass.decision.policy import Policy
from misclass.sql.columns import SqlColumns
from misclass.sql.conditions import forbids_sql
from misclass.sql.dialects import case
from misclass.sql.formulas import formula_sql

_CANCELLED = "1e-12"  # as a share of the terms of a sum, as in `Policy`


class Charge(NamedTuple):
    """What a price adds to one action's loss: the price times a row's use, which is SQL and may be negative."""

    action: int
    price: float
    use: str


@dataclass(frozen=True)
class SqlPolicy:
    """Writes what a policy of minimum risk does with a row that is decided alone.

    Attributes
    ----------
    policy : Policy
        Its limits, if any, have prices.
    columns : SqlColumns
        The row's values.
    probabilities : list of str
        The SQL of each class's probability, at the base rates.
    """

    policy: Policy
    columns: SqlColumns
    probabilities: list[str]

    def charges(self) -> Iterator[Charge]:
        """Yield what is priced: the requirements, and then the limits."""
        policy, number = self.policy, self.columns.dialect.number
        prices = () if policy.requirement_prices is None else policy.requirement_prices
        for requirement, price in zip(policy.requirements, prices, strict=True):
            [action] = positions([requirement.action], policy.actions)
            use = number(requirement.use.constant)
            if requirement.label is not None:
                probability = self.probabilities[positions([requirement.label], policy.classes)[0]]
                use = f"({use} + {number(requirement.use.factor)} * {probability})"
            yield Charge(action, float(price), use)
        for limit, price in zip(policy.limits, () if policy.prices is None else policy.prices, strict=True):
            [action] = positions([limit.action], policy.actions)
            use = formula_sql(Formula("1" if limit.spend is None else str(limit.spend)), self.columns)
            yield Charge(action, float(price), case([(f"{use} < 0", "NULL")], use) if limit.columns else use)

    def loss(self, action: int, may_cancel: bool) -> str:
        """Give an action's expected cost with its charges. It is infinite where the action is not allowed.

        With `may_cancel`, gains and costs that cancel give exactly 0, so that rounding decides no tie.
        """
        dialect = self.columns.dialect
        terms = self._expected_cost_terms(action)
        loss = " + ".join(terms) or dialect.number(0)
        if may_cancel and terms:
            size = " + ".join(f"ABS({term})" for term in terms)
            loss = case([(f"ABS({loss}) < {_CANCELLED} * ({size})", "0")], loss)

        for _, price, use in (charge for charge in self.charges() if charge.action == action):
            if np.isinf(price):
                loss += f" + {case([(f'{use} > 0', dialect.infinity)], f'0 * {use}')}"
            else:
                loss += f" + {dialect.number(price)} * {use}"
        return case([(forbids, dialect.infinity) for forbids in self._forbidding(action)], loss, indent="  ")

    def prediction(self, losses: list[str], least: str) -> str:
        """Choose the action, given the SQL of each one's loss and of the least of them. NULL if there is none."""
        dialect = self.columns.dialect
        tie_width = PRICED_ROUNDING if self.policy.limits else float(compute_tie_widths(np.array(1.0)))
        highest_tied = f"{least} + {dialect.number(tie_width)} * ABS({least})"
        *preferred, last = self.policy.preference().tolist()
        branches = [
            *self._todays_rule(),
            (" OR ".join(f"{loss} IS NULL" for loss in losses), "NULL"),
            (f"{least} = {dialect.infinity}", "NULL"),
            *((f"{losses[action]} <= {highest_tied}", self._label(action)) for action in preferred),
        ]
        return case(branches, self._label(last), indent="  ")

    def _expected_cost_terms(self, action: int) -> list[str]:
        costs, classes = self.policy.costs, self.policy.classes
        cells = [costs.cell(actual, costs.action_names(classes)[action]) for actual in costs.names_of(classes)]
        pairs = zip(self.probabilities, cells, strict=True)
        return [f"{probability} * {formula_sql(cell, self.columns)}" for probability, cell in pairs if cell != 0]

    def _forbidding(self, action: int) -> list[str]:
        rules = self.policy.never
        actions = positions([rule.action for rule in rules], self.policy.actions)
        return [forbids_sql(rule, self.columns) for rule, of in zip(rules, actions, strict=True) if of == action]

    def _todays_rule(self) -> Iterator[tuple[str, str]]:
        """Yield the branches for rows that keep today's action. Where a rule forbids that, the model decides."""
        today = self.policy.todays_rule
        if today is None or today.column is None:
            return
        names = [text_of(action) for action in self.policy.actions]
        known = [*names, *(name for name in today.open_actions if not is_among(name, names))]
        for action, name in enumerate(names):
            if not is_among(name, today.open_actions):
                is_allowed = [f"NOT {forbids}" for forbids in self._forbidding(action)]
                is_kept = " AND ".join([f"({self.columns.is_among(today.column, [name], known)})", *is_allowed])
                yield is_kept, self._label(action)
        yield f"NOT COALESCE({self.columns.is_among(today.column, known, known)}, FALSE)", "NULL"

    def _label(self, action: int) -> str:
        """Write an action in its own type. Beside an action such as review, the class 1 is text."""
        actions = self.policy.actions.tolist()
        if all(isinstance(label, bool) for label in actions):
            return str(actions[action]).upper()
        if all(isinstance(label, int | float) for label in actions):
            return text_of(actions[action])
        return self.columns.dialect.text(text_of(actions[action]))
