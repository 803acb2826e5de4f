"""Cost formulas in SQL. A formula is computed on stand-ins for its columns, which write down what is done to them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass.decision.costs.formula import Formula
from misclass.sql.columns import SqlColumns
from misclass.sql.dialects import Dialect, case

# For each function: its SQL, and when it gives no number. There some databases would stop the whole query.
_TEMPLATES: dict[np.ufunc, tuple[str, str | None]] = {
    np.add: ("({0} + {1})", None),
    np.subtract: ("({0} - {1})", None),
    np.multiply: ("({0} * {1})", None),
    np.divide: ("({0} / NULLIF({1}, 0))", None),
    np.negative: ("(-{0})", None),
    np.positive: ("{0}", None),
    np.absolute: ("ABS({0})", None),
    np.power: ("POWER({0}, {1})", "({0} < 0 AND {1} <> FLOOR({1})) OR ({0} = 0 AND {1} < 0)"),
    np.sqrt: ("SQRT({0})", "{0} < 0"),
    np.log: ("LN({0})", "{0} <= 0"),
    np.exp: ("EXP({least}({greatest}({0}, -500), 500))", "{0} IS NULL"),  # PostgreSQL refuses to underflow
    np.minimum: ("{least}({0}, {1})", "{0} IS NULL OR {1} IS NULL"),  # LEAST would skip a NULL
    np.maximum: ("{greatest}({0}, {1})", "{0} IS NULL OR {1} IS NULL"),
}


@dataclass(frozen=True)
class _Expression:
    """Some arithmetic in SQL, and the conditions under which it is no number, innermost first."""

    dialect: Dialect
    sql: str
    failures: tuple[str, ...] = ()

    def __array_ufunc__(self, function: np.ufunc, method: str, *arguments: Any) -> "_Expression":
        dialect = self.dialect
        operands = [_as_expression(argument, dialect) for argument in arguments]
        texts = [operand.sql for operand in operands]
        failures = [failure for operand in operands for failure in operand.failures]
        template, failure = _TEMPLATES[function]
        if failure:
            failures.append(failure.format(*texts))
        sql = template.format(*texts, least=dialect.least, greatest=dialect.greatest)
        return _Expression(dialect, sql, tuple(dict.fromkeys(failures)))


def formula_sql(formula: Formula | float, columns: SqlColumns) -> str:
    """Write a formula or a number. It is NULL where a value is missing, or a step gives no number."""
    dialect = columns.dialect
    if not isinstance(formula, Formula):
        return dialect.number(formula)
    stand_ins = {name: _Expression(dialect, columns.number(name)) for name in formula.columns}
    expression = _as_expression(formula.trace(stand_ins), dialect)
    return case([(failure, "NULL") for failure in expression.failures], expression.sql)


def _as_expression(value: Any, dialect: Dialect) -> _Expression:
    return value if isinstance(value, _Expression) else _Expression(dialect, dialect.number(float(value)))
