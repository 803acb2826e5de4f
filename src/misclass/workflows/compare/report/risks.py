"""What could make a comparison's figures wrong, as far as its own rows can tell."""

import numpy as np

from misclass._utils.spelling import option, option_name
from misclass.decision.costs.describe import amount, percent, shares_in_words
from misclass.errors import listing, row_count
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.inputs import COUNTS_ERRORS
from misclass.workflows.compare.report.uplift import uplift_risks
from misclass.workflows.compare.report.what_if import range_of_savings

_FEW_MISTAKES = 10


def risks(evidence: Evidence) -> list[str]:
    """Say what the figures assume, a sentence or two for each assumption."""
    if evidence.effects:
        of_the_log = [*uplift_risks(evidence, evidence.effects), _assumed_shares(evidence), range_of_savings(evidence)]
        return [*_on_the_users_word(evidence), *filter(None, of_the_log), _change(evidence)]
    counts_errors = COUNTS_ERRORS if evidence.plan.options.costs is None else None
    found = [counts_errors, _assumed_shares(evidence), range_of_savings(evidence), _few_mistakes(evidence)]
    return [*_on_the_users_word(evidence), *_past_decisions(evidence), *filter(None, found), _change(evidence)]


def _on_the_users_word(evidence: Evidence) -> list[str]:
    lines = [f"A doubt was accepted: {doubt.cause}" for doubt in evidence.accepted_doubts]
    if evidence.plan.inputs.past.is_lifted:
        lines.append(
            "A doubt was accepted: the table may lack the outcomes of one of today's actions. The model decides all "
            "rows, also those unlike any that it has seen."
        )
    return lines


def _reopened_rows(evidence: Evidence) -> list[str]:
    kept, case = evidence.kept, evidence.case
    if kept is None:
        return []
    source = "the saved model's actions"
    if not kept.is_asked:
        source = "the allowed action that is cheapest on average, since the model cannot price them"
    words = (
        f"In {percent(kept.reopened_share)} of the rows a rule forbids today's action, and the outcomes are hidden. "
        f"The saving and the cost leave them out. The shares of the actions count them by {source}."
    )
    if (case.limits or case.requirements) and (kept.answers != evidence.plan.inputs.past.assumed).any():
        words += " The prices of limits and requirements do not allow for those actions, so check what is reached."
    return [words]


def _past_decisions(evidence: Evidence) -> list[str]:
    past, lines = evidence.plan.inputs.past, []
    if evidence.kept_shares:
        lines.append(
            f"{percent(sum(evidence.kept_shares.values()))} of the rows keep today's action and save nothing. The "
            "saving is per row of the whole table, and the cost covers only the rows with outcomes."
        )
    elif past.rule and past.is_filtered:
        lines.append(
            f"The table has only rows on which today's action is {listing(past.rule.open_actions)}. The saving is per "
            f"row of that kind, so {option_name('volume')} must count only those."
        )
    lines += _reopened_rows(evidence)
    if past.hidden:
        lines.append(
            f"{percent(past.hidden.share)} of the rows have no outcome, and {row_count(past.hidden.n_explored)} that "
            "were explored stand for them. The figures take the recorded propensities at their word."
        )
    elif past.rule:
        lines.append(
            f"To learn about the rows that keep today's action, predict with {option('explore', '2%')}, and compare "
            f"that log with {option('taken')} and {option('propensity')}."
        )
    if past.is_weighted or (past.rule and past.rule.imitation is not None and not past.hidden):
        lines.append(
            "Which rows got which action was estimated from the columns. The figures are right only if everything that "
            "drove the old decisions is in the table."
        )
    return lines


def _assumed_shares(evidence: Evidence) -> str:
    """Say which class shares all figures assume, so that a sampled table is noticed."""
    case = evidence.case
    assumed = f"All figures assume the class shares {shares_in_words(case.by_class(case.class_shares))}"
    if case.base_rates:
        return f"{assumed}, which follow the base rates that were given."
    source = "the table" if case.data.weight is None else "the weighted table"
    if whole := evidence.plan.inputs.whole_table:
        return (
            f"{assumed}, as in the whole table. A sample of {len(whole.sample.weight):,} of its "
            f"{whole.sample.table_rows:,} rows stands for it. If the table is itself a sample, give the true shares "
            f"with {option('base_rates')}."
        )
    return f"{assumed}, as in {source}. If it was sampled, give the true shares with {option('base_rates')}."


def _few_mistakes(evidence: Evidence) -> str | None:
    """Say so if a handful of rows make up half of what the mistakes cost."""
    ledger = evidence.validation.judged
    regrets = ledger.paid(evidence.validation.judged_answers()) - ledger.costs.min(axis=1)
    dearest_first = np.sort(regrets * ledger.weight)[::-1]
    if not dearest_first.any():
        return f"No mistake was made on {amount(len(ledger.rows))} unseen rows. New rows may well bring some."
    n_rows = int(np.searchsorted(np.cumsum(dearest_first), dearest_first.sum() / 2)) + 1
    if n_rows > _FEW_MISTAKES:
        return None
    return f"Half of what the mistakes cost comes from {row_count(n_rows)}, so luck plays a large part."


def _change(evidence: Evidence) -> str:
    watch = "Once the model is in use, check it with misclass evaluate."
    if evidence.case.data.time is not None:
        return f"The model was tested on later rows than it learned from, but things may change further. {watch}"
    return f"New rows are taken to be like these. If things change over time, compare with {option('time')}. {watch}"
