"""Each study from start to end, for the deployments."""

from prefect import flow

from flows import OUTPUTS
from flows.common import as_tasks, quieten, show, threads
from misclass.params import Params
from misclass.settings import Execution
from misclass.studies.boosting.settings import BoostingStudy
from misclass.studies.networks.settings import NetworkStudy
from misclass.studies.settings import Profile
from misclass.studies.workflow import run_study


def _run(study: str, params: Params) -> None:
    quieten()
    out = OUTPUTS / "scheduled" / study
    summary, tracked = run_study(study, params, out, as_tasks)
    show(f"The {study} study", summary.reset_index(), tracked, (f"Report: {out / 'report.html'}",))


@flow(task_runner=threads())
def networks(profile: Profile, settings: NetworkStudy, run: Execution, seed: int = 0) -> None:
    """Zhou & Liu's study of cost-sensitive neural networks.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the methods and the network.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run("networks", Params.checked(profile=profile, networks=settings, run=run, seed=seed))


@flow(task_runner=threads())
def boosting(profile: Profile, settings: BoostingStudy, run: Execution, seed: int = 0) -> None:
    """Yin et al.'s study of cost-sensitive boosting.

    Args:
        profile: quick needs no network; paper is the whole study.
        settings: The data sets, the rules and the trees.
        run: Where the work runs.
        seed: The same seed gives the same results.
    """
    _run("boosting", Params.checked(profile=profile, boosting=settings, run=run, seed=seed))
