"""Predicting the rows of a file, a chunk at a time, so that its size does not matter."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

import pandas as pd

from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.methods.prediction_table import input_schema, prediction_table
from misclass.methods.storage import load
from misclass.reading.notation import Notation
from misclass.reading.tables import stream_table
from misclass.serving.locating import located
from misclass.writing import csv_text


def predict_file(
    source: str,
    data: Path,
    cost_file: Path | None,
    out: Path | None,
    keep: Sequence[str],
    notation: Notation,
    raw: bool,
    trust: str | None = None,
) -> list[str]:
    """Write a row of CSV, with the prediction, its expected cost and the probabilities, for each row of a file.

    Parameters
    ----------
    source : str
        A saved model's folder, or its address in MLflow.
    data : Path
        The table to predict.
    cost_file : Path or None
        Costs to decide by instead of the model's own.
    out : Path or None
        The file to write, whole or not at all. None is standard output.
    keep : sequence of str
        Columns of `data` to copy, as they are written, in front of the predictions.
    notation : Notation
        How numbers and dates are written, where a file leaves it open.
    raw : bool
        Whether to leave text that a spreadsheet would run as it is.
    trust : str, optional
        The foreign types that may be loaded, between commas.

    Returns
    -------
    list of str
        Sentences on how the file was read.
    """
    with located(source) as folder:
        model = load(folder, trust)
    costs = CostMatrix.read(cost_file, notation.decimal) if cost_file else None
    model.policy_.with_costs(costs)  # costs that need a refit are refused before the file is read
    if out:
        _refuse_overwriting(out, inputs=[data, cost_file])

    notes: list[str] = []
    rows_done = 0
    with _opened_output(out) as output:
        chunks = stream_table(data, input_schema(model, costs), keep, notation, notes)
        for chunk_index, (rows, kept_columns) in enumerate(chunks):
            # An error names a row by its index, so that counts through the whole file, from 1.
            row_numbers = pd.RangeIndex(len(rows)) + rows_done + 1
            predictions = prediction_table(model, rows.set_axis(row_numbers), costs)

            table = _side_by_side(kept_columns.set_axis(row_numbers), predictions)
            output.write(csv_text(table, header=chunk_index == 0, raw=raw))
            rows_done += len(rows)
    return [*notes, f"Predicted {rows_done:,} rows."]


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
