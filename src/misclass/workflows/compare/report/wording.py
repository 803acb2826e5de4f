"""Phrases that several parts of a comparison's report share."""

from misclass._utils.names import text_of
from misclass._utils.spelling import option_name
from misclass.decision.costs.describe import amount
from misclass.decision.uplift_ledger import AS_TAKEN
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CURRENT

_LONGEST_NAME = 40


def money(evidence: Evidence, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {evidence.plan.options.currency or ''}".rstrip()


def interval_in_words(estimate: Estimate) -> str:
    """Write an estimate's interval."""
    return f"95% interval {amount(estimate.low)} to {amount(estimate.high)}"


def shorten(label: object) -> str:
    """Cut a user's name to what fits a table or a figure."""
    text = text_of(label)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def rows_to_settle(evidence: Evidence) -> str:
    """Say how many rows would settle an open advice."""
    sampled = ""
    if whole := evidence.plan.inputs.whole_table:
        sampled = f", but only a sample of {len(whole.sample.weight):,} was used: raise {option_name('max_rows')}"
    return (
        f"If the saving is as large as it looks, about {evidence.rows_to_settle:,} rows like these would settle it. "
        f"The table has {evidence.plan.inputs.n_rows:,}{sampled}."
    )


def constant_answer(evidence: Evidence) -> str:
    """Name the action that the constant gives every row."""
    return text_of(evidence.case.actions[evidence.validation.constant_action])


def costly_class(evidence: Evidence) -> str:
    """Name the class on which the dearest mistake is made."""
    return text_of(evidence.case.classes[evidence.validation.costly_class])


def rival_in_words(evidence: Evidence, rival: str) -> str:
    """Say what a rival does."""
    if rival != CURRENT:
        return f"answering {constant_answer(evidence)!r} for {every_row(evidence)}"
    return "the actions that were taken" if AS_TAKEN in evidence.validation.judged_answers(CURRENT) else "today's rule"


def every_row(evidence: Evidence) -> str:
    """Name the rows that the constant answers."""
    rows = "every row that the model decides" if evidence.plan.inputs.past.rule else "every row"
    return f"{rows} where no rule forbids it" if evidence.case.never else rows


def title_of_winner(evidence: Evidence) -> str:
    """Say what to call the cheapest method, which has won nothing if today's rule costs no more."""
    return "the best model" if evidence.todays_rule_is_best else "the winner"
