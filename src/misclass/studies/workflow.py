"""The steps of a study: train, evaluate, or both after preparing."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pandas as pd

from misclass.errors import MisclassError
from misclass.files import locked, publishing
from misclass.networks.engine import require_device
from misclass.params import Params
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.running import Spread, run
from misclass.studies.data import Prepared, prepare
from misclass.studies.manifest import Manifest
from misclass.studies.protocol import STUDIES
from misclass.tracking.cells import CellLog
from misclass.tracking.runs import Tracked, Tracker
from misclass.tracking.store import TrackingStore
from misclass.writing import csv_text


@contextmanager
def _trained(study: str, params: Params, data: Prepared, folder: Path, spread: Spread | None) -> Iterator[Tracked]:
    """Yield once the results are in. What MLflow still lacks is logged afterwards, so its failure loses nothing."""
    units, store, tracked = STUDIES[study].plan(params, data.tables), Store(folder), Tracked()
    if not params.run.cluster:
        require_device(params.run.device)
    with locked(folder):
        tracker = Tracker(TrackingStore(), study) if params.run.track else None
        cells = tracker and CellLog(tracker, units, store, params.seed)
        log.info("The %s study: %d data sets in %d units.", study, len(data.tables), len(units))
        run(units, store, params.run, spread, cells.after if cells else lambda _: None)
        Manifest.of(study, params, units, data.absent).write(folder)
        yield tracked
        if tracker and cells:
            cells.finish()
            tracked.experiment = tracker.experiment
            tracked.run_ids = {" ".join(cell): run_id for cell, run_id in cells.run_ids.items()}


def train(study: str, params: Params, data: Prepared, folder: Path, spread: Spread | None = None) -> Tracked:
    """Compute the results that `folder` lacks, and log the runs that MLflow lacks."""
    with _trained(study, params, data, folder, spread) as tracked:
        return tracked


def evaluate(folder: Path, out: Path) -> pd.DataFrame:
    """Write the scores, tables, figures and report of the results in `folder`. Returns a summary by method."""
    _require_ours(out)
    manifest, store = Manifest.read(folder), Store(folder)
    scores = manifest.scores(store)
    page, summary = import_module(f"misclass.studies.{manifest.study}.report").report(manifest, store, scores)
    with locked(out), publishing(out) as draft:
        page.write(draft)
        (draft / "scores.csv").write_text(csv_text(scores), encoding="utf-8")
    return summary


def run_study(study: str, params: Params, out: Path, spread: Spread | None = None) -> tuple[pd.DataFrame, Tracked]:
    """Prepare, train and evaluate."""
    _require_ours(out)
    STUDIES[study].methods(params)
    with _trained(study, params, prepare(study, params), out / "results", spread) as tracked:
        summary = evaluate(out / "results", out)
    return summary, tracked


def _require_ours(out: Path) -> None:
    taken = [name for name in ("tables", "figures") if any((out / name).glob("*"))]
    if taken and not any((out / name).exists() for name in ("scores.csv", ".finished")):
        raise MisclassError(f"{out / taken[0]} is not a study's, and would be replaced. Choose another folder.")
