"""What it cost that the actions taken were not the model's own, split by cause."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.action_log import MOST_UNTRIED
from misclass.decision.ledger import Ledger
from misclass.decision.uplift_ledger import AS_TAKEN
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows, moved
from misclass.workflows.evaluate.stages import LOGGED, OWN, PLANNED, STAGES, TAKEN
from misclass.workflows.evaluate.taken_actions import costs_as_done
from misclass.workflows.evaluate.totals import ROWS, Totals

EARLIER_MODEL, LIMITS, EXPLORING, OVERRIDES = "earlier_model", "limits", "exploring", "overrides"
ANY_CAUSE = "any"  # without a log, the action taken is the only stage after the replay
_CAUSES = {OWN: EARLIER_MODEL, PLANNED: LIMITS, LOGGED: EXPLORING, TAKEN: OVERRIDES}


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
        Why the actions changed.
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


def find_departures(rows: EvaluatedRows, hiding: list[int] | None) -> list[Departure]:
    """Price each step that changed a row. Where all can be priced, they add up to the cost paid less the replay's.

    Parameters
    ----------
    rows : EvaluatedRows
        With their actions at each stage.
    hiding : list of int or None
        The actions taken that hide outcomes. A step is priced only if it changes no such row. With None, none is.
    """
    totals = rows.totals
    present = [stage for stage in STAGES if stage in totals]
    stages = [next(alike) for _, alike in groupby(present, lambda stage: totals[stage].tobytes())]
    departures = []
    for earlier, stage in pairwise(stages):
        changed = totals.take(totals[earlier] != totals[stage])
        sizes = changed.sums[ROWS].groupby([changed[earlier], changed[stage]]).sum()
        changes = [
            Change(*map(int, (*pair, n))) for pair, n in sizes.sort_values(ascending=False, kind="stable").items()
        ]
        cost = None
        if (
            hiding is not None
            and changed.labelled().n_rows
            and not _touches_hidden_rows(rows, changed, earlier, stage, hiding)
        ):
            cost = _price_step(rows, earlier, stage, stages[-1], hiding)
        cause = _CAUSES[stage] if LOGGED in totals else ANY_CAUSE
        departures.append(Departure(cause, changes, changed.n_recorded, cost))
    return departures


def _touches_hidden_rows(rows: EvaluatedRows, changed: Totals, earlier: str, stage: str, hiding: list[int]) -> bool:
    if rows.case.seen_weight is not None and (stage, LOGGED in changed) == (TAKEN, True):
        showing = rows.totals.labelled()[TAKEN]  # no explored row stands for one that somebody picked to override
        return not np.isin([changed[earlier], changed[stage]], showing).all()
    return bool(np.isin(changed[TAKEN], hiding).any())


def _price_step(rows: EvaluatedRows, earlier: str, stage: str, last: str, hiding: list[int]) -> Estimate | None:
    def shown(totals: Totals) -> Totals:
        return totals.take(~np.isin(totals[TAKEN], hiding))

    is_shown = ~np.isin(rows.lines[TAKEN], hiding)[rows.case.is_labelled]
    ledger, answers = _ledger_of_stages(rows, [earlier, stage], after_the_draw=[LOGGED, last])
    ledger, before, after = ledger.take(is_shown), answers[earlier][is_shown], answers[stage][is_shown]
    if max(ledger.untried_share(before), ledger.untried_share(after)) > MOST_UNTRIED:
        return None
    added = moved(ledger.saving(before, after), rows.correction(stage, shown) - rows.correction(earlier, shown))
    return added.times(shown(rows.totals).weight.sum() / rows.totals.weight.sum())


def _ledger_of_stages(
    rows: EvaluatedRows, stages: list[str], after_the_draw: list[str]
) -> tuple[Ledger, dict[str, Array]]:
    """Give the ledger of the sampled rows with an outcome, and the answers that stand for each stage on it.

    An estimate that rests on random draws holds only for actions that were settled before the draw. So the later
    stages are priced as they were done.
    """
    case, labelled = rows.case, rows.case.is_labelled
    ledger, answers = case.seen(), {stage: rows.lines[stage][labelled] for stage in stages}
    for stage in (stage for stage in stages if stage in after_the_draw):
        if case.log is not None:
            answers[stage] = np.where(answers[stage] == case.taken[labelled], AS_TAKEN, answers[stage])
        elif case.seen_weight is not None:
            as_done = costs_as_done(case, rows.lines[stage])[labelled]
            table = np.broadcast_to(ledger.table, (*as_done.shape, ledger.table.shape[2]))
            answers[stage] = np.full(len(as_done), table.shape[2])
            ledger = ledger.with_table(np.dstack([table, as_done]))
    return ledger, answers
