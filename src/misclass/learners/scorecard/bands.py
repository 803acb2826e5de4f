"""How a column's values fall into bands. The last band is always that of a missing value."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.storable import storable

MISSING = "missing"


@storable("ranges")
@dataclass(frozen=True, eq=False)
class Ranges:
    """Bands of numbers or dates.

    Attributes
    ----------
    edges : ndarray of shape (n_edges,)
        Rising. A value that equals an edge belongs to the band above it.
    are_dates : bool
        Whether the edges are whole days since 1970.
    """

    edges: Array
    are_dates: bool

    n_fixed = 1  # the bands at the end that are never merged with others

    def __len__(self) -> int:
        return len(self.edges) + 2

    def index(self, values: Array) -> Array:
        """Give the band of each encoded value."""
        return np.where(np.isnan(values), len(self) - 1, np.searchsorted(self.edges, values, side="right"))

    def merged(self, new_bands: Array) -> Self:
        """Merge neighbours, given the new number of each band."""
        return type(self)(self.edges[np.diff(new_bands[: -self.n_fixed]) > 0], self.are_dates)

    @property
    def written_edges(self) -> list[str]:
        """The edges, as ``2500`` or ``2024-03-01``."""
        return [str(np.datetime64(int(edge), "D")) if self.are_dates else text_of(edge) for edge in self.edges.tolist()]

    def labels(self) -> list[str]:
        """Describe each band."""
        edges = self.written_edges
        if not edges:
            return ["any value", MISSING]
        below, or_more = ("before", "or later") if self.are_dates else ("below", "or more")
        middle = [f"from {low} to {below} {high}" for low, high in pairwise(edges)]
        return [f"{below} {edges[0]}", *middle, f"{edges[-1]} {or_more}", MISSING]


@storable("category groups")
@dataclass(frozen=True, eq=False)
class Groups:
    """Bands of categories. One more band takes every value that is in no group.

    Attributes
    ----------
    members : list of list of str
        The categories of each group.
    band_of_code : ndarray of shape (n_codes,)
        The band for each of the encoder's codes.
    """

    members: list[list[str]]
    band_of_code: Array

    n_fixed = 2

    def __len__(self) -> int:
        return len(self.members) + 2

    def index(self, values: Array) -> Array:
        """Give the band of each encoded value."""
        is_missing = np.isnan(values)
        return np.where(is_missing, len(self) - 1, self.band_of_code[np.where(is_missing, 0, values).astype(np.intp)])

    def merged(self, new_bands: Array) -> Self:
        """Merge groups, given the new number of each band."""
        members: list[list[str]] = [[] for _ in range(new_bands[-self.n_fixed])]
        for names, band in zip(self.members, new_bands, strict=False):
            members[band] += names
        return type(self)([sorted(names) for names in members], new_bands[self.band_of_code])

    def labels(self) -> list[str]:
        """Describe each band. The names are quoted, since one may hold a comma or be the word missing."""
        groups = [", ".join(json.dumps(name, ensure_ascii=False) for name in names) for names in self.members]
        return [*groups, "any other value" if groups else "any value", MISSING]


Bands: TypeAlias = Ranges | Groups
