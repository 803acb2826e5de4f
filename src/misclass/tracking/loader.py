"""How MLflow opens a saved model. Stored models name this module, so it must never move."""

from typing import Any

import numpy as np
import pandas as pd

from misclass.errors import MisclassError
from misclass.methods.prediction_table import prediction_table
from misclass.methods.storage import load


class _Served:
    """The model has no MLflow signature, which would turn 1.7 into 1 and refuse nulls; it checks its own input."""

    def __init__(self, path: str) -> None:
        self._model = load(path)

    def get_raw_model(self) -> Any:
        return self._model

    def predict(self, data: Any, params: Any = None) -> pd.DataFrame:
        from mlflow.exceptions import MlflowException

        try:
            return prediction_table(self._model, _as_table(data))
        except MisclassError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error


def _as_table(data: Any) -> Any:
    """The server's `inputs` and `instances` arrive as columns or records rather than as a frame."""
    try:
        if isinstance(data, dict):
            return pd.DataFrame({name: np.atleast_1d(values).tolist() for name, values in data.items()})
        if isinstance(data, list | np.ndarray) and len(data) and isinstance(data[0], dict):
            return pd.DataFrame([{name: np.asarray(value).tolist() for name, value in row.items()} for row in data])
    except ValueError as error:
        raise MisclassError(f"The input is not a table: {error}") from error
    return data


def _load_pyfunc(path: str) -> _Served:
    return _Served(path)
