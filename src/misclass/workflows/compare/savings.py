"""What the winner costs and saves on rows that took no part in choosing it. Every stated figure comes from here."""

from dataclasses import dataclass, replace
from typing import Any, Self

from misclass.stats.intervals import Estimate
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.validation import CrossValidation


@dataclass(frozen=True)
class Savings:
    """The case for the winner, in money per row.

    Attributes
    ----------
    cost : Estimate
        Of choosing a winner and using it, on the rows that it decides.
    against : dict of str to Estimate
        What that saves against each rival: today's rule first if it is known, and the constant answer. It is per
        row of the table as it was given, in which the rows that keep today's action save nothing.
    rival_cost : float
        What the first of them costs on the rows that the winner decides, likewise per row of the table.
    volume : float or None
        Rows a year.
    unseen_loss : float
        A loss per row that the ledger cannot show, and for which the intervals allow.
    """

    cost: Estimate
    against: dict[str, Estimate]
    rival_cost: float
    volume: float | None
    unseen_loss: float = 0.0

    @classmethod
    def of(cls, validation: CrossValidation) -> Self:
        """Read them from the ledger of the judged rows."""
        ledger, answers = validation.judged, validation.judged_answers()
        against = {
            rival: ledger.saving(answers, validation.judged_answers(rival)).times(validation.case.open_share)
            for rival in validation.rivals
        }
        rival_cost = ledger.mean(validation.judged_answers(validation.rivals[0])) * validation.case.open_share
        return cls(ledger.cost(answers), against, rival_cost, validation.plan.options.volume)

    def allowing_for(self, loss: float) -> Self:
        """Widen the intervals by a loss per row that the ledger cannot show."""
        against = {rival: saving._replace(low=saving.low - loss) for rival, saving in self.against.items()}
        return replace(self, cost=self.cost._replace(high=self.cost.high + loss), against=against, unseen_loss=loss)

    @property
    def rival(self) -> str:
        """What would be done without the winner."""
        return next(iter(self.against))

    @property
    def per_row(self) -> Estimate:
        """The saving against the `rival`."""
        return self.against[self.rival]

    @property
    def per_year(self) -> Estimate | None:
        """The same for a year, if the volume is known."""
        return self.per_row.times(self.volume) if self.volume else None

    @property
    def beaten(self) -> list[str]:
        """The rivals that are significantly dearer."""
        return [rival for rival, saving in self.against.items() if saving.low > 0]

    @property
    def beats_all(self) -> bool:
        """Whether every rival is significantly dearer."""
        return len(self.beaten) == len(self.against)

    def summary(self) -> dict[str, Any]:
        """Give their entries of `summary.json`."""
        saving = {"against": self.rival, "per_row": self.per_row.value, "interval": self.per_row.interval}
        if self.per_year:
            saving |= {"per_year": self.per_year.value, "interval_per_year": self.per_year.interval}
        return {
            "winner_cost": self.cost.value,
            "winner_interval": self.cost.interval,
            "saving": saving,
            "saving_vs_constant": self.against[CONSTANT].value,
        }
