"""The page of a comparison, for someone who decides about money."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from misclass.comparison.evidence import FACTORS, Evidence
from misclass.comparison.plan import BASELINES
from misclass.costs.describe import amount, in_words
from misclass.methods.base import Rule
from misclass.methods.registry import METHODS
from misclass.names import text_of
from misclass.reports.page import Page, p_text
from misclass.reports.style import BLUE, GREY, look, panels, styled

_NEARLY = 0.05


def verdict(evidence: Evidence) -> str:
    """Who won, and how surely."""
    if not evidence.tied:
        return f"{evidence.winner} is the clear winner: it costs significantly less than every other method."
    return (
        f"No clear winner: {evidence.winner} costs least, but these data cannot tell it from "
        f"{', '.join(evidence.tied)}."
    )


def remarks(evidence: Evidence) -> dict[str, str]:
    """What must be said beside a method's cost."""
    tasks = evidence.plan.tasks
    per_row = bool(evidence.plan.costs.columns)
    on_means = [name for name in evidence.outer if tasks[name].estimator is None and METHODS[name].uses_class_means]
    return dict.fromkeys(
        [name for name in on_means if per_row and name != "constant"], "trained on class means of the costs"
    )


def report(evidence: Evidence, understood: list[str], warnings: list[str]) -> Page:
    """The page."""
    page, board = (
        Page(f"The cheapest classifier for {evidence.plan.data.name}"),
        evidence.leaderboard.set_index("method"),
    )
    page.text(verdict(evidence), "lead")
    page.cards(
        [
            (
                amount(evidence.winner_cost),
                "is the cost per row to expect, on rows that took no part in the choice",
            ),
            _saving(board, "constant", "always giving the cheapest single answer"),
            _saving(board, "cost-blind", "a good model that ignores the costs"),
        ]
    )
    for warning in warnings:
        page.text(warning, "warning")
    page.heading("The costs")
    page.items(in_words(evidence.plan.costs, evidence.classes, evidence.means))
    _leaderboard(page, evidence)
    _confusion(page, evidence)
    _sensitivity(page, evidence)
    page.heading("Can the probabilities be trusted?")
    costly = _short(evidence.classes[evidence.costly])
    caption = f"The probability of {costly!r} that {evidence.winner} stated, against how often it was so."
    page.figure("calibration", _calibration(evidence.calibration()), f"{caption} On the diagonal they can be trusted.")
    if evidence.rule(evidence.winner) is Rule.TRAINED:
        page.text(
            f"{evidence.winner} builds the costs into its training, so its outputs are scores more than probabilities."
        )
    page.heading("The data")
    page.items(understood)
    return page


def _short(name: object) -> str:
    text = text_of(name)
    return text if len(text) <= 40 else text[:39] + "…"


def _saving(board: pd.DataFrame, baseline: str, words: str) -> tuple[str, str]:
    before = board.cost[baseline]
    saved = before - board.cost.iloc[0]
    return amount(saved) + (f" ({saved / before:.0%})" if before > 0 else ""), f"saved per row against {words}"


def _leaderboard(page: Page, evidence: Evidence) -> None:
    board, tasks, said = evidence.leaderboard, evidence.plan.tasks, remarks(evidence)
    page.heading("The leaderboard")
    caption = "Cost per row with its 95% interval. Blue: the winner and the methods that cannot be told from it."
    page.figure("leaderboard", _intervals(board, [evidence.winner, *evidence.tied]), caption)
    summaries = {
        name: "your own" if tasks[name].estimator is not None else METHODS[name].summary for name in board.method
    }
    shown = {
        "method": board.method,
        "cost per row": board.cost.map(amount),
        "95% interval": board.ci_low.map(amount) + " to " + board.ci_high.map(amount),
        "saved against constant": board.savings.map(amount),
        "saved against cost-blind": board.savings_vs_blind.map(amount),
        "p": board.p_value.map(p_text),
        "what it is": ["; ".join(filter(None, [summaries[name], said.get(name)])) for name in board.method],
    }
    caption = (
        f"All methods were tested on the same {evidence.plan.description} A p below 0.05 means surely dearer than "
        "the leader (corrected resampled t-test with Holm's adjustment). The leader's own figure flatters it a "
        "little, because it was picked for being lowest; the cost at the top of this page does not."
    )
    page.table("leaderboard", board, caption, pd.DataFrame(shown))
    page.items([f"{name} is not on the board. {reason}" for name, reason in evidence.skipped.items()])


def _confusion(page: Page, evidence: Evidence) -> None:
    (rows, money), names = evidence.confusion(), [_short(name) for name in evidence.classes]
    page.heading("Where the money goes")
    cells = [
        [f"{amount(m)} ({n:,.0f} rows)" for m, n in zip(*pair, strict=True)] for pair in zip(money, rows, strict=True)
    ]
    shown = pd.DataFrame(cells, pd.Index(names, name="actual"), [f"answered {name}" for name in names])
    caption = f"{evidence.winner}'s answers on {rows.sum():,.0f} unseen rows cost {amount(money.sum())} in all."
    page.table("confusion", pd.DataFrame(money), caption, shown.reset_index())


def _sensitivity(page: Page, evidence: Evidence) -> None:
    costly, (low, high) = _short(evidence.classes[evidence.costly]), evidence.steady_range()
    near = evidence.steady_range(_NEARLY)
    page.heading("If the costs are different")
    stays = "only at the stated costs" if low == high else f"from {low:.3g} to {high:.3g} times the stated costs"
    page.text(
        f"Suppose mistakes on {costly!r} cost more or less, from {FACTORS[0]:.3g} to {FACTORS[-1]:.3g} "
        f"times as much. {evidence.winner} stays the winner {stays}, and within {_NEARLY:.0%} of the cheapest from "
        f"{near[0]:.3g} to {near[1]:.3g} times."
    )
    caption = (
        "The cost curve of the leaders and the baselines; the winner wins in the shaded range. Methods that take new "
        "costs decide afresh at each point. The others keep their answers, and a refit might do better."
    )
    page.figure("cost_curve", _curve(evidence, costly, low, high), caption)


@styled()
def _intervals(board: pd.DataFrame, leaders: list[str]) -> Figure:
    figure, [axes] = panels(1, 1, 8, 0.27 * len(board) + 0.4)
    for place, row in enumerate(board.itertuples()):
        colour = BLUE if row.method in leaders else GREY
        axes.errorbar(row.cost, place, xerr=row.ci_high - row.cost, fmt="o", color=colour, capsize=3)
    axes.set_yticks(range(len(board)), board.method)
    axes.set(xlabel="cost per row", ylim=(len(board) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return figure


@styled()
def _curve(evidence: Evidence, costly: str, low: float, high: float) -> Figure:
    figure, [axes] = panels(1, 1, 8, 3.2)
    sweep = evidence.sweep[list(dict.fromkeys([*evidence.sweep.columns[:4], *BASELINES]))]
    for place, (name, line) in enumerate(sweep.items()):
        axes.plot(line, label=name, linewidth=1 if place else 2.5, markersize=3, **look(place))
    axes.axvspan(low / 1.03, high * 1.03, color=BLUE, alpha=0.1, linewidth=0)
    axes.set_xscale("log")
    axes.set_xticks(FACTORS[::2], [f"{factor:g}×" if factor >= 1 else f"1/{1 / factor:g}" for factor in FACTORS[::2]])
    axes.minorticks_off()
    bottom, top = min(sweep.min().min(), 0), max(sweep["constant"].max(), sweep.loc[1.0].max())
    axes.set(xlabel=f"cost of mistakes on {costly!r}, against the stated one", ylabel="cost per row")
    axes.set_ylim(bottom, top + 0.3 * (top - bottom or 1))
    figure.legend(loc="outside right center")
    return figure


@styled()
def _calibration(curve: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 1, 6, 3.2)
    top = min(1.0, 1.1 * curve[["stated", "observed"]].max().max()) or 1.0
    axes.plot([0, top], [0, top], "--", color=GREY)
    error = 1.96 * np.sqrt(curve.observed * (1 - curve.observed) / curve.rows)
    axes.errorbar(curve.stated, curve.observed, error, fmt="o-", color=BLUE, linewidth=1, capsize=2)
    axes.set(xlabel="stated probability", ylabel="observed share")
    return figure
