"""Fitted estimators as JSON and flat arrays, and back. No pickle, and no code is looked up by name.

The tags and fields of the `storable` dataclasses, and the estimators' parameters and fitted attributes, are the
stored format. Changing one needs a step in `migrations`. A user's estimator is left to `skops_archives`.
"""

import dataclasses
import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType
from typing import Any, Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.storable import PARTS
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.learners.user_estimators import describe_error
from misclass.persistence.our_types import estimator_classes
from misclass.persistence.redaction import redact
from misclass.persistence.skops_archives import Sealed, seal

Json = Any
_PLAIN = (str, float, int, NoneType)
_LISTS = (list, set, pd.Index)
_MAPPINGS = (dict, Mapping, pd.Series)
_LONG_TEXT = 2000  # characters; longer text is kept among the arrays, compressed
_FOREIGN_ARRAY = "foreign-{}"  # the name of the array that holds a user's estimator, by its number


class UnsavableError(MisclassError):
    """The model holds something that cannot be stored without pickle."""

    @classmethod
    def because(cls, cause: str) -> Self:
        """Word the error for a user's estimator, from a sentence that gives the cause."""
        return cls(
            f"Cannot save this model. {cause} Its functions and classes must be defined at the top of a module, and "
            "so be no lambdas, and it should hold arrays rather than pandas objects. Or store the model yourself, "
            "with joblib or cloudpickle."
        )


class Packer:
    """Turns values into JSON, and collects their arrays end to end, in one run for each dtype."""

    def __init__(self) -> None:
        self._tags = {part: tag for tag, part in PARTS.items()}
        self._estimators = set(estimator_classes().values())
        self._runs: dict[str, list[Array]] = defaultdict(list)
        self._run_lengths: dict[str, int] = defaultdict(int)
        # By id, so that an array that several parts share is stored once. Holding it keeps its id from being reused.
        self._references: dict[int, tuple[Array, Json]] = {}
        self._foreign_references: dict[int, tuple[Any, Json]] = {}
        self.foreign: list[Sealed] = []

    @property
    def wrote_foreign(self) -> bool:
        """Whether a user's estimator was written here, rather than passed on sealed."""
        return any(not isinstance(estimator, Sealed) for estimator, _ in self._foreign_references.values())

    def arrays(self) -> dict[str, Array]:
        """Give the arrays of all that was packed, by dtype, and one of bytes for each of the user's estimators."""
        arrays = {dtype: np.concatenate(run) for dtype, run in self._runs.items()}
        for number, estimator in enumerate(self.foreign):
            arrays[_FOREIGN_ARRAY.format(number)] = np.frombuffer(estimator.archive, np.uint8)
        return arrays

    def pack(self, value: Any) -> Json:
        """Turn a value into JSON, from which `unpack` makes it again."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str) and len(value) > _LONG_TEXT:
            return {"text": self._array(np.frombuffer(value.encode(), np.uint8))}
        if isinstance(value, _PLAIN):
            return value
        if tag := self._tags.get(type(value)):
            part = redact(value)
            return {"part": tag, "fields": {name: self.pack(getattr(part, name)) for name in _field_names(tag)}}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return self._array(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            return {"labels": self.pack(value.tolist()), "dtype": value.dtype.str}
        if isinstance(value, _LISTS):
            return [self.pack(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, _MAPPINGS):
            return {"dict": [[self.pack(key), self.pack(item)] for key, item in value.items()]}
        if isinstance(value, CostMatrix):
            return {"costs": value.to_dict()}
        if type(value) in self._estimators:
            return self._estimator(value)
        if isinstance(value, Sealed) or hasattr(value, "fit"):
            return self._foreign(value)
        raise UnsavableError(
            f"Cannot save a model that holds a {type(value).__name__}. Give its parameters as plain values, or store "
            "the model yourself with joblib or skops."
        )

    def _pack_each(self, values: Mapping[str, Any]) -> Json:
        return {name: self.pack(value) for name, value in values.items()}

    def _estimator(self, model: CostClassifier) -> Json:
        params = model.get_params(deep=False)
        is_fitted = hasattr(model, "costs_")  # one that is another's parameter is not
        if is_fitted and isinstance(model.costs, str | os.PathLike | pd.DataFrame):
            params["costs"] = model.costs_
        if isinstance(model.random_state, np.random.RandomState | np.random.Generator):
            params["random_state"] = None
        fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
        return {"estimator": type(model).__name__, "params": self._pack_each(params), "fitted": self._pack_each(fitted)}

    def _foreign(self, estimator: Any) -> Json:
        if id(estimator) not in self._foreign_references:
            self._foreign_references[id(estimator)] = (estimator, {"foreign": len(self.foreign)})
            try:
                self.foreign.append(estimator if isinstance(estimator, Sealed) else seal(estimator))
            except Exception as error:
                cause = f"skops cannot write its {type(estimator).__name__}: {describe_error(error)}"
                raise UnsavableError.because(cause) from error
        _, reference = self._foreign_references[id(estimator)]
        return reference

    def _array(self, array: Array) -> Json:
        if id(array) not in self._references:
            dtype = array.dtype.name
            reference = {"array": dtype, "start": self._run_lengths[dtype], "shape": array.shape}
            self._references[id(array)] = (array, reference)
            self._runs[dtype].append(array.ravel())
            self._run_lengths[dtype] += array.size
        _, reference = self._references[id(array)]
        return reference


@cache
def _field_names(tag: str) -> list[str]:
    return [field.name for field in dataclasses.fields(PARTS[tag])]


def sealed_estimators(arrays: Mapping[str, Array]) -> list[Sealed]:
    """Find the user's estimators among a `Packer`'s arrays."""
    names = (_FOREIGN_ARRAY.format(number) for number in range(len(arrays)))
    return [Sealed(arrays[name].tobytes()) for name in names if name in arrays]


def unpack(packed: Json, arrays: Mapping[str, Array], foreign: Sequence[Any] = ()) -> Any:
    """Make again the value that `Packer.pack` was given. `foreign` takes the places of the user's estimators."""

    def unpack_each(values: Json) -> dict[str, Any]:
        return {name: unpack(value, arrays, foreign) for name, value in values.items()}

    match packed:
        case list():
            return [unpack(item, arrays, foreign) for item in packed]
        case {"array": dtype, "start": start, "shape": shape}:
            return arrays[dtype][start : start + math.prod(shape)].reshape(shape)
        case {"text": text}:
            return unpack(text, arrays).tobytes().decode()
        case {"labels": labels, "dtype": dtype}:
            return np.array(unpack(labels, arrays), dtype)
        case {"tuple": items}:
            return tuple(unpack(items, arrays, foreign))
        case {"dict": pairs}:
            return dict(unpack(pairs, arrays, foreign))
        case {"costs": cells}:
            return CostMatrix(cells)
        case {"foreign": number}:
            return foreign[number]
        case {"part": tag, "fields": fields}:
            return PARTS[tag](**unpack_each(fields))
        case {"estimator": name, "params": params, "fitted": fitted}:
            model = estimator_classes()[name](**unpack_each(params))
            for attribute, value in unpack_each(fitted).items():
                setattr(model, attribute, value)
            return model
    return packed
