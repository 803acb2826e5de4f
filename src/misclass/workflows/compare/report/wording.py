"""Phrases that several parts of a comparison's report share."""

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CURRENT


def money(evidence: Evidence, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {evidence.plan.options.currency or ''}".rstrip()


def constant_answer(evidence: Evidence) -> str:
    """Name the action that the constant gives every row."""
    return text_of(evidence.case.actions[evidence.validation.constant_action])


def costly_class(evidence: Evidence) -> str:
    """Name the class on which the dearest mistake is made."""
    return text_of(evidence.case.classes[evidence.validation.costly_class])


def rival_in_words(evidence: Evidence, rival: str) -> str:
    """Say what a rival does."""
    return "today's rule" if rival == CURRENT else f"answering {constant_answer(evidence)!r} for {every_row(evidence)}"


def every_row(evidence: Evidence) -> str:
    """Name the rows that the constant answers."""
    return "every row that the model decides" if evidence.plan.inputs.past.rule else "every row"


def title_of_winner(evidence: Evidence) -> str:
    """Say what to call the cheapest method, which has won nothing if today's rule costs no more."""
    return "the best model" if evidence.todays_rule_is_best else "the winner"
