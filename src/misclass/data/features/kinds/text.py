"""Columns of free text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass._utils.storable import storable
from misclass.data.features.kinds.categorical import CategoricalColumn, distinct_texts

_SAMPLE_ROWS = 2_000
_FEWEST_TEXTS = 21
_LEAST_DISTINCT_SHARE = 0.2  # of the cells that are filled
_FEWEST_WORDS = 3  # on average; names and labels have fewer


@storable("text column")
@dataclass
class TextColumn(CategoricalColumn):
    """Sentences and descriptions. As a feature a text is a category; the learners also read its words."""

    kind = "text"

    @classmethod
    def accepts(cls, values: pd.Series) -> bool:
        """Say whether the values are many, and have several words each."""
        codes, texts = distinct_texts(values.iloc[:: 1 + len(values) // _SAMPLE_ROWS])
        if len(texts) < max(_FEWEST_TEXTS, _LEAST_DISTINCT_SHARE * np.count_nonzero(codes >= 0)):
            return False
        return bool(np.mean([len(text.split()) for text in texts]) >= _FEWEST_WORDS)
