"""What a comparison with uplift says beyond any other: whether targeting pays, and what each action does."""

import pandas as pd

from misclass._utils.spelling import option
from misclass.decision.costs.describe import amount, percent, shares_in_words
from misclass.errors import listing
from misclass.reports.page import Page
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.report import figures
from misclass.workflows.compare.report.wording import interval_in_words, money, rival_in_words, rows_to_settle, shorten
from misclass.workflows.compare.uplift.effects import EXPLORED_SHARE, Effects

_COLUMNS_NAMED = 5
_CLASSES_SHOWN = 3


def why_one_action(evidence: Evidence, targeting: Estimate) -> str:
    """Say that targeting does not beat the best single action, and what follows."""
    opening = f"Targeting does not beat the best single action, which is {rival_in_words(evidence, CONSTANT)}."
    if targeting.value <= 0:
        return f"{opening} So the saved model is that action."
    looks = f"It looks {money(evidence, targeting.value)} per row cheaper ({interval_in_words(targeting)})"
    return f"{opening} {looks}, but that may be luck. So the saved model is that action. {rows_to_settle(evidence)}"


def mix_in_words(evidence: Evidence) -> str:
    """Name the random mix with its shares."""
    assert evidence.effects is not None
    assert evidence.effects.validation.mix is not None
    shares = evidence.case.by_action(evidence.effects.validation.mix.shares)
    return f"a random mix of {shares_in_words({action: share for action, share in shares.items() if share})}"


def whether_mix_is_beaten(evidence: Evidence, targeting: Estimate) -> str:
    """Say whether targeting beats the random mix."""
    mix = f"{mix_in_words(evidence)}, the cheapest that meets the requirements"
    if targeting.low > 0:
        return f"Targeting beats {mix}."
    if targeting.value <= 0:
        return f"Targeting does not beat {mix}. Drawing the actions at random in those shares would do as well."
    looks = f"It looks {money(evidence, targeting.value)} per row cheaper ({interval_in_words(targeting)})"
    return f"Targeting does not beat {mix}. {looks}, but that may be luck. {rows_to_settle(evidence)}"


def why_it_is_saved(evidence: Evidence) -> str:
    """Say which model is saved where targeting does not beat the random mix, which is no model."""
    constant = rival_in_words(evidence, CONSTANT)
    if evidence.winner == CONSTANT:
        return f"The saved model is {constant}, since no other that meets the requirements costs less."
    if not evidence.validation.constant_may_win:
        return f"The saved model is {evidence.winner}, since no single action meets the requirements."
    return f"The saved model is {evidence.winner}, since it meets the requirements at less cost than {constant}."


def uplift_verdict(evidence: Evidence, effects: Effects) -> str:
    """Say who won, and why that need not be the first of the board."""
    contender = effects.validation.contender
    if evidence.winner == CONSTANT:
        return f"constant is the winner, since {contender} does not cost significantly less."
    if not evidence.validation.constant_may_win:
        verdict = f"{contender} is the winner, since no single action meets the requirements."
    elif evidence.against_mix:
        verdict = f"{contender} is the winner: it costs less than the best single action that meets the requirements."
    else:
        verdict = f"{contender} is the winner: it costs significantly less than the best single action."
    if set(evidence.validation.results) - {CONSTANT, *evidence.validation.candidates}:
        verdict += " Its members only show where the gain comes from, since a log can seldom tell them apart."
    return verdict


def uplift_risks(evidence: Evidence, effects: Effects) -> list[str]:
    """Say what the estimates of the effects assume, and how to keep them honest."""
    if evidence.case.data.propensity is not None:
        chances = "The figures take the recorded propensities at their word."
    else:
        columns = evidence.plan.inputs.unbalanced
        sign = "No column differs between the actions, as in a randomised trial."
        if columns:
            sign = f"The old decisions went with {listing(columns, _COLUMNS_NAMED)}."
        chances = (
            f"Which rows got which action was estimated from the columns. {sign} The figures are right only if "
            "everything that drove the old decisions is in the table, and was known before them."
        )
    verb = "save" if effects.exploring_cost < 0 else "cost"
    exploring = (
        f"Once the model decides, only random actions can show whether it still pays. Predicting with "
        f"{option('explore', percent(EXPLORED_SHARE))} is expected to {verb} "
        f"{money(evidence, abs(effects.exploring_cost))} per row."
    )
    return [chances, exploring]


def add_effects(page: Page, evidence: Evidence, effects: Effects) -> None:
    """Add the gain curve, and the table of mean effects."""
    passive = effects.passive_name
    share, gain = effects.winners_point
    page.heading("Whom to act on")
    page.text(
        f"{evidence.winner} gives {percent(share)} of the rows another action than {passive!r}. That gains "
        f"{money(evidence, gain)} per row of the table against {passive!r} for all."
    )
    caption = (
        f"The gain against {passive!r} for all, with its 95% band, as {effects.validation.contender} acts on more and "
        "more unseen rows, the most promising first. Only a curve above the dashed line shows that the order matters."
    )
    if evidence.case.limits:
        caption += " The curve knows no limit, but the winner keeps to them."
    best = max(effects.by_action, key=lambda effect: effect.saving.value)
    figure = figures.gain_curve(
        effects.gain_curve,
        effects.winners_point,
        shorten(best.action),
        best.saving.value,
        evidence.plan.options.currency,
    )
    page.figure("gain_curve", figure, caption, stacks=True)

    page.heading("What each action does")
    classes = list(effects.by_action[0].changes)
    classes = classes[1:] if len(evidence.case.classes) == 2 else classes[:_CLASSES_SHOWN]
    table = pd.DataFrame(
        {
            "action": shorten(effect.action),
            "rows that got it": f"{effect.rows:,}",
            **{f"change in the share of {shorten(name)!r}": _in_points(effect.changes[name]) for name in classes},
            "saved per row": "{} ({} to {})".format(*map(amount, effect.saving)),
        }
        for effect in effects.by_action
    )
    caption = (
        f"The mean effect of giving one action to all rows in place of {passive!r}, with its 95% interval. The shares "
        "change by percentage points, and the money includes what the action costs."
    )
    page.table("effects", table, caption)


def _in_points(change: Estimate) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*change.times(100))
