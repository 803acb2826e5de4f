"""The statistics behind a comparison's advice, which follow the first screen of its page."""

import pandas as pd

from misclass._utils.quoted_cells import without_cells
from misclass.decision.choosing import Rule
from misclass.decision.costs.describe import amount, in_words
from misclass.errors import row_count
from misclass.estimators.registry import all_methods
from misclass.reports.page import Page, p_text
from misclass.workflows.audit.report import add_audit
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CONSTANT, CURRENT, SCORES
from misclass.workflows.compare.report import figures
from misclass.workflows.compare.report.scorecard import add_scorecard
from misclass.workflows.compare.report.uplift import add_effects, uplift_verdict
from misclass.workflows.compare.report.what_if import add_what_ifs
from misclass.workflows.compare.report.wording import costly_class, money, rival_in_words, shorten, title_of_winner

_COLUMNS_SHOWN = 15


def verdict(evidence: Evidence) -> str:
    """Say who won, and how surely."""
    winner, validation = evidence.winner, evidence.validation
    if evidence.effects:
        return uplift_verdict(evidence, evidence.effects)
    if evidence.todays_rule_is_best:
        return f"No method is shown to cost less than today's rule. Of the methods, {winner} costs least."
    if evidence.tied:
        return f"No clear winner: {winner} costs least, but these data cannot tell it from {', '.join(evidence.tied)}."
    beaten = ", ".join(name for name in validation.results if name != winner and validation.may_win(name))
    if not beaten:
        return f"{winner} is the only method on the board that can win."
    if validation.skipped:
        return f"{winner} is the clear winner among those on the board: it costs significantly less than {beaten}."
    which = "" if validation.constant_may_win else " that meets the requirements"
    return f"{winner} is the clear winner: it costs significantly less than every other method{which}."


def remarks(evidence: Evidence) -> dict[str, str]:
    """Give what must be said beside a method's cost, by method."""
    return {name: remark for name, remark in evidence.plan.remarks.items() if name in evidence.validation.results}


def not_on_the_board(skipped: dict[str, str]) -> list[str]:
    """Say which methods were left out, with one sentence for those that share a reason."""
    sentences = []
    for reason in dict.fromkeys(skipped.values()):
        names = [name for name in skipped if skipped[name] == reason]
        verb = "is not on the board" if len(names) == 1 else "are not on the board, each for the same reason"
        sentences.append(f"{', '.join(names)} {verb}. {reason}")
    return sentences


def statistics(evidence: Evidence) -> Page:
    """Write the part of the page that shows the evidence."""
    case = evidence.case
    page = Page("The evidence", has_files=False)
    page.contents()
    if evidence.effects:
        add_effects(page, evidence, evidence.effects)
    page.heading("The costs")
    page.items(in_words(case.costs, case.classes, case.mean_costs, is_uplift=bool(evidence.effects)))
    _add_leaderboard(page, evidence)
    add_scorecard(page, evidence)
    _add_confusion(page, evidence)
    add_what_ifs(page, evidence)
    add_audit(page, evidence.audit, "These are the answers to the unseen rows behind the saving.")
    _add_importance(page, evidence)
    if not evidence.effects:
        _add_cost_curve(page, evidence)
    if not (evidence.effects and evidence.winner == CONSTANT):
        _add_calibration(page, evidence)
    page.heading("The data")
    page.items(without_cells(case.data.notes))
    return page


def _add_leaderboard(page: Page, evidence: Evidence) -> None:
    board = evidence.leaderboard
    page.heading("The leaderboard")
    page.text(verdict(evidence))
    title = title_of_winner(evidence)
    caption = f"Cost per row with its 95% interval. Blue: {title} and the methods that cannot be told from it."
    page.figure("leaderboard", figures.intervals(board, [evidence.winner, *evidence.tied]), caption, stacks=True)

    shown = {
        "method": board.method,
        "cost per row": board.cost.map(amount),
        "95% interval": board.ci_low.map(amount) + " to " + board.ci_high.map(amount),
        "p": board.p_value.map(p_text),
        "what it is": [_what_it_is(evidence, name) for name in board.method],
    }
    caption = (
        f"All methods were tested on the same {evidence.plan.splits.description} A p below 0.05 means a sure "
        f"difference from {title}, row by row. For the constant and today's rule that is the test behind the advice; "
        "for the others it has Holm's adjustment. "
    )
    if evidence.effects:
        caption += "Each row shows its outcome under one action only, so the costs are doubly robust estimates."
    elif evidence.winner != CONSTANT:  # whose figure is the one at the top
        caption += (
            f"The figure of {title} tends to flatter it, because it was picked for being lowest. The cost at the top "
            "of this page is free of that, and is the one to quote."
        )
        if len(evidence.plan.splits.outer) > evidence.plan.splits.n_folds:
            caption += " It rests on the first repeat alone, so chance can put it lower."
    page.table("leaderboard", board, caption.rstrip(), pd.DataFrame(shown))
    page.items(not_on_the_board(evidence.validation.skipped))


def _what_it_is(evidence: Evidence, name: str) -> str:
    task = evidence.plan.tasks.get(name)
    if task is None:
        decisions = rival_in_words(evidence, CURRENT) if evidence.effects else "today's decisions"
        return f"{decisions}, which no limit binds"
    if evidence.effects and name == CONSTANT:
        summary = "the best single action"
    elif task.estimator is None:
        summary = all_methods()[name].summary
    elif name == SCORES and evidence.plan.inputs.scores:
        summary = f"minimum risk on the calibrated scores in {evidence.plan.inputs.scores.column!r}"
    else:
        summary = "your own"
    remark = remarks(evidence).get(name)
    return f"{summary}; {remark}" if remark else summary


def _add_confusion(page: Page, evidence: Evidence) -> None:
    rows, totals = evidence.confusion
    shown = pd.DataFrame({"actual": [shorten(label) for label in evidence.case.classes]})
    for action, name in enumerate(map(shorten, evidence.case.actions)):
        pairs = zip(totals[:, action], rows[:, action], strict=True)
        cells = [f"{amount(paid)} ({row_count(count)})" for paid, count in pairs]
        shown.insert(shown.shape[1], f"answered {name}", cells, allow_duplicates=True)

    page.heading("Where the money goes")
    caption = (
        f"The answers to {rows.sum():,} unseen rows cost {money(evidence, totals.sum())} in all, or "
        f"{money(evidence, evidence.savings.cost.value)} per row."
    )
    if evidence.effects:
        caption += " How the rows would have ended under these answers is estimated."
    elif evidence.winner != CONSTANT:
        caption += " Each fold was answered by the method that was cheapest without it."
    if evidence.case.data.test_weight is not None:
        caption += " The rows are weighted, so these are not the numbers that were tested."
    page.table("confusion", pd.DataFrame(totals), caption, shown)


def _add_importance(page: Page, evidence: Evidence) -> None:
    importance = evidence.importance
    if not importance.table.worth.any():
        return
    shown = importance.table.head(_COLUMNS_SHOWN)
    page.heading("What each column is worth")
    caption = (
        f"What {evidence.winner} would lose per row if it had to decide without one column, with a 95% interval, "
        f"measured on {importance.n_rows:,} unseen rows. A grey bar cannot be told from 0. Columns that say the same "
        "share their worth."
    )
    if len(shown) < len(importance.table):
        caption += f" These are the first {len(shown)} of {len(importance.table):,}; summary.json has all."
    figure = figures.worths(shown.assign(column=shown.column.map(shorten)))
    page.figure("importance", figure, caption, stacks=True)


def _add_cost_curve(page: Page, evidence: Evidence) -> None:
    costly = shorten(costly_class(evidence))
    page.heading("The cost curve")
    caption = (
        f"What the leaders and the baselines cost if mistakes on {costly!r} cost more or less. No model is fitted "
        "again, and those that were trained on the costs keep their answers. So only a new comparison can tell "
        "which method wins under other costs."
    )
    page.figure("cost_curve", figures.cost_curve(evidence.sweep, costly), caption, stacks=True)


def _add_calibration(page: Page, evidence: Evidence) -> None:
    costly = shorten(costly_class(evidence))
    page.heading("Can the probabilities be trusted?")
    which = " for the action that was taken" if evidence.effects else ""
    caption = (
        f"The probability of {costly!r} that {evidence.winner} stated{which}, against how often it was so. On the "
        "diagonal they can be trusted."
    )
    page.figure("calibration", figures.calibration(evidence.calibration()), caption, stacks=True)
    if evidence.validation.rule(evidence.winner) is Rule.TRAINED:
        page.text(
            f"{evidence.winner} builds the costs into its training, so its outputs are scores more than probabilities."
        )
