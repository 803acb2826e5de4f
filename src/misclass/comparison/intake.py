"""Getting a user's table ready for a comparison, and saying what was understood."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.settings import TableComparison
from misclass.costs.matrix import CostMatrix, as_costs
from misclass.errors import MisclassError, listing
from misclass.features.encoder import Encoder
from misclass.features.leakage import suspect_columns
from misclass.methods.training_data import as_labels, numbered
from misclass.names import find_columns, positions, text_of
from misclass.reading.frames import as_frame, as_numbers, kind_of
from misclass.reading.tables import read_table
from misclass.reading.type_inference import Interpreter, Notation, as_text, is_missing
from misclass.runner.units import Data


@dataclass
class Intake:
    """A table that can be compared on."""

    data: Data
    costs: CostMatrix
    drop: list[str]
    groups: Array | None
    times: Array | None
    classes: dict[str, int]
    columns: dict[str, str]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def from_files(settings: TableComparison) -> Intake:
    """Read the table and the costs, and split off the target."""
    costs, path = CostMatrix.read(settings.costs, settings.decimal), Path(settings.table)
    as_written = [settings.target, *filter(None, [settings.group])]
    unused = [name for name in settings.drop if positions([name], [*costs.columns, settings.time]) == [-1]]
    table = read_table(path, [*as_written, *unused], Notation(settings.decimal, settings.dates))
    X = table.frame
    y = X.pop(X.columns[find_columns([settings.target], X.columns, "as the target")[0]])
    markers = y[is_missing(y)].dropna().unique()
    priced = [marker for marker, place in zip(markers, positions(markers, costs.classes), strict=True) if place >= 0]
    if (unlabelled := is_missing(y) & ~y.isin(priced)).any():
        table.notes.append(f"Rows left out because they have no {y.name!r}: {unlabelled.sum():,}.")
    X.index += 1  # errors then count rows as people do
    keep = ~unlabelled.to_numpy()
    found = from_arrays(X[keep], y[keep], costs, settings.drop, settings.group, settings.time, path.name)
    found.notes[:0] = table.notes
    return found


def from_arrays(X: Any, y: Any, costs: Any, drop: list[str], groups: Any, time: Any, name: str) -> Intake:
    """Check the table against the costs. `groups` and `time` are column names or arrays."""
    frame = as_frame(X).rename(columns=str)
    groups, time = (str(given) if isinstance(given, int) else given for given in (groups, time))
    labels = as_labels(y, len(frame))
    codes, classes = numbered(labels)
    priced = as_costs(costs, classes)
    priced.to_array(classes, frame)
    named = [*drop, *(given for given in (groups, time) if isinstance(given, str))]
    dropped = list(frame.columns[find_columns(named, frame.columns, "by drop, group or time")])
    empty = [name for name, column in frame.items() if name not in dropped and column.isna().all()]
    dropped = list(dict.fromkeys([*dropped, *empty]))
    found = Intake(
        Data(name, frame, labels),
        priced,
        dropped,
        None if groups is None else pd.factorize(_per_row(frame, groups, "groups"))[0],
        None if time is None else _times(_per_row(frame, time, "time")),
        dict(zip(map(text_of, classes), np.bincount(codes).tolist(), strict=True)),
        {column.name: column.kind for column in Encoder.learn(frame, dropped).columns},
    )
    _describe(found, empty, codes)
    return found


def _per_row(frame: pd.DataFrame, given: Any, role: str) -> pd.Series:
    if isinstance(given, str):
        values = frame.iloc[:, find_columns([given], frame.columns, f"as {role}")[0]]
    elif np.shape(given) == (len(frame),):
        values = pd.Series(given, name=role)
    else:
        raise MisclassError(f"{role} must name a column, or have one value for each of the {len(frame):,} rows.")
    if missing := int((is_missing(values) if values.dtype == "str" else values.isna()).sum()):
        raise MisclassError(f"{values.name!r} is missing in {missing:,} rows. Fill it in, or remove those rows.")
    return values


def _times(values: pd.Series) -> Array:
    if kind_of(values) == "categorical":
        text = (
            as_text(values)
            .str.replace(r"^(\d{4}[-/]\d\d)$", r"\1-01", regex=True)
            .str.replace("/(..)-", r"-\1-", regex=True)
        )
        values = Interpreter(delimiter=",").typed(text.to_frame("time")).time.rename(values.name)
    if kind_of(values) == "categorical" or values.isna().any():
        raise MisclassError(f"{values.name!r} must hold dates or numbers to give an order in time.")
    return as_numbers(values, kind_of(values))


def _describe(found: Intake, empty: list[str], codes: Array) -> None:
    counts = ", ".join(f"{name!r} {count:,}" for name, count in list(found.classes.items())[:30])
    found.notes.append(f"{len(codes):,} rows in {len(found.classes)} classes: {counts}.")
    for kind in ("numeric", "categorical", "date", "dropped"):
        if names := [name for name, own in found.columns.items() if own == kind]:
            found.notes.append(f"{kind.capitalize()} columns ({len(names):,}): {listing(names, 40)}.")
    if empty:
        found.notes.append(f"Dropped because they have no values: {listing(empty)}.")
    used = positions(found.classes, found.costs.classes)
    if unused := [name for place, name in enumerate(found.costs.classes) if place not in used]:
        found.warnings.append(f"The costs name {listing(unused)}, which no row has. It is never the answer.")
    if rare := [name for name, count in found.classes.items() if count < 10]:
        found.warnings.append(f"There are fewer than 10 rows of {listing(rare)}, so their costs are uncertain.")
    found.warnings += suspect_columns(found.data.X.drop(columns=found.drop), codes)
