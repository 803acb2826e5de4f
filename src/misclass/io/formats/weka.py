"""ARFF as Weka reads it, and KEEL's variant of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

import pandas as pd
import pyarrow as pa

from misclass.errors import MisclassError, counted, listing
from misclass.io.formats.chunks import split_into_chunks, text_frame
from misclass.io.formats.header import column_names
from misclass.io.formats.records import Record
from misclass.io.formats.source import ReadOptions, Source
from misclass.io.formats.text import read_lines
from misclass.io.parsing.java_dates import parse_java_dates

_TOKEN = re.compile(
    r"""
    (?P<comment> %.* )
    | '(?P<in_single> (?:[^'\\\n]|\\.)*+ )'?    # the end of the line closes a quote too
    | "(?P<in_double> (?:[^"\\\n]|\\.)*+ )"?
    | (?P<word> [{}] | [^\x00-\x20,{}%'"]+ )    # spaces and commas only separate
    """,
    re.VERBOSE,
)
_NEEDS_TOKENS = re.compile(r"""[{}%'"]""")
_ESCAPE = re.compile(r"\\([0-3]?[0-7]{1,2}|.)")
_CONTROL_CHARACTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}

_NUMERIC_TYPES = ("numeric", "real", "integer")
_KEEL_ROLES = ("@input", "@inputs", "@output", "@outputs")
_MISSING = ("?", "<null>", "")  # the second is KEEL's
_WEIGHTS_NOTE = "The rows' weights in braces are not used. To use them, make them a column, and name it as the weight."


class _ArffToken(NamedTuple):
    """A word or a brace. In quotes, neither a brace nor a `?` has a meaning of its own."""

    text: str
    is_quoted: bool = False

    @property
    def value(self) -> str | None:
        return None if self.text in _MISSING and not self.is_quoted else self.text


_OPEN = _ArffToken("{")
_CLOSE = _ArffToken("}")


@dataclass
class _Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    values: list[str] = field(default_factory=list)
    date_format: str | None = None

    @property
    def zero(self) -> str | None:
        """The value of this attribute where a sparse row leaves it out."""
        if self.kind == "numeric":
            return "0"
        return self.values[0] if self.values else None


def read_arff(text: TextIO, options: ReadOptions) -> Source:
    """Read an ARFF or KEEL file. Numbers, categories and dates in a declared format come typed."""
    numbered_lines = enumerate(read_lines(text), start=1)
    attributes = _read_attributes(numbered_lines, options)
    notes: list[str] = []
    chunks = _read_chunks(_read_records(numbered_lines, attributes, notes), attributes, notes)
    return Source("ARFF", chunks, notes, has_only_floats=True)


def _tokenize(line: str) -> list[_ArffToken]:
    tokens = []
    for match in _TOKEN.finditer(line):
        if match.lastgroup == "word":
            tokens.append(_ArffToken(match["word"]))
        elif match.lastgroup != "comment":
            quoted = match["in_single"] or match["in_double"] or ""
            tokens.append(_ArffToken(_ESCAPE.sub(_unescape, quoted), is_quoted=True))
    return tokens


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROL_CHARACTERS.get(code, code)


# The declarations


def _read_attributes(numbered_lines: Iterator[tuple[int, str]], options: ReadOptions) -> list[_Attribute]:
    """Read the lines up to `@data`."""
    attributes: list[_Attribute] = []
    for number, line in numbered_lines:
        tokens = _tokenize(line)
        keyword = tokens[0].text.lower() if tokens else ""
        if keyword == "@attribute":
            attributes.append(_parse_attribute(tokens[1:], line, number))
            options.require_shape(rows=0, columns=len(attributes))
        elif keyword == "@data" and attributes:
            return attributes
        elif tokens and keyword not in ("@relation", *_KEEL_ROLES):
            raise MisclassError(f"Line {number:,} starts with {listing([tokens[0].text])}, where ARFF has @attribute.")
    raise MisclassError("It is ARFF without a line @data, or is cut short.")


def _parse_attribute(tokens: list[_ArffToken], line: str, number: int) -> _Attribute:
    """Read a name and a type. What follows the type, such as a range, means nothing to Weka."""
    if len(tokens) < 2:
        raise MisclassError(f"The attribute on line {number:,} needs a name and a type.")
    name, declared_type, *rest = tokens
    if declared_type == _OPEN:
        return _Attribute(name.text, "nominal", _nominal_values(rest, line, number))

    kind, _, _ = declared_type.text.lower().partition("[")  # KEEL writes real[0.0,1.0]
    if kind in _NUMERIC_TYPES:
        return _Attribute(name.text, "numeric")
    if kind == "string":
        return _Attribute(name.text, "string")
    if kind == "date":
        return _Attribute(name.text, "date", date_format=rest[0].text if rest else None)
    raise MisclassError(
        f"The attribute {name.text!r} on line {number:,} has the type {listing([declared_type.text])}. Only numeric, "
        "nominal, string and date are read, and a name with spaces needs quotes."
    )


def _nominal_values(tokens: list[_ArffToken], line: str, number: int) -> list[str]:
    if _CLOSE not in tokens:
        raise MisclassError(f"The values of the attribute on line {number:,} lack their closing brace.")
    values = [token.text for token in tokens[: tokens.index(_CLOSE)]]

    # KEEL's values may hold spaces without quotes.
    between_braces = line.partition("{")[2].partition("}")[0]
    return values + [value.strip() for value in between_braces.split(",")]


# The rows


def _read_records(
    numbered_lines: Iterator[tuple[int, str]], attributes: list[_Attribute], notes: list[str]
) -> Iterator[Record]:
    zeros = [attribute.zero for attribute in attributes]
    for number, line in numbered_lines:
        values = _plain_values(line, len(attributes))
        if values is None:
            tokens = _tokenize(line)
            if not tokens:
                continue
            if _has_weight(tokens):
                del tokens[-3:]
                if _WEIGHTS_NOTE not in notes:
                    notes.append(_WEIGHTS_NOTE)
            values = _sparse_values(tokens, zeros, number) if tokens[0] == _OPEN else [token.value for token in tokens]

        if len(values) != len(attributes):
            raise MisclassError(
                f"Line {number:,} has {counted(len(values), 'value')} but there are {len(attributes):,} attributes. "
                "Write ? for a missing value, and put quotes around values that hold spaces, commas or %."
            )
        yield Record(number, values)  # type: ignore[arg-type]


def _plain_values(line: str, count: int) -> list[str | None] | None:
    """Split a row of `count` values with nothing but commas between them, which is quick. None for any other line."""
    if _NEEDS_TOKENS.search(line) or line.count(",") != count - 1 or not line.strip():
        return None
    return [None if value in _MISSING else value for value in map(str.strip, line.split(","))]


def _has_weight(tokens: list[_ArffToken]) -> bool:
    return len(tokens) > 3 and tokens[-3] == _OPEN and tokens[-1] == _CLOSE


def _sparse_values(tokens: list[_ArffToken], zeros: list[str | None], number: int) -> list[str | None]:
    """Read `{1 x, 3 y}`: pairs of an attribute's index and its value."""
    values = list(zeros)
    pairs = tokens[1:-1]
    indices = [int(token.text) if re.fullmatch("[0-9]{1,9}", token.text) else len(zeros) for token in pairs[::2]]
    if tokens[-1] != _CLOSE or len(pairs) % 2 or max(indices, default=0) >= len(zeros):
        raise MisclassError(
            f"Line {number:,} is no sparse row. Write {{index value, ...}}, with indices from 0 to {len(zeros) - 1:,}."
        )

    for index, token in zip(indices, pairs[1::2], strict=True):
        values[index] = token.value
    return values


def _read_chunks(records: Iterator[Record], attributes: list[_Attribute], notes: list[str]) -> Iterator[pd.DataFrame]:
    names = column_names([attribute.name for attribute in attributes])
    for chunk in split_into_chunks(records, column_count=len(names)):
        texts = text_frame([record.cells for record in chunk], names).set_axis([record.line for record in chunk])
        columns = [
            _type_column(texts[name], attribute, notes) for name, attribute in zip(names, attributes, strict=True)
        ]
        yield pd.DataFrame(dict(zip(names, columns, strict=True)))


def _type_column(texts: pd.Series, attribute: _Attribute, notes: list[str]) -> pd.Series:
    if attribute.kind == "numeric":
        return _as_numbers(texts)

    if attribute.kind == "nominal":
        _refuse_any(texts[texts.notna() & ~texts.isin(attribute.values)], "among the values that it declares")
        return texts.astype("category")

    dates = parse_java_dates(texts, attribute.date_format, notes) if attribute.date_format else None
    if dates is None:
        return texts
    _refuse_any(texts[texts.notna() & dates.isna()], f"a date in its format {attribute.date_format!r}")
    return dates


def _as_numbers(texts: pd.Series) -> pd.Series:
    try:
        return pa.array(texts).cast(pa.float64()).to_pandas().set_axis(texts.index)
    except pa.ArrowInvalid:
        numbers = pd.to_numeric(texts.str.strip(), errors="coerce").astype(float)
    _refuse_any(texts[texts.notna() & numbers.isna() & (texts != "NaN")], "a number")
    return numbers


def _refuse_any(wrong: pd.Series, expected: str) -> None:
    if not wrong.empty:
        raise MisclassError(
            f"On line {wrong.index[0]:,}, the attribute {wrong.name!r} is {listing(wrong.iloc[:1])}, which is not "
            f"{expected}. Correct it, or write ? for a missing value."
        )
