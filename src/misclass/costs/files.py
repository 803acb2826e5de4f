"""Cost files: a matrix or a list, as a table, YAML or JSON."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.names import loose, positions
from misclass.reading.formats import opened, reading
from misclass.reading.numbers import read_numbers
from misclass.reading.tables import whole
from misclass.reading.text import decoded
from misclass.reading.type_inference import Interpreter, Notation, as_text, is_missing

VERSION = 1  # YAML and JSON may state it: {version: 1, costs: ...}
_LIST_HEADER = ["actual", "predicted", "cost"]
_FORMS = "Write a matrix whose rows are the actual classes, or a list with the header actual,predicted,cost."
_THOUSANDS = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(\.\d{3})+(?!\d)")
_Entry = tuple[Any, Any, Any]


def read_cells(path: Path, notation: Notation) -> dict[str, dict[str, Any]]:
    """The file's cells by actual and predicted class: numbers, formulas as text, or None where empty."""
    with reading(path):
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            return _cells(_document_entries(_document(path)), notation, ",")
        with opened(path, ["actual"], size_limits.COST_FILE_BYTES) as source:
            return _cells(_table_entries(whole(source)), notation, source.delimiter)


def _table_entries(table: pd.DataFrame) -> list[_Entry]:
    places = positions(_LIST_HEADER, table.columns)
    if min(places) >= 0:
        return list(table.iloc[:, places].itertuples(index=False, name=None))
    if table.shape[1] < 3:
        raise MisclassError(_FORMS)
    table = table[sorted(table.columns, key=lambda name: loose(name) != "actual")]
    # The corner cell may say that the rows are the predictions.
    turned = loose(table.columns[0]).startswith("pred") and "actual" not in loose(table.columns[0])
    if loose(table.columns[0]).startswith("pred") and not turned:
        raise MisclassError(f"The corner {table.columns[0]!r} leaves open what the rows are. {_FORMS}")
    return [
        (name, row[0], cell) if turned else (row[0], name, cell)
        for row in table.itertuples(index=False, name=None)
        for name, cell in zip(table.columns[1:], row[1:], strict=True)
    ]


def _unique(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise MisclassError(f"It names {key!r} twice in one place. Keep one.")
        mapping[key] = value
    return mapping


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that a class called `no` stays `no`."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        return _unique(self.construct_pairs(node, deep))


def _document(path: Path) -> Any:
    size_limits.require_at_most(path.stat().st_size, size_limits.COST_FILE_BYTES, "bytes", "Is it a cost file?")
    with path.open("rb") as file, decoded(file) as text:
        try:
            if path.suffix.lower() == ".json":
                return json.load(text, object_pairs_hook=_unique)
            return yaml.load(text, _TextLoader)
        except (json.JSONDecodeError, yaml.YAMLError, RecursionError, TypeError) as error:
            raise MisclassError(f"It is not valid {path.suffix[1:].upper()}: {error}") from error


def _document_entries(document: Any) -> list[_Entry]:
    if isinstance(document, dict) and "costs" in document and set(document) <= {"version", "costs"}:
        if document.get("version", VERSION) not in (VERSION, str(VERSION)):
            raise MisclassError(f"Its version is not {VERSION}, the newest known here. Upgrade misclass.")
        document = document["costs"]
    entries: list[_Entry] = []
    if isinstance(document, dict) and all(isinstance(row, dict) for row in document.values()):
        size_limits.require_at_most(len(document), size_limits.CLASSES, "classes", "Merge some.")
        entries = [(actual, *cell) for actual, row in document.items() for cell in row.items()]
    elif isinstance(document, list) and all(isinstance(item, dict) for item in document):
        for item in document:
            if min(places := positions(_LIST_HEADER, item)) < 0:
                raise MisclassError("Each item of the list needs the keys actual, predicted and cost.")
            entries.append(tuple(list(item.values())[place] for place in places))
    if not entries or any(isinstance(part, list | dict) for entry in entries for part in entry):
        raise MisclassError("Write the costs as {actual class: {predicted class: cost}}, or as a list.")
    return entries


def _cells(entries: list[_Entry], notation: Notation, delimiter: str | None) -> dict[str, dict[str, Any]]:
    table = pd.DataFrame(entries, columns=_LIST_HEADER, dtype=object).apply(as_text)
    if (table[["actual", "predicted"]].fillna("") == "").any(axis=None):
        raise MisclassError(f"A row has no class name. {_FORMS}")
    texts = table.cost.mask(is_missing(table.cost) | table.cost.isin(["-", "\u2013", "\u2014"]))
    numeric = read_numbers(texts.fillna("")).readable()
    plain, formulas = texts[numeric], texts[~numeric].dropna()
    marks = read_numbers(plain).marks() | (
        {","} if delimiter == ";" and formulas.str.contains(r"\d,\d").any() else set()
    )
    decimal = notation.decimal or (marks.pop() if len(marks) == 1 else None)
    numbers = Interpreter(Notation(decimal), delimiter, {"cost": "numeric"}).typed(plain.to_frame()).cost
    texts[formulas.index] = [_with_points(formula, decimal, delimiter) for formula in formulas]
    costs = texts.astype(object).mask(numeric, numbers).where(texts.notna(), None)
    cells: dict[str, dict[str, Any]] = {}
    for actual, predicted, cost in zip(_one_spelling(table), table.predicted, costs, strict=True):
        if predicted in cells.setdefault(actual, {}):
            raise MisclassError(f"Answering {predicted!r} when it is {actual!r} has two costs. Keep one.")
        cells[actual][predicted] = cost
    return cells


def _with_points(formula: str, decimal: str | None, delimiter: str | None) -> str:
    """A formula of a file with decimal commas, as everyone else writes it."""
    if decimal == ",":
        formula = _THOUSANDS.sub(lambda found: found[0].replace(".", ""), formula)
        return re.sub(r"(?<![\w.])(\d+),(?=\d)", r"\1.", formula).replace(";", ",")
    if decimal is None and delimiter == ";" and (found := _THOUSANDS.search(formula)):
        raise MisclassError(f"In {formula!r}, {found[0]} is ambiguous. Say --decimal . or --decimal ,")
    return formula


def _one_spelling(table: pd.DataFrame) -> pd.Series:
    """The actual classes. Names that differ only in case are one class, unless both price the same answer."""
    keys = table.actual.map(loose)
    distinct = pd.DataFrame({"actual": keys, "predicted": table.predicted}).duplicated().any()
    return table.actual if distinct else table.actual.groupby(keys).transform("first")
