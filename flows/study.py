"""Each study from start to end, for the deployments."""

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show
from flows.common import reporting
from flows.tasks import as_tasks, threads
from misclass.settings import Execution
from misclass.studies.boosting.settings import BoostingStudy
from misclass.studies.networks.settings import NetworkStudy
from misclass.studies.settings import Profile, Request
from misclass.studies.workflow import run_study


def _run(request: Request) -> None:
    out = OUTPUTS / "scheduled" / request.study
    outcome = run_study(request, out, as_tasks)

    table = outcome.summary.table.reset_index()
    show(
        f"The {request.study} study", table, outcome.tracked, caption=outcome.summary.legend, report=out / "report.html"
    )


@flow(task_runner=threads())
@reporting()
def networks(profile: Profile, settings: NetworkStudy, run: Execution, seed: int = 0) -> None:
    """Zhou & Liu's study of cost-sensitive neural networks.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the methods and the network.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run(Request(settings, profile, seed, run))


@flow(task_runner=threads())
@reporting()
def boosting(profile: Profile, settings: BoostingStudy, run: Execution, seed: int = 0) -> None:
    """Yin et al.'s study of cost-sensitive boosting.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the rules and the trees.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run(Request(settings, profile, seed, run))
