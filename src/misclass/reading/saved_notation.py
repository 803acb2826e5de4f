"""Which notation holds in new rows.

An ambiguous cell is read by the schema and the user's word. The other rows never change its value, but they can show
that the table is written otherwise than the training table was, and then it is refused. Only what training left open
is settled by the rest of a file, which one program wrote. The rows of a request may come from anywhere, so they settle
nothing for each other.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from misclass.reading.cells import DistinctCells
from misclass.reading.dates import DAY_FIRST, MONTH_FIRST, YEAR_FIRST, DateReadings
from misclass.reading.notation import (
    ASK_FOR_MARK,
    ASK_FOR_ORDER,
    DoubtError,
    Notation,
    mixed_marks,
    mixed_orders,
    open_mark,
    open_order,
    require_year_first,
    sole,
)
from misclass.reading.numbers import COMMA, POINT, Readings
from misclass.reading.schema import NUMERIC, Schema

_USUAL_MARK = {",": POINT, ";": COMMA}  # by the delimiter
_IN_WORDS = {
    POINT: "a decimal point",
    COMMA: "a decimal comma",
    DAY_FIRST: "the day first",
    MONTH_FIRST: "the month first",
    YEAR_FIRST: "the year first",
}


@dataclass
class _Evidence:
    """What the rows so far have shown of one column's notation.

    Attributes
    ----------
    proofs : dict of str to str
        For each decimal mark or order that some text proves, that text.
    presumptions : dict of str or None to str
        For each way in which an ambiguous text is read when it stands alone, that text. None if it is refused then.
    """

    proofs: dict[str, str] = field(default_factory=dict)
    presumptions: dict[str | None, str] = field(default_factory=dict)


@dataclass
class SavedNotation:
    """Gives the notation of each column of one table, from the rows that it has observed.

    Attributes
    ----------
    schema, notation, delimiter, in_memory
        As for `SchemaReader`.
    warnings : dict of str to str
        For each column that contradicts the user's word, a sentence that says so.
    """

    schema: Schema
    notation: Notation
    delimiter: str | None
    in_memory: bool
    warnings: dict[str, str] = field(default_factory=dict, init=False)
    _evidence: dict[str, _Evidence] = field(default_factory=dict, init=False)

    def observe_numbers(self, name: str, cells: DistinctCells, readings: Readings) -> None:
        """Take in more of a column of numbers."""
        evidence = self._evidence.setdefault(name, _Evidence())
        for mark in readings.evident_marks():
            evidence.proofs.setdefault(mark, cells.first(readings.readable_only_with(mark)))
        ambiguous = readings.ambiguous()
        # The separator of an ambiguous number is the mark under which the number is the smaller.
        has_point = np.abs(readings.point) < np.abs(readings.comma)
        for separator, selected in [(POINT, ambiguous & has_point), (COMMA, ambiguous & ~has_point)]:
            if selected.any():
                evidence.presumptions.setdefault(self._presumed_mark(name, separator), cells.first(selected))

    def observe_dates(self, name: str, cells: DistinctCells, readings: DateReadings) -> None:
        """Take in more of a column of dates."""
        evidence = self._evidence.setdefault(name, _Evidence())
        order = self.presumed_order(name)
        if order == YEAR_FIRST:
            require_year_first(name, cells.texts, readings)
            if readings.is_short_numbers.any():
                evidence.presumptions.setdefault(order, cells.first(readings.is_short_numbers))
            return

        for evident in readings.evident_orders():
            evidence.proofs.setdefault(evident, cells.first(readings.proving(evident)))
        ambiguous = readings.ambiguous()
        if ambiguous.any():
            evidence.presumptions.setdefault(order, cells.first(ambiguous))

    @property
    def awaits_proof(self) -> bool:
        """Whether some column has ambiguous texts that later rows may yet settle."""
        unproved = [evidence for evidence in self._evidence.values() if evidence.presumptions and not evidence.proofs]
        return any(None in evidence.presumptions or not self.schema.is_settled for evidence in unproved)

    def of(self, name: str) -> str | None:
        """Give a column's decimal mark or order of dates, or raise its doubt. None if it makes no difference."""
        return self._settled(name) if self.schema.is_settled else self._guessed(name)

    def presumed_order(self, name: str) -> str | None:
        """Give the order of a date such as 01/02/2024 that stands alone; None if nothing gives one."""
        return self._stated(name) or self._saved(name)

    def _is_numeric(self, name: str) -> bool:
        return self.schema.columns[name].type == NUMERIC

    def _saved(self, name: str) -> str | None:
        expected = self.schema.columns[name]
        return expected.decimal if self._is_numeric(name) else expected.date_order

    def _stated(self, name: str) -> str | None:
        """Give the user's word. If it is the same as in training, it means for this column what it meant then."""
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

    def _settled(self, name: str) -> str | None:
        evidence = self._evidence[name]
        if not evidence.presumptions:
            return None
        if stated := self._stated(name):
            self._warn_of_contrary_proof(name, stated)
            return stated

        proofs = evidence.proofs or self._news_from_other_columns(name)
        for presumed, text in evidence.presumptions.items():
            for proved, proof in proofs.items():
                if presumed not in (None, proved, YEAR_FIRST):
                    raise self._written_otherwise(name, text, str(presumed), proof, proved)

        presumed_ways = [way for way in evidence.presumptions if way]
        if None not in evidence.presumptions:
            return presumed_ways[0]
        return self._from_the_file(name, [] if self.in_memory else self._proofs_in_file(name))

    def _guessed(self, name: str) -> str | None:
        """Settle the notation as training does: by the column, then the user, then the other columns."""
        evidence = self._evidence[name]
        stated = self._stated(name)
        if len(evidence.proofs) > 1 and not (stated and self._is_numeric(name)):
            raise self._mixed(name)
        notation = sole(evidence.proofs) or stated
        if notation or not evidence.presumptions:
            return notation

        proofs = self._proofs_in_file(name)
        if sole(proofs) or None in evidence.presumptions:
            return self._from_the_file(name, proofs)
        return POINT

    def _from_the_file(self, name: str, proofs: Iterable[str]) -> str:
        evidence = self._evidence[name]
        if notation := sole(set(proofs)):
            return notation
        if len(evidence.proofs) > 1:
            raise self._mixed(name)
        ask = open_mark if self._is_numeric(name) else open_order
        raise ask(name, evidence.presumptions[None])

    def _proofs_in_file(self, name: str) -> set[str]:
        """Give what the column proves or, if nothing, what the others do."""
        own_proofs = self._evidence[name].proofs
        return set(own_proofs) or {way for other in self._like_columns(name) for way in self._evidence[other].proofs}

    def _news_from_other_columns(self, name: str) -> dict[str, str]:
        """Give what other columns prove here and did not have in training."""
        news: dict[str, str] = {}
        for other in self._like_columns(name):
            news |= {way: text for way, text in self._evidence[other].proofs.items() if way != self._saved(other)}
        return news if len(news) == 1 else {}

    def _like_columns(self, name: str) -> list[str]:
        # Other formats store numbers as numbers, which say nothing about how the text beside them was typed.
        if self.in_memory or (self._is_numeric(name) and not self.delimiter):
            return []
        return [other for other in self._evidence if self._is_numeric(other) == self._is_numeric(name)]

    def _mixed(self, name: str) -> DoubtError:
        refuse = mixed_marks if self._is_numeric(name) else mixed_orders
        return refuse(name, self._evidence[name].proofs.values())

    def _written_otherwise(self, name: str, text: str, presumed: str, proof: str, proved: str) -> DoubtError:
        cause = (
            f"In column {name!r}, {text!r} can be read in two ways. The model expects {_IN_WORDS[presumed]}, "
            f"but {proof!r} has {_IN_WORDS[proved]}"
        )
        return DoubtError.of(cause, ASK_FOR_MARK if self._is_numeric(name) else ASK_FOR_ORDER)

    def _warn_of_contrary_proof(self, name: str, stated: str) -> None:
        evidence = self._evidence[name]
        for proved, proof in evidence.proofs.items():
            if proved != stated:
                self.warnings[name] = (
                    f"In column {name!r}, {evidence.presumptions[stated]!r} is read with {_IN_WORDS[stated]}, "
                    f"as you said, although {proof!r} has {_IN_WORDS[proved]}."
                )
