"""The scorecard in a comparison's report: what readability costs, the cut-offs and the points."""

from typing import Any

import pandas as pd

from misclass._utils.hashes import is_hidden
from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.decision.costs.describe import amount
from misclass.errors import listing
from misclass.estimators.scorecard import ScorecardClassifier
from misclass.learners.scorecard.card import POINTS_TO_DOUBLE
from misclass.reports.page import Page
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.readability import SCORECARD, Readability
from misclass.workflows.compare.report.rule import example_rows, values_in_words
from misclass.workflows.compare.report.wording import money, title_of_winner

_MOST_CLASSES_SHOWN = 8


def add_scorecard(page: Page, evidence: Evidence) -> None:
    """Add the section on the scorecard, if one is on the board."""
    if evidence.readability is None:
        return
    model = evidence.readability.model
    page.heading("What readability costs")
    page.text(_price_in_words(evidence, evidence.readability))
    if unread := _columns_without_names(model):
        page.text(
            f"The scorecard cannot read the values of {listing(unread)}: they are too many or too rare for a model to "
            "name. Make columns with a few common values of them."
        )
    if model.points_.empty:
        page.text("The scorecard has no points: no column that it can use tells the classes apart.")
        return
    page.items([*_scale_in_words(model), *_cutoffs_in_words(evidence, model)])
    if len(model.classes_) <= _MOST_CLASSES_SHOWN:
        caption = "The scorecard, refitted on all rows. A row gets the points of one band in each column."
        page.table("scorecard", model.points_, caption, _as_shown(model))


def scorecard_summary(evidence: Evidence) -> dict[str, Any] | None:
    """Give the entry `scorecard` of `summary.json`."""
    if evidence.readability is None:
        return None
    model, extra_cost = evidence.readability.model, evidence.readability.extra_cost
    return {
        "extra_cost": extra_cost.value if extra_cost else 0.0,
        "interval": extra_cost.interval if extra_cost else None,
        "offsets": {text_of(label): offset for label, offset in model.offsets_.items()},
        "cutoffs": _cutoffs_in_words(evidence, model),
    }


def _price_in_words(evidence: Evidence, readability: Readability) -> str:
    winner = title_of_winner(evidence)
    extra = readability.extra_cost
    if extra is None:
        return f"Nothing: {winner} is a scorecard, which can be read, checked by hand and exported as SQL."

    more, size = ("more", extra) if extra.value >= 0 else ("less", extra.times(-1))
    sentences = [
        "A scorecard can be read, checked by hand and exported as SQL.",
        f"On unseen rows it costs {money(evidence, size.value)} per row {more} than choosing {winner} does "
        f"(95% interval {amount(size.low)} to {amount(size.high)}).",
    ]
    if volume := evidence.plan.options.volume:
        sentences.append(f"That is {money(evidence, size.value * volume)} a year.")
    if extra.low <= 0 <= extra.high:
        sentences.append("These data cannot tell the difference from 0.")
    sentences.append("The leaderboard's gap may differ, since it flatters the method that was picked for being lowest.")
    return " ".join([*sentences, f"To use it, compare again with {option('methods', SCORECARD)}."])


def _columns_without_names(model: ScorecardClassifier) -> list[str]:
    used = model.encoder_.used
    return [column.name for column in used if column.known_values and all(map(is_hidden, column.known_values))]


def _scale_in_words(model: ScorecardClassifier) -> list[str]:
    offsets = {repr(text_of(label)): f"{offset:.1f}" for label, offset in model.offsets_.items()}
    if len(offsets) == 1:
        [(label, offset)] = offsets.items()
        return [
            f"Add up a row's points. At {offset} it is as likely to be {label} as not, and every {POINTS_TO_DOUBLE} "
            "more double those odds."
        ]
    listed = ", ".join(f"{offset} for {label}" for label, offset in offsets.items())
    return [
        f"Add up a row's points for each class, and subtract {listed}.",
        f"A class that leads another by {POINTS_TO_DOUBLE} points is twice as likely. Answer the action whose expected "
        "cost is least.",
    ]


def _cutoffs_in_words(evidence: Evidence, model: ScorecardClassifier) -> list[str]:
    if len(model.classes_) > 2:
        return []
    columns = model.policy_.columns
    example_by_rule: dict[str, pd.DataFrame] = {}
    for row in example_rows(evidence.case.data.X, columns):
        example_by_rule.setdefault(_ranges_in_words(model.cutoffs(row)), row)
    if len(example_by_rule) == 1:
        return [f"{'For most rows, answer' if columns else 'Answer'} {rule}." for rule in example_by_rule]
    return [f"Where {values_in_words(row, columns)}, answer {rule}." for rule, row in example_by_rule.items()]


def _ranges_in_words(cutoffs: pd.DataFrame) -> str:
    names = [repr(text_of(action)) for action in cutoffs["action"]]
    if len(names) == 1:
        return f"{names[0]} whatever the points"
    lower = [f"{name} up to {most} points" for name, most in zip(names[:-1], cutoffs["most"], strict=False)]
    return f"{', '.join(lower)}, and {names[-1]} from {cutoffs['least'].iloc[-1]} on"


def _as_shown(model: ScorecardClassifier) -> pd.DataFrame:
    """Give each band one line, and name each column once."""
    table, labels = model.points_, list(model.offsets_)
    headings = [f"points for {text_of(label)}" for label in labels]
    bands = table.iloc[:: len(labels)].reset_index(drop=True)
    shown = pd.DataFrame({"column": bands["column"].mask(bands["column"].duplicated(), ""), "band": bands["band"]})
    return shown.join(pd.DataFrame(table["points"].to_numpy().reshape(-1, len(labels)), columns=headings))
