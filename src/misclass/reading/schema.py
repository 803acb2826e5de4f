"""What a model expects of each column of a new file."""

from dataclasses import dataclass, field


@dataclass
class Schema:
    """The types that the columns had in training, which later files are read by.

    Attributes
    ----------
    types : dict of str to str
        Each column's type: ``"numeric"``, ``"date"``, ``"categorical"``, or ``"text"`` to keep it as written.
    categories : dict of str to list of str
        The known categories of the columns that have any. A known ``NA`` is North America, not a missing value.
    """

    types: dict[str, str]
    categories: dict[str, list[str]] = field(default_factory=dict)
