"""What the winner costs and saves on rows that took no part in choosing it. Every stated figure comes from here."""

from dataclasses import dataclass
from typing import Any, Self

from misclass.comparison.evidence import Evidence
from misclass.comparison.plan import CURRENT
from misclass.stats.intervals import Estimate


@dataclass(frozen=True)
class Savings:
    """The case for the winner, in money per row.

    Attributes
    ----------
    cost : Estimate
        Of choosing a winner and using it.
    against : dict of str to Estimate
        What that saves against each rival: today's rule first if it is known, and the constant answer.
    beaten : list of str
        The rivals that are significantly dearer.
    volume : float or None
        Rows a year.
    """

    cost: Estimate
    against: dict[str, Estimate]
    beaten: list[str]
    volume: float | None

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """Work them out from a comparison."""
        rivals = ["constant"] if evidence.intake.current is None else [CURRENT, "constant"]
        ledger = evidence.ledger(evidence.judged)
        answers = evidence.judged_answers()
        against = {rival: ledger.saving(answers, evidence.judged_answers(rival)) for rival in rivals}
        beaten = [rival for rival in rivals if rival != evidence.winner and against[rival].low > 0]
        return cls(evidence.winner_cost, against, beaten, evidence.plan.settings.volume)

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
    def rival_cost(self) -> float:
        """What the `rival` costs on the same rows."""
        return self.cost.value + self.per_row.value

    @property
    def worth_using(self) -> bool:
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
            "saving_vs_constant": self.against["constant"].value,
            "worth_using": self.worth_using,
        }
