"""`to_sql`: the steps from a row to its action, as subqueries within each other."""

from __future__ import annotations

from dataclasses import replace

from misclass.errors import MisclassError, require_known
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.estimators.scorecard import ScorecardClassifier, card_at_base_rates
from misclass.learners.scorecard.card import POINTS_TO_DOUBLE, Scorecard
from misclass.sql.columns import ALIAS, SqlColumns
from misclass.sql.decisions import SqlPolicy
from misclass.sql.dialects import DIALECTS, Dialect, quote_table
from misclass.sql.options import DEFAULT_TABLE
from misclass.sql.points import points_sql

# The steps' own columns have this prefix, so that they meet none of the table's.
_PREFIX = "misclass_"
_LEAST_LOSS = f"{_PREFIX}least_loss"


class NotExportableError(MisclassError):
    """The model is no scorecard."""

    @classmethod
    def of(cls, what_it_is: str) -> NotExportableError:
        """Word the error."""
        return cls(
            f"This model cannot be exported as SQL: it is {what_it_is}, and only a scorecard can be. Fit the method "
            "scorecard, or use this model with predict or serve."
        )


def to_sql(model: CostClassifier, dialect: str = "sqlite", from_table: str = DEFAULT_TABLE) -> str:
    """Write a fitted scorecard as one ``SELECT``, which gives each row of a table the answer of ``predict``.

    Parameters
    ----------
    model : ScorecardClassifier
        With its costs, its hard rules, the prices of its limits and requirements, its base rates and today's rule.
    dialect : {"sqlite", "postgresql", "duckdb"}, default="sqlite"
        The database that will run it.
    from_table : str, default="data"
        The table or view, such as ``"risk.applications"``. Its columns must hold numbers and dates as such.

    Returns
    -------
    str
        The query. It gives the table's columns, some whose names start with ``misclass_``, and ``prediction``. That is
        NULL for a row that ``predict`` would refuse, such as one that lacks a value for a cost formula.

    Examples
    --------
    >>> import sqlite3
    >>> import pandas as pd
    >>> from misclass import make_classifier, to_sql
    >>> past = pd.DataFrame({"late": [0] * 50 + [3] * 50})
    >>> model = make_classifier("scorecard").fit(past, ["good"] * 50 + ["bad"] * 50)
    >>> database = sqlite3.connect(":memory:")
    >>> _ = pd.DataFrame({"late": [4, 0]}).to_sql("applications", database)
    >>> pd.read_sql(to_sql(model, from_table="applications"), database).prediction.tolist()
    ['bad', 'good']
    """
    require_known("dialect", [dialect], DIALECTS)
    if not isinstance(model, ScorecardClassifier):
        raise NotExportableError.of(f"of the class {type(model).__name__}")
    return _write_query(model, DIALECTS[dialect], from_table)


def _write_query(model: ScorecardClassifier, dialect: Dialect, table: str) -> str:
    card, policy = card_at_base_rates(model), model.policy_
    if policy.todays_rule is not None and policy.todays_rule.imitation is not None:
        raise MisclassError(
            "This scorecard cannot be exported as SQL: it works on top of today's rule, which it knows only through a "
            "second model. Compare again with a baseline column that has every action that hid an outcome."
        )
    columns = columns_of(model, dialect)

    names = [f"{_PREFIX}points_{index + 1}" for index in card.scored_classes]
    points = dict(zip(card.scored_classes, names if len(names) > 1 else [f"{_PREFIX}points"], strict=True))
    probabilities = _probabilities(card, points, dialect)
    sql_policy = SqlPolicy(policy, columns, list(probabilities))
    losses = {
        # Only without any points are the probabilities plain fractions, at which gains and costs can cancel.
        f"{_PREFIX}loss_{action + 1}": sql_policy.loss(action, may_cancel=not card.columns)
        for action in range(len(policy.actions))
    }
    steps = [
        {name: points_sql(card, index, columns) for index, name in points.items()},
        probabilities,
        losses,
        {_LEAST_LOSS: f"{dialect.least}({', '.join(losses)})"},
    ]

    source = quote_table(table)
    for step in steps:
        source = f"(\n{_select(step, source)} {dialect.fence}".rstrip() + "\n)"
    return _select({"prediction": sql_policy.prediction(list(losses), _LEAST_LOSS)}, source)


def columns_of(model: CostClassifier, dialect: Dialect) -> SqlColumns:
    """Give the columns of a model's training table, with the types by which it reads new rows."""
    schema = replace(model.schema_, columns=model.schema_.columns | input_schema(model).columns)
    names = [column.name for column in model.encoder_.columns]
    today = model.policy_.todays_rule
    if today is not None and today.column is not None and today.column not in names:
        names.append(today.column)
    return SqlColumns(dialect, names, schema)


def _probabilities(card: Scorecard, points: dict[int, str], dialect: Dialect) -> dict[str, str]:
    """Give the name and the SQL of each class's probability, from the names of the scored classes' points."""
    odds = [dialect.number(1)] * len(card.offsets)
    for index, name in points.items():
        excess = f"CAST({name} AS DOUBLE PRECISION) - {dialect.number(card.offsets[index])}"
        odds[index] = f"POWER(2, ({excess}) / {POINTS_TO_DOUBLE})"
    return {f"{_PREFIX}probability_{index + 1}": f"{own} / ({' + '.join(odds)})" for index, own in enumerate(odds)}


def _select(new_columns: dict[str, str], source: str) -> str:
    """Add columns to those of a table or a subquery. No line is indented later, since a quoted text may hold some."""
    listed = "".join(f",\n  {sql} AS {name}" for name, sql in new_columns.items())
    return f"SELECT {ALIAS}.*{listed}\nFROM {source} AS {ALIAS}"
