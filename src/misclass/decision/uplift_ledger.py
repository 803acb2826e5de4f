"""The ledger of a log in which the action changes the outcome."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from misclass._utils.arrays import Array, normalise, whole_numbers
from misclass.decision.action_log import ActionLog
from misclass.decision.arithmetic import expected, realised
from misclass.decision.ledger import Confusion, Ledger
from misclass.stats.intervals import Estimate

AS_TAKEN = -2  # the answer "whatever was done", which costs what was paid


@dataclass(frozen=True, eq=False)
class UpliftLedger(Ledger):
    """A ledger whose `costs` are doubly robust estimates.

    Where an action was not tried on rows like this one, its estimate is the model's guess alone. An interval then also
    covers the case that such a row costs just what it did, so that no saving is proven by a guess.

    Attributes
    ----------
    log : ActionLog
        Of the same rows.
    """

    log: ActionLog = field(kw_only=True)

    @classmethod
    def of_log(cls, log: ActionLog, plain: Ledger) -> Self:
        """Price a log's rows, given the ledger that they would have if no action changed their outcomes."""
        costs = expected(log.class_estimates(plain.actual), plain.table)
        return cls(costs, plain.table, plain.actual, plain.weight, plain.rows, plain.blocks, log=log)

    def take(self, index: Array) -> Self:
        """Select rows by a mask or by their numbers, repeats included."""
        return replace(super().take(index), log=self.log.take(index))

    def with_table(self, table: Array) -> Self:
        """Give the ledger of the same log under other costs."""
        return replace(self, costs=expected(self.log.class_estimates(self.actual), table), table=table)

    def actions_of(self, answers: Array) -> Array:
        """Put the action that was taken in the place of `AS_TAKEN`."""
        return np.where(answers == AS_TAKEN, self.log.taken, answers)

    def paid(self, answers: Array) -> Array:
        """Estimate what each row's answer costs."""
        return np.where(answers == AS_TAKEN, self._really_paid, super().paid(self.actions_of(answers)))

    def is_untried(self, answers: Array) -> Array:
        """Mark the rows whose answer was hardly ever taken on rows like them."""
        return (answers != AS_TAKEN) & ~self.log.is_tried[np.arange(len(answers)), self.actions_of(answers)]

    def cost(self, answers: Array) -> Estimate:
        """Estimate what answers like these cost per row."""
        by_class, _ = self._if_taken(answers)
        return self._estimate_both(self.paid(answers), self._paid_without_guesses(answers), by_class)

    def saving(self, answers: Array, rival_answers: Array) -> Estimate:
        """Estimate how much less they cost than a rival's. With `low` above 0, they are significantly cheaper."""
        (if_taken, if_not), (rivals_if_taken, rivals_if_not) = self._if_taken(answers), self._if_taken(rival_answers)
        differ = (answers != rival_answers)[:, None]
        by_class = np.concatenate([(rivals_if_not - if_taken) * differ, (rivals_if_taken - if_not) * differ])
        without_guesses = self._paid_without_guesses(rival_answers) - self._paid_without_guesses(answers)
        return self._estimate_both(self.paid(rival_answers) - self.paid(answers), without_guesses, by_class)

    def saving_against_mix(self, answers: Array, chances: Array) -> Estimate:
        """Do the same for a rival that draws each row's action at random, with `chances` as `[row, action]`."""
        of_actions = [np.full(len(answers), action) for action in range(self.costs.shape[1])]
        factors = chances - np.eye(len(of_actions))[answers]
        without_guesses = np.column_stack([self._paid_without_guesses(action) for action in of_actions])
        modelled = np.vecdot(factors, self._modelled_costs)[:, None]
        by_class = [
            modelled + factor[:, None] * (if_taken - if_not)
            for factor, (if_taken, if_not) in zip(factors.T, map(self._if_taken, of_actions), strict=True)
        ]
        is_at_stake = (factors.T != 0)[:, :, None]
        savings = np.vecdot(factors, self.costs), np.vecdot(factors, without_guesses)
        return self._estimate_both(*savings, np.concatenate(by_class * is_at_stake))

    def confusion(self, answers: Array) -> Confusion:
        """Estimate the rows and the money by class and action, with weights that are 1 on average."""
        gets = np.eye(self.costs.shape[1])[self.actions_of(answers)] * (self.weight / self.weight.mean())[:, None]
        estimates = self.log.class_estimates(self.actual) * gets[:, None]
        rows = normalise(estimates.sum(axis=0).clip(0).T).T * gets.sum(axis=0)
        return Confusion(whole_numbers(rows), (estimates * self.table).sum(axis=0))

    @cached_property
    def _really_paid(self) -> Array:
        return realised(self.table, self.actual, self.log.taken)

    @cached_property
    def _modelled_costs(self) -> Array:
        return expected(self.log.modelled, self.table)

    def _paid_without_guesses(self, answers: Array) -> Array:
        return np.where(
            self.is_untried(answers) & (not self.log.trusts_the_model), self._really_paid, self.paid(answers)
        )

    def _if_taken(self, answers: Array) -> tuple[Array, Array]:
        """Give what a row's estimate would be, by class, had it got its answer; and what it is if it did not.

        The intervals draw their pseudo-observations from these. So they are wide where an answer was a rare one in the
        log, even if no such row happens to be there.
        """
        actions = self.actions_of(answers)
        cells = np.arange(len(actions)), actions
        chances = np.where(self.is_untried(answers) | (answers == AS_TAKEN), 1, self.log.chances[cells])[:, None]
        modelled = self._modelled_costs[cells][:, None]
        return modelled + (self._by_class(actions) - modelled) / chances, modelled

    def _estimate_both(self, values: Array, without_guesses: Array, by_class: Array) -> Estimate:
        estimate = self._estimate(values, by_class)
        if np.array_equal(values, without_guesses):
            return estimate
        other = self._estimate(without_guesses, by_class)
        return Estimate(estimate.value, min(estimate.low, other.low), max(estimate.high, other.high))
