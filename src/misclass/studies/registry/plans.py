"""Each study's planner."""

from misclass.studies.boosting.plan import BoostingPlanner
from misclass.studies.networks.plan import NetworkPlanner
from misclass.studies.planner import Planner
from misclass.studies.settings import Request

PLANNERS: dict[str, type[Planner]] = {
    "networks": NetworkPlanner,
    "boosting": BoostingPlanner,
}


def planner_for(request: Request) -> Planner:
    """Make the planner of the study that is asked for."""
    return PLANNERS[request.study](request)
