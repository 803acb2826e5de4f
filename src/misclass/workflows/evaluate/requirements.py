"""What each of a model's requirements reached on the evaluated rows."""

from typing import NamedTuple

import numpy as np

from misclass.decision.ledger import Ledger
from misclass.decision.requirements.requirement import Requirement
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows
from misclass.workflows.evaluate.label_evidence import LabelEvidence
from misclass.workflows.evaluate.stages import REPLAY, TAKEN
from misclass.workflows.evaluate.totals import ACTUAL


class Reached(NamedTuple):
    """A requirement's figure under the model's own actions and under those taken, where the rows show it."""

    requirement: Requirement
    by_model: Estimate | None
    as_taken: Estimate | None


def check_requirements(rows: EvaluatedRows, labels: LabelEvidence) -> list[Reached]:
    """Give the figures. A share needs no labels, but a recall or a precision needs some that stand for all rows."""
    return [
        Reached(requirement, *(_reach(rows, labels, requirement, stage) for stage in (REPLAY, TAKEN)))
        for requirement in rows.policy.requirements
    ]


def _reach(rows: EvaluatedRows, labels: LabelEvidence, requirement: Requirement, stage: str) -> Estimate | None:
    case, totals = rows.case, rows.totals
    if stage not in totals:
        return None
    ledger, answers = case.ledger, rows.lines[stage]
    if requirement.label is not None:
        if not labels.stand_for_all:
            return None
        ledger, answers, totals = case.seen(), answers[case.is_labelled], totals.labelled()
        if case.seen_weight is not None:  # explored rows stand for others only in what was settled before the draw
            return case.reach(requirement, ledger, answers) if stage == REPLAY else None

    of_totals = Ledger.of_outcomes(case.table[:1], totals[ACTUAL], totals.weight)
    estimate, exact = case.reach(requirement, ledger, answers), case.reach(requirement, of_totals, totals[stage])
    if estimate is None or exact is None:
        return None
    return Estimate(*np.clip(rows.centred(estimate, exact.value), 0, 1).tolist())
