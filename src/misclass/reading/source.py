"""An open file as chunks of untyped rows, which is what the reader of each format gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Source:
    """An open file.

    Attributes
    ----------
    description : str
        The format, in words for the user.
    chunks : iterator of DataFrame
        The rows, a bounded number at a time. There is at least one chunk, even if it has no rows. A column is text
        unless the format stores types.
    notes : list of str
        What was skipped or assumed. It grows as the chunks are read.
    delimiter : str or None
        The delimiter, if the file is delimited text.
    """

    description: str
    chunks: Iterator[pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
