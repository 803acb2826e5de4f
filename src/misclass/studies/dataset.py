"""A data set as a study sees it."""

from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from misclass.datasets.catalogue import entry
from misclass.runner.units import Data


@dataclass
class Dataset:
    """A table, and all that a study may know of it. Plans look here, and never in the catalogue.

    Attributes
    ----------
    data : Data
        The name, the features and the labels.
    credit : str
        Who made it.
    groups : dict
        From the name of a study whose paper used the set, to the set's group in that paper.
    named_positive : str, optional
        The positive class, where that is not left to the sizes of the classes.
    real_costs : dict, optional
        `real_costs[actual][answer]`, where the set comes with costs.
    is_waveform : bool
        Whether it is Breiman's waveform problem, of which any number of new rows can be generated.
    """

    data: Data
    credit: str = ""
    groups: dict[str, str] = field(default_factory=dict)
    named_positive: str | None = None
    real_costs: dict[str, dict[str, float]] | None = None
    is_waveform: bool = False

    @classmethod
    def from_catalogue(cls, data: Data) -> Self:
        """Add to a public table what the catalogue says of it."""
        listed = entry(data.name)
        return cls(
            data,
            credit=listed.credit,
            groups=listed.studies,
            named_positive=listed.positive,
            real_costs=listed.costs,
            is_waveform=listed.source == "waveform",
        )

    @property
    def name(self) -> str:
        """The name in tables and reports."""
        return self.data.name

    @property
    def classes(self) -> list[str]:
        """The classes, sorted."""
        return sorted(set(self.data.y))

    @property
    def positive(self) -> str | None:
        """Of two classes the one named as positive, or else the smaller. None if there are more."""
        largest_first = pd.Series(self.data.y).value_counts().index
        if len(largest_first) != 2:
            return None
        return self.named_positive or largest_first[-1]
