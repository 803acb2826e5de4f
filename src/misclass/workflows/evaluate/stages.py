"""The stages that lead from the model's answer to the action that was taken."""

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND
from misclass.data.roles import number_actions, values_of
from misclass.workflows.case import Case
from misclass.workflows.log_join.columns import LOGGED_ACTION, OWN_ACTION, PLANNED_ACTION

REPLAY, OWN, PLANNED, LOGGED, TAKEN = STAGES = ("replay", "own", "planned", "logged", "taken")
LOGGED_COLUMNS = {OWN: OWN_ACTION, PLANNED: PLANNED_ACTION, LOGGED: LOGGED_ACTION}


def read_stages(case: Case, is_joined: bool) -> dict[str, Array]:
    """Number each row's action at each stage after the replay. `is_joined` says that the rows come from a log."""
    if case.taken is None:
        return {}
    stages, later = {TAKEN: case.taken}, case.taken
    for stage, column in reversed(LOGGED_COLUMNS.items()) if is_joined else ():
        numbers = number_actions(values_of(case.data.X, column, "taken", case.actions, False), case.actions)
        stages[stage] = later = np.where(numbers == NOT_FOUND, later, numbers)
    return stages
