"""What differs between the databases, and how names and values are quoted."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from misclass._utils.names import text_of
from misclass.errors import MisclassError

_NAME_PART = r'"(?:[^"]|"")+"(?=\.|$)|[^.]+'
_EXACT_DIGITS = 15


@dataclass(frozen=True)
class Dialect:
    """How one database spells what the query needs. The defaults are PostgreSQL's.

    Attributes
    ----------
    least, greatest : str
        The functions of several numbers.
    infinity : str
        The number.
    as_float : str
        A template that gives a number as a float, and NULL for whatever else stands for no number.
    utc_day : str
        A template that gives the day of a date or a time.
    fence : str
        Ends a subquery that must not be inlined, which would repeat its expressions at each use.
    float_suffix : str
        Makes a float of a number with a decimal point.
    escapes_backslashes : bool
        Whether a setting of the server can make a backslash in a text an escape.
    """

    least: str = "LEAST"
    greatest: str = "GREATEST"
    infinity: str = "CAST('Infinity' AS DOUBLE PRECISION)"
    as_float: str = "NULLIF(CAST({} AS DOUBLE PRECISION), 'NaN')"
    utc_day: str = "(DATE '1970-01-01' + CAST(FLOOR(EXTRACT(EPOCH FROM {}) / 86400) AS INTEGER))"
    fence: str = "OFFSET 0"
    float_suffix: str = ""
    escapes_backslashes: bool = False

    def number(self, value: float) -> str:
        """Write a float for arithmetic, with all its digits."""
        if math.isnan(value):
            return "NULL"
        digits = self.infinity if math.isinf(value) else repr(abs(float(value)))
        if math.isfinite(value) and "e" not in digits:
            digits += self.float_suffix
        return f"(-{digits})" if value < 0 else digits

    def bound(self, value: float) -> str:
        """Write a number that is only compared with, as a person would if that is exact."""
        digits = text_of(float(value))
        return digits if len(digits) <= _EXACT_DIGITS else self.number(value)

    def text(self, value: str) -> str:
        """Quote a value."""
        quoted = _quote(value, "'")
        return "E" + quoted.replace("\\", "\\\\") if self.escapes_backslashes and "\\" in value else quoted

    def texts(self, values: Iterable[str]) -> str:
        """Quote some values, as a list for ``IN``."""
        return f"({', '.join(map(self.text, dict.fromkeys(values)))})"


DIALECTS = {
    "sqlite": Dialect(
        least="MIN",
        greatest="MAX",
        infinity="9e999",
        as_float="CASE WHEN {0} = CAST({0} AS REAL) THEN CAST({0} AS REAL) END",  # a cast alone makes 0 of n/a
        utc_day="DATE({})",
        fence="LIMIT -1 OFFSET 0",
    ),
    "postgresql": Dialect(escapes_backslashes=True),
    "duckdb": Dialect(fence="", float_suffix="e0"),
}


def quote_name(name: str) -> str:
    """Quote the name of a column or a table."""
    return _quote(name, '"')


def quote_table(table: str) -> str:
    """Quote each part of a table's name. A part that holds a dot must be in double quotes already.

    Examples
    --------
    >>> print(quote_table('risk."loans.2024"'))
    "risk"."loans.2024"
    """
    parts = re.findall(_NAME_PART, table)
    if ".".join(parts) != table or not parts:
        raise MisclassError(f"Cannot read the table's name {table!r}. Write it as in loans or risk.loans.")
    is_quoted = re.compile(r'"(?:[^"]|"")+"').fullmatch
    return ".".join(quote_name(part[1:-1].replace('""', '"') if is_quoted(part) else part) for part in parts)


def case(branches: Iterable[tuple[str, str]], otherwise: str, indent: str | None = None) -> str:
    """Write a ``CASE`` of conditions and their values: on one line, or with an indent on a line each."""
    clauses = [f"WHEN {condition} THEN {value}" for condition, value in branches]
    if not clauses:
        return otherwise
    if indent is None:
        return f"CASE {' '.join(clauses)} ELSE {otherwise} END"
    return f"\n{indent}  ".join(["CASE", *clauses, f"ELSE {otherwise}"]) + f"\n{indent}END"


def _quote(text: str, mark: str) -> str:
    if "\0" in text:
        raise MisclassError(f"SQL cannot hold the NUL character in {text!r}. Remove it from the table, and fit again.")
    return mark + text.replace(mark, mark * 2) + mark
