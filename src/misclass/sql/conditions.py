"""Hard rules in SQL, whose logic has the same three values."""

from dataclasses import replace

from misclass._utils.names import text_of
from misclass.decision.costs.formula import Formula
from misclass.decision.rules.conditions import (
    AllOf,
    AnyOf,
    ColumnName,
    Comparison,
    Condition,
    IsMissing,
    Not,
    Operand,
    Text,
)
from misclass.decision.rules.hard_rule import HardRule
from misclass.io.schema import CATEGORICAL, DATE, ColumnSchema
from misclass.sql.columns import SqlColumns, spellings
from misclass.sql.formulas import formula_sql


def forbids_sql(rule: HardRule, columns: SqlColumns) -> str:
    """Tell whether a rule forbids its action. This is never NULL: a condition that cannot be told forbids."""
    places, types = rule.find_columns(columns.names), rule.column_types(columns.schema.types)
    implied = {columns.names[place]: ColumnSchema(types[name]) for name, place in places.items()}
    columns = replace(columns, schema=replace(columns.schema, columns=implied | columns.schema.columns))
    with rule.named_in_errors():
        return f"COALESCE({_condition(rule.condition, columns)}, TRUE)"


def _condition(condition: Condition, columns: SqlColumns) -> str:
    match condition:
        case Not(part):
            return f"(NOT {_condition(part, columns)})"
        case AllOf(parts):
            return f"({' AND '.join(_condition(part, columns) for part in parts)})"
        case AnyOf(parts):
            return f"({' OR '.join(_condition(part, columns) for part in parts)})"
        case IsMissing(name):
            return columns.is_missing(name)
        case _:
            return _comparison(condition, columns)


def _comparison(comparison: Comparison, columns: SqlColumns) -> str:
    value_type = comparison.value_type({name: columns.value_type(name) for name in comparison.columns})
    sides = (comparison.left, comparison.right)
    if value_type == CATEGORICAL and len(comparison.columns) == 1:
        [value] = [text_of(getattr(side, "value", side)) for side in sides if not isinstance(side, ColumnName)]
        operator = "IN" if comparison.operator == "=" else "NOT IN"
        return f"{columns.lower_text(comparison.columns[0])} {operator} {columns.dialect.texts(spellings([value]))}"
    left, right = (_operand(side, value_type, columns) for side in sides)
    return f"{left} {comparison.operator} {right}"


def _operand(operand: Operand, value_type: str, columns: SqlColumns) -> str:
    match operand:
        case ColumnName(name) if value_type == CATEGORICAL:
            return columns.lower_text(name)
        case ColumnName(name):
            return columns.day(name) if value_type == DATE else columns.number(name)
        case Text(value):
            return columns.dialect.text(value)
        case Formula():
            return formula_sql(operand, columns)
        case _:
            return str(int(operand))
