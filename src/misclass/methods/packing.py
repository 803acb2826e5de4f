"""Fitted estimators as JSON and flat arrays, and back. No pickle, and no code is ever looked up by name.

The tags in `PARTS`, their fields, and the estimators' parameters and fitted attributes are the stored
format. Changing one needs a new `storage.VERSION` and a migration.
"""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.boosting.bins import Bins
from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.features.design import Design
from misclass.features.encoder import Column, Encoder
from misclass.learners.base import Average, Constant
from misclass.learners.blend import Blend
from misclass.learners.calibration import Isotonic, Sigmoid
from misclass.learners.forest import Forest
from misclass.learners.gbdt import Gbdt
from misclass.learners.kernel import Kernel
from misclass.learners.neural import Neural
from misclass.learners.voting import Platt, Votes
from misclass.methods.base import CostClassifier
from misclass.methods.reductions import Expansion, Pairwise
from misclass.methods.registry import METHODS
from misclass.networks.model import Network

PARTS: dict[str, type] = {
    "average": Average, "bins": Bins, "blend": Blend, "column": Column, "constant": Constant, "design": Design,
    "encoder": Encoder, "expansion": Expansion, "forest": Forest, "isotonic": Isotonic, "kernel": Kernel,
    "lightgbm": Gbdt, "network": Network, "neural": Neural, "pairwise": Pairwise, "platt": Platt,
    "sigmoid": Sigmoid, "votes": Votes,
}  # fmt: skip
_TAGS = {part: tag for tag, part in PARTS.items()}
_ESTIMATORS = {method.estimator.__name__: method.estimator for method in METHODS.values()}
_LONG_TEXT = 2000  # characters; longer text is kept among the arrays, compressed


class UnsavableError(MisclassError):
    """The model holds something that is not ours to store."""


class Packer:
    """Turns values into JSON, and collects their arrays end to end, one run for each dtype."""

    def __init__(self) -> None:
        self._runs: dict[str, list[Array]] = defaultdict(list)
        self._lengths: dict[str, int] = defaultdict(int)
        self._placed: dict[int, tuple[Array, dict[str, Any]]] = {}

    def arrays(self) -> dict[str, Array]:
        """The arrays of all that was packed."""
        return {dtype: np.concatenate(parts) for dtype, parts in self._runs.items()}

    def pack(self, value: Any) -> Any:
        """The value as JSON."""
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
        if type(value) in _TAGS:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"part": _TAGS[type(value)], "fields": self._each(fields)}
        if type(value) in _ESTIMATORS.values():
            return self._estimator(value)
        raise UnsavableError(
            f"Cannot save a model that holds a {type(value).__name__}: only the built-in learners have a "
            "format that will keep opening. Use a built-in one, or store this model yourself with joblib or skops."
        )

    def _each(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.pack(value) for name, value in values.items()}

    def _estimator(self, model: CostClassifier) -> dict[str, Any]:
        model._require_fitted()
        params = model.get_params(deep=False)
        if isinstance(model.costs, str | os.PathLike | pd.DataFrame):
            params["costs"] = model.costs_
        if isinstance(model.random_state, np.random.RandomState | np.random.Generator):
            params["random_state"] = None
        fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
        return {"estimator": type(model).__name__, "params": self._each(params), "fitted": self._each(fitted)}

    def _array(self, array: Array) -> dict[str, Any]:
        if id(array) not in self._placed:
            dtype = array.dtype.name
            self._placed[id(array)] = (
                array,
                {"array": dtype, "start": self._lengths[dtype], "shape": array.shape},
            )
            self._runs[dtype].append(array.ravel())
            self._lengths[dtype] += array.size
        return self._placed[id(array)][1]


def unpack(packed: Any, arrays: Mapping[str, Array]) -> Any:
    """The value that `Packer.pack` was given."""

    def each(values: dict[str, Any]) -> dict[str, Any]:
        return {name: unpack(value, arrays) for name, value in values.items()}

    match packed:
        case list():
            return [unpack(item, arrays) for item in packed]
        case {"array": dtype, "start": start, "shape": shape}:
            return arrays[dtype][start : start + int(np.prod(shape))].reshape(shape)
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
            return PARTS[tag](**each(fields))
        case {"estimator": name, "params": params, "fitted": fitted}:
            model = _ESTIMATORS[name](**each(params))
            for attribute, value in each(fitted).items():
                setattr(model, attribute, value)
            return model
    return packed
