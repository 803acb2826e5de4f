"""All the numbers of a comparison. The terminal, the page, `summary.json` and MLflow only put these into words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from misclass._utils.quoted_cells import without_cells
from misclass.data.checks.doubts import Doubt
from misclass.decision.arithmetic import expected, under_actions
from misclass.decision.ledger import Confusion
from misclass.decision.limits import Limit
from misclass.decision.policy import Policy
from misclass.estimators.promise import Promise
from misclass.stats.curves import calibration_curve
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.audit import Audit
from misclass.workflows.case import Case
from misclass.workflows.compare.importance import Importance
from misclass.workflows.compare.kept_rows import KeptRows
from misclass.workflows.compare.leaderboard import rank_methods, tied_with_winner
from misclass.workflows.compare.plan import BASELINES, CONSTANT, CURRENT, ComparisonPlan
from misclass.workflows.compare.readability import Readability
from misclass.workflows.compare.requirements import RequirementFinding, examine_requirements
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.sensitivity import sweep_costs
from misclass.workflows.compare.uplift.effects import Effects
from misclass.workflows.compare.uplift.validation import UpliftValidation
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.compare.what_if import WhatIfs

_CURVES = 4  # of the leaders
_POWER_STRETCH = (1.96 + 0.84) / 1.96  # on a 95% margin, for a test that succeeds four times in five


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a comparison found.

    Attributes
    ----------
    validation : CrossValidation
        The out-of-fold answers.
    savings : Savings
        What the winner costs and saves.
    policy : Policy
        Of the refitted winner.
    importance : Importance
        What each column is worth to it.
    all_doubts : list of Doubt
        Those that the user has accepted too.
    audit : Audit
        How the groups of the audited columns are treated.
    readability : Readability or None
        The scorecard, if one is on the board.
    kept : KeptRows or None
        Given where a hard rule forbids some rows the action that they would keep.
    """

    validation: CrossValidation
    savings: Savings
    policy: Policy
    importance: Importance
    all_doubts: list[Doubt]
    audit: Audit
    readability: Readability | None
    kept: KeptRows | None

    @property
    def plan(self) -> ComparisonPlan:
        """What was run."""
        return self.validation.plan

    @property
    def case(self) -> Case:
        """The table and its costs."""
        return self.validation.case

    def case_for(self, rival: str | None = None) -> Case:
        """Give the case in which the rows outside the ledger have the winner's actions, or a rival's."""
        if self.kept is None or rival == CONSTANT:
            return self.case
        return self.kept.with_todays if rival == CURRENT else self.kept.with_answers

    @property
    def kept_shares(self) -> dict[str, float] | None:
        """By action, the share of the table that keeps it, if the winner works on top of today's rule."""
        if (rule := self.plan.inputs.past.rule) is None:
            return None
        return rule.kept_shares if self.kept is None else self.kept.still_kept

    @property
    def winner(self) -> str:
        """The method that is saved."""
        return self.validation.winner

    @property
    def warnings(self) -> list[str]:
        """What may be wrong with the table, and what came up during the work."""
        return without_cells([*self.case.data.warnings, *self.plan.warnings])

    @property
    def worth_using(self) -> bool:
        """Whether every rival is significantly dearer, a random mix too, and no doubt is open."""
        beats_mix = self.against_mix is None or self.against_mix.low > 0
        return self.savings.beats_all and beats_mix and not self.doubts

    @property
    def against_mix(self) -> Estimate | None:
        """What targeting saves per row, where requirements make a random mix of actions its yardstick."""
        return self.effects.validation.targeting if self.effects and self.effects.validation.mix else None

    @property
    def doubts(self) -> list[Doubt]:
        """The doubts that are open."""
        return [doubt for doubt in self.all_doubts if doubt not in self.accepted_doubts]

    @property
    def accepted_doubts(self) -> list[Doubt]:
        """The doubts that the user has settled on their own word."""
        return [doubt for doubt in self.all_doubts if self.plan.inputs.accepted.settle(doubt.kind, doubt.column)]

    @property
    def todays_rule_is_best(self) -> bool:
        """Whether the winner saves nothing against today's rule."""
        return self.savings.rival == CURRENT and self.savings.per_row.value <= 0

    @cached_property
    def effects(self) -> Effects | None:
        """What the actions do, if they change the outcome."""
        return Effects(self.validation, self.policy) if isinstance(self.validation, UpliftValidation) else None

    @property
    def fair_rivals(self) -> list[str]:
        """The rivals, without a constant that ignores the requirements."""
        return [rival for rival in self.savings.against if rival != CONSTANT or self.validation.constant_may_win]

    @property
    def rows_to_settle(self) -> int | None:
        """About how many rows in all would prove the savings that may still be luck, if they are as they look."""
        savings = [self.savings.against[rival] for rival in self.fair_rivals]
        if self.effects and (self.winner == CONSTANT or (self.against_mix and self.against_mix.low <= 0)):
            savings = [self.effects.validation.targeting]
        unproven = [saving for saving in savings if saving.low <= 0]
        if not unproven or any(saving.value <= 0 for saving in unproven):
            return None
        too_wide = max((saving.value - saving.low) / saving.value for saving in unproven)
        n_rows, whole = self.plan.inputs.n_rows, self.plan.inputs.whole_table
        if whole and not whole.sample.is_by_class:  # else the rare classes, which decide most, may all be there
            n_rows = round(n_rows * len(whole.sample.weight) / whole.sample.table_rows)
        return int(float(f"{n_rows * (_POWER_STRETCH * too_wide) ** 2:.2g}"))

    @property
    def limits_broken_today(self) -> list[Limit]:
        """The limits that today's rule clearly exceeds. The methods keep to them, and so are at a disadvantage."""
        if self.savings.rival != CURRENT:
            return []
        ledger, answers = self.validation.judged, self.validation.judged_answers(CURRENT)
        case = self.case_for(CURRENT)
        return [limit for limit in case.limits if case.use_per_row(limit, ledger, answers).low > (limit.rate or 0)]

    @cached_property
    def requirements(self) -> list[RequirementFinding]:
        """What the judged rows reached of each requirement, and what it costs."""
        return examine_requirements(self.validation, self.policy, self.case_for(), self.case_for(CURRENT))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each method and for today's rule, cheapest first."""
        return rank_methods(self.validation, self.savings)

    @property
    def tied(self) -> list[str]:
        """The methods that are not significantly dearer than the winner."""
        return tied_with_winner(self.leaderboard, self.validation)

    @cached_property
    def sweep(self) -> pd.DataFrame:
        """The leaders' and the rivals' cost per row when mistakes on the costly class cost more or less."""
        ranked = list(self.validation.mean_costs.index)
        names = [self.winner, *ranked[:_CURVES], *(name for name in ranked if name in (CURRENT, *BASELINES))]
        return sweep_costs(self.validation, self.policy, list(dict.fromkeys(names)))

    @cached_property
    def what_ifs(self) -> WhatIfs:
        """The saving if one limit or one cost were different."""
        return WhatIfs.of(self.validation, self.savings, self.policy)

    def action_shares(self, rival: str | None = None) -> dict[str, float]:
        """Give the share of the rows that get each action, from the answers that `savings` prices."""
        shares = self.validation.judged.action_shares(self.validation.judged_answers(rival))
        return self.case.by_action(self.case_for(rival).shares_of_whole_table(shares))

    def limit_use(self, limit: Limit, rival: str | None = None) -> float:
        """Give how much of a limit those answers use, per row."""
        ledger, answers = self.validation.judged, self.validation.judged_answers(rival)
        return self.case_for(rival).use_per_row(limit, ledger, answers).value

    @cached_property
    def confusion(self) -> Confusion:
        """The rows and the money of those answers, by class and action."""
        return self.validation.judged.confusion(self.validation.judged_answers())

    def calibration(self) -> pd.DataFrame:
        """Set the winner's probabilities of the costly class against what happened."""
        validation, costly = self.validation, self.validation.costly_class
        stated = validation.probabilities(self.winner)
        if self.case.log is not None:
            stated = under_actions(stated, self.case.log.taken[validation.tested.rows])
        return calibration_curve(stated[:, costly], validation.tested.actual == costly, weight=validation.tested.weight)


def promise_of(validation: CrossValidation, savings: Savings) -> Promise:
    """Sum up what the winner should cost and do in use, for `evaluate` to check."""
    tested, answers = validation.tested, validation.answers(validation.winner)
    expected_costs = expected(validation.probabilities(validation.winner).astype(np.float64), tested.table)
    return Promise(
        *savings.cost,
        expected_cost=tested.with_figures(expected_costs).mean(answers),
        actions=validation.case.by_action(tested.action_shares(answers)),
        currency=validation.plan.options.currency,
    )
