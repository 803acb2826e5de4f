"""All the numbers of an audit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.data.roles import number_actions
from misclass.decision.ledger import Ledger
from misclass.workflows.audit.columns import Audited
from misclass.workflows.audit.gaps import Gap, find_gaps
from misclass.workflows.audit.groups import find_groups
from misclass.workflows.audit.treatment import Decided, Group, Taken, describe_group, describe_taken
from misclass.workflows.case import Case


@dataclass(frozen=True, eq=False)
class Audit:
    """How the groups of some columns are treated.

    Attributes
    ----------
    case : Case
        The table and its costs.
    groups : dict of str to list of Group
        By column.
    gaps : dict of str to list of Gap
        By column, where the model treats one group markedly otherwise than another.
    taken_gaps : dict of str to list of Gap
        The same for the actions that were taken, which stand in the place of the `model` of these gaps' groups.
    is_sampled : bool
        Whether all this is estimated from a sample of the table.
    """

    case: Case
    groups: dict[str, list[Group]]
    gaps: dict[str, list[Gap]]
    taken_gaps: dict[str, list[Gap]]
    is_sampled: bool

    @classmethod
    def of(
        cls,
        case: Case,
        audited: Audited,
        ledger: Ledger,
        answers: Array,
        seen: Ledger | None,
        taken: Taken | None = None,
    ) -> Self:
        """Sum up a model's answers by group.

        Parameters
        ----------
        case : Case
            The table and its costs.
        audited : Audited
            The columns, and the rows that keep today's action.
        ledger : Ledger
            The rows that were answered, each once.
        answers : ndarray
            The answers to those.
        seen : Ledger or None
            Those of them that have an outcome, if they can stand for all.
        taken : Taken, optional
            The actions that were taken, if they are not the answers.
        """
        by_row = np.zeros(len(case.data), int)
        by_row[ledger.rows] = answers

        kept_rows = _find_kept_rows_beside(ledger, case, audited.kept)
        todays = _weigh_kept_rows(case, audited.kept.take(kept_rows) if audited.kept else None, ledger)
        kept = todays if audited.kept_answers is None else todays._replace(actions=audited.kept_answers[kept_rows])
        as_taken = todays
        if taken and audited.kept and audited.kept.taken is not None:
            numbers = number_actions(audited.kept.taken, case.actions)[kept_rows]
            as_taken = todays._replace(actions=np.where(numbers < 0, todays.actions, numbers))
        rows = np.append(ledger.rows, len(case.data) + kept_rows)

        def describe(name: str, is_member: Array) -> Group:
            is_decided, is_kept = np.split(is_member, [len(ledger.rows)])
            members = ledger.take(is_decided)
            with_outcome = seen.take(np.isin(seen.rows, members.rows)) if seen else None
            group = describe_group(case, name, members, with_outcome, kept.take(is_kept), todays.take(is_kept), by_row)
            if (counts := audited.counts) is not None:
                of_class = np.bincount(with_outcome.actual, counts[with_outcome.rows]) if with_outcome else np.zeros(0)
                class_rows = {label: round(of_class[label]) for label in group.class_rows}
                group = group._replace(rows=round(counts[rows[is_member]].sum()), class_rows=class_rows)
            return group._replace(taken=taken and describe_taken(case, members, taken, as_taken.take(is_kept)))

        groups = {}
        for column, values in audited.columns.items():
            names, numbers = find_groups(values.iloc[rows])
            groups[str(column)] = [describe(name, numbers == number) for number, name in enumerate(names)]
        gaps, taken_gaps = {}, {}
        for column, of_column in groups.items():
            gaps[column] = find_gaps(of_column, len(case.classes), len(case.actions))
            really = [group._replace(model=group.taken, today=None) for group in of_column if group.taken]
            taken_gaps[column] = find_gaps(really, len(case.classes), len(case.actions))
        return cls(case, groups, gaps, taken_gaps, audited.counts is not None)


def _find_kept_rows_beside(ledger: Ledger, case: Case, kept: Dataset | None) -> Array:
    """List the kept rows, without those of the earliest periods if the ledger lacks these."""
    if kept is None:
        return np.zeros(0, int)
    time = case.data.time
    if time is None or kept.time is None or time[ledger.rows].min() == time.min():
        return np.arange(len(kept))
    return np.flatnonzero(np.isnan(kept.time) | (kept.time >= time[ledger.rows].min()))


def _weigh_kept_rows(case: Case, kept: Dataset | None, ledger: Ledger) -> Decided:
    """Give the rows that keep today's action their share of the table, beside the ledger's rows."""
    if not kept or kept.baseline is None:
        return Decided(np.zeros(0, int), np.zeros(0), np.zeros(0, int))
    weight = np.ones(len(kept)) if kept.weight is None else kept.weight
    total = ledger.weight.sum() * (1 - case.open_share) / case.open_share
    blocks = ledger.blocks.max() + 1 + (np.arange(len(kept)) if kept.groups is None else kept.groups)
    return Decided(number_actions(kept.baseline, case.actions), weight * total / weight.sum(), blocks)
