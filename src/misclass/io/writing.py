"""Writing tables: CSV in which a spreadsheet runs no cell, and Parquet."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from misclass._utils.spelling import option
from misclass.errors import MisclassError, listing

if TYPE_CHECKING:
    from pyarrow import parquet

# A spreadsheet runs a cell that starts with =, @, a tab or a carriage return, or with a sign that is not alone.
_SPREADSHEET_FORMULA = r"(?s)(?:[=@\t\r].*|[-+].+)"
_FORMULA_STARTS = "=@\t\r-+"
_SIGNED_NUMBER = r"[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?"
_HARMLESS_DTYPE_KINDS = "biufM"  # booleans, signed and unsigned integers, floats and dates
_EXAMPLES_SHOWN = 3
_DECIMAL_DIGITS = 38  # the most that Parquet's usual decimal holds


def csv_text(frame: pd.DataFrame, header: bool = True, raw: bool = False, delimiter: str = ",") -> str:
    """Write a frame as CSV, without its index.

    Parameters
    ----------
    frame : DataFrame
        The rows.
    header : bool, default=True
        Whether to start with the columns' names.
    raw : bool, default=False
        Whether to leave all text as it is. By default, text that a spreadsheet would run gets an apostrophe in front.
    delimiter : str, default=","
        What stands between the cells.

    Returns
    -------
    str
        The CSV, with the same line ends on every system.
    """
    if not raw:
        frame, _ = _guard_frame(frame)
    layout = {"index": False, "header": header, "sep": delimiter, "lineterminator": "\n"}
    text = _format_floats(frame).to_csv(**layout)
    if "\r" in text:  # the csv module leaves it unquoted, although readers end the line there
        return frame.to_csv(**layout, quoting=csv.QUOTE_NONNUMERIC)
    return text


@dataclass
class CsvWriter:
    """Writes one table a chunk at a time, as `csv_text` does, and notes what gets an apostrophe."""

    file: IO[str]
    delimiter: str = ","
    raw: bool = False

    def __post_init__(self) -> None:
        self._has_header = False
        self._guarded: dict[str, str] = {}  # an example, by the column's name

    def write(self, frame: pd.DataFrame) -> None:
        """Append some rows."""
        if not self.raw:
            frame, examples = _guard_frame(frame)
            self._guarded = examples | self._guarded
        self.file.write(csv_text(frame, header=not self._has_header, raw=True, delimiter=self.delimiter))
        self._has_header = True

    def notes(self) -> list[str]:
        """Say which columns are not written exactly as they are."""
        if not self._guarded:
            return []
        return [
            f"Text that a spreadsheet would run as a formula has an apostrophe in front, in {listing(self._guarded)}: "
            f"{listing(self._guarded.values(), _EXAMPLES_SHOWN)}. misclass reads it back without the apostrophe. For "
            f"other programs give {option('raw', True)}, or write Parquet."
        ]


@dataclass
class ParquetWriter:
    """Writes one table a chunk at a time. The first chunk sets the columns' types."""

    file: IO[bytes]

    def __post_init__(self) -> None:
        self._writer: parquet.ParquetWriter | None = None

    def write(self, frame: pd.DataFrame) -> None:
        """Append some rows."""
        from pyarrow import parquet

        table = as_arrow(frame)
        if self._writer is None:
            schema = widen_types(table).schema
            # Floats seldom repeat, and trying a dictionary on them would take most of the time.
            may_repeat = [field.name for field in schema if not pa.types.is_floating(field.type)]
            self._writer = parquet.ParquetWriter(self.file, schema, use_dictionary=may_repeat)
        with explain_mixed_types():
            table = table.cast(self._writer.schema)
        self._writer.write_table(table)

    def notes(self) -> list[str]:
        """Say nothing, since all text is written as it is."""
        return []

    def close(self) -> None:
        """Write the file's footer."""
        if self._writer:
            self._writer.close()


@contextmanager
def explain_mixed_types() -> Iterator[None]:
    """Turn Arrow's refusal to give a column one type into an error that says what to do."""
    try:
        yield
    except pa.ArrowException as error:
        raise MisclassError(f"A column has values of several types ({error}). Write CSV instead.") from error


def as_arrow(frame: pd.DataFrame) -> pa.Table:
    """Convert a frame without its index. Categories become their values."""
    with explain_mixed_types():
        columns = [pa.array(values, from_pandas=True) for _, values in frame.items()]
    decoded = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column for column in columns
    ]
    return pa.table(decoded, list(frame.columns))


def widen_types(table: pa.Table) -> pa.Table:
    """Give each column a type that also holds the values of later chunks. One without any value becomes text."""
    return table.cast(pa.schema([(field.name, _widen(field.type)) for field in table.schema]))


def _widen(value_type: pa.DataType) -> pa.DataType:
    if pa.types.is_decimal128(value_type):
        return pa.decimal128(_DECIMAL_DIGITS, value_type.scale)
    return pa.string() if value_type in (pa.null(), pa.large_string()) else value_type


def _format_floats(frame: pd.DataFrame) -> pd.DataFrame:
    """Let Arrow write the floats, which takes pandas several times as long. A whole one keeps its ``.0``."""
    formatted = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype == np.float64:
            texts = pa.array(frame.iloc[:, position]).cast(pa.string())
            is_whole = pc.utf8_is_digit(pc.utf8_ltrim(texts, "-"))
            texts = pc.if_else(is_whole, pc.binary_join_element_wise(texts, "0", "."), texts)
            formatted.isetitem(position, pd.Series(texts, frame.index, "str"))
    return formatted


def _guard_frame(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Put an apostrophe before the names and cells that would run. Also give one such text for each column."""
    guarded = frame.copy(deep=False)
    names = pd.Series(frame.columns).astype("str")
    is_formula = _would_run(names)
    guarded.columns = names.mask(is_formula, "'" + names).tolist()
    examples = {name: f"'{name}" for name in names[is_formula]}

    # By position, since two columns may share a name.
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in _HARMLESS_DTYPE_KINDS:
            texts = frame.iloc[:, position].astype("str")
            if (is_formula := _would_run(texts)).any():
                texts = texts.mask(is_formula, "'" + texts)
                examples[names[position]] = texts[is_formula].iloc[0]
            guarded.isetitem(position, texts)
    return guarded, examples


def _would_run(texts: pd.Series) -> np.ndarray:
    """Tell which texts a spreadsheet would take for formulas."""
    first_letters = {text[:1] for text in texts.unique().tolist() if isinstance(text, str)}
    if first_letters.isdisjoint(_FORMULA_STARTS):  # the usual case, which spares the patterns
        return np.zeros(len(texts), bool)
    return (texts.str.fullmatch(_SPREADSHEET_FORMULA) & ~texts.str.fullmatch(_SIGNED_NUMBER)).to_numpy()
