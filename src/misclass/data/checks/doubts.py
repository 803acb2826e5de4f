"""A doubt is a sign in the table that the promised saving will not come true."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from misclass._utils.names import find_columns, is_among, loose
from misclass._utils.spelling import option
from misclass.errors import require_known

HIDDEN_OUTCOMES = "hidden_outcomes"
YOUNG_OUTCOMES = "young_outcomes"
LEAK = "leak"
REPEATED = "repeated"
TIME = "time"
OVERLAP = "overlap"
REFIT = "refit"
SIGNS = "signs"
KINDS = (HIDDEN_OUTCOMES, YOUNG_OUTCOMES, LEAK, REPEATED, TIME, OVERLAP, REFIT, SIGNS)


class Doubt(NamedTuple):
    """A doubt of some kind, and the column that shows it.

    Attributes
    ----------
    kind : str
        One of `KINDS`.
    column : str or None
        That shows the sign.
    cause, remedy : str
        The sign and how to get the right figures, in sentences.
    unless : str
        When the user may accept it, as the start of a sentence.
    """

    kind: str
    column: str | None
    cause: str
    remedy: str
    unless: str

    @property
    def text(self) -> str:
        """All of that in words."""
        accept = option("accept", self.kind if self.column is None else f"{self.kind}:{self.column}")
        return f"{self.cause} {self.remedy} {self.unless}, give {accept}."

    def summary(self) -> dict[str, str | None]:
        """Give its entry in `summary.json`."""
        return {"kind": self.kind, "column": self.column, "text": self.text}


class Acceptances:
    """The doubts that the user has settled on their own word.

    Parameters
    ----------
    texts : iterable of str
        Each is `KIND`, for all doubts of that kind, or `KIND:COLUMN`.
    columns : collection of str
        Those of the table.
    """

    def __init__(self, texts: Iterable[str] = (), columns: Collection[str] = ()) -> None:
        self._accepted = []
        for text in texts:
            written, _, column = text.partition(":")
            kind = loose(written).replace("-", "_").replace(" ", "_")
            require_known("kind of doubt", [kind], KINDS)
            named = [column.strip()] if column.strip() else []
            find_columns(named, columns, f"by {option('accept', text)}")
            self._accepted.append((kind, named))

    def settle(self, kind: str, column: str | None = None) -> bool:
        """Say whether a doubt of this kind, on this column, is accepted."""
        return any(
            accepted == kind and (not named or (column is not None and is_among(column, named)))
            for accepted, named in self._accepted
        )
