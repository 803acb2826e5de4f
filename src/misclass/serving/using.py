"""Using a saved model: predicting a file, and serving."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.methods.prediction_table import input_schema, prediction_table
from misclass.methods.storage import load, model_folder
from misclass.reading.tables import stream_table
from misclass.reading.type_inference import Notation
from misclass.tracking import servers
from misclass.tracking.store import TrackingStore
from misclass.writing import csv_text


@contextmanager
def _located(model: str) -> Iterator[Path]:
    """The folder of a model given as a path or as an MLflow address."""
    if not model.startswith(("models:/", "runs:/")):
        yield model_folder(model)
        return
    with tempfile.TemporaryDirectory() as folder:
        yield model_folder(TrackingStore().download(model, Path(folder)))


def predict_file(
    source: str,
    data: Path,
    costs: Path | None,
    out: Path | None,
    keep: Sequence[str],
    notation: Notation,
    raw: bool,
) -> list[str]:
    """Write a CSV row for each row of `data`, a chunk at a time. Returns notes on how the file was read."""
    with _located(source) as folder:
        model = load(folder)
    prices = CostMatrix.read(costs, notation.decimal) if costs else None
    model._matrix(prices)
    if out and out.exists() and any(path and path.exists() and out.samefile(path) for path in (data, costs)):
        raise MisclassError(f"--out would overwrite the input {out}. Choose another file.")
    notes: list[str] = []
    with ExitStack() as stack:
        file = sys.stdout
        if out:
            target = (
                out if out.exists() and not (out.is_file() or out.is_dir()) else stack.enter_context(replacing(out))
            )
            file = stack.enter_context(target.open("w", encoding="utf-8", newline=""))
        done = 0
        for place, (rows, kept) in enumerate(stream_table(data, input_schema(model, prices), keep, notation, notes)):
            rows.index = kept.index = pd.RangeIndex(done + 1, (done := done + len(rows)) + 1)
            answers = prediction_table(model, rows, prices)
            kept = kept.rename(columns={name: f"{name} (input)" for name in answers})
            file.write(csv_text(pd.concat([kept, answers], axis=1), place == 0, raw))
    return [*notes, f"Predicted {done:,} rows."]


def serve(source: str, port: int) -> None:
    """Run MLflow's scoring server on loopback until interrupted."""
    with _located(source) as folder:
        load(folder)  # a damaged model fails here, in our words
        servers.require_free(port)
        print(
            f"POST rows to http://{servers.HOST}:{port}/invocations once /ping answers. Ctrl-C stops.",
            flush=True,
        )
        servers.score(folder, port)


@contextmanager
def ui(port: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Run MLflow's UI on the store. Yields its address, and each experiment's run table, latest first."""
    store = TrackingStore()
    with store.session():
        found = [own for own in store.client.search_experiments() if own.name != "Default"]
    with servers.mlflow_ui(store, port) as address:
        yield address, {own.name: servers.runs_link(address, own.experiment_id) for own in found}
