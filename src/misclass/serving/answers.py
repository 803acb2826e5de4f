"""From the body of a request to the body of its answer."""

import json
import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.data.features.typical import N_TYPICAL
from misclass.decision.exploring import Decisions
from misclass.decision.prediction_table import Assessment
from misclass.errors import MisclassWarning
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.io.decision_log.writing import Record
from misclass.io.schema import DATE, NUMERIC
from misclass.io.tables import Chunk
from misclass.serving.bodies import RequestedRows, TooLargeError, read_body
from misclass.serving.decider import Decider, split_chunks
from misclass.serving.recorder import Recorder, chosen_costs

_MOST_SECONDS = 30
_ROWS_AT_ONCE = 10_000  # that the model is asked about

_warnings_of_request: ContextVar[list[str]] = ContextVar("warnings")


class ServedModel:
    """One version of a model, with all that answers and records by it.

    Parameters
    ----------
    model : classifier
        A fitted one.
    version : str
        From `locate_version`.
    explore, id_column : str, optional
        The user's options.
    """

    def __init__(
        self, model: CostClassifier, version: str, explore: str | None = None, id_column: str | None = None
    ) -> None:
        self.model, self.version = model, version
        self.policy = model.policy_.exploring(explore)
        self.actions = [text_of(action) for action in self.policy.actions]
        self.recorder = Recorder(model, self.policy, version, id_column)


class Answer(NamedTuple):
    """What became of a request.

    Attributes
    ----------
    body : bytes
        The JSON with its `predictions`, `warnings`, `notes`, `ids` and `model`.
    records : list of Record
        What the log must have before that is sent.
    totals : ndarray of shape (3, n_actions)
        The rows that got each action, the sum of their positive expected costs, and that of their expected gains.
    """

    body: bytes
    records: list[Record]
    totals: Array


def redirect_warnings() -> None:
    """Have this process put our warnings into the answer that the warning thread works on.

    `warnings.catch_warnings` would mix up those of requests that are answered at the same time.
    """
    show_elsewhere = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *origin: Any, **more: Any) -> None:
        gathered = _warnings_of_request.get(None)
        if gathered is not None and issubclass(category, MisclassWarning):
            gathered.append(str(message))
        else:
            show_elsewhere(message, category, *origin, **more)

    warnings.showwarning = show
    warnings.simplefilter("always", MisclassWarning)


def answer_request(served: ServedModel, content_type: str, body: bytes, is_logged: bool = False) -> Answer:
    """Decide on a request's rows. Call it in a context of its own. Only if it `is_logged` are records made."""
    raised: list[str] = []
    _warnings_of_request.set(raised)
    recorder = served.recorder
    rows = read_body(served.model, content_type, body, None if is_logged else recorder.id_column.narrow)
    # While exploring, the stakes hold the requirements' raised prices, so even the usual choices are not the model's.
    has_other_stakes = served.policy.explore is not None and bool(served.policy.requirements)
    decider = Decider(served.model, served.policy, rows.n_reasons, finds_own_actions=is_logged and has_other_stakes)

    predictions: list[str] = []
    ids: list[object] = [None] * len(rows)  # a row of totals has none
    records: list[Record] = []
    totals = np.zeros((3, len(served.actions)))
    for chunk in _split_in_time(rows, served.model):
        given = rows.given(chunk)
        for number, row_id in zip(chunk.typed.index.tolist(), recorder.id_column.pick(given), strict=True):
            ids[number - 1] = _as_json_value(row_id)
        assessed = decider.assess(chunk)
        decided = decider.decide(assessed.assessment.stakes)
        predictions.append(_as_json_objects(decider.tabulate(assessed, decided)))
        totals += _sum_by_action(assessed.assessment, decided)
        if is_logged:
            records += recorder.records(given, assessed.assessment, decided, assessed.own_actions)

    of_ids = recorder.id_column.warnings(sum(record.id is None for record in records))
    others = {
        "warnings": list(dict.fromkeys([*rows.warnings, *raised, *decider.warnings(), *of_ids])),
        "notes": [*rows.notes, *decider.exploring_cost.notes()],
        "ids": ids,
        "model": served.version,
    }
    text = f'{{"predictions": [{", ".join(filter(None, predictions))}], {json.dumps(others, default=str)[1:]}'
    return Answer(text.encode(), records, totals)


def warm_up(served: ServedModel) -> None:
    """Answer made-up rows, alone and together, since compiled code is loaded on its first use."""
    made_up = {NUMERIC: 1, DATE: "2020-01-31"}
    row = {name: made_up.get(column.type) for name, column in input_schema(served.model).columns.items()}
    if id_name := served.recorder.id_column.name:
        row.setdefault(id_name, None)
    for n_rows in (1, 2):
        body = json.dumps({"dataframe_records": [row] * n_rows}).encode()
        with suppress(Exception):  # a formula or a user's estimator may refuse such a row, and yet take real ones
            copy_context().run(answer_request, served, "application/json", body)


def _split_in_time(rows: RequestedRows, model: CostClassifier) -> Iterator[Chunk]:
    """Yield the chunks to work on. Stop as soon as the pace of that work shows that all would take too long."""
    variants_per_row = N_TYPICAL * len(model.encoder_.used) if rows.n_reasons else 1
    rows_left, seconds_per_row = len(rows), math.inf
    for n_done, chunk in enumerate(split_chunks(rows.chunks, max(_ROWS_AT_ONCE // variants_per_row, 1))):
        # The first chunk alone does not show the pace, since compiled code is loaded on its first use.
        if n_done > 1 and rows_left * seconds_per_row > _MOST_SECONDS:
            raise TooLargeError(
                f"These {len(rows):,} rows would take about {len(rows) * seconds_per_row:,.0f} s, and the limit is "
                f"{_MOST_SECONDS} s"
            )
        started = monotonic()
        yield chunk
        seconds_per_row = min(seconds_per_row, (monotonic() - started) / max(len(chunk.kept), 1))
        rows_left -= len(chunk.kept)


def _sum_by_action(assessment: Assessment, decided: Decisions) -> Array:
    costs, n_actions = chosen_costs(assessment, decided), assessment.expected_costs.shape[1]
    weights = [None, np.fmax(costs, 0), np.fmax(-costs, 0)]  # fmax makes 0 of NaN
    return np.array([np.bincount(decided.actions, weight, n_actions) for weight in weights])


def _as_json_objects(table: pd.DataFrame) -> str:
    """Write the rows between commas. pandas' own `to_json` would round the numbers."""
    names = table.columns.tolist()
    rows = [dict(zip(names, map(_as_json_value, row), strict=True)) for row in table.to_numpy(object).tolist()]
    return json.dumps(rows, default=str)[1:-1]


def _as_json_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    is_missing = value is pd.NA or value is pd.NaT or (isinstance(value, float) and not math.isfinite(value))
    return None if is_missing else value
