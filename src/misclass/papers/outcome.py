"""What a study comes to: under one reading of its paper, and in all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from misclass.papers.claims import VERDICTS, Claim
from misclass.papers.manifest import Manifest


@dataclass
class Outcome:
    """The verdicts and the main figures of a study, or of one of its variants.

    Attributes
    ----------
    manifest : Manifest
        What was run.
    claims : list of Claim
        The paper's claims, tested or not.
    table : DataFrame
        The main figures, with a row for each method.
    losses : DataFrame
        What the methods are ranked by: a row for each contest and a column for each method, where lower is better.
    """

    manifest: Manifest
    claims: list[Claim]
    table: pd.DataFrame
    losses: pd.DataFrame

    @property
    def tally(self) -> dict[str, int]:
        """The number of claims with each verdict."""
        counts = Counter(claim.finding.verdict for claim in self.claims)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    @property
    def mean_ranks(self) -> pd.Series:
        """Each method's mean rank, from the best, in the contests in which all took part."""
        return self.losses.dropna().rank(axis=1).mean().sort_values(kind="stable")


class Summary(NamedTuple):
    """A study's main figures, for the terminal and for DVC's metrics.

    Attributes
    ----------
    caption : str
        What the figures are.
    table : DataFrame
        A row for each method.
    legend : str
        How to read them, for someone who has not seen the report.
    readings : sequence of Outcome
        Those of the study's variants, if it has any. The `table` is then that of one of them.
    verdicts : str
        What became of the paper's claims, in a sentence or two.
    """

    caption: str
    table: pd.DataFrame
    legend: str
    readings: Sequence[Outcome]
    verdicts: str
