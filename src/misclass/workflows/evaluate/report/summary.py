"""An evaluation's `summary.json`."""

from typing import Any

from misclass._utils.names import text_of
from misclass._utils.quoted_cells import without_cells
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.summary import audit_summary
from misclass.workflows.evaluate.departures import Departure
from misclass.workflows.evaluate.performance import Performance, Period
from misclass.workflows.evaluate.report.notes import list_notes
from misclass.workflows.evaluate.report.reasons import list_reasons
from misclass.workflows.evaluate.report.steps import list_steps
from misclass.workflows.evaluate.report.warnings import list_warnings
from misclass.workflows.evaluate.report.wording import find_currency
from misclass.workflows.evaluate.requirements import Reached
from misclass.workflows.evaluate.rivals import Rival
from misclass.workflows.evaluate.stages import TAKEN

SUMMARY_VERSION = 1


def summarise(performance: Performance) -> dict[str, Any]:
    """Give the figures and the sentences by their keys."""
    case = performance.case
    class_shares = case.by_class(performance.labels.class_shares)
    return {
        "version": SUMMARY_VERSION,
        "verdict": performance.verdict,
        "reasons": list_reasons(performance),
        "steps": list_steps(performance),
        "rows": performance.n_rows,
        "labelled_rows": performance.labels.n_rows,
        "sampled_rows": len(case.actual) if performance.rows.is_sampled else None,
        "cost": _get_value(performance.paid),
        "interval": _get_interval(performance.paid),
        "model_cost": _get_value(performance.cost),
        "model_interval": _get_interval(performance.cost),
        "overruled": None if case.taken is None else performance.overruled_share,
        "departures": [_summarise_departure(performance, departure) for departure in performance.departures],
        "expected_cost": performance.expected_cost.value,
        "promised_cost": _get_value(performance.promise.comparable),
        "promise": _summarise_promise(performance),
        "rivals": {name: _summarise_rival(performance, rival) for name, rival in performance.rivals.items()},
        "requirements": [_summarise_requirement(reached) for reached in performance.requirements],
        "periods": [_summarise_period(period) for period in performance.periods],
        "drift": {drift.column: drift.psi for drift in performance.drift},
        "drifted": [drift.column for drift in performance.drifted],
        "actions": performance.action_shares(),
        "taken_actions": None if case.taken is None else performance.action_shares(TAKEN),
        "class_shares": class_shares if performance.cost else None,
        **audit_summary(performance.audit),
        "currency": find_currency(performance),
        "notes": without_cells(list_notes(performance)),
        "warnings": without_cells(list_warnings(performance)),
    }


def _summarise_promise(performance: Performance) -> dict[str, Any] | None:
    if performance.model.promise_ is None:
        return None
    return {
        "cost": performance.model.promise_.cost,
        "interval": _get_interval(performance.promise.promised),
        "expected_cost": performance.model.promise_.expected_cost,
        "paid": _get_value(performance.promise.cost),
        "broken": performance.promise.is_broken,
    }


def _summarise_rival(performance: Performance, rival: Rival) -> dict[str, Any]:
    figures = {"cost": rival.cost, "saving": rival.saving.value, "interval": _get_interval(rival.saving)}
    return figures if rival.action is None else {"action": text_of(performance.case.actions[rival.action])} | figures


def _summarise_departure(performance: Performance, departure: Departure) -> dict[str, Any]:
    actions = [text_of(action) for action in performance.case.actions]
    return {
        "cause": departure.cause,
        "rows": departure.rows,
        "labelled_rows": departure.labelled_rows,
        "cost": _get_value(departure.cost),
        "interval": _get_interval(departure.cost),
        "changes": [{"from": actions[old], "to": actions[new], "rows": rows} for old, new, rows in departure.changes],
    }


def _summarise_requirement(reached: Reached) -> dict[str, Any]:
    requirement, by_model, as_taken = reached
    return {
        "requirement": requirement.text,
        "reached": _get_value(by_model),
        "interval": _get_interval(by_model),
        "missed": requirement.is_missed_by(by_model),
        "taken": _get_value(as_taken),
        "taken_interval": _get_interval(as_taken),
    }


def _summarise_period(period: Period) -> dict[str, Any]:
    return {
        "period": period.name,
        "rows": period.rows,
        "labelled_rows": period.labelled_rows,
        "cost": _get_value(period.cost),
        "interval": _get_interval(period.cost),
        "model_cost": _get_value(period.model_cost),
        "model_interval": _get_interval(period.model_cost),
        "expected_cost": period.expected_cost,
    }


def _get_value(estimate: Estimate | None) -> float | None:
    return None if estimate is None else estimate.value


def _get_interval(estimate: Estimate | None) -> list[float] | None:
    return None if estimate is None else estimate.interval
