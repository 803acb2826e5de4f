"""An audit in sentences, and as a section of a page."""

import pandas as pd

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount, percent
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.audit import Audit
from misclass.workflows.audit.gaps import Gap
from misclass.workflows.audit.treatment import Group, Treatment

_CLASSES_SHOWN = 4
_GAPS_SHOWN = 3


def audit_findings(audit: Audit) -> list[str]:
    """Say for each column where its groups are treated most unlike, if anywhere."""
    findings = []
    for column, gaps in audit.gaps.items():
        sentences = _findings(audit, column)
        findings.append(sentences[0])
        if audit.case.open_share < 1 and len(gaps) > 1 and gaps[-1].label is None:  # only that one has the kept rows
            findings.append(sentences[-1])
        findings += _findings_as_taken(audit, column)
    return [*findings, *_what_is_hidden(audit)] if findings else []


def add_audit(page: Page, audit: Audit, rows: str) -> None:
    """Add the section, if any column is audited. `rows` says in a sentence which rows and answers it is about."""
    if not audit.groups:
        return
    case = audit.case
    page.heading("How groups are treated")
    sentences = [rows, "The audit changes no decision, and a difference may have a fair cause."]
    sentences += _what_is_hidden(audit)
    if audit.is_sampled:
        sentences.append("All figures here, the numbers of rows too, are estimated from a weighted sample.")
    elif case.data.test_weight is not None:
        sentences.append("Shares and costs are weighted, but the numbers of rows are not.")
    page.text(" ".join([*sentences, "The brackets hold 95% intervals."]))

    for column, groups in audit.groups.items():
        page.heading(f"By {column}", level=3)
        page.items(_findings(audit, column)[:_GAPS_SHOWN] + _findings_as_taken(audit, column))
        with_gaps = [gap.label for gap in audit.gaps[column] if gap.label is not None]
        labels = list(dict.fromkeys([*with_gaps, *sorted({label for group in groups for label in group.class_rows})]))
        for label in [None, *labels[:_CLASSES_SHOWN]]:
            which = "all rows" if label is None else f"the {text_of(case.classes[label])!r} rows"
            page.table("audit", _tabulate(audit, column, label), f"The share of {which} that get each action.")
        if len(labels) > _CLASSES_SHOWN:
            page.text("summary.json has the other classes too.")


def _what_is_hidden(audit: Audit) -> list[str]:
    if audit.case.data.todays_rule is None:
        return []
    if audit.case.open_share < 1:
        return ["The audit's costs and classes leave out the rows whose outcome today's action hides."]
    return ["The audit cannot show the rows that today's rule keeps out of this table."]


def _findings(audit: Audit, column: str) -> list[str]:
    if len(audit.groups[column]) < 2:
        return [f"{column} has no two groups that are large enough to compare."]
    sentences = [_gap_in_words(audit, column, gap) for gap in audit.gaps[column]]
    return sentences or [f"No group by {column} is shown to be treated markedly otherwise than another."]


def _findings_as_taken(audit: Audit, column: str) -> list[str]:
    return [f"In the actions taken: {_gap_in_words(audit, column, gap)}" for gap in audit.taken_gaps[column][:1]]


def _gap_in_words(audit: Audit, column: str, gap: Gap) -> str:
    rows = "Rows" if gap.label is None else f"{text_of(audit.case.classes[gap.label])!r} rows"
    more, less = (share.value for share in gap.shares)
    times = f"{amount(float(f'{more / less:.2g}'))} times as often as" if less else "more often than"
    sentence = (
        f"{rows} where {column} is {gap.more.name} get {text_of(audit.case.actions[gap.action])!r} {times} those "
        f"where it is {gap.less.name}: {percent(more)} against {percent(less)}."
    )
    if today := gap.todays_shares:
        sentence += f" Under today's rule it is {percent(today[0].value)} against {percent(today[1].value)}."
    return sentence


def _tabulate(audit: Audit, column: str, label: int | None) -> pd.DataFrame:
    """Give a line for each group, and below it one for the actions taken and one for today's rule."""
    groups, actions = audit.groups[column], [text_of(action) for action in audit.case.actions]
    has_today = any(group.today and group.today.shares(label) for group in groups)
    has_taken = any(group.taken and group.taken.shares(label) for group in groups)
    has_costs = label is None and any(group.model.cost or (group.taken and group.taken.cost) for group in groups)

    def figures(treatment: Treatment) -> list[str]:
        shares = [_write_share(share) for share in treatment.shares(label) or []] or [MISSING] * len(actions)
        cost = "{} ({} to {})".format(*map(amount, treatment.cost)) if treatment.cost else MISSING
        return [*shares, cost] if has_costs else shares

    def lines(group: Group) -> list[list[str]]:
        size = f"{group.rows if label is None else group.class_rows.get(label, 0):,}"
        if not (has_today or has_taken):
            return [[group.name, size, *figures(group.model)]]
        others = {"as taken": has_taken and group.taken, "today's rule": has_today and group.today}
        below = [["", "", name, *figures(treatment)] for name, treatment in others.items() if treatment]
        return [[group.name, size, "model", *figures(group.model)], *below]

    head = [column, "rows", *(["decided by"] if has_today or has_taken else []), *actions]
    if has_costs:
        head.append("cost per row")
    return pd.DataFrame([line for group in groups for line in lines(group)], columns=head)


def _write_share(share: Estimate) -> str:
    digits = 3 if 0 < share.value < 0.01 else 1
    return "{:.{digits}f}% ({:.{digits}f} to {:.{digits}f})".format(*share.times(100), digits=digits)
