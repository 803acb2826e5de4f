"""From the body of a request to the body of its answer."""

import json
import math
import warnings
from contextvars import ContextVar
from time import monotonic
from typing import Any

import numpy as np
import pandas as pd

from misclass.data.features.typical import N_TYPICAL
from misclass.decision.policy import Policy
from misclass.errors import MisclassWarning
from misclass.estimators.base import CostClassifier
from misclass.serving.bodies import RequestedRows, TooLargeError, read_body
from misclass.serving.decider import Decider, split_chunks

_MOST_SECONDS = 30
_ROWS_AT_ONCE = 10_000  # that the model is asked about

_warnings_of_request: ContextVar[list[str]] = ContextVar("warnings")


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


def answer_request(model: CostClassifier, content_type: str, body: bytes, policy: Policy | None = None) -> bytes:
    """Give the JSON with a request's `predictions`, `warnings` and `notes`. Call it in a context of its own.

    A `policy` that explores takes the place of the model's own.
    """
    raised: list[str] = []
    _warnings_of_request.set(raised)
    rows = read_body(model, content_type, body)
    decider = Decider(model, policy or model.policy_, rows.n_reasons)
    predictions = ", ".join(filter(None, _decide_in_time(decider, rows)))
    all_warnings = json.dumps(list(dict.fromkeys([*rows.warnings, *raised, *decider.warnings()])))
    notes = json.dumps([*rows.notes, *decider.exploring_cost.notes()])
    return f'{{"predictions": [{predictions}], "warnings": {all_warnings}, "notes": {notes}}}'.encode()


def _decide_in_time(decider: Decider, rows: RequestedRows) -> list[str]:
    """Give each chunk's decisions as JSON objects. Stop as soon as their pace shows that all would take too long."""
    variants_per_row = N_TYPICAL * len(decider.model.encoder_.used) if rows.n_reasons else 1
    parts: list[str] = []
    rows_left, seconds_per_row = len(rows), math.inf
    for chunk in split_chunks(rows.chunks, max(_ROWS_AT_ONCE // variants_per_row, 1)):
        # The first chunk alone does not show the pace, since compiled code is loaded on its first use.
        if len(parts) > 1 and rows_left * seconds_per_row > _MOST_SECONDS:
            raise TooLargeError(
                f"These {len(rows):,} rows would take about {len(rows) * seconds_per_row:,.0f} s, and the limit is "
                f"{_MOST_SECONDS} s"
            )
        started = monotonic()
        assessed = decider.assess(chunk)
        parts.append(_as_json_objects(decider.tabulate(assessed, decider.decide(assessed.assessment.stakes))))
        seconds_per_row = min(seconds_per_row, (monotonic() - started) / max(len(chunk.kept), 1))
        rows_left -= len(chunk.kept)
    return parts


def _as_json_objects(table: pd.DataFrame) -> str:
    """Write the rows between commas. pandas' own `to_json` would round the numbers."""
    names = table.columns.tolist()
    rows = [dict(zip(names, map(_as_json_value, row), strict=True)) for row in table.to_numpy(object).tolist()]
    return json.dumps(rows, default=str)[1:-1]


def _as_json_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
