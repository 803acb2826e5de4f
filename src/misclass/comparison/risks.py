"""What could make a comparison's figures wrong, as far as its own rows can tell."""

import numpy as np

from misclass.comparison.evidence import Evidence
from misclass.comparison.savings import Savings
from misclass.comparison.sensitivity import FACTORS, Sweep
from misclass.costs import arithmetic
from misclass.costs.describe import amount
from misclass.errors import row_count
from misclass.names import text_of

_FEW_MISTAKES = 10


def risks(evidence: Evidence, savings: Savings) -> list[str]:
    """Say what the figures assume, a sentence or two for each assumption."""
    found = [evidence.intake.assumed_shares(), _misjudged_costs(evidence, savings), _few_mistakes(evidence)]
    return [*filter(None, found), _change(evidence)]


def _misjudged_costs(evidence: Evidence, savings: Savings) -> str | None:
    """Say how wrong the stated costs may be before the saving is gone, if the decisions stay as they are."""
    if savings.per_row.value <= 0 or savings.rival == evidence.winner:
        return None
    sweep = Sweep(evidence.intake, evidence.judged, evidence.costly_class)
    factor = sweep.break_even(evidence.judged_answers(), evidence.judged_answers(savings.rival))
    if factor is None or not FACTORS[0] < factor < FACTORS[-1]:
        return None
    costly = text_of(evidence.intake.classes[evidence.costly_class])
    side = "less" if factor < 1 else "more"
    return (
        f"With these decisions, the saving is gone if what a mistake on {costly!r} costs beyond the right action is "
        f"really {side} than {factor:.0%} of what was stated."
    )


def _few_mistakes(evidence: Evidence) -> str | None:
    """Say so if a handful of rows make up half of what the mistakes cost."""
    intake, rows = evidence.intake, evidence.judged
    possible = arithmetic.given_class(arithmetic.of_rows(intake.table, rows), intake.actual[rows])
    paid = possible[np.arange(len(rows)), evidence.judged_answers()]
    dearest_first = np.sort((paid - possible.min(axis=1)) * intake.weight[rows])[::-1]
    if not dearest_first.any():
        return f"No mistake was made on {amount(len(rows))} unseen rows. New rows may well bring some."
    n_rows = int(np.searchsorted(np.cumsum(dearest_first), dearest_first.sum() / 2)) + 1
    if n_rows > _FEW_MISTAKES:
        return None
    return f"Half of what the mistakes cost comes from {row_count(n_rows)}, so luck plays a large part."


def _change(evidence: Evidence) -> str:
    watch = "Once the model is in use, check it with misclass evaluate."
    if evidence.intake.data.time is not None:
        return f"The model was tested on later rows than it learned from, but things may change further. {watch}"
    return f"New rows are taken to be like these. If things change over time, compare with --time. {watch}"
