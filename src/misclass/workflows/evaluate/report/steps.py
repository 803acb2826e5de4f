"""What to do after an evaluation, in sentences."""

import numpy as np

from misclass._utils.spelling import option
from misclass.errors import listing
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.departures import advise_on_departures
from misclass.workflows.evaluate.report.wording import COLUMNS_NAMED, name_rival, write_money


def list_steps(performance: Performance) -> list[str]:
    """Say what the operator should do next."""
    return [*_advise_on_model(performance), *advise_on_departures(performance)]


def _advise_on_model(performance: Performance) -> list[str]:
    if performance.verdict == "retrain":
        return _advise_retraining(performance)
    if performance.verdict == "keep":
        return [_advise_keeping(performance), *_advise_on_drift(performance)]

    if not performance.has_new_rows:
        first = "Evaluate on rows that came after its training."
    elif stretch := performance.dear_stretch:
        first = "Evaluate again soon, on more rows with a label."
        if stretch.may_be_young:
            first = f"Say how long an outcome takes, as in {option('matures', '12mo')}, or wait for more outcomes."
        first += f" Look at the latest rows on their own{_how_to_take_latest_rows(performance)}."
    elif performance.cost and performance.rows.may_be_young:
        first = _ask_how_long_outcomes_take(performance)
    elif performance.labels.overrides_hide_much:
        first = "Let the model's answers stand more often, above all the explored ones, and evaluate again."
    elif performance.lacks_a_yardstick or (performance.paid and not performance.cost):
        first = how_to_explore(performance)
    elif performance.cost:
        first = "Evaluate again soon, on more rows with a label."
        if performance.labels.shift:
            first = "Run compare on a table that includes recent rows, or evaluate again soon on more rows."
    elif performance.labels.reopened_gap:
        first = "Evaluate on rows that were decided under that rule, once they have outcomes. Or narrow the rule."
    elif performance.labels.lone_class is not None or performance.labels.lone_class_in_gap is not None:
        first = (
            "The outcomes must list the good rows too. Fill those in for the rows that are old enough to have one, or "
            f"for all and give {option('matures')}. Then evaluate again."
        )
    elif performance.labels.gap:
        first = "Find out the outcomes of a random sample of rows, whatever the model answers, and evaluate on those."
        first += f" {how_to_explore(performance)}"
    else:
        first = f"Evaluate again with {option('target')} when outcomes are known. Those of some rows are enough."
    return [first, *_advise_on_drift(performance)]


def _ask_how_long_outcomes_take(performance: Performance) -> str:
    with_time = f" with {option('time')}" if performance.case.data.time is None else ""
    return (
        f"Say how long an outcome takes, as in {option('matures', '12mo')}{with_time}. If these outcomes are all "
        f"final, give {option('matures', '0d')}."
    )


def how_to_explore(performance: Performance) -> str:
    """Say how to get a log that shows what other actions cost."""
    if performance.rows.is_log:
        return (
            f"Decide with {option('explore', '2%')}, and evaluate the decisions from then on, with {option('since')}."
        )
    roles = f"{option('taken')} and {option('propensity')}"
    return f"Decide with {option('explore', '2%')}, and evaluate that log with {roles}."


def _advise_retraining(performance: Performance) -> list[str]:
    to_do = [*_advise_on_drift(performance), "Run compare on a table that includes recent rows."]
    if performance.dear_stretch:
        to_do.append(f"If there are enough of them, take only the latest{_how_to_take_latest_rows(performance)}.")
    if winners := [rival for rival in performance.rivals.values() if rival.wins]:
        cheapest = min(winners, key=lambda rival: rival.cost)
        to_do.append(f"Until then, {name_rival(performance, cheapest)} is cheaper.")
    return to_do


def _how_to_take_latest_rows(performance: Performance) -> str:
    if not performance.rows.is_log or performance.dear_stretch is None:
        return ""
    if not (performance.rows.has_times_of_log and performance.case.data.time_is_date):
        return f", with {option('since')}"
    return f", with {option('since', str(np.datetime64(int(performance.dear_stretch.start), 'D')))}"


def _advise_keeping(performance: Performance) -> str:
    if (cost := performance.promise.cost) and performance.promise.looks_exceeded:
        highest = write_money(performance, cost.high)
        return f"Evaluate again soon, on more rows: these leave room for a cost of up to {highest}."
    return "Evaluate again when there are new rows."


def _advise_on_drift(performance: Performance) -> list[str]:
    shifted = [drift.column for drift in performance.drifted]
    if not shifted:
        return []
    return [f"Check that the shift in {listing(shifted, COLUMNS_NAMED)} is real, and no fault of the export."]
