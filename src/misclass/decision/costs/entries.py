"""What every form of cost file is first read into: a list of entries, and what there is to say about them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from misclass._utils import size_limits
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass.decision.costs.headings import means_costs, means_gains

TABLE_ADVICE = "Write a matrix whose rows are the actual classes, or a list with the header actual,predicted,cost."


class CostEntry(NamedTuple):
    """One cost as the file gives it. Each field is text, a number or a missing value."""

    actual: object
    predicted: object
    cost: object


@dataclass
class CostFile:
    """A cost file whose layout is understood, and whose numbers are still as written.

    Attributes
    ----------
    entries : list of CostEntry
        Its cells.
    delimiter : str or None
        That of delimited text, which hints at the decimal mark.
    gain_heading : str or None
        The heading which says that the values are gains, if there is one.
    notes, warnings : list of str
        How the file was understood, and what may have been meant otherwise.
    """

    entries: list[CostEntry] = field(default_factory=list)
    delimiter: str | None = None
    gain_heading: str | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_list_fields(names: Iterable[object]) -> list[int] | None:
    """Find the positions of a list's actual class, answer and value among these names. None if one is absent."""
    texts = [text_of(name) for name in names]
    actual, predicted, action, cost = positions(["actual", "predicted", "action", "cost"], texts)
    if cost == NOT_FOUND:
        values = (index for index, text in enumerate(texts) if means_costs(text) or means_gains(text))
        cost = next(values, NOT_FOUND)
    fields = [actual, action if predicted == NOT_FOUND else predicted, cost]
    return None if NOT_FOUND in fields else fields


def require_few_entries(count: int) -> None:
    """Refuse more costs than the largest matrix has."""
    size_limits.require_at_most(count, size_limits.CLASSES**2, "costs", "Merge some classes or answers.")
