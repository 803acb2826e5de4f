"""Columns of categories: text, booleans and anything else without an order."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.hashes import is_hidden
from misclass._utils.names import NOT_FOUND, text_of
from misclass._utils.storable import storable
from misclass.data.features.kinds.base import Column, Feature, Offspring
from misclass.data.features.kinds.hidden_names import FEW_CATEGORIES, CategoryNames, hide_private
from misclass.errors import WrongTypeError


@storable("categorical column")
@dataclass
class CategoricalColumn(Column):
    """Categories as codes, from 0 for the commonest. Every other value shares the code after the last.

    Attributes
    ----------
    categories : list of str
        By code. Only the common values of a column that has few are named, and the others are hashes.
    """

    categories: list[str]

    kind = "categorical"
    value_type = "categorical"

    @classmethod
    def learn(cls, values: pd.Series) -> Self:
        """Find the categories, and order them by how often they occur. Of many, keep only those that occur twice."""
        codes, texts = distinct_texts(values)
        sizes = np.bincount(codes[codes >= 0]).tolist()
        counts: Counter[str] = Counter()
        for text, size in zip(texts, sizes, strict=True):
            counts[text] += size  # 1 and "1" are distinct values, but one text

        least_count = 1 if len(counts) <= FEW_CATEGORIES else 2
        categories = [text for text, count in counts.items() if count >= least_count]
        categories.sort(key=lambda text: (-counts[text], text))
        return cls(str(values.name), hide_private(categories[: size_limits.CATEGORIES], counts, len(values)))

    @property
    def features(self) -> list[Feature]:
        """One feature, with a code for each category and one for all other values."""
        return [Feature(self.name, self.name, levels=len(self.categories) + 1)]

    @property
    def known_values(self) -> list[str]:
        """The categories."""
        return self.categories

    def encode(self, values: pd.Series) -> Array:
        """Give each value's code."""
        codes, texts = distinct_texts(values)
        lookup = np.array([*self.codes_of(texts), np.nan])  # a missing value has the code -1, and so gets the NaN
        return lookup[codes, None]

    def codes_of(self, texts: list[str]) -> list[int]:
        """Give the code of each value that is written as text."""
        unseen = len(self.categories)
        return [unseen if code < 0 else code for code in self._positions(texts)]

    def names_by(self, values: pd.Series) -> list[str]:
        """Give the categories, with the hidden ones named wherever these new values show their names."""
        _, texts = distinct_texts(values)
        shown = dict(zip(self._positions(texts), texts, strict=True))
        return [shown.get(code, name) if is_hidden(name) else name for code, name in enumerate(self.categories)]

    @cached_property
    def _known(self) -> CategoryNames:
        return CategoryNames(self.categories)

    def _positions(self, texts: list[str]) -> list[int]:
        found = self._known.positions(texts)
        may_be_bytes = any(name.startswith("b'") or is_hidden(name) for name in self.categories[:1])
        if not may_be_bytes or NOT_FOUND not in found:
            return found
        # pandas writes bytes into a CSV file as b'red'. From a frame or a Parquet file the same value is read as red.
        as_bytes = self._known.positions([str(text.encode()) for text in texts])
        return [code if code >= 0 else other for code, other in zip(found, as_bytes, strict=True)]

    def decode(self, values: pd.Series, offspring: Offspring) -> pd.Series:
        """Copy the donors' values, so that no category is invented."""
        return values.iloc[offspring.donors[:, 0]]


def distinct_texts(values: pd.Series) -> tuple[Array, list[str]]:
    """Give each row's number among the distinct values (-1 if it is missing), and those values as text."""
    if isinstance(values.array, pd.Categorical) and len(values.array.categories) <= FEW_CATEGORIES:
        codes, present = pd.factorize(np.where(values.array.codes < 0, np.nan, values.array.codes))
        categories = values.array.categories.tolist()
        return codes, [text_of(categories[int(code)]) for code in present]
    if values.dtype in (np.float16, np.float32):
        values = values.astype(float)  # NumPy would write them with fewer digits than Python did in training
    try:
        codes, distinct = pd.factorize(values.array)
    except (TypeError, NotImplementedError):
        raise WrongTypeError(
            f"Column {values.name!r} holds lists or other containers: each argument must be a string or a "
            "number, a date or a missing value."
        ) from None
    return codes, [text_of(value) for value in distinct.tolist()]
