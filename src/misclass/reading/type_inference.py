"""Deciding what the text in each column means, and saying so."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.errors import MisclassError, listing, require_known
from misclass.names import text_of
from misclass.reading.dates import looks_like_date, order_matters, orders, read_dates
from misclass.reading.numbers import Readings, read_numbers

MISSING = ["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n", "nat"]
_PLACEHOLDERS = ["-", "--", "\u2013", "\u2014", ".", "none"]  # missing among numbers and dates only
_TRUTHS = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
_STRAY_SHARE = 0.05
_SPACE = " \t\r\n\u00a0\u202f\u200b\ufeff"


@dataclass(frozen=True)
class Notation:
    """The user's word on what a file leaves ambiguous."""

    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        require_known("decimal mark", filter(None, [self.decimal]), [".", ","])
        require_known("order of dates", filter(None, [self.dates]), ["day-first", "month-first"])


def is_missing(texts: pd.Series) -> pd.Series:
    """Which texts stand for no value."""
    return texts.isna() | texts.str.lower().isin(MISSING)


def as_text(column: pd.Series) -> pd.Series:
    """Any column as trimmed text; missing values stay missing."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(text_of, na_action="ignore")
    return column.astype("str").str.strip(_SPACE)


@dataclass
class _Cells:
    """A text column as its distinct values."""

    codes: Array  # -1 where missing
    texts: pd.Series
    counts: Array
    numbers: Readings | None = None

    @classmethod
    def of(cls, column: pd.Series) -> "_Cells":
        codes, texts = pd.factorize(column.mask(is_missing(column) | column.str.lower().isin(_PLACEHOLDERS)))
        return cls(codes, pd.Series(texts, dtype="str"), np.bincount(codes[codes >= 0], minlength=len(texts)))

    def mostly(self, chosen: Array | pd.Series) -> bool:
        return bool(self.counts[~np.asarray(chosen)].sum() <= _STRAY_SHARE * self.counts.sum())


@dataclass
class Interpreter:
    """Types the columns of one file, a chunk at a time.

    `kinds` fixes a column as `numeric`, `categorical`, `date` or `text` (kept as written); the others are
    inferred. A column settles its own notation where it can, then the user, then the other columns.
    """

    notation: Notation = field(default_factory=Notation)
    delimiter: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)  # known ones: `NA` may be North America
    _notes: dict[tuple[str, str], str] = field(default_factory=dict)
    _marks: set[str] = field(default_factory=set)
    _orders: set[str] = field(default_factory=set)
    _strays: Counter = field(default_factory=Counter)
    _rows: int = 0

    @property
    def notes(self) -> list[str]:
        """What was assumed, in sentences."""
        return list(self._notes.values())

    def typed(self, raw: pd.DataFrame) -> pd.DataFrame:
        """The chunk with numbers, dates and categories in place of text."""
        self._rows += len(raw)
        columns, pending = dict(raw.items()), {}
        for name, column in raw.items():
            kind = self.kinds.get(name)
            if kind in ("text", "categorical") or column.dtype in ("str", "category"):
                text = as_text(column)
                if kind == "text":
                    columns[name] = text
                elif column.dtype == "category" and kind is None:
                    columns[name] = text.astype("category")
                elif kind != "categorical" and (cells := self._survey(name, text, kind)):
                    pending[name] = cells
                else:
                    columns[name] = text.mask(is_missing(text) & ~text.isin(self.categories.get(name, []))).astype(
                        "category"
                    )
        for name, cells in pending.items():
            values = self._numbers(name, cells, cells.numbers) if cells.numbers else self._dates(name, cells)
            self._count_strays(name, cells, pd.isna(values))
            columns[name] = pd.Series(values).reindex(cells.codes).set_axis(raw.index)
        return pd.DataFrame(columns, index=raw.index)

    def _survey(self, name: str, text: pd.Series, kind: str | None) -> _Cells | None:
        """The column's cells if they are numbers or dates, with their evidence on the file's notation noted."""
        cells = _Cells.of(text)
        if kind is None and cells.texts.str.fullmatch(r"0\d+").any() and cells.texts.str.isdigit().all():
            self._notes[name, "kind"] = f"Column {name!r} has leading zeros, so it is read as categories."
            return None
        if kind != "date":
            numbers = read_numbers(cells.texts.replace(_TRUTHS) if kind else cells.texts)
            if kind == "numeric" or cells.mostly(numbers.readable()):
                cells.numbers = numbers
                self._marks |= numbers.marks() if self.delimiter else set()
                return cells
        dated = looks_like_date(cells.texts).to_numpy()
        if kind == "date" or cells.mostly(dated):
            self._orders |= orders(cells.texts)
            return cells
        others = ~(numbers.readable() | dated)
        if cells.counts[others].sum() < cells.counts.sum() / 2:
            self._notes[name, "kind"] = (
                f"Column {name!r} mixes numbers or dates with other text ({listing(cells.texts[others], 3)}), "
                "so it is read as categories."
            )
        return None

    def _numbers(self, name: str, cells: _Cells, numbers: Readings) -> Array:
        own, unclear = numbers.marks(), cells.texts[numbers.ambiguous()]
        if len(own) == 2 and not self.notation.decimal:
            examples = [cells.texts[numbers.only(mark)].iloc[0] for mark in ".,"]
            raise MisclassError(
                f"Column {name!r} mixes decimal points and decimal commas ({listing(examples)}). "
                "Write its numbers one way."
            )
        mark = _single(own) or self.notation.decimal or _single(self._marks)
        if mark is None and len(unclear):
            commas = unclear.str.contains(",").any()
            if self.delimiter == ";" or (commas and self.delimiter != ","):
                raise MisclassError(
                    f"In column {name!r}, {unclear.iloc[0]!r} could have a decimal mark or a thousands "
                    "separator. Say which with --decimal . or --decimal ,"
                )
            if self.delimiter in ("\t", "|"):
                self._notes[name, "."] = f"{unclear.iloc[0]!r} in column {name!r} is read with a decimal point."
        if mark == "," or (len(unclear) and unclear.str.contains(",").any()):
            how = "a decimal comma" if mark == "," else "commas between thousands"
            self._notes["", how] = f"Numbers are read with {how}."
        if cells.texts.str.contains("%", regex=False).any():
            self._notes[name, "%"] = f"Percentages in column {name!r} are read as fractions: 12% is 0.12."
        return numbers.by(mark or ".")

    def _dates(self, name: str, cells: _Cells) -> Array:
        own = orders(cells.texts)
        order = _single(own) or self.notation.dates or _single(self._orders)
        if len(own) == 2:
            raise MisclassError(f"Column {name!r} has the day first in some dates and the month in others.")
        if unclear := order_matters(cells.texts):
            if order is None:
                raise MisclassError(
                    f"In column {name!r}, {unclear[0]!r} could start with the day or the month. Say which "
                    "with --dates day-first or --dates month-first, or write dates as 2024-01-31."
                )
            self._notes[name, "order"] = f"Dates in column {name!r} are read {order}."
        return read_dates(cells.texts, order).to_numpy()

    def _count_strays(self, name: str, cells: _Cells, stray: Array) -> None:
        if not stray.any():
            return
        self._strays[name] += int(cells.counts[stray].sum())
        what = f"not {'numbers' if cells.numbers else 'dates'} ({listing(cells.texts[stray], 3)})"
        found = f"Column {name!r} has {self._strays[name]:,} values that are {what}"
        if self._strays[name] > _STRAY_SHARE * self._rows:
            raise MisclassError(f"{found}. Correct them, or leave those cells empty.")
        self._notes[name, "stray"] = f"{found}; they count as missing."


def _single(evidence: set[str]) -> str | None:
    return next(iter(evidence)) if len(evidence) == 1 else None
