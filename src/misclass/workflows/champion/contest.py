"""Whether a challenger replaces the champion: which rows may count, and what they show. It needs no registry."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.decision.costs.describe import amount
from misclass.estimators.base import CostClassifier
from misclass.workflows.champion.duel import (
    Challenger,
    Duel,
    duel,
    find_breach,
    find_lacking_guarantee,
    has_other_terms,
)
from misclass.workflows.evaluate.known_rows import KnownRows, find_later_rows

LEAST_ROWS = 50


@dataclass(frozen=True)
class Contest:
    """What came of a challenge.

    Attributes
    ----------
    outcome : {"first", "won", "doubted", "not_cheaper", "too_few_new_rows", "not_judged", "champion_already"}
        With the first two the challenger takes the champion's place.
    reason : str
        For the outcome, as part of a sentence.
    new_rows : int or None
        The tested rows that are new to the champion.
    told_by : {"id", "time", "values"} or None
        How they were told from the old ones.
    doubt : str or None
        Why that may be wrong.
    duel : Duel or None
        The figures, if it came to the test.
    """

    outcome: str
    reason: str
    new_rows: int | None = None
    told_by: str | None = None
    doubt: str | None = None
    duel: Duel | None = None

    @classmethod
    def doubted(cls, challenger: Challenger) -> "Contest":
        """Turn down a challenger that has doubts."""
        return cls("doubted", f"a winner in doubt is not put to use. {' '.join(challenger.doubts).rstrip('.')}")

    @property
    def challenger_wins(self) -> bool:
        """Whether it takes the champion's place."""
        return self.outcome in ("first", "won")


def hold_contest(
    champion: CostClassifier, challenger: Challenger, known: KnownRows, known_earlier: Iterable[Array] = ()
) -> Contest:
    """Decide whether a challenger replaces the champion.

    Parameters
    ----------
    champion : classifier
        The model in use.
    challenger : Challenger
        Its record on today's table.
    known : KnownRows
        The rows of that table that the champion was trained on.
    known_earlier : iterable of ndarray of bool, optional
        The same for each model that came before the champion. Those rows are older than the champion, so they cannot
        show that it is out of date. They are asked for only if the challenger would win otherwise.

    Returns
    -------
    Contest
        The outcome, and why.
    """
    case = challenger.case
    is_new, told_by = _find_new_rows(champion, case.data, known)
    # Other costs, limits or base rates are a reason to change on the champion's own table too, but not on an older one.
    has_its_table = case.data.count_in_table(known.is_known) >= _count_training_rows(champion)
    terms_differ = has_other_terms(champion, case) or bool(find_lacking_guarantee(champion, challenger))
    own_rows = known.is_known & (has_its_table and terms_differ)

    contest = _judge(champion, challenger, is_new, own_rows, f"by their {told_by}")
    if contest.challenger_wins:
        is_recent = is_new.copy()
        for is_older in known_earlier:
            is_recent &= ~is_older
            if not is_recent.any():
                break
        if not np.array_equal(is_recent, is_new):
            contest = _judge(champion, challenger, is_recent, own_rows, "and to the models before it")
    return replace(contest, told_by=told_by, doubt=_describe_doubt(known, told_by, case.data))


def _find_new_rows(champion: CostClassifier, data: Dataset, known: KnownRows) -> tuple[Array, str]:
    is_later = find_later_rows(champion, data)
    if is_later is None or data.time is None:
        return ~known.is_known, known.told_by
    # With ids, an earlier row whose label came late is new, unless the whole table ends before the champion's did.
    if known.told_by == "id" and data.time.max() >= champion.latest_time_:
        return ~known.is_known, "id"
    return is_later & ~known.is_known, "time"


def _count_training_rows(champion: CostClassifier) -> int:
    return champion.fingerprints_.n_rows if champion.fingerprints_ else round(champion.distributions_.training.size)


def _judge(champion: CostClassifier, challenger: Challenger, is_new: Array, own_rows: Array, how_new: str) -> Contest:
    """Judge on the new rows. If they do not decide for the challenger, add `own_rows`, which favour the champion."""
    n_new = int(is_new[challenger.tested].sum())
    too_few = f"only {n_new:,} tested rows are new to it {how_new}, and {LEAST_ROWS} are needed"
    contest = Contest("too_few_new_rows", too_few)
    if n_new >= LEAST_ROWS:
        contest = _judge_on(champion, challenger, is_new, f"{n_new:,} new rows")

    n_rows = int((is_new | own_rows)[challenger.tested].sum())
    if not contest.challenger_wins and n_rows > n_new and n_rows >= LEAST_ROWS:
        rows_in_words = f"{n_rows:,} rows, which include the champion's training rows,"
        with_own_rows = _judge_on(champion, challenger, is_new | own_rows, rows_in_words)
        if with_own_rows.challenger_wins or n_new < LEAST_ROWS:
            contest = with_own_rows
    return replace(contest, new_rows=n_new)


def _judge_on(champion: CostClassifier, challenger: Challenger, counts: Array, rows_in_words: str) -> Contest:
    breach = find_breach(champion, challenger.case, np.flatnonzero(counts))
    if breach := breach or find_lacking_guarantee(champion, challenger):
        return Contest("won", breach)

    result = duel(champion, challenger, counts)
    figures = (
        f"on {rows_in_words} the challenger costs {amount(result.challenger_cost)} per row, against "
        f"{amount(result.champion_cost)}. The 95% interval of the saving is {amount(result.saving.low)} to "
        f"{amount(result.saving.high)}"
    )
    if result.challenger_wins:
        return Contest("won", figures, duel=result)
    reason = f"{figures}, and must lie above 0"
    if has_other_terms(champion, challenger.case):
        reason += ". The champion was judged as it is served: it decides by its own costs, limits and base rates"
    return Contest("not_cheaper", reason, duel=result)


def _describe_doubt(known: KnownRows, told_by: str, data: Dataset) -> str | None:
    if told_by != "values" or known.is_known.any():
        return None
    remedy = "The champion has no ids yet." if data.ids is not None else f"Name the rows with {option('id')}."
    if known.is_sure:
        return f"No row has the values of a training row. If old rows were edited, they flatter the champion. {remedy}"
    return f"The champion cannot tell its training rows by their values. All count as new, and may flatter it. {remedy}"
