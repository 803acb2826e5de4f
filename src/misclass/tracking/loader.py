"""How MLflow opens a saved model. Stored models name this module, so it must never move."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

import numpy as np
import pandas as pd

from misclass.aliases import TableLike
from misclass.errors import MisclassError
from misclass.methods.asking import input_schema
from misclass.methods.base import CostClassifier
from misclass.methods.foreign_storage import TRUST_VARIABLE
from misclass.methods.storage import load
from misclass.reading.typing_frames import read_frame


def _load_pyfunc(path: str) -> "_PyfuncModel":
    """MLflow calls this, by this name, with the folder of a saved model."""
    return _PyfuncModel(load(path, trust=os.environ.get(TRUST_VARIABLE)))


def read_csv_request(model: CostClassifier, csv_input: TextIO, schema: object = None) -> pd.DataFrame:
    """Stand in for MLflow's `parse_csv_input`, which lets pandas guess anew what 7.002, 007 or NA means."""
    with _as_the_clients_mistake():
        try:
            cells = pd.read_csv(csv_input, dtype=str, keep_default_na=False)
        except ValueError as error:
            raise MisclassError(f"The input is not CSV: {error}") from error
        return read_frame(model.encoder_.aligned(cells), input_schema(model), delimiter=",")


@contextmanager
def _as_the_clients_mistake() -> Iterator[None]:
    """Have the server answer our errors with status 400 and the message, rather than with a traceback."""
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
        with _as_the_clients_mistake():
            return self._model.decide(_as_table(data), reasons=(params or {}).get("reasons", 0))


def _as_table(data: Any) -> TableLike:
    """The server's `inputs` and `instances` arrive as columns or records of arrays, rather than as a frame."""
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
    """Python's own number, string or None, in place of an array that holds one."""
    return np.asarray(value).tolist()
