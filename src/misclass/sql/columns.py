"""A table's typed columns in SQL, read as a model's schema reads them."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass._utils.names import find_columns, loose
from misclass.io.parsing.cells import MISSING_MARKERS
from misclass.io.parsing.dates import DAY_FIRST, MONTH_FIRST, parse_dates
from misclass.io.schema import CATEGORICAL, DATE, NUMERIC, ColumnSchema, Schema
from misclass.sql.dialects import Dialect, quote_name

ALIAS = "t"  # SQLite would take a bare name that no column has for a text
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_TRUTH_VALUES = {"1": "true", "0": "false"}


@dataclass(frozen=True)
class SqlColumns:
    """Expressions for the values of columns. Each is NULL where the model would find the value missing.

    Attributes
    ----------
    dialect : Dialect
        The database.
    names : list of str
        The training table's columns. The query spells them in this way, however a formula or a rule does.
    schema : Schema
        Their types and their markers of missing values. A column that it lacks holds numbers.
    """

    dialect: Dialect
    names: list[str]
    schema: Schema

    def value_type(self, name: str) -> str:
        """Say whether a column holds numbers, dates or categories."""
        stated = self._schema_of(name).type
        return stated if stated in (NUMERIC, DATE) else CATEGORICAL

    def is_missing(self, name: str) -> str:
        """Tell whether a column has no value."""
        read = {NUMERIC: self.number, DATE: self.day, CATEGORICAL: self.lower_text}[self.value_type(name)]
        return f"{read(name)} IS NULL"

    def number(self, name: str) -> str:
        """Give a column of numbers as floats."""
        codes = pd.to_numeric(pd.Series([loose(code) for code in self._codes_of(name)], dtype="str"), errors="coerce")
        value = self.dialect.as_float.format(self._cell(name))
        return _null_if(value, map(self.dialect.bound, codes.dropna()))

    def known_number(self, name: str) -> str:
        """Give the same more briefly, for rows in which it is not missing."""
        return f"CAST({self._cell(name)} AS DOUBLE PRECISION)"

    def day(self, name: str) -> str:
        """Give a column of dates or times as days in UTC, which compare with texts such as ``'2024-01-31'``."""
        codes = parse_dates(pd.Series(self._codes_of(name), dtype="str"))
        days = np.unique([codes.days(order)[codes.readable()] for order in (DAY_FIRST, MONTH_FIRST)])
        value = self.dialect.utc_day.format(self._cell(name))
        return _null_if(value, (self.dialect.text(str(day)) for day in days[~np.isnat(days)]))

    def text(self, name: str) -> str:
        """Give a column of categories as trimmed text, with its markers of missing values still in it."""
        text = f"TRIM(CAST({self._cell(name)} AS TEXT))"
        return f"COALESCE({text}, '')" if "" in self._schema_of(name).real_values else text

    def lower_text(self, name: str) -> str:
        """Give a column of categories in lower case, to be compared with `spellings`."""
        text, real_values = self.text(name), self._schema_of(name).real_values
        markers = spellings(self._codes_of(name)) + ([] if self.schema.keeps_text else MISSING_MARKERS)
        if not markers:
            return f"LOWER({text})"
        is_marker = f"LOWER({text}) IN {self.dialect.texts(markers)}"
        if real_values:
            is_marker += f" AND {text} NOT IN {self.dialect.texts(real_values)}"
        return f"CASE WHEN {is_marker} THEN NULL ELSE LOWER({text}) END"

    def is_among(self, name: str, values: Iterable[str], known: Iterable[str]) -> str:
        """Tell whether a category is one of these, as `names.positions` would find it among all that are known."""
        loose_names = [loose(value) for value in known]
        values = list(values)
        twins = [value for value in values if loose_names.count(loose(value)) > 1]  # only their exact spelling counts
        others = spellings(value for value in values if value not in twins)
        tests = [f"{self.text(name)} IN {self.dialect.texts(twins)}"] if twins else []
        tests += [f"LOWER({self.text(name)}) IN {self.dialect.texts(others)}"] if others else []
        return " OR ".join(tests)

    def _spelled(self, name: str) -> str:
        [position] = find_columns([name], self.names, "by the query")
        return self.names[position]

    def _cell(self, name: str) -> str:
        return f"{ALIAS}.{quote_name(self._spelled(name))}"

    def _schema_of(self, name: str) -> ColumnSchema:
        return self.schema.columns.get(self._spelled(name), ColumnSchema(NUMERIC))

    def _codes_of(self, name: str) -> tuple[str, ...]:
        return self.schema.missing_codes.get(self._spelled(name), ())


def spellings(values: Iterable[str]) -> list[str]:
    """List what a database's ``LOWER`` may make of these categories.

    SQLite lowers only the letters of ASCII. A truth value or a whole number may be stored in a type of its own.

    Examples
    --------
    >>> spellings(["Web", "True"])
    ['web', 'true', '1', '1.0']
    """
    found = []
    for value in map(str.strip, values):
        found += [value.lower(), *(text.translate(_ASCII_LOWER) for text in (value, value.upper(), value.title()))]
        found.append(plain := loose(value))
        if re.fullmatch(r"-?[0-9]+", plain):
            found += [f"{plain}.0", _TRUTH_VALUES.get(plain, plain)]
    return list(dict.fromkeys(found))


def _null_if(value: str, codes: Iterable[str]) -> str:
    listed = ", ".join(codes)
    return f"CASE WHEN {value} NOT IN ({listed}) THEN {value} END" if listed else value
