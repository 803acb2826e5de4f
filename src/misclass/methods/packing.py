"""Fitted estimators as JSON and flat arrays, and back. No pickle, and no code is ever looked up by name.

The tags and fields of the `storable` dataclasses, and the estimators' parameters and fitted attributes, are the
stored format. Changing one needs a step in `migrations`.
"""

import dataclasses
import math
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.methods.base import CostClassifier
from misclass.methods.registry import METHODS
from misclass.storable import PARTS

Json = Any
_LONG_TEXT = 2000  # characters; longer text is kept among the arrays, compressed


class UnsavableError(MisclassError):
    """The model holds something that is not ours to store."""


class Packer:
    """Turns values into JSON, and collects their arrays end to end, in one run for each dtype."""

    def __init__(self) -> None:
        self._tags = {part: tag for tag, part in PARTS.items()}
        self._estimators = set(_estimators_by_name().values())
        self._runs: dict[str, list[Array]] = defaultdict(list)
        self._run_lengths: dict[str, int] = defaultdict(int)
        # By id, so that an array that several parts share is stored once. Holding it keeps its id from being reused.
        self._references: dict[int, tuple[Array, Json]] = {}

    def arrays(self) -> dict[str, Array]:
        """Give the arrays of all that was packed, by dtype."""
        return {dtype: np.concatenate(run) for dtype, run in self._runs.items()}

    def pack(self, value: Any) -> Json:
        """Turn a value into JSON, from which `unpack` makes it again."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str) and len(value) > _LONG_TEXT:
            return {"text": self._array(np.frombuffer(value.encode(), np.uint8))}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return self._array(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            return {"labels": self.pack(value.tolist()), "dtype": value.dtype.str}
        if isinstance(value, list | set | pd.Index):
            return [self.pack(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, Mapping | pd.Series):
            return {"dict": [self.pack(list(pair)) for pair in value.items()]}
        if isinstance(value, CostMatrix):
            return {"costs": value.to_dict()}
        if type(value) in self._tags:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"part": self._tags[type(value)], "fields": self._pack_each(fields)}
        if type(value) in self._estimators:
            return self._estimator(value)
        raise UnsavableError(
            f"Cannot save a model that holds a {type(value).__name__}: only the built-in learners have a "
            "format that will keep opening. Use a built-in one, or store this model yourself with joblib or skops."
        )

    def _pack_each(self, values: Mapping[str, Any]) -> Json:
        return {name: self.pack(value) for name, value in values.items()}

    def _estimator(self, model: CostClassifier) -> Json:
        model._require_fitted()
        params = model.get_params(deep=False)
        if isinstance(model.costs, str | os.PathLike | pd.DataFrame):
            params["costs"] = model.costs_
        if isinstance(model.random_state, np.random.RandomState | np.random.Generator):
            params["random_state"] = None
        fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
        return {"estimator": type(model).__name__, "params": self._pack_each(params), "fitted": self._pack_each(fitted)}

    def _array(self, array: Array) -> Json:
        if id(array) not in self._references:
            dtype = array.dtype.name
            reference = {"array": dtype, "start": self._run_lengths[dtype], "shape": array.shape}
            self._references[id(array)] = (array, reference)
            self._runs[dtype].append(array.ravel())
            self._run_lengths[dtype] += array.size
        _, reference = self._references[id(array)]
        return reference


def unpack(packed: Json, arrays: Mapping[str, Array]) -> Any:
    """Make again the value that `Packer.pack` was given."""

    def unpack_each(values: Json) -> dict[str, Any]:
        return {name: unpack(value, arrays) for name, value in values.items()}

    match packed:
        case list():
            return [unpack(item, arrays) for item in packed]
        case {"array": dtype, "start": start, "shape": shape}:
            return arrays[dtype][start : start + math.prod(shape)].reshape(shape)
        case {"text": text}:
            return unpack(text, arrays).tobytes().decode()
        case {"labels": labels, "dtype": dtype}:
            return np.array(unpack(labels, arrays), dtype)
        case {"tuple": items}:
            return tuple(unpack(items, arrays))
        case {"dict": pairs}:
            return dict(unpack(pairs, arrays))
        case {"costs": cells}:
            return CostMatrix(cells)
        case {"part": tag, "fields": fields}:
            return PARTS[tag](**unpack_each(fields))
        case {"estimator": name, "params": params, "fitted": fitted}:
            model = _estimators_by_name()[name](**unpack_each(params))
            for attribute, value in unpack_each(fitted).items():
                setattr(model, attribute, value)
            return model
    return packed


def _estimators_by_name() -> dict[str, type[CostClassifier]]:
    return {method.estimator.__name__: method.estimator for method in METHODS.values()}
