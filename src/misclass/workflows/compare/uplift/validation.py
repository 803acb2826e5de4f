"""Which method wins where the action changes the outcome."""

from functools import cached_property

from misclass.errors import MisclassError
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.validation import CrossValidation


class UpliftValidation(CrossValidation):
    """A cross-validation in which a model wins only if it is significantly cheaper than the best single action.

    A doubly robust cost is noisy. The cheapest entry of the board would often be so by luck alone.
    """

    @cached_property
    def contender(self) -> str:
        """The cheapest of the models that may win."""
        ranked = [name for name in self.mean_costs.index if name in self.candidates]
        if not ranked:
            raise MisclassError(f"No uplift model can be fitted on this table. {next(iter(self.skipped.values()))}")
        return ranked[0]

    @cached_property
    def targeting(self) -> Estimate:
        """What the models save per row against the best single action."""
        _ = self.contender
        return self.judged.saving(self.of_choices("answers"), self.judged_answers(CONSTANT))

    @cached_property
    def winner(self) -> str:
        """The `contender` if it is shown to save, and else the best single action."""
        return self.contender if self.targeting.low > 0 or not self.constant_may_win else CONSTANT
