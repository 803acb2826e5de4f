"""Each study's planner."""

from misclass.papers.options import StudyRequest
from misclass.papers.planner import Planner
from misclass.papers.yin.plan import BoostingPlanner
from misclass.papers.zhou_liu.plan import NetworkPlanner

PLANNERS: dict[str, type[Planner]] = {
    "networks": NetworkPlanner,
    "boosting": BoostingPlanner,
}


def planner_for(request: StudyRequest) -> Planner:
    """Make the planner of the study that is asked for."""
    return PLANNERS[request.study](request)
