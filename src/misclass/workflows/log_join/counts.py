"""How many rows of a join found no partner, or several."""

from dataclasses import asdict, dataclass

from misclass._utils.quoted_cells import such_as
from misclass._utils.spelling import option
from misclass.errors import counted, row_count


@dataclass(frozen=True)
class JoinCounts:
    """What became of a log's records, and of the rows of a table of outcomes.

    Attributes
    ----------
    decisions, outcomes : int
        The log's records, and the table's rows.
    matched : int
        The ids that both have.
    decisions_without_partner, outcomes_without_partner : int
        The ids that only one of them has, and each of its rows that has no id.
    decisions_without_id : int
        Among those.
    ids_with_several_decisions, ids_with_several_outcomes : int
        The ids that one of them has more than once.
    ids_with_different_actions, ids_with_different_outcomes : int
        Among those, the ids whose rows disagree.
    examples : tuple of str
        An id of each side, if both have ids and none of them pair.
    """

    decisions: int
    outcomes: int
    matched: int
    decisions_without_partner: int
    outcomes_without_partner: int
    decisions_without_id: int
    ids_with_several_decisions: int
    ids_with_different_actions: int
    ids_with_several_outcomes: int
    ids_with_different_outcomes: int
    examples: tuple[str, ...]

    def summary(self) -> dict[str, int]:
        """Give the counts by their keys in `summary.json`."""
        return {name: count for name, count in asdict(self).items() if name != "examples"}

    def notes(self) -> list[str]:
        """Say the counts in sentences."""
        notes = []
        if self.outcomes:
            notes.append(
                f"Joined {counted(self.decisions, 'decision')} to {row_count(self.outcomes)} of outcomes by id: "
                f"{self.matched:,} found a partner. Decisions without one: {self.decisions_without_partner:,}. "
                f"Outcomes without one, which are left out: {self.outcomes_without_partner:,}."
            )
        if self.ids_with_several_decisions:
            notes.append(
                f"Ids with several decisions, of which the latest counts: {self.ids_with_several_decisions:,}."
            )
        if self.ids_with_several_outcomes:
            notes.append(f"Ids with several rows of outcomes, which count as one: {self.ids_with_several_outcomes:,}.")
        return notes

    def warnings(self) -> list[str]:
        """Say what may be wrong with the ids."""
        warnings = []
        if self.examples:
            logged, among_outcomes = (such_as([example]) for example in self.examples)
            warnings.append(
                f"No id of the log {logged} is among those of the outcomes {among_outcomes}. Either none of these "
                f"outcomes is known yet, or {option('id')} names another column than the log has."
            )
        if self.decisions_without_id and self.outcomes:
            warnings.append(
                f"The log has no id for {counted(self.decisions_without_id, 'decision')}, so no outcome is joined to "
                "them. Send each row with its id."
            )
        if self.ids_with_different_actions:
            warnings.append(
                f"The log has different actions for {counted(self.ids_with_different_actions, 'id')}, and the latest "
                "counts. If each was carried out, give each decision an id of its own."
            )
        if self.ids_with_different_outcomes:
            warnings.append(
                f"The rows of outcomes disagree for {counted(self.ids_with_different_outcomes, 'id')}, whose outcome "
                f"counts as not known. Keep only the final row, or name labels that are not final with "
                f"{option('unknown')}."
            )
        return warnings
