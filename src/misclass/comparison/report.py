"""The page of a comparison, for someone who decides about money."""

import pandas as pd

from misclass.comparison import figures
from misclass.comparison.evidence import Evidence
from misclass.comparison.sensitivity import FACTORS, steady_range
from misclass.costs.describe import amount, in_words
from misclass.costs.policy import Rule
from misclass.methods.registry import METHODS
from misclass.names import text_of
from misclass.reports.page import Page, p_text

_NEARLY = 0.05
_LONGEST_NAME = 40


def verdict(evidence: Evidence) -> str:
    """Say who won, and how surely."""
    if not evidence.tied:
        return f"{evidence.winner} is the clear winner: it costs significantly less than every other method."
    return (
        f"No clear winner: {evidence.winner} costs least, but these data cannot tell it from "
        f"{', '.join(evidence.tied)}."
    )


def remarks(evidence: Evidence) -> dict[str, str]:
    """Give what must be said beside a method's cost, by method."""
    if not evidence.intake.costs.columns:
        return {}
    built_in = [name for name in evidence.results if evidence.plan.tasks[name].estimator is None]
    on_means = [name for name in built_in if METHODS[name].uses_class_means and name != "constant"]
    return dict.fromkeys(on_means, "trained on class means of the costs")


def report(evidence: Evidence) -> Page:
    """Write the page."""
    intake = evidence.intake
    page = Page(f"The cheapest classifier for {intake.data.name}")
    _add_verdict(page, evidence)
    page.heading("The costs")
    page.items(in_words(intake.costs, intake.classes, intake.mean_costs))
    _add_leaderboard(page, evidence)
    _add_confusion(page, evidence)
    _add_sensitivity(page, evidence)
    _add_calibration(page, evidence)
    page.heading("The data")
    page.items(intake.notes)
    return page


def _add_verdict(page: Page, evidence: Evidence) -> None:
    cost = evidence.leaderboard.set_index("method").cost

    def saving(baseline: str) -> str:
        saved = cost[baseline] - cost[evidence.winner]
        if cost[baseline] <= 0:
            return amount(saved)
        return f"{amount(saved)} ({saved / cost[baseline]:.0%})"

    page.text(verdict(evidence), "lead")
    page.cards(
        [
            (amount(evidence.winner_cost), "is the cost per row to expect, on rows that took no part in the choice"),
            (saving("constant"), "saved per row against always giving the cheapest single answer"),
            (saving("cost-blind"), "saved per row against a good model that ignores the costs"),
        ]
    )
    for warning in evidence.intake.warnings:
        page.text(warning, "warning")


def _add_leaderboard(page: Page, evidence: Evidence) -> None:
    board = evidence.leaderboard
    page.heading("The leaderboard")
    caption = "Cost per row with its 95% interval. Blue: the winner and the methods that cannot be told from it."
    page.figure("leaderboard", figures.intervals(board, [evidence.winner, *evidence.tied]), caption)

    shown = {
        "method": board.method,
        "cost per row": board.cost.map(amount),
        "95% interval": board.ci_low.map(amount) + " to " + board.ci_high.map(amount),
        "saved against constant": board.savings.map(amount),
        "saved against cost-blind": board.savings_vs_blind.map(amount),
        "p": board.p_value.map(p_text),
        "what it is": [_what_it_is(evidence, name) for name in board.method],
    }
    caption = (
        f"All methods were tested on the same {evidence.plan.splits.description} A p below 0.05 means surely dearer "
        "than the leader (corrected resampled t-test with Holm's adjustment). The leader's own figure flatters it a "
        "little, because it was picked for being lowest; the cost at the top of this page does not."
    )
    page.table("leaderboard", board, caption, pd.DataFrame(shown))
    page.items([f"{name} is not on the board. {reason}" for name, reason in evidence.skipped.items()])


def _what_it_is(evidence: Evidence, name: str) -> str:
    if evidence.plan.tasks[name].estimator is not None:
        return "your own"
    remark = remarks(evidence).get(name)
    return f"{METHODS[name].summary}; {remark}" if remark else METHODS[name].summary


def _add_confusion(page: Page, evidence: Evidence) -> None:
    rows, money = evidence.confusion()
    names = [_shortened(label) for label in evidence.intake.classes]
    shown = pd.DataFrame({"actual": names})
    for action, name in enumerate(names):
        pairs = zip(money[:, action], rows[:, action], strict=True)
        cells = [f"{amount(paid)} ({count:,.0f} rows)" for paid, count in pairs]
        shown.insert(shown.shape[1], f"answered {name}", cells, allow_duplicates=True)

    page.heading("Where the money goes")
    caption = f"{evidence.winner}'s answers on {rows.sum():,.0f} unseen rows cost {amount(money.sum())} in all."
    page.table("confusion", pd.DataFrame(money), caption, shown)


def _add_sensitivity(page: Page, evidence: Evidence) -> None:
    sweep = evidence.sweep
    costly = _shortened(evidence.intake.classes[evidence.costly_class])
    winning = steady_range(sweep, evidence.winner)
    near = steady_range(sweep, evidence.winner, _NEARLY)
    if winning.low == winning.high:
        where = "only at the stated costs"
    else:
        where = f"from {winning.low:.3g} to {winning.high:.3g} times the stated costs"

    page.heading("If the costs are different")
    page.text(
        f"Suppose mistakes on {costly!r} cost more or less, from {FACTORS[0]:.3g} to {FACTORS[-1]:.3g} "
        f"times as much. {evidence.winner} stays the winner {where}, and within {_NEARLY:.0%} of the cheapest from "
        f"{near.low:.3g} to {near.high:.3g} times."
    )
    caption = (
        "The cost curve of the leaders and the baselines; the winner wins in the shaded range. Methods that take new "
        "costs decide afresh at each point. The others keep their answers, and a refit might do better."
    )
    page.figure("cost_curve", figures.cost_curve(sweep, costly, winning), caption)


def _add_calibration(page: Page, evidence: Evidence) -> None:
    costly = _shortened(evidence.intake.classes[evidence.costly_class])
    page.heading("Can the probabilities be trusted?")
    caption = (
        f"The probability of {costly!r} that {evidence.winner} stated, against how often it was so. On the diagonal "
        "they can be trusted."
    )
    page.figure("calibration", figures.calibration(evidence.calibration()), caption)
    if evidence.rule(evidence.winner) is Rule.TRAINED:
        page.text(
            f"{evidence.winner} builds the costs into its training, so its outputs are scores more than probabilities."
        )


def _shortened(label: object) -> str:
    text = text_of(label)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
