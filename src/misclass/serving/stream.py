"""Taking a table of any length through a `Decider`, perhaps with the help of workers.

Workers only ask the model. The actions are settled here, in the order of the rows, so neither a limit nor a random
draw depends on how the work is spread.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from misclass.decision.choosing import Stakes
from misclass.decision.exploring import Decisions
from misclass.io.backlog import Backlog
from misclass.io.tables import Chunk
from misclass.serving.decider import AssessedChunk, Assessor, Decider, split_chunks

if TYPE_CHECKING:
    from misclass.serving.workers import Workers

_FIGURES_AT_ONCE = 1_000_000  # of the output, which has some for every class and action
_ROWS_WITH_REASONS = 2_000  # at once. Reasons are so slow that even a short table is worth spreading


class DecidedChunk(NamedTuple):
    """Some rows, their actions, and what is written for them."""

    chunk: AssessedChunk
    decisions: Decisions
    table: pd.DataFrame


def decide_chunks(chunks: Iterable[Chunk], decider: Decider, workers: "Workers | None") -> Iterator[DecidedChunk]:
    """Decide on all the rows, and give them in their order."""
    assessed = _assess(split_chunks(chunks, _rows_at_once(decider)), decider, workers)
    settle = _settle_together if decider.policy.needs_whole_batch else _settle_each
    return _tabulate(settle(assessed, decider), decider, workers)


def _rows_at_once(decider: Decider) -> int:
    policy = decider.policy
    n_classes, n_actions = len(policy.classes), len(policy.actions)
    n_rows = _FIGURES_AT_ONCE // (n_classes + n_actions + policy.is_uplift * n_classes * n_actions)
    return min(n_rows, _ROWS_WITH_REASONS) if decider.n_reasons else n_rows


def _assess(chunks: Iterable[Chunk], decider: Decider, workers: "Workers | None") -> Iterator[AssessedChunk]:
    if workers is None:
        yield from map(decider.assess, chunks)
        return
    for chunk, findings in workers.map(Assessor.assess, ((chunk, (chunk.typed,)) for chunk in chunks)):
        yield decider.take_findings(chunk, findings)


def _settle_each(chunks: Iterable[AssessedChunk], decider: Decider) -> Iterator[tuple[AssessedChunk, Decisions]]:
    for chunk in chunks:
        yield chunk, decider.decide(chunk.assessment.stakes)


def _settle_together(chunks: Iterable[AssessedChunk], decider: Decider) -> Iterator[tuple[AssessedChunk, Decisions]]:
    """Settle all rows at once. Only their stakes stay in memory; the rest waits on disk."""
    with Backlog[AssessedChunk]() as backlog:
        stakes = []
        for chunk in chunks:
            backlog.add(chunk)
            stakes.append(chunk.assessment.stakes)
        decisions = decider.decide(Stakes.concatenate(stakes))

        bounds = pairwise(np.cumsum([0, *(len(of_chunk.losses) for of_chunk in stakes)]))
        yield from zip(backlog.drain(), (decisions.take(slice(*ends)) for ends in bounds), strict=True)


def _tabulate(
    settled: Iterable[tuple[AssessedChunk, Decisions]], decider: Decider, workers: "Workers | None"
) -> Iterator[DecidedChunk]:
    if workers is None or not decider.n_reasons:  # without reasons, sending the rows would take longer than the work
        for chunk, decisions in settled:
            yield DecidedChunk(chunk, decisions, decider.tabulate(chunk, decisions))
        return
    calls = (((chunk, decisions), (chunk.assessment, decisions)) for chunk, decisions in settled)
    for (chunk, decisions), table in workers.map(Assessor.tabulate, calls):
        yield DecidedChunk(chunk, decisions, decider.take_table(chunk, decisions, table))
