"""Reading the body of a request. The forms are MLflow's, and the reader is that of `predict`."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, NoReturn

import pandas as pd

from misclass._utils.names import EXACT_FLOAT_LIMIT, text_of
from misclass.errors import MisclassError, listing, require_known
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.explain.reasons import require_reason_count
from misclass.io.formats import parquet
from misclass.io.formats.detection import MemoryFile
from misclass.io.keyed_rows import gather_columns
from misclass.io.schema import Schema
from misclass.io.tables import Chunk, stream_table
from misclass.io.typed_frames import read_frame
from misclass.serving.recorder import GivenRow, as_given_rows, has_surrogate

_JSON, _CSV, _PARQUET = "application/json", "text/csv", "application/vnd.apache.parquet"
_FORMS = ("dataframe_records", "dataframe_split", "inputs", "instances")
_MOST_ROWS = 1_000_000
_MOST_ROWS_WITH_REASONS = 100_000
_MOST_CELLS = 50_000_000
_MOST_UNPACKED_BYTES = 1_000_000_000

Narrower = Callable[[pd.DataFrame], pd.DataFrame]


class TooLargeError(MisclassError):
    """A request asks for more than the server does at once."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. Send fewer rows at a time, or use `misclass predict` for a file.")


@dataclass
class RequestedRows:
    """What a request asks about.

    Attributes
    ----------
    chunks : list of Chunk
        The rows, numbered from 1.
    n_reasons : int
        How many reasons each is to get.
    notes, warnings : list of str
        How the rows were understood, and what may be wrong.
    keyed_rows : list of dict
        Those of JSON, as they were given. A file's are in its chunks.
    """

    chunks: list[Chunk] = field(default_factory=list)
    n_reasons: int = 0
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    keyed_rows: Sequence[GivenRow] = ()

    def __len__(self) -> int:
        return sum(len(chunk.kept) for chunk in self.chunks)

    def given(self, chunk: Chunk) -> Sequence[GivenRow]:
        """Give the typed rows of a chunk, or of a part of one, as the request had them."""
        if chunk.given is not None:
            return as_given_rows(chunk.given)
        return self.keyed_rows[chunk.kept.index[0] - 1 : chunk.kept.index[-1]]


def read_body(model: CostClassifier, content_type: str, body: bytes, narrow: Narrower | None = None) -> RequestedRows:
    """Read a request's rows by the model's schema, or raise a `MisclassError` that says what is wrong with them.

    A file's rows are also kept as given: with the columns that `narrow` leaves, or else with all.
    """
    header = Message()
    header["Content-Type"] = content_type
    media_type, charset = header.get_content_type(), header.get_content_charset("utf-8")
    schema = input_schema(model, model.policy_)

    if media_type == _JSON:
        return _read_json(model, schema, _decode(body, charset))
    if media_type == _CSV:
        return _read_file(schema, _decode(body, charset).encode(errors="replace"), narrow)
    if media_type != _PARQUET:
        given = f"the Content-Type {listing([content_type])}" if content_type else "no Content-Type"
        raise MisclassError(f"The request has {given}. Give one of {listing([_JSON, _CSV, _PARQUET])}.")
    if not body.startswith(parquet.SIGNATURE):
        raise MisclassError("The body is not Parquet. Correct it, or its Content-Type.")
    return _read_file(schema, body, narrow)


def _decode(body: bytes, charset: str) -> str:
    try:
        return body.decode(charset).removeprefix("\N{BYTE ORDER MARK}")
    except (ValueError, LookupError):
        raise MisclassError(
            f"The body is not text in the encoding {listing([charset])}. Send UTF-8, or name its charset in the "
            "Content-Type."
        ) from None


def _require_few(n_rows: int, n_columns: int, n_reasons: int = 0) -> None:
    most = min(_MOST_ROWS_WITH_REASONS if n_reasons else _MOST_ROWS, _MOST_CELLS // max(n_columns, 1))
    if n_rows > most:
        raise TooLargeError(f"A request{' with reasons' if n_reasons else ''} may have at most {most:,} rows")


def _read_file(schema: Schema, content: bytes, narrow: Narrower | None) -> RequestedRows:
    rows = RequestedRows()
    file, remarks = MemoryFile("the request", content), list[str]()
    for chunk in stream_table(
        file, schema, [], None, remarks, max_bytes=_MOST_UNPACKED_BYTES, keep_totals=True, keep_given=True
    ):
        assert chunk.given is not None
        given = narrow(chunk.given) if narrow else chunk.given
        rows.chunks.append(chunk._replace(given=given))
        _require_few(len(rows), max(len(schema.columns), len(given.columns)))
    for remark in remarks:
        (rows.warnings if remark.startswith("Warning: ") else rows.notes).append(remark.removeprefix("Warning: "))
    return rows


# JSON


def _read_json(model: CostClassifier, schema: Schema, text: str) -> RequestedRows:
    document = _parse_json(text)
    forms = [form for form in _FORMS if form in document] if isinstance(document, dict) else []
    if len(forms) != 1:
        raise MisclassError(f"The body must be a JSON object with exactly one of the keys {listing(_FORMS)}.")
    [form] = forms
    n_reasons = _read_reason_count(document.get("params"))
    names, rows = _split_names_from_rows(form, document[form])
    _require_few(len(rows), len(schema.columns), n_reasons)

    in_training = [column.name for column in model.encoder_.columns]
    keyed_rows = _as_keyed_rows(rows, in_training if names is None else names)
    if not model.encoder_.named:
        keyed_rows = _match_by_position(keyed_rows, in_training)
    columns, warnings = gather_columns(keyed_rows, list(schema.columns), in_training)

    index = pd.RangeIndex(1, len(rows) + 1)
    frame = pd.DataFrame({name: [_check_cell(name, cell) for cell in cells] for name, cells in columns.items()}, index)
    if len(frame) > 1:  # a single row is typed on its way through the model, by a faster path
        frame = read_frame(frame, schema)
    return RequestedRows([Chunk(frame, pd.DataFrame(index=index))], n_reasons, warnings=warnings, keyed_rows=keyed_rows)


def _parse_json(text: str) -> Any:
    def refuse_constant(name: str) -> NoReturn:
        raise ValueError(f"{name} is no number in JSON; write null for a missing value")

    try:
        return json.loads(text, object_pairs_hook=_as_object, parse_constant=refuse_constant)
    except RecursionError:
        raise MisclassError("The body's JSON is nested too deeply to be a table.") from None
    except ValueError as error:
        raise MisclassError(f"The body is not valid JSON: {error}.") from None


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a key that comes twice, of whose values Python would keep the last without a word."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"an object has the key {listing(_find_repeats([key for key, _ in pairs]))} more than once")
    return mapping


def _find_repeats(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _read_reason_count(params: object) -> int:
    if params is None:
        return 0
    if not isinstance(params, dict):
        raise MisclassError('params must be an object, such as {"reasons": 3}.')
    require_known("key in params", params, ["reasons"])
    count = params.get("reasons", 0)
    require_reason_count(json.dumps(count) if isinstance(count, bool) else count)  # to Python, true is the number 1
    return count


def _split_names_from_rows(form: str, table: object) -> tuple[list[str] | None, list[Any]]:
    """Give the columns' names, if they stand apart from the rows, and the rows."""
    names = None
    if form == "dataframe_split":
        if not isinstance(table, dict) or not isinstance(table.get("columns") or [], list):
            raise MisclassError('dataframe_split must be an object like {"columns": [...], "data": [[...], ...]}.')
        require_known(f"key in {form}", table, ["columns", "data", "index"])
        names = [text_of(name) for name in table.get("columns") or []] or None
        table = table.get("data")
    elif isinstance(table, dict) and form != "dataframe_records":
        names = list(table)
        columns = [cells if isinstance(cells, list) else [cells] for cells in table.values()]
        if len(set(map(len, columns))) > 1:
            raise MisclassError(f"The columns of {form} have different lengths. Give each a value for every row.")
        table = list(zip(*columns, strict=True))

    if not isinstance(table, list) or not table:
        raise MisclassError(f"{form} holds no list of rows. Give one with at least one row.")
    if names and (repeats := _find_repeats(names)):
        raise MisclassError(f"Columns share a name: {listing(repeats)}. Rename them.")
    return names, table


def _as_keyed_rows(rows: list[Any], names: list[str]) -> list[dict[str, object]]:
    """Let each row be an object, or a list of values in the order of `names`."""
    for number, row in enumerate(rows, start=1):
        if not (isinstance(row, dict) or (isinstance(row, list | tuple) and len(row) == len(names))):
            raise MisclassError(
                f"Row {number:,} is neither an object nor a list of {len(names):,} values, for {listing(names)}."
            )
    return [row if isinstance(row, dict) else dict(zip(names, row, strict=True)) for row in rows]


def _match_by_position(rows: list[dict[str, object]], names: list[str]) -> list[dict[str, object]]:
    """Serve a model whose columns had no names: the first row's keys give the order, unless they are its numbers."""
    keys = list(rows[0])
    if len(keys) != len(names) or set(keys) == set(names):
        return rows
    return [{name: row[key] for key, name in zip(keys, names, strict=True) if key in row} for row in rows]


def _check_cell(name: str, cell: object) -> object:
    if isinstance(cell, int | float) and not -EXACT_FLOAT_LIMIT < cell < EXACT_FLOAT_LIMIT:
        if abs(cell) > sys.float_info.max:
            raise MisclassError(f"Column {name!r} holds a number that is too large to compute with. Correct it.")
        return str(cell) if isinstance(cell, int) else cell  # as text, a long code keeps its last digits
    if isinstance(cell, str) and has_surrogate(cell):
        raise MisclassError(f"Column {name!r} holds half of a surrogate pair, which is no character. Correct it.")
    if isinstance(cell, list | dict):
        raise MisclassError(f"Column {name!r} holds a list or an object. Give a number, a text, true, false or null.")
    return cell
