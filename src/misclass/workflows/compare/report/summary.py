"""A comparison's `summary.json`."""

from typing import Any

from misclass._utils.quoted_cells import without_cells
from misclass.workflows.audit.summary import audit_summary
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CURRENT
from misclass.workflows.compare.report.briefing import Briefing
from misclass.workflows.compare.report.scorecard import scorecard_summary
from misclass.workflows.compare.report.statistics import remarks
from misclass.workflows.compare.report.terms import terms_summary
from misclass.workflows.compare.report.what_if import what_if_summary
from misclass.workflows.log_join.joining import count_join

SUMMARY_VERSION = 1


def summarise(evidence: Evidence, briefing: Briefing) -> dict[str, Any]:
    """Give the figures and the sentences by their keys."""
    case, plan = evidence.case, evidence.plan
    return {
        "version": SUMMARY_VERSION,
        "rows": len(case.data),
        "join": count_join(plan.options),
        "classes": case.data.class_sizes,
        "sample": plan.inputs.whole_table.sample.summary() if plan.inputs.whole_table else None,
        "columns": plan.inputs.kinds,
        "winner": evidence.winner,
        "tied_with_winner": evidence.tied,
        **evidence.savings.summary(),
        "worth_using": evidence.worth_using,
        "rows_to_settle": evidence.rows_to_settle,
        **(evidence.effects.summary() if evidence.effects else {}),
        "doubts": [doubt.summary() for doubt in evidence.doubts],
        "accepted": [doubt.summary() for doubt in evidence.accepted_doubts],
        "kept_actions": evidence.kept_shares,
        **terms_summary(evidence),
        "actions": briefing.actions,
        "rule": briefing.rule,
        "risks": briefing.risks,
        "current_actions": None if case.current is None else evidence.action_shares(CURRENT),
        "class_shares": case.by_class(case.class_shares),
        "limits": [str(limit) for limit in case.limits],
        "monotone": plan.monotone.classes if plan.monotone else {},
        "currency": plan.options.currency,
        "validation": plan.splits.description,
        "costs": case.costs.to_dict(),
        "remarks": remarks(evidence),
        "skipped": evidence.validation.skipped,
        "notes": without_cells(case.data.notes),
        "warnings": evidence.warnings,
        "importance": evidence.importance.by_column(),
        "scorecard": scorecard_summary(evidence),
        **what_if_summary(evidence),
        **audit_summary(evidence.audit),
    }
