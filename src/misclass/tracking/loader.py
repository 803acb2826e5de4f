"""How MLflow opens a saved model. Stored models name this module, so it must never move."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from misclass.aliases import TableLike
from misclass.errors import MisclassError
from misclass.methods.base import CostClassifier
from misclass.methods.foreign_storage import TRUST_VARIABLE
from misclass.methods.storage import load


def _load_pyfunc(path: str) -> "_PyfuncModel":
    """MLflow calls this, by this name, with the folder of a saved model."""
    return _PyfuncModel(load(path, trust=os.environ.get(TRUST_VARIABLE)))


class _PyfuncModel:
    """A model with the methods that `mlflow.pyfunc` calls.

    Its MLflow signature has no inputs, which would turn 1.7 into 1 and refuse nulls. The model checks them itself.
    """

    def __init__(self, model: CostClassifier) -> None:
        self._model = model

    def get_raw_model(self) -> CostClassifier:
        return self._model

    def predict(self, data: Any, params: Mapping[str, Any] | None = None) -> pd.DataFrame:
        from mlflow.exceptions import MlflowException

        try:
            return self._model.decide(_as_table(data), reasons=(params or {}).get("reasons", 0))
        except MisclassError as error:
            # The server answers this one with status 400 and the message, rather than with a traceback.
            raise MlflowException.invalid_parameter_value(str(error)) from error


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
