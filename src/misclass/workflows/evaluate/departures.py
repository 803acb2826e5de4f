"""What it cost that the actions taken were not the model's own, split by cause."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND
from misclass.data.roles import number_actions, values_of
from misclass.decision.action_log import MOST_UNTRIED
from misclass.decision.ledger import Ledger
from misclass.decision.uplift_ledger import AS_TAKEN
from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case
from misclass.workflows.evaluate.taken_actions import costs_as_done
from misclass.workflows.log_join.columns import LOGGED_ACTION, OWN_ACTION, PLANNED_ACTION

# The stages that lead from the model's answer to the action taken. Each but the first is named for what made it differ.
REPLAY = "replay"
EARLIER_MODEL, LIMITS, EXPLORING, OVERRIDES = "earlier_model", "limits", "exploring", "overrides"
ANY_CAUSE = "any"  # without a log, the action taken is the only other stage
LOGGED_STAGES = {EARLIER_MODEL: OWN_ACTION, LIMITS: PLANNED_ACTION, EXPLORING: LOGGED_ACTION}


class Change(NamedTuple):
    """So many rows went from one action to another."""

    before: int
    after: int
    rows: int


class Departure(NamedTuple):
    """One step from the model's own actions towards those that were taken.

    Attributes
    ----------
    cause : str
        The stage that it leads to.
    changes : list of Change
        The commonest first.
    labelled_rows : int
        How many of the changed rows have an outcome.
    cost : Estimate or None
        What it added, per row of the table. None if the outcomes cannot show that.
    """

    cause: str
    changes: list[Change]
    labelled_rows: int
    cost: Estimate | None

    @property
    def rows(self) -> int:
        """How many rows it gave another action."""
        return sum(change.rows for change in self.changes)

    @property
    def is_dear(self) -> bool:
        """Whether it added to the cost, beyond chance."""
        return self.cost is not None and self.cost.low > 0


class ShownRows(NamedTuple):
    """The rows for which the labelled ones among them can stand, and their share of the table."""

    mask: Array
    share: float


def read_stages(case: Case, is_joined: bool) -> dict[str, Array]:
    """Number each row's action at each stage after the replay. `is_joined` says that the rows come from a log."""
    if case.taken is None:
        return {}
    if not is_joined:
        return {ANY_CAUSE: case.taken}
    stages, later = {OVERRIDES: case.taken}, case.taken
    for cause, column in reversed(LOGGED_STAGES.items()):
        numbers = number_actions(values_of(case.data.X, column, "taken", case.actions, False), case.actions)
        stages[cause] = later = np.where(numbers == NOT_FOUND, later, numbers)
    return dict(reversed(stages.items()))


def find_departures(case: Case, stages: dict[str, Array], shown: ShownRows | None) -> list[Departure]:
    """Price each step that changed a row. Where all can be priced, they add up to the cost paid less the replay's.

    Parameters
    ----------
    case : Case
        The rows.
    stages : dict of str to ndarray
        Each row's action at each stage, from the replay to the action taken.
    shown : ShownRows or None
        A step is priced only if it changes no other rows than these.
    """
    causes = [next(alike) for _, alike in groupby(stages, lambda cause: stages[cause].tobytes())]
    if len(causes) == 1:
        return []
    costs = dict.fromkeys(causes[1:]) if shown is None else dict(_price_steps(case, stages, causes, shown))

    departures = []
    for earlier, cause in pairwise(causes):
        rows = pd.DataFrame({"before": stages[earlier], "after": stages[cause], "labelled": case.is_labelled})
        changed = rows[rows.before != rows.after]
        sizes = changed.groupby(["before", "after"]).size().sort_values(ascending=False, kind="stable")
        changes = [Change(*map(int, row)) for row in sizes.reset_index().to_numpy()]
        n_labelled = int(changed.labelled.sum())
        departures.append(Departure(cause, changes, n_labelled, costs[cause] if n_labelled else None))
    return departures


def _price_steps(
    case: Case, stages: dict[str, Array], causes: list[str], shown: ShownRows
) -> Iterator[tuple[str, Estimate | None]]:
    ledger, answers = _ledger_of_stages(case, stages, causes)
    rows = case.is_labelled & shown.mask
    ledger = ledger.take(shown.mask[case.is_labelled])
    for earlier, cause in pairwise(causes):
        before, after = answers[earlier][rows], answers[cause][rows]
        is_changed = stages[earlier] != stages[cause]
        is_unseen = ~shown.mask
        if cause == OVERRIDES and case.seen_weight is not None:  # no explored row stands for one that was picked
            is_unseen = _hides(case, stages[earlier]) | _hides(case, stages[cause])
        is_untried = max(ledger.untried_share(before), ledger.untried_share(after)) > MOST_UNTRIED
        is_priced = not (is_untried or (is_changed & is_unseen).any())
        yield cause, ledger.saving(before, after).times(shown.share) if is_priced else None


def _hides(case: Case, actions: Array) -> Array:
    return ~np.isin(actions, case.taken[case.is_labelled])


def _ledger_of_stages(case: Case, stages: dict[str, Array], causes: list[str]) -> tuple[Ledger, dict[str, Array]]:
    """Give the ledger of the rows with an outcome, and for all rows the answers that stand for each stage on it.

    An estimate that rests on random draws holds only for actions that were settled before the draw. So the later
    stages are priced as they were done.
    """
    ledger, answers = case.seen(), {cause: stages[cause] for cause in causes}
    after_the_draw = [cause for cause in causes if cause in (EXPLORING, causes[-1])]
    if case.log is not None:
        for cause in after_the_draw:
            answers[cause] = np.where(stages[cause] == case.taken, AS_TAKEN, stages[cause])
    elif case.seen_weight is not None:
        table = np.broadcast_to(case.table, (len(case.actual), *case.table.shape[1:]))
        table = np.dstack([table, *(costs_as_done(case, stages[cause]) for cause in after_the_draw)])
        ledger = ledger.with_table(table[case.is_labelled])
        for number, cause in enumerate(after_the_draw, len(case.actions)):
            answers[cause] = np.full(len(case.actual), number)
    return ledger, answers
