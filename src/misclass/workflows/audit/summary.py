"""An audit as records of `summary.json`."""

from typing import Any

from misclass._utils.names import text_of
from misclass.workflows.audit.audit import Audit
from misclass.workflows.audit.report import audit_findings
from misclass.workflows.audit.treatment import Shares, Treatment
from misclass.workflows.case import Case

_NOT_KNOWN = Treatment(None, None, {})


def audit_summary(audit: Audit) -> dict[str, Any]:
    """Give a record for each column and group, and the sentences."""
    case = audit.case
    records = [
        {
            "column": column,
            "group": group.name,
            "rows": group.rows,
            "class_rows": {text_of(case.classes[label]): size for label, size in group.class_rows.items()} or None,
            **_figures(case, group.model),
            **{f"current_{key}": value for key, value in _figures(case, group.today or _NOT_KNOWN).items()},
            **{f"taken_{key}": value for key, value in (_figures(case, group.taken) if group.taken else {}).items()},
        }
        for column, groups in audit.groups.items()
        for group in groups
    ]
    return {"audit": records, "audit_findings": audit_findings(audit)}


def _figures(case: Case, treatment: Treatment) -> dict[str, Any]:
    def by_action(shares: Shares, part: str) -> dict[str, Any]:
        return {text_of(action): getattr(share, part) for action, share in zip(case.actions, shares, strict=True)}

    def by_class(part: str) -> dict[str, Any] | None:
        return {text_of(case.classes[label]): by_action(of, part) for label, of in treatment.by_class.items()} or None

    return {
        "actions": treatment.actions and by_action(treatment.actions, "value"),
        "action_intervals": treatment.actions and by_action(treatment.actions, "interval"),
        "cost": treatment.cost and treatment.cost.value,
        "interval": treatment.cost and treatment.cost.interval,
        "class_actions": by_class("value"),
        "class_action_intervals": by_class("interval"),
    }
