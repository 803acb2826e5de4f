"""Settling what text leaves ambiguous: the decimal mark in `1.234`, and the order of day and month in `01/02/24`.

A *convention* is one decimal mark or one order. A text *proves* a convention if it can be read under no other.

In training, a column's own proofs decide, then the user's options, then the proofs in the file's other columns.

In new rows, an ambiguous text is read by the user's options or else by the schema. Other rows never change its value,
but they can prove that the table is written otherwise than the training table was, and then it is refused. Only what
training left open is settled by the rest of a file, which one program wrote. The rows of a request may come from
anywhere, so they settle nothing for each other.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from misclass._utils.spelling import option
from misclass.errors import MisclassError, listing, require_known
from misclass.io.parsing.cells import DistinctCells
from misclass.io.parsing.dates import DAY_FIRST, MONTH_FIRST, ORDERS, YEAR_FIRST, DateReadings
from misclass.io.parsing.numbers import COMMA, DECIMAL_MARKS, POINT, NumberReadings
from misclass.io.schema import NUMERIC, Schema

_USUAL_MARK = {",": POINT, ";": COMMA}  # by the delimiter
_IN_WORDS = {
    POINT: "a decimal point",
    COMMA: "a decimal comma",
    DAY_FIRST: "the day first",
    MONTH_FIRST: "the month first",
    YEAR_FIRST: "the year first",
}


class AmbiguityError(MisclassError):
    """Some text can be read in two ways, and nothing settles which."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}"


@dataclass(frozen=True)
class Notation:
    """The user's options for what a table leaves ambiguous.

    Attributes
    ----------
    decimal : {".", ","} or None
        The decimal mark.
    dates : {"day-first", "month-first", "year-first"} or None
        The order of a date's numbers.
    """

    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal:
            require_known("decimal mark", [self.decimal], DECIMAL_MARKS)
        if self.dates:
            require_known("order of dates", [self.dates], ORDERS)


@dataclass
class _ColumnEvidence:
    """What the rows so far have shown of one column's notation.

    Attributes
    ----------
    proofs : dict of str to str
        For each convention that some text proves, that text.
    presumptions : dict of str or None to str
        For each convention by which an ambiguous text would be read if it stood alone, that text. The key is None for
        a text that would be refused.
    """

    proofs: dict[str, str] = field(default_factory=dict)
    presumptions: dict[str | None, str] = field(default_factory=dict)


@dataclass
class NotationSettler:
    """Settles the convention of each column of one table. Let it `observe` all columns before it settles any.

    Attributes
    ----------
    schema, notation, delimiter, in_memory
        As for `SchemaReader`.
    warnings : dict of str to str
        For each column that contradicts the user's options, a sentence that says so.
    """

    schema: Schema
    notation: Notation | None
    delimiter: str | None
    in_memory: bool
    warnings: dict[str, str] = field(default_factory=dict, init=False)
    _evidence: dict[str, _ColumnEvidence] = field(default_factory=dict, init=False)

    def observe(self, name: str, cells: DistinctCells, readings: NumberReadings | DateReadings) -> None:
        """Take in more of a column."""
        evidence = self._evidence.setdefault(name, _ColumnEvidence())
        ambiguous = readings.ambiguous()
        if isinstance(readings, NumberReadings):
            # An ambiguous number is the smaller if its separator is read as the decimal mark.
            has_point = np.abs(readings.point) < np.abs(readings.comma)
            presumed = [(self._presumed_mark(name, POINT), ambiguous & has_point)]
            presumed += [(self._presumed_mark(name, COMMA), ambiguous & ~has_point)]
        elif (order := self.presumed_order(name)) != YEAR_FIRST:
            presumed = [(order, ambiguous)]
        elif self.schema.is_settled or readings.is_short_numbers.any():
            self._observe_year_first(name, cells, readings)
            return
        else:
            presumed = [(None, ambiguous)]

        for convention in readings.CONVENTIONS:
            if (is_proof := readings.proving(convention)).any():
                evidence.proofs.setdefault(convention, cells.first(is_proof))
        for presumption, selected in presumed:
            if selected.any():
                evidence.presumptions.setdefault(presumption, cells.first(selected))

    @property
    def awaits_proof(self) -> bool:
        """Whether some column has ambiguous texts that later rows may yet settle."""
        unproved = [evidence for evidence in self._evidence.values() if evidence.presumptions and not evidence.proofs]
        return any(None in evidence.presumptions or not self.schema.is_settled for evidence in unproved)

    def settle(self, name: str) -> str | None:
        """Give a column's convention, or raise an `AmbiguityError`. None if it makes no difference."""
        return self._settle_by_schema(name) if self.schema.is_settled else self._settle_by_table(name)

    def settle_all(self) -> None:
        """Raise the first `AmbiguityError` that any column has."""
        for name in self._evidence:
            self.settle(name)

    def presumed_order(self, name: str) -> str | None:
        """Give the order of a date such as 01/02/2024 that stands alone; None if nothing gives one."""
        return self._stated(name) or self._saved(name)

    def is_assumed(self, name: str) -> bool:
        """Tell whether a column has ambiguous texts, and neither a proof nor an option says how to read them."""
        return bool(self._evidence[name].presumptions) and not (self._stated(name) or self._proved_in_table(name))

    def _observe_year_first(self, name: str, cells: DistinctCells, readings: DateReadings) -> None:
        """Nothing proves this order, and it says nothing about a date such as 01/02/2024 in the same column."""
        if (is_open := readings.ambiguous() & readings.has_century).any():
            raise self._unsettled_error(name, cells.first(is_open))
        if readings.is_short_numbers.any():
            self._evidence[name].presumptions.setdefault(YEAR_FIRST, cells.first(readings.is_short_numbers))

    def _settle_by_table(self, name: str) -> str | None:
        evidence = self._evidence[name]
        stated = self._stated(name)
        if stated == YEAR_FIRST and stated not in evidence.presumptions:
            stated = None
        if len(evidence.proofs) > 1 and not (stated and self._is_numeric(name)):
            raise self._mixture_error(name)

        convention = sole(evidence.proofs) or stated or self._proved_in_table(name)
        if convention or not evidence.presumptions:
            return convention
        if None in evidence.presumptions:
            raise self._unsettled_error(name, evidence.presumptions[None])
        return next(iter(evidence.presumptions))

    def _settle_by_schema(self, name: str) -> str | None:
        evidence = self._evidence[name]
        if not evidence.presumptions:
            return None
        if stated := self._stated(name):
            for proved in evidence.proofs.keys() - {stated}:
                self.warnings[name] = (
                    f"In column {name!r}, {evidence.presumptions[stated]!r} is read with {_IN_WORDS[stated]}, "
                    f"as you said, although {evidence.proofs[proved]!r} has {_IN_WORDS[proved]}."
                )
            return stated

        self._refuse_other_notation(name)
        if None not in evidence.presumptions:
            return next(iter(evidence.presumptions))
        if not self.in_memory and (proved_in_file := self._proved_in_table(name)):
            return proved_in_file
        if len(evidence.proofs) > 1:
            raise self._mixture_error(name)
        raise self._unsettled_error(name, evidence.presumptions[None])

    def _refuse_other_notation(self, name: str) -> None:
        """Refuse ambiguous texts if their column, or else the file, proves another convention than the schema's."""
        evidence = self._evidence[name]
        changed_elsewhere = {
            proved: proof
            for other in self._like_columns(name)
            for proved, proof in self._evidence[other].proofs.items()
            if proved != self._saved(other)
        }
        proofs = evidence.proofs or (changed_elsewhere if len(changed_elsewhere) == 1 else {})
        for presumed, text in evidence.presumptions.items():
            for proved, proof in proofs.items():
                if presumed and presumed not in (proved, YEAR_FIRST):
                    raise AmbiguityError(
                        f"In column {name!r}, {text!r} can be read in two ways. The model expects "
                        f"{_IN_WORDS[presumed]}, but {proof!r} has {_IN_WORDS[proved]}",
                        self._remedy(name),
                    )

    def _is_numeric(self, name: str) -> bool:
        return self.schema.columns[name].type == NUMERIC

    def _saved(self, name: str) -> str | None:
        expected = self.schema.columns[name]
        return expected.decimal if self._is_numeric(name) else expected.date_order

    def _stated(self, name: str) -> str | None:
        """Give the user's option. If training had the same option, it means for this column what it meant then."""
        if self.notation is None:
            return None
        if self._is_numeric(name):
            now, then = self.notation.decimal, self.schema.decimal
        else:
            now, then = self.notation.dates, self.schema.dates
        return (self._saved(name) or now) if now and now == then else now

    def _presumed_mark(self, name: str, separator: str) -> str | None:
        """Give the decimal mark of a text such as 1.234 that stands alone; None if that would be a gamble."""
        if stated := self._stated(name):
            return stated
        expected = self.schema.columns[name]
        mark = expected.decimal or POINT
        usual_mark = POINT if self.in_memory else _USUAL_MARK.get(self.delimiter or "")
        is_like_training = expected.decimal and self.delimiter and self.delimiter == self.schema.delimiter
        if is_like_training or mark == usual_mark:
            return mark

        # Another program may have written this table, so training vouches only for the spellings that it had.
        if separator != mark:
            return mark if expected.has_thousands else None
        return None if usual_mark == COMMA else mark

    def _proved_in_table(self, name: str) -> str | None:
        """Give the one convention that the column proves or, if it proves none, that the other columns do."""
        if own_proofs := self._evidence[name].proofs:
            return sole(own_proofs)
        return sole({proved for other in self._like_columns(name) for proved in self._evidence[other].proofs})

    def _like_columns(self, name: str) -> list[str]:
        is_request = self.in_memory and self.schema.is_settled
        # A format without a delimiter stores numbers as numbers, so its columns of text may each have another origin.
        if is_request or (self._is_numeric(name) and not self.delimiter):
            return []
        return [other for other in self._evidence if self._is_numeric(other) == self._is_numeric(name)]

    def _mixture_error(self, name: str) -> AmbiguityError:
        examples = listing(self._evidence[name].proofs.values())
        if self._is_numeric(name):
            cause = f"Column {name!r} mixes decimal points and decimal commas ({examples})"
        else:
            cause = f"Column {name!r} has the day first in some dates and the month in others ({examples})"
        return AmbiguityError(cause, "Write them one way.")

    def _unsettled_error(self, name: str, example: str) -> AmbiguityError:
        if self._is_numeric(name):
            cause = f"In column {name!r}, {example!r} could have a decimal mark or a thousands separator"
        else:
            cause = f"In column {name!r}, {example!r} could start with the day or the month"
        return AmbiguityError(cause, self._remedy(name))

    def _remedy(self, name: str) -> str:
        if self.notation is None:
            return "Give numbers as numbers, and dates as dates or as 2024-01-31."
        if self._is_numeric(name):
            return f"Say which with {option('decimal', POINT)} or {option('decimal', COMMA)}"
        choices = f"{option('dates', DAY_FIRST)} or {option('dates', MONTH_FIRST)}"
        return f"Say which with {choices}, or write dates as 2024-01-31."


def sole(conventions: Collection[str]) -> str | None:
    """Give the only member of a set; None if it has none, or several that contradict each other."""
    return next(iter(conventions)) if len(conventions) == 1 else None
