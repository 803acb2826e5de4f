"""Training a study: computing the results that a folder lacks, and logging the runs that MLflow lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misclass.files import locked
from misclass.networks.engine import require_device
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.running import Spread, run
from misclass.runner.units import Unit
from misclass.studies.data import Prepared
from misclass.studies.own_methods import Failures
from misclass.studies.registry.plans import planner_for
from misclass.studies.settings import Request
from misclass.tracking.cells import CellLog
from misclass.tracking.runs import Tracked, Tracker
from misclass.tracking.store import TrackingStore


def train(request: Request, prepared: Prepared, folder: Path, spread: Spread | None = None) -> Tracked:
    """Compute the missing results, and log the missing runs.

    Parameters
    ----------
    request : Request
        What is asked of the study.
    prepared : Prepared
        Its data.
    folder : Path
        Gets the results and `plan.json`. Results that it already has are not computed again.
    spread : callable, optional
        Hands the units to the workers. The flows have one that makes each unit a Prefect task.

    Returns
    -------
    Tracked
        Where the runs are in MLflow.
    """
    with trained(request, prepared, folder, spread) as tracked:
        return tracked


@contextmanager
def trained(request: Request, prepared: Prepared, folder: Path, spread: Spread | None = None) -> Iterator[Tracked]:
    """Do what `train` does, but yield as soon as the results are in.

    What MLflow still lacks is logged after the block, so that its failure cannot cost the user a report. Only then
    is the `Tracked` that was yielded filled in.
    """
    planner = planner_for(request)
    units = planner.plan(prepared.datasets)
    if not request.run.cluster:
        require_device(request.run.device)

    store = Store(folder)
    tracked = Tracked()
    with locked(folder):
        cell_log = None
        if request.run.track:
            tracker = Tracker(TrackingStore(), request.study)
            tracked.experiment = tracker.experiment
            cell_log = CellLog(tracker, units, store, request.seed)

        failures = Failures(store)

        def after_unit(unit: Unit) -> None:
            failures.after(unit)
            if cell_log is not None:
                cell_log.after(unit)

        log.info("The %s study. Data sets: %d. Units of work: %d.", request.study, len(prepared.datasets), len(units))
        run(units, store, request.run, spread, after_unit)
        failures.require_none()
        planner.manifest(units, prepared).write(folder)

        yield tracked

        if cell_log is not None:
            cell_log.finish()
            tracked.run_ids = {" ".join(cell): run_id for cell, run_id in cell_log.run_ids.items()}
