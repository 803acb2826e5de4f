"""How MLflow opens a saved model. Stored models name this module, so it must never move."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from misclass._utils.aliases import TableLike
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.io.keyed_rows import gather_columns, match_keys
from misclass.persistence.skops_archives import TRUST_VARIABLE
from misclass.persistence.storage import load


def _load_pyfunc(path: str) -> "_PyfuncModel":
    """MLflow calls this, by this name, with the folder of a saved model."""
    return _PyfuncModel(load(path, trust=os.environ.get(TRUST_VARIABLE)))


@contextmanager
def _blame_the_client() -> Iterator[None]:
    """Have MLflow's server answer our errors with status 400 and the message, rather than with a traceback."""
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MisclassError as error:
        raise MlflowException.invalid_parameter_value(str(error)) from error


class _PyfuncModel:
    """A model with the methods that `mlflow.pyfunc` calls.

    Its MLflow signature has no inputs, which would turn 1.7 into 1 and refuse nulls. The model checks them itself.
    """

    def __init__(self, model: CostClassifier) -> None:
        self._model = model

    def get_raw_model(self) -> CostClassifier:
        return self._model

    def predict(self, data: Any, params: Mapping[str, Any] | None = None) -> pd.DataFrame:
        with _blame_the_client():
            table = _as_table(data)
            if isinstance(table, pd.DataFrame):
                table = _merge_spellings(table, self._model)
            return self._model.decide(table, reasons=(params or {}).get("reasons", 0))


def _merge_spellings(frame: pd.DataFrame, model: CostClassifier) -> pd.DataFrame:
    """Make one column of `age` and `AGE`. MLflow makes two of them if the rows of a request spell the key so."""
    frame = model.encoder_.align(frame)
    needed = list(input_schema(model, model.policy_).columns)
    in_training = [column.name for column in model.encoder_.columns]
    name_of = match_keys(frame.columns, needed, in_training)

    for name in [name for name, count in Counter(name_of.values()).items() if count > 1]:
        keys = [key for key in name_of if name_of[key] == name]
        rows = [{key: cell for key, cell in row.items() if pd.notna(cell)} for row in frame[keys].to_dict("records")]
        columns, _ = gather_columns([row or {name: None} for row in rows], [name], in_training)
        frame = frame.drop(columns=keys).assign(**columns)
    return frame


def _as_table(data: Any) -> TableLike:
    """Make a frame of `inputs` and `instances`, which MLflow hands over as columns or records of arrays."""
    try:
        if isinstance(data, dict):
            return pd.DataFrame({name: _plain_column(values) for name, values in data.items()})
        if _is_records(data):
            return pd.DataFrame([_plain_record(record) for record in data])
    except ValueError as error:
        raise MisclassError(f"The input is not a table: {error}") from error
    return data


def _is_records(data: object) -> bool:
    return isinstance(data, list | np.ndarray) and len(data) > 0 and isinstance(data[0], dict)


def _plain_column(values: Any) -> list[Any]:
    return [_plain_value(value) for value in np.atleast_1d(values)]


def _plain_record(record: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain_value(value) for name, value in record.items()}


def _plain_value(value: Any) -> Any:
    """Give Python's own number, string or None in place of an array that holds one."""
    return np.asarray(value).tolist()
