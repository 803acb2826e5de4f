"""How the columns that hard rules name are read, whether or not the model learns from them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from misclass._utils.names import NOT_FOUND, is_among, positions
from misclass.decision.rules.hard_rule import HardRule
from misclass.io.frames import kind_of
from misclass.io.parsing.cells import looks_missing
from misclass.io.schema import CATEGORICAL, NUMERIC, ColumnSchema, Schema

T = TypeVar("T")


def rule_columns(rules: Sequence[HardRule]) -> list[str]:
    """List the columns that the rules name, as they spell them."""
    return list(dict.fromkeys(name for rule in rules for name in rule.columns))


def not_in_rules(names: Iterable[T], rules: Sequence[HardRule]) -> list[T]:
    """Keep the columns that no rule names. The others must be typed, even if they are not learned from."""
    in_rules = rule_columns(rules)
    return [name for name in names if not is_among(name, in_rules)]


def with_rule_columns(schema: Schema, rules: Sequence[HardRule], frame: pd.DataFrame) -> Schema:
    """Add the rules' columns to a training table's schema, so that new rows are read as that table was."""
    columns = dict(schema.columns)
    for rule in rules:
        implied = rule.column_types(schema.types)
        for spelled, place in rule.find_columns(frame.columns).items():
            name, values = str(frame.columns[place]), frame.iloc[:, place].dropna()
            value_type = kind_of(values) if len(values) else implied[spelled]
            column = columns.get(name, ColumnSchema(value_type, schema.decimal if value_type != CATEGORICAL else None))
            if column.type == CATEGORICAL and not column.real_values:
                texts = (value for value in values.unique().tolist() if isinstance(value, str))
                column = replace(column, real_values=tuple(filter(looks_missing, texts)))
            columns[name] = replace(column, is_empty=False)  # an empty column's later values would not be read
    return replace(schema, columns=columns)


def columns_for(rules: Sequence[HardRule], schema: Schema) -> dict[str, ColumnSchema]:
    """Pick the rules' columns from a schema that is `with_rule_columns`."""
    names = list(schema.columns)
    return {names[place]: schema.columns[names[place]] for place in positions(rule_columns(rules), names)}


def with_training_types(frame: pd.DataFrame, rules: Sequence[HardRule], schema: Schema) -> pd.DataFrame:
    """Give the rules' columns the types of training. Reading leaves numbers and truth values as they come."""
    columns = columns_for(rules, schema)
    for column, place in zip(columns.values(), positions(columns, frame.columns), strict=True):
        if place == NOT_FOUND:
            continue
        values = frame.iloc[:, place]
        is_a_code = column.type == CATEGORICAL and kind_of(values) == NUMERIC
        if is_a_code or (column.type == NUMERIC and values.dtype.kind == "b"):
            frame = frame.copy(deep=False)
            frame.isetitem(place, values.astype("category" if is_a_code else float))
    return frame
