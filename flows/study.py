"""Each study from start to end, for the deployments."""

from prefect import flow

from flows import OUTPUTS
from flows.artifacts import show_study
from flows.common import report_progress
from flows.tasks import as_tasks, threads
from misclass._utils.options import RunOptions
from misclass.papers.options import Profile, StudyRequest
from misclass.papers.workflow import run_study
from misclass.papers.yin.options import BoostingStudy
from misclass.papers.zhou_liu.options import NetworkStudy


def _run(request: StudyRequest) -> None:
    out = OUTPUTS / "scheduled" / request.study
    summary, tracked = run_study(request, out, as_tasks)
    show_study(f"The {request.study} study", summary, tracked, out / "report.html")


@flow(task_runner=threads())
@report_progress()
def networks(profile: Profile, settings: NetworkStudy, run: RunOptions, seed: int = 0) -> None:
    """Zhou & Liu's study of cost-sensitive neural networks.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the methods and the network.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run(StudyRequest(settings, profile, seed, run))


@flow(task_runner=threads())
@report_progress()
def boosting(profile: Profile, settings: BoostingStudy, run: RunOptions, seed: int = 0) -> None:
    """Yin et al.'s study of cost-sensitive boosting.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the rules and the trees.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run(StudyRequest(settings, profile, seed, run))
