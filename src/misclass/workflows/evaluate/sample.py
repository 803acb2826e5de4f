"""A weighted sample of a long table, for what needs rows side by side. A short table is its own sample.

Each row is drawn with a known chance and counts one over that, so means are unbiased (Horvitz and Thompson, 1952).
The room is shared out equally among several designs, and a row's chance is the sum of its chances in them.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass.data.dataset import Dataset
from misclass.workflows.evaluate.stages import STAGES
from misclass.workflows.evaluate.totals import ACTUAL, CURRENT, EVIDENCE, PERIOD, ROWS, STAKE, Totals

_N_DESIGNS = 6


class Sample(NamedTuple):
    """Rows that stand for a table.

    Attributes
    ----------
    data : Dataset
        The rows, whose weights allow for their chances.
    lines : Totals
        A line for each, with the sums of the rows that it stands for.
    is_blind : ndarray of bool
        Those that were drawn whatever their outcomes and costs. Tests that count labels take these, unweighted.
    """

    data: Dataset
    lines: Totals
    is_blind: Array


def draw_sample(batches: Iterable[tuple[Dataset, Totals]], totals: Totals, size: int) -> Sample:
    """Draw up to about `size` rows from batches, each with a line for each row, whose `totals` are known."""
    rng = generator("evaluated rows")
    is_drawn_yet = np.zeros(totals.kinds[[PERIOD, ACTUAL]].max() + 2, bool)
    parts = []
    for data, lines in batches:
        blind_chances = chances = np.ones(len(data))
        if totals.n_rows > size:
            blind_chances, chances = _find_chances(lines, totals, size)
            cells = lines[PERIOD], lines[ACTUAL]
            chances[~lines.kinds.duplicated([PERIOD, ACTUAL]) & ~is_drawn_yet[cells]] = 1  # so that none is empty
            is_drawn_yet[cells] = True
        draws = rng.random(len(data))
        is_drawn = draws < chances
        drawn, counts = lines.take(is_drawn), 1 / chances[is_drawn]
        counted = Totals(drawn.kinds, drawn.sums.mul(counts, axis=0))
        parts.append(Sample(data.take(is_drawn), counted, (draws < blind_chances)[is_drawn]))

    data, lines = _join([part.data for part in parts]), Totals.join([part.lines for part in parts])
    if totals.n_rows > size:
        data = replace(data, weight=lines.weight)
    return Sample(data, lines, np.concatenate([part.is_blind for part in parts]))


def _find_chances(lines: Totals, totals: Totals, size: int) -> tuple[Array, Array]:
    """Give each row's chance in the designs that do not look at outcomes, and in all."""

    def evenly_among(*strata: Callable[[Totals], Array]) -> Array:
        of_all, of_batch = (pd.DataFrame(dict(enumerate(stratum(of) for stratum in strata))) for of in (totals, lines))
        sizes = of_all.assign(size=totals.rows).groupby(list(of_all.columns), as_index=False).sum()
        return 1 / len(sizes) / of_batch.merge(sizes, how="left")["size"].to_numpy()

    def in_proportion_to(figure: str) -> Array:
        return lines.sums[figure].to_numpy() / (totals.sums[figure].sum() or 1)

    actions = [itemgetter(kind) for kind in (*STAGES, CURRENT) if kind in totals]
    blind = in_proportion_to(ROWS) + evenly_among(*actions)
    others = evenly_among(itemgetter(ACTUAL)) + evenly_among(itemgetter(PERIOD), lambda of: of[ACTUAL] >= 0)
    others += in_proportion_to(STAKE) + in_proportion_to(EVIDENCE)
    return blind * size / _N_DESIGNS, np.minimum((blind + others) * size / _N_DESIGNS, 1)


def draw_evenly(batches: Iterable[Dataset], n_rows: int, size: int) -> tuple[Dataset, Array]:
    """Draw up to about `size` of `n_rows` rows, all with one chance, and say for how many each stands."""
    rng, chance = generator("kept rows"), min(size / n_rows, 1)
    data = _join([data.take(rng.random(len(data)) < chance) for data in batches])
    return data, np.full(len(data), n_rows / max(len(data), 1))


def _join(parts: list[Dataset]) -> Dataset:
    """Put batches below each other, and number their groups from 0."""
    joined: dict[str, Any] = {}
    for field in fields(Dataset):
        values = [getattr(part, field.name) for part in parts]
        if isinstance(values[0], pd.DataFrame | pd.Series):
            joined[field.name] = pd.concat(values)
        elif isinstance(values[0], np.ndarray):
            joined[field.name] = np.concatenate(values)
    if "groups" in joined:
        joined["groups"] = pd.factorize(joined["groups"])[0]
    return replace(parts[0], **joined)
