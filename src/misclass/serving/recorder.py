"""From decided rows to the records of the decision log, for `predict` and the server alike."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions, text_of
from misclass._utils.spelling import option
from misclass.data.identifiers import as_ids
from misclass.decision.exploring import Decisions
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.decision.todays_rule import OPEN
from misclass.errors import MisclassError, row_count
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.io.decision_log.rows import write_row
from misclass.io.decision_log.writing import Record
from misclass.io.keyed_rows import match_keys
from misclass.io.parsing.cells import as_text
from misclass.io.schema import DATE, NUMERIC

GivenRow = Mapping[str, object]

_PLAIN_ID = re.compile(r"[A-Za-z0-9_-]*")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def as_given_rows(given: pd.DataFrame) -> list[GivenRow]:
    """Turn the `given` cells of a chunk into rows."""
    names = given.columns.tolist()
    columns = [cells.tolist() for _, cells in given.items()]
    rows = zip(*columns, strict=True) if names else [()] * len(given)
    return [dict(zip(names, cells, strict=True)) for cells in rows]


def has_surrogate(text: str) -> bool:
    """Tell whether a text holds half of a surrogate pair, which JSON can write but UTF-8 cannot."""
    return not text.isascii() and _SURROGATE.search(text) is not None


def chosen_costs(assessment: Assessment, decided: Decisions) -> Array:
    """Give each row's `expected_cost`. It is NaN where today's action is kept, of which the model knows nothing."""
    costs = assessment.expected_costs[np.arange(len(decided.actions)), decided.actions]
    return np.where(assessment.stakes.kept == OPEN, costs, np.nan)


@dataclass(frozen=True)
class IdColumn:
    """The column that names the rows.

    Attributes
    ----------
    name : str or None
        None if neither the user nor the model knows one.
    is_required : bool
        Whether the user named it, so that a table without it is a mistake.
    """

    name: str | None
    is_required: bool

    @classmethod
    def of(cls, model: CostClassifier, stated: str | None) -> "IdColumn":
        """Take the user's column, or else the one that the model's comparison had."""
        return cls(stated or model.role_columns_.get("id"), bool(stated))

    def pick(self, rows: Sequence[GivenRow]) -> list[object]:
        """Give each row's id as it was given, or None."""
        if self.name is None:
            return [None] * len(rows)
        key_in: dict[tuple[str, ...], str | None] = dict.fromkeys(map(tuple, rows))
        for keys in key_in:
            [position] = positions([self.name], keys)
            key_in[keys] = None if position == NOT_FOUND else keys[position]
        if self.is_required and rows and not any(key_in.values()):
            find_columns([self.name], rows[0], f"by {option('id')}")
        return [None if (key := key_in[tuple(row)]) is None else row[key] for row in rows]

    def narrow(self, given: pd.DataFrame) -> pd.DataFrame:
        """Leave out a table's other columns, unless it lacks this one and they are needed to say so."""
        [position] = positions([self.name], given.columns) if self.name else [NOT_FOUND]
        if position == NOT_FOUND:
            return given if self.is_required else given.iloc[:, :0]
        return given.iloc[:, [position]]

    def warnings(self, n_without_id: int) -> list[str]:
        """Say that so many logged rows have no id. They are decided and logged all the same."""
        if not n_without_id:
            return []
        remedy = f"Give each a value in {self.name!r}." if self.name else f"Name their column with {option('id')}."
        return [f"The log has no id for {row_count(n_without_id)}, so no outcome can be joined by it. {remedy}"]


class Recorder:
    """Makes the records of one model's decisions. It keeps nothing of them, and needs no open log.

    Parameters
    ----------
    model : classifier
        A fitted one.
    policy : Policy
        The one that decides.
    version : str
        The model's, from `locate_version`.
    id_column : str, optional
        The user's option.
    """

    def __init__(self, model: CostClassifier, policy: Policy, version: str, id_column: str | None = None) -> None:
        self.version = version
        self.id_column = IdColumn.of(model, id_column)
        self._actions = [text_of(action) for action in policy.actions]
        self._own_actions = [text_of(action) for action in model.policy_.actions]  # other costs may have others
        self._in_training = [column.name for column in model.encoder_.columns]
        columns = input_schema(model, policy).columns
        self._needed = list(columns)
        self._parsed_types = {
            name: column.type
            for name, column in columns.items()
            if column.type in (NUMERIC, DATE) and not column.is_empty
        }

    def records(
        self,
        rows: Sequence[GivenRow],
        assessment: Assessment,
        decided: Decisions,
        own_actions: Array | None = None,
        has_own_terms: bool = True,
    ) -> list[Record]:
        """Make a record of each decision.

        Parameters
        ----------
        rows : sequence of dict
            The assessed rows as they were given, with all their columns.
        assessment, decided : Assessment, Decisions
            What the model made of them.
        own_actions : ndarray of int, optional
            What it would have chosen by its own costs, limits and base rates, as indices of its own actions.
            By default the `usual` choices in `decided`.
        has_own_terms : bool, default=True
            Whether the policy keeps the model's costs, limits and base rates.
        """
        chosen = (np.arange(len(rows)), decided.actions)
        propensities = np.ones(len(rows)) if decided.chances is None else decided.chances[chosen]
        own_actions = decided.usual if own_actions is None else own_actions
        # The room that exploring takes from a limit counts as its cost, and not as that of a tighter limit.
        planned_actions = own_actions if has_own_terms else decided.usual
        actions = np.column_stack([decided.actions, planned_actions, own_actions])
        now = datetime.now(UTC)
        return [
            Record(
                id=row_id,
                row=_require_storable(write_row(row)),
                parsed=parsed,
                decided_at=now,
                model=self.version,
                action=self._actions[action],
                propensity=propensity,
                expected_cost=None if math.isnan(cost) else cost,
                planned_action=self._actions[planned],
                own_action=self._own_actions[own],
            )
            for row, row_id, parsed, propensity, cost, (action, planned, own) in zip(
                rows,
                _write_ids(self.id_column.pick(rows), self.id_column.name),
                self._write_parsed(rows, assessment.frame),
                propensities.tolist(),
                chosen_costs(assessment, decided).tolist(),
                actions.tolist(),
                strict=True,
            )
        ]

    def _write_parsed(self, rows: Sequence[GivenRow], typed: pd.DataFrame) -> list[str | None]:
        """Write the numbers that the model read in each row's text, and its dates, under the row's own keys."""
        typed_names = typed.columns.tolist()
        parsed_keys = {
            keys: [
                (key, typed_names.index(name), self._parsed_types[name] == DATE)
                for key, name in match_keys(keys, self._needed, self._in_training).items()
                if name in self._parsed_types
            ]
            for keys in dict.fromkeys(map(tuple, rows))
        }
        parsed = (
            {key: values[at] for key, at, is_date in parsed_keys[tuple(row)] if is_date or isinstance(row[key], str)}
            for row, values in zip(rows, typed.to_numpy(object).tolist(), strict=True)
        )
        return [write_row(cells) if cells else None for cells in parsed]


def _write_ids(ids: list[object], name: str | None) -> list[str | None]:
    """Write ids as text. Plain ones need none of pandas' steps, which take milliseconds for a single row."""
    texts = ["" if given is None else str(given) for given in ids]
    if all(given is None or type(given) in (str, int) for given in ids) and all(map(_PLAIN_ID.fullmatch, texts)):
        return [text or None for text in texts]
    if any("\0" in _require_storable(text) for text in texts):
        raise MisclassError(f"The id {name!r} holds the character NUL, which a database cannot store. Correct it.")
    is_float = all(given is None or type(given) is float for given in ids)
    column = pd.Series(ids, dtype=float if is_float else object, name=name)
    as_ids(column)  # which refuses those that lost digits
    return [text or None for text in as_text(column).fillna("")]


def _require_storable(text: str) -> str:
    if has_surrogate(text):
        raise MisclassError("A row holds half of a surrogate pair, which is no character. Correct it.")
    return text
