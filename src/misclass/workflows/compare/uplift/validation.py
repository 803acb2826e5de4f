"""Which method wins where the action changes the outcome."""

from functools import cached_property

import numpy as np

from misclass.decision.uplift_ledger import UpliftLedger
from misclass.errors import MisclassError
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.uplift.mix import Mix, cheapest_mix
from misclass.workflows.compare.validation import CrossValidation

_SAME_SHARE = 1e-6


class UpliftValidation(CrossValidation):
    """A cross-validation in which a model wins only if it is significantly cheaper than the best single action.

    A doubly robust cost is noisy. The cheapest entry of the board would often be so by luck alone.

    A requirement can make the single action too weak a rival: to give a tenth of the rows an offer, it gives all of
    them one. Targeting is then measured against the `mix`, and the cheaper of the model and that action wins.
    """

    @cached_property
    def contender(self) -> str:
        """The cheapest of the models that may win."""
        ranked = [name for name in self.mean_costs.index if name in self.candidates]
        if not ranked:
            raise MisclassError(f"No uplift model can be fitted on this table. {next(iter(self.skipped.values()))}")
        return ranked[0]

    @cached_property
    def mix(self) -> Mix | None:
        """The cheapest random mix of actions that meets the requirements, unless that is the best single action."""
        case = self.case
        if not case.requirements or (mix := cheapest_mix(case)) is None:
            return None
        of_constant = case.ledger.action_shares(self.rival_answers(CONSTANT, case.ledger.rows))
        return None if np.allclose(mix.shares, of_constant, rtol=0, atol=_SAME_SHARE) else mix

    @cached_property
    def targeting(self) -> Estimate:
        """What the models save per row against the `mix`, or else against the best single action."""
        _ = self.contender
        ledger, answers = self.judged, self.of_choices("answers")
        if self.mix is None:
            return ledger.saving(answers, self.judged_answers(CONSTANT))
        assert isinstance(ledger, UpliftLedger)
        return ledger.saving_against_mix(answers, self.mix.chances[ledger.rows])

    @cached_property
    def winner(self) -> str:
        """The `contender` if it is shown to save, and else the best single action. Beside a `mix`, the cheaper."""
        if self.targeting.low > 0 or not self.constant_may_win:
            return self.contender
        is_cheaper = self.judged.mean(self.of_choices("answers")) < self.judged.mean(self.judged_answers(CONSTANT))
        return self.contender if self.mix and is_cheaper else CONSTANT
