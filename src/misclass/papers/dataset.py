"""A data set as a study sees it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.names import text_of
from misclass.data.dataset import Dataset
from misclass.datasets.catalogue import entry


@dataclass
class StudyDataset:
    """A table, and all that a study may know of it. Plans look here, and never in the catalogue.

    Attributes
    ----------
    data : Dataset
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
    is_own : bool
        Whether it is the user's, and not in the catalogue.
    """

    data: Dataset
    credit: str = ""
    groups: dict[str, str] = field(default_factory=dict)
    named_positive: str | None = None
    real_costs: dict[str, dict[str, float]] | None = None
    is_waveform: bool = False
    is_own: bool = False

    @classmethod
    def from_catalogue(cls, data: Dataset) -> Self:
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

    @classmethod
    def of_user(cls, data: Dataset, named_positive: str | None = None) -> Self:
        """Make a data set of one of the user's own tables."""
        return cls(data, credit="Your own data", named_positive=named_positive, is_own=True)

    @property
    def name(self) -> str:
        """The name in tables and reports."""
        return self.data.name

    @cached_property
    def class_sizes(self) -> dict[str, int]:
        """The number of rows of each class, by its name, in the order in which the classes first appear."""
        class_numbers, labels = pd.factorize(self.data.y)
        return dict(zip(map(text_of, labels), np.bincount(class_numbers).tolist(), strict=True))

    @cached_property
    def classes(self) -> list[str]:
        """The names of the classes, in the order of their labels, which need not be text."""
        _, labels = pd.factorize(self.data.y, sort=True)
        return [text_of(label) for label in labels]

    @property
    def positive(self) -> str | None:
        """Of two classes the one named as positive, or else the smaller. None if there are more.

        Of two equal classes it is the one that appears later, so that the spelling of the labels never decides.
        """
        if len(self.class_sizes) != 2:
            return None
        return self.named_positive or min(reversed(self.class_sizes), key=self.class_sizes.__getitem__)

    @property
    def positive_share(self) -> float:
        """The share of the rows that are positive; 0 if there are more than two classes."""
        if self.positive is None:
            return 0.0
        return self.class_sizes[self.positive] / len(self.data.y)
