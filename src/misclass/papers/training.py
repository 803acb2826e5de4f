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
from misclass.papers.plan import VariantPlan, plan_study
from misclass.papers.variants import variant_name
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.scheduler import Spread, run, start_workers_early
from misclass.runner.units import Unit
from misclass.tracking.cells import VARIANT_PARAMETER, CellLog
from misclass.tracking.executions import ExecutionRun, track_execution
from misclass.tracking.lineage import dataset_input
from misclass.tracking.runs import Tracked


def train(request: StudyRequest, data: list[Prepared], folder: Path, spread: Spread | None = None) -> Tracked:
    """Compute the missing results, and log the missing runs.

    Parameters
    ----------
    request : StudyRequest
        What is asked of the study.
    data : list of Prepared
        Each variant's.
    folder : Path
        Gets the results and `plan.json`. Results that it already has are not computed again.
    spread : callable, optional
        Hands the units to the workers. The flows have one that makes each unit a Prefect task.

    Returns
    -------
    Tracked
        Where the runs are in MLflow.
    """
    with train_and_track(request, data, folder, spread) as execution:
        pass
    if execution is None:
        return Tracked()
    execution.awaits_report()
    return execution.tracked


@contextmanager
def train_and_track(
    request: StudyRequest, data: list[Prepared], folder: Path, spread: Spread | None = None
) -> Iterator[ExecutionRun | None]:
    """Do what `train` does, but yield the execution's run, if it is tracked, as soon as the results are in.

    What MLflow still lacks is logged after the block, so that its failure cannot cost the user a report. Only then
    does the run's `tracked` have the ids of the cells' runs.
    """
    plan = plan_study(request, data)
    units = plan.units
    if not request.run.cluster:
        require_device(request.run.device)

    datasets = {dataset.name: dataset for prepared in data for dataset in prepared.datasets}
    store = Store(folder)
    tracking = track_execution(request.study) if request.run.track else nullcontext()
    with lock_folder(folder), start_workers_early(units, store, request.run) as pool, tracking as execution:
        cell_logs = []
        if execution is not None:
            log_plan(execution, plan.manifest, logs_cells=request.logs_cells)
            execution.describe({}, [dataset_input(dataset.data) for dataset in datasets.values()])
            if request.logs_cells:
                public_datasets = [name for name, dataset in datasets.items() if not dataset.is_own]
                cell_logs = [_cell_log(execution, variant, store, public_datasets) for variant in plan.variants]

        failures = Failures(store)

        def after_unit(unit: Unit) -> None:
            failures.after(unit)
            for cell_log in cell_logs:
                cell_log.after(unit)

        variants = f" Variants: {len(plan.variants)}." if plan.manifest.readings else ""
        log.info(
            "The %s study. Data sets: %d.%s Units of work: %d.", request.study, len(datasets), variants, len(units)
        )
        run(units, store, request.run, spread, after_unit, started_pool=pool)
        failures.require_none()
        plan.manifest.write(folder)

        yield execution

        if execution is not None:
            for cell_log in cell_logs:
                cell_log.finish()
                execution.tracked.run_ids |= {cell_log.name_of(cell): run for cell, run in cell_log.run_ids.items()}


def _cell_log(execution: ExecutionRun, plan: VariantPlan, store: Store, public_datasets: list[str]) -> CellLog:
    varied = plan.variant.varied
    parameters = {**varied, VARIANT_PARAMETER: variant_name(varied)} if varied else {}
    seed = plan.variant.request.seed
    return CellLog(execution, plan.units, store, seed, public_datasets, plan.planner.setting_metric, parameters)
