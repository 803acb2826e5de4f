"""What a model must not cost more than: today's decisions, and the cheapest single answer."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri as normal_quantile

from misclass._utils.arrays import Array
from misclass.decision.action_log import MOST_UNTRIED
from misclass.stats.intervals import Estimate
from misclass.stats.significance import LEVEL
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows, by_class, moved
from misclass.workflows.evaluate.promise_check import TOLERANCE
from misclass.workflows.evaluate.stages import REPLAY
from misclass.workflows.evaluate.totals import CURRENT, always

_MARGIN_IF_CHEAPER = 1 / 3  # rare, dear mistakes leave so much room even among a thousand rows


class Rival(NamedTuple):
    """What the model must not cost more than: today's decisions, or one `action` for all rows."""

    action: int | None
    cost: float
    saving: Estimate  # of the model against it
    wins: bool  # it is significantly cheaper

    @property
    def is_close(self) -> bool:
        """Whether the model fails a test of non-inferiority, whose margin is wider if it is cheaper on these rows."""
        margin = TOLERANCE if self.saving.value < 0 else _MARGIN_IF_CHEAPER
        return self.saving.low < -margin * max(abs(self.cost), abs(self.cost - self.saving.value))


def is_loss(saving: Estimate, n_rivals: int) -> bool:
    """Say whether a saving is significantly below 0, with a margin that allows, by Bonferroni, for so many rivals."""
    stretch = normal_quantile(LEVEL / 2 / n_rivals) / normal_quantile(LEVEL / 2)
    return bool(saving.value + stretch * (saving.high - saving.value) < 0)


def find_rivals(rows: EvaluatedRows) -> dict[str, Rival]:
    """Give today's decisions as `current` if they are known, and the cheapest single answer as `constant`.

    With uplift, a rival counts only if the log shows what its actions do.
    """
    case, labelled = rows.case, rows.case.is_labelled
    ledger, chosen = case.seen(), rows.chosen[labelled]
    open_actions = case.open_actions(rows.policy.limits)
    is_tried = [ledger.untried_share(np.full(len(chosen), action)) <= MOST_UNTRIED for action in open_actions]
    open_actions = open_actions[np.array(is_tried, bool)]
    n_rivals = len(open_actions) + (case.current is not None)

    def rival(action: int | None, answers: Array) -> Rival:
        on_all = rows.lines[CURRENT] if action is None else np.full(len(labelled), action)
        correction = rows.correction(CURRENT if action is None else always(action))
        saving = moved(ledger.saving(chosen, answers), correction - rows.correction(REPLAY))
        saving = rows.allow_for_lost_rows(saving, by_class(case.table, on_all) - by_class(case.table, rows.chosen))
        return Rival(action, ledger.mean(answers) + correction, saving, is_loss(saving, n_rivals))

    rivals = {}
    if case.current is not None and ledger.untried_share(case.current[labelled]) <= MOST_UNTRIED:
        rivals["current"] = rival(None, case.current[labelled])
    if constant := case.cheapest_constant(ledger, open_actions, rows.policy):
        rivals["constant"] = rival(*constant)
    return rivals
