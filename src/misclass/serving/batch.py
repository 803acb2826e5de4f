"""Deciding on the rows of a file, a chunk at a time, so that its size does not matter."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs.limits import LimitsLike
from misclass.costs.matrix import CostMatrix
from misclass.costs.policy import Policy, Stakes
from misclass.costs.reversals import Reversals
from misclass.errors import MisclassError, row_count
from misclass.features.unfamiliar import Unfamiliarity
from misclass.files import replacing
from misclass.methods.asking import assess_query, calibration_caveat, input_schema, query_for
from misclass.methods.base import CostClassifier
from misclass.methods.prediction_table import Assessment
from misclass.methods.reasons import decision_table, require_reason_count
from misclass.methods.storage import load
from misclass.names import text_of
from misclass.reading.backlog import Backlog
from misclass.reading.notation import Notation
from misclass.reading.source import Layout
from misclass.reading.tables import Chunk, stream_table
from misclass.tracking.locating import located
from misclass.writing import csv_text, would_run

_FIGURES_AT_ONCE = 1_000_000  # of the output


@dataclass
class Prediction:
    """What `misclass predict` is asked for.

    Attributes
    ----------
    model : str
        A saved model's folder, or its address in MLflow.
    data : Path
        The table to decide on.
    out : Path, optional
        The file to write, whole or not at all. None is standard output.
    cost_file : Path, optional
        Costs to decide by instead of the model's own.
    limits, base_rates : list of str, optional
        Likewise. These limits hold exactly in the file.
    keep : sequence of str
        Columns of `data` to copy, as they are written, in front of the predictions.
    notation : Notation
        How numbers and dates are written, where a file leaves it open.
    layout : Layout
        The encoding, and whether the table has a header.
    raw : bool
        Whether to leave text that a spreadsheet would run as it is.
    trust : str, optional
        The foreign types that may be loaded, between commas.
    reasons : int
        How many reasons to give for each row's action.
    """

    model: str
    data: Path
    out: Path | None = None
    cost_file: Path | None = None
    limits: LimitsLike | None = None
    base_rates: list[str] | None = None
    keep: Sequence[str] = ()
    notation: Notation = field(default_factory=Notation)
    layout: Layout = field(default_factory=Layout)
    raw: bool = False
    trust: str | None = None
    reasons: int = 0


class _Assessed(NamedTuple):
    """A chunk that waits for its actions."""

    assessment: Assessment
    kept: pd.DataFrame


def predict_file(asked: Prediction) -> list[str]:
    """Write a row of CSV for each row of a file, as `decide` gives it, and say in sentences what was done."""
    require_reason_count(asked.reasons)
    with located(asked.model) as folder:
        model = load(folder, asked.trust)
    costs = CostMatrix.read(asked.cost_file, asked.notation.decimal, asked.layout.encoding) if asked.cost_file else None
    policy = model.policy_.adapted(costs, asked.limits, asked.base_rates)
    if asked.out:
        _refuse_overwriting(asked.out, inputs=[asked.data, asked.cost_file])

    notes = [*costs.notes, *(f"Warning: {warning}" for warning in costs.warnings)] if costs else []
    schema = input_schema(model, policy)
    chunks = stream_table(
        asked.data, schema, asked.keep, asked.notation, notes, asked.layout, in_formulas=policy.columns
    )
    settle = _settled_together if policy.needs_whole_batch else _settled_alone
    reversals = Reversals(policy.costs, policy.classes)
    unfamiliarity = Unfamiliarity(model.encoder_, model.unfamiliar_shares_)
    assessed = _assessed(_in_slices(chunks, policy), model, policy, unfamiliarity, reversals)

    action_counts = np.zeros(len(policy.actions), int)
    guarded_count = 0
    with _opened_output(asked.out) as output:
        for chunk_index, (chunk, actions) in enumerate(settle(assessed, policy)):
            decisions = decision_table(model, chunk.assessment, actions, policy, asked.reasons)
            table = _side_by_side(chunk.kept, decisions)
            output.write(csv_text(table, header=chunk_index == 0, raw=asked.raw))
            action_counts += np.bincount(actions, minlength=len(action_counts))
            guarded_count += sum(would_run(values).sum() for _, values in chunk.kept.items())

    if guarded_count and not asked.raw:
        notes.append(
            f"Kept values that a spreadsheet would run as formulas have an apostrophe in front: {guarded_count:,}. "
            "Give --raw to copy them exactly."
        )
    warnings = [*unfamiliarity.warnings(), *reversals.warnings(), *filter(None, [calibration_caveat(model)])]
    return [*notes, *(f"Warning: {warning}" for warning in warnings), *_outcome(policy, action_counts)]


def _in_slices(chunks: Iterable[Chunk], policy: Policy) -> Iterator[Chunk]:
    """Cut chunks to the size of their output, which has figures for every class and action, and number their rows."""
    size = _FIGURES_AT_ONCE // (len(policy.classes) + len(policy.actions))
    rows_done = 0
    for typed, kept in chunks:
        # An error names a row by its index, so that counts through the whole file, from 1.
        row_numbers = pd.RangeIndex(len(typed)) + rows_done + 1
        typed = typed.set_axis(row_numbers)
        kept = kept.set_axis(row_numbers)
        for start in range(0, max(len(typed), 1), size):
            yield Chunk(typed.iloc[start : start + size], kept.iloc[start : start + size])
        rows_done += len(typed)


def _assessed(
    chunks: Iterable[Chunk], model: CostClassifier, policy: Policy, unfamiliarity: Unfamiliarity, reversals: Reversals
) -> Iterator[_Assessed]:
    for typed, kept in chunks:
        query = query_for(model, typed, policy)
        unfamiliarity.add(query.x)
        yield _Assessed(assess_query(model, query, policy, reversals), kept)


def _settled_alone(chunks: Iterable[_Assessed], policy: Policy) -> Iterator[tuple[_Assessed, Array]]:
    for chunk in chunks:
        yield chunk, policy.settle(chunk.assessment.stakes)


def _settled_together(chunks: Iterable[_Assessed], policy: Policy) -> Iterator[tuple[_Assessed, Array]]:
    """Settle all rows at once. Only their stakes stay in memory; the rest waits on disk."""
    with Backlog[_Assessed]() as backlog:
        stakes = []
        for chunk in chunks:
            backlog.add(chunk)
            stakes.append(chunk.assessment.stakes)
        actions = policy.settle(Stakes.joined(stakes))

        chunk_ends = np.cumsum([len(of_chunk.losses) for of_chunk in stakes])
        yield from zip(backlog.drained(), np.split(actions, chunk_ends[:-1]), strict=True)


def _outcome(policy: Policy, action_counts: Array) -> list[str]:
    sentences = []
    limits = ", ".join(map(str, policy.limits))
    if policy.needs_whole_batch:
        sentences.append(f"These rows keep to the limits {limits}.")
    elif policy.limits:
        sentences.append(f"The model keeps to {limits} on average. To hold a limit exactly in a file, give --limit.")
    if policy.limits:
        sentences.append("Where gain is negative, a limit kept the row from its cheapest action.")
    if policy.limits or policy.costs.other_actions:
        counts = [f"{text_of(action)!r} {count:,}" for action, count in zip(policy.actions, action_counts, strict=True)]
        sentences.append(f"Actions: {', '.join(counts)}.")
    return [*sentences, f"Predicted {row_count(action_counts.sum())}."]


def _refuse_overwriting(out: Path, inputs: list[Path | None]) -> None:
    if not out.exists():
        return
    for path in inputs:
        if path and path.exists() and out.samefile(path):
            raise MisclassError(f"--out would overwrite the input {out}. Choose another file.")


@contextmanager
def _opened_output(out: Path | None) -> Iterator[TextIO]:
    if out is None:
        yield sys.stdout
        return

    # A pipe or a device must be written to, not replaced.
    is_stream = out.exists() and not out.is_file() and not out.is_dir()
    destination = nullcontext(out) if is_stream else replacing(out)
    with destination as path, path.open("w", encoding="utf-8", newline="") as file:
        yield file


def _side_by_side(kept_columns: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """One table, in which a kept column gives way if it has the name of one of ours."""
    new_names = {name: f"{name} (input)" for name in predictions.columns}
    return pd.concat([kept_columns.rename(columns=new_names), predictions], axis=1)
