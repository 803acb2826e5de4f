"""Training a study: computing the results that a folder lacks, and logging the runs that MLflow lacks."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from misclass._utils.files import lock_folder
from misclass.engines.networks.engine import require_device
from misclass.papers.data import Prepared
from misclass.papers.mlflow_runs import log_plan
from misclass.papers.options import StudyRequest
from misclass.papers.own_methods import Failures
from misclass.papers.registry.plans import planner_for
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.scheduler import Spread, run, start_workers_early
from misclass.runner.units import Unit
from misclass.tracking.cells import CellLog
from misclass.tracking.executions import ExecutionRun, track_execution
from misclass.tracking.lineage import dataset_input
from misclass.tracking.runs import Tracked


def train(request: StudyRequest, prepared: Prepared, folder: Path, spread: Spread | None = None) -> Tracked:
    """Compute the missing results, and log the missing runs.

    Parameters
    ----------
    request : StudyRequest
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
    with train_and_track(request, prepared, folder, spread) as execution:
        pass
    if execution is None:
        return Tracked()
    execution.awaits_report()
    return execution.tracked


@contextmanager
def train_and_track(
    request: StudyRequest, prepared: Prepared, folder: Path, spread: Spread | None = None
) -> Iterator[ExecutionRun | None]:
    """Do what `train` does, but yield the execution's run, if it is tracked, as soon as the results are in.

    What MLflow still lacks is logged after the block, so that its failure cannot cost the user a report. Only then
    does the run's `tracked` have the ids of the cells' runs.
    """
    planner = planner_for(request)
    units = planner.plan(prepared.datasets)
    manifest = planner.manifest(units, prepared)
    if not request.run.cluster:
        require_device(request.run.device)

    store = Store(folder)
    tracking = track_execution(request.study) if request.run.track else nullcontext()
    with lock_folder(folder), start_workers_early(units, store, request.run) as pool, tracking as execution:
        cell_log = None
        if execution is not None:
            log_plan(execution, manifest)
            execution.describe({}, [dataset_input(dataset.data) for dataset in prepared.datasets])
            public_datasets = [dataset.name for dataset in prepared.datasets if not dataset.is_own]
            cell_log = CellLog(execution, units, store, request.seed, public_datasets, planner.setting_metric)

        failures = Failures(store)

        def after_unit(unit: Unit) -> None:
            failures.after(unit)
            if cell_log is not None:
                cell_log.after(unit)

        log.info("The %s study. Data sets: %d. Units of work: %d.", request.study, len(prepared.datasets), len(units))
        run(units, store, request.run, spread, after_unit, started_pool=pool)
        failures.require_none()
        manifest.write(folder)

        yield execution

        if execution is not None and cell_log is not None:
            cell_log.finish()
            execution.tracked.run_ids = {" ".join(cell): run_id for cell, run_id in cell_log.run_ids.items()}
