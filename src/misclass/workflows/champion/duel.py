"""The paired test that a challenger must pass. The champion answers as it is served, and pays today's costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass.decision.base_rates import true_shares
from misclass.decision.costs.describe import use_in_words
from misclass.decision.ledger import Ledger
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier
from misclass.estimators.baselines import ConstantClassifier
from misclass.estimators.monotone import monotone_directions
from misclass.estimators.query import choose, query_for
from misclass.stats.intervals import Estimate, blocks_of
from misclass.workflows.case import Case


@dataclass
class Challenger:
    """A winner's record: its out-of-fold answers to some rows of a table.

    Attributes
    ----------
    case : Case
        Today's table and costs.
    tested : ndarray of shape (n_tested,)
        Row numbers, each once.
    answers : ndarray of shape (n_tested,)
        The winning method's actions, as numbers. They flatter it, since it was picked for them.
    chosen_answers : ndarray of shape (n_tested,)
        On each fold, the actions of the method that was picked without that fold's rows.
    doubts : sequence of str, optional
        Sentences that say why its record may be wrong. While there is any, it gets no alias.
    loses_to_todays_rule : bool, default=False
        If so, it may replace a dearer champion, but is not made the first.
    monotone : mapping of str to str, optional
        For each column that must be monotone, the class that more of it speaks for.
    """

    case: Case
    tested: Array
    answers: Array
    chosen_answers: Array
    doubts: Sequence[str] = ()
    loses_to_todays_rule: bool = False
    monotone: Mapping[str, str] = field(default_factory=dict)


class Duel(NamedTuple):
    """What the two cost per row, and what the challenger saves."""

    challenger_cost: float
    champion_cost: float
    saving: Estimate

    @property
    def challenger_wins(self) -> bool:
        """Whether it is significantly cheaper."""
        return self.saving.low > 0


def duel(champion: CostClassifier, challenger: Challenger, counts: Array) -> Duel:
    """Set a challenger against the champion.

    Parameters
    ----------
    champion : classifier
        It decides as it would if it stayed in use: by its own costs, limits, rules and base rates.
    challenger : Challenger
        Its record.
    counts : ndarray of bool of shape (n_rows,)
        The rows of its table to judge on. Some of them must have been tested.

    Returns
    -------
    Duel
        The interval resamples whole groups or periods, if the table has any.
    """
    counts = counts[challenger.tested]
    rows = challenger.tested[counts]
    ledger = challenger.case.ledger.take(rows).cross_validated()
    if (time := challenger.case.data.time) is not None:  # the new rows may all lie in one of the table's periods
        blocks = blocks_of(None, time[rows])
        ledger = replace(ledger, blocks=rows if blocks is None else blocks)

    defence = _ask_champion(champion, challenger.case, rows)
    return run_paired_test(ledger, defence, challenger.answers[counts], challenger.chosen_answers[counts])


def run_paired_test(ledger: Ledger, defence: Array, answers: Array, chosen_answers: Array) -> Duel:
    """Set a challenger's two kinds of answers against the champion's `defence`, and let the weaker showing count.

    Its own answers were picked for being cheap, and those of each fold's choice may be another method's.
    """
    savings = [ledger.saving(chosen_answers, defence), ledger.saving(answers, defence)]
    saving = min(savings, key=lambda estimate: estimate.low)
    champion_cost = ledger.mean(defence)
    return Duel(champion_cost - saving.value, champion_cost, saving)


def has_other_terms(champion: CostClassifier, case: Case) -> bool:
    """Say whether today's costs, limits, rules, requirements or base rates differ from the champion's."""
    if set(case.never) != set(champion.never_) or set(case.requirements) != set(champion.requirements_):
        return True
    if case.costs != champion.costs_ or set(map(str, case.limits)) != set(map(str, champion.limits_)):
        return True
    if not case.base_rates or champion.base_rates_ is None:
        return bool(case.base_rates) or champion.base_rates_ is not None
    shares = true_shares(case.base_rates, champion.classes_, champion.priors_, case.costs.classes)
    return not np.allclose(shares, champion.base_rates_)


def find_breach(champion: CostClassifier, case: Case, rows: Array) -> str | None:
    """Say why the champion may not stay whatever it costs: it gives an action that is gone, or fails a new term.

    To lack a hard rule is enough. That no row here breaks it does not show that none will.
    """
    if NOT_FOUND in positions(champion.classes_, case.costs.classes):
        raise MisclassError(f"It was trained on other classes: {listing(champion.classes_)}.")
    answers = _ask_champion(champion, case, rows)
    if NOT_FOUND in answers:
        return "the model before it gives actions that today's costs do not have"

    for rule in case.never:
        if not any(map(rule.says_the_same_as, champion.never_)):
            return f"the model before it lacks today's rule {rule.text!r}"
    for requirement in case.requirements:
        reached = case.reach(requirement, case.ledger.take(rows), answers)
        if reached and requirement not in champion.requirements_ and requirement.is_missed_by(reached):
            return f"the model before it misses today's requirement {requirement.text!r}, with {reached.value:.1%}"
    for limit in case.limits:
        if str(limit) not in map(str, champion.limits_):
            use = case.use_per_row(limit, case.ledger.take(rows), answers)
            if use.low > (limit.rate or 0):
                return f"the model before it breaks today's limit {limit}, with {use_in_words(limit, use.value)}"
    return None


def find_lacking_guarantee(champion: CostClassifier, challenger: Challenger) -> str | None:
    """Say which of the columns that must be monotone the champion learns from without that guarantee."""
    if isinstance(champion, ConstantClassifier):
        return None
    classes = champion.classes_
    directions = monotone_directions(getattr(champion, "monotone", None), champion.encoder_, classes)
    guaranteed = {name: text_of(classes[int(direction > 0)]) for name, direction in directions.items()}
    for column in champion.encoder_.used:
        if column.name in challenger.monotone and guaranteed.get(column.name) != challenger.monotone[column.name]:
            return f"the model before it does not keep {column.name!r} monotone"
    return None


def _ask_champion(champion: CostClassifier, case: Case, rows: Array) -> Array:
    """Give the champion's actions for some rows, numbered as today's are, or `NOT_FOUND`."""
    policy = champion.policy_
    chosen = choose(champion, query_for(champion, case.data.X.iloc[rows]), policy).actions
    return np.array(positions(policy.actions, case.actions))[chosen]
