"""How the winner decides, in words."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES
from misclass.decision.choosing import Rule
from misclass.decision.costs.describe import amount, percent
from misclass.decision.costs.formula import formula_columns
from misclass.decision.policy import Policy
from misclass.decision.thresholds import Band, find_bands
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.report.terms import rules_and_requirements
from misclass.workflows.compare.report.wording import constant_answer, costly_class, every_row, money

_EXAMPLE_QUANTILES = [0.5, 0.1, 0.9]


def rule_in_words(evidence: Evidence) -> list[str]:
    """Say how the refitted winner turns a row into an action, with the thresholds where there are any."""
    monotone = evidence.plan.monotone.in_words() if evidence.plan.monotone else []
    return [*_on_top_of_today(evidence), *_choice(evidence), *rules_and_requirements(evidence), *monotone]


def _on_top_of_today(evidence: Evidence) -> list[str]:
    rule = evidence.plan.inputs.past.rule
    if rule is None:
        return []
    if rule.imitation is not None and evidence.plan.inputs.past.hidden:
        return [
            "Rows like those that never had a chance to be explored keep today's action. The model decides the rest."
        ]
    source = f"in the column {rule.column!r}, which new rows must have too"
    if rule.column is None:
        source = "the one that the old rule would most likely have taken"
    elif rule.imitation is not None:
        source += ". Rows like those whose outcome the actions taken have always hidden keep that action too"
    lines = [
        f"The model works on top of today's rule. It decides only the rows where today's action is "
        f"{' or '.join(map(repr, rule.open_actions))}, since the table shows the outcomes of those alone. All other "
        f"rows keep today's action, which is {source}."
    ]
    if evidence.kept:
        lines.append("Where a rule forbids that action, the model decides the row, although it knows no such outcome.")
    if evidence.plan.inputs.past.is_filtered:
        lines.append(f"If today's rule really has no other action, lift this with {option('accept', HIDDEN_OUTCOMES)}.")
    return lines


def _choice(evidence: Evidence) -> list[str]:
    policy = evidence.policy
    if policy.rule is Rule.MEAN_RISK:
        return [f"Answer {constant_answer(evidence)!r} for {every_row(evidence)}."]
    if policy.rule is Rule.TRAINED:
        return ["The model gives each row its action directly, with no threshold on a probability."]
    if len(policy.classes) > 2 or policy.is_uplift:
        return [_principle(policy), *_prices(evidence, policy)]

    opening = f"The model gives each row a probability of being {costly_class(evidence)!r}."
    columns, watched = policy.columns, evidence.validation.costly_class
    example_by_rule: dict[str, pd.DataFrame] = {}
    for row in example_rows(evidence.case.data.X, columns):
        example_by_rule.setdefault(_bands_in_words(find_bands(policy, row, watched), policy), row)

    if len(example_by_rule) == 1:
        [rule] = example_by_rule
        usually = " For most rows, answer" if columns and policy.rule is Rule.MINIMUM_RISK else " Answer"
        lines = [f"{opening}{usually} {rule}."]
    else:
        lines = [f"{opening} The threshold moves with what is at stake, as these rows of the table show."]
        lines += [f"Where {values_in_words(row, columns)}, answer {rule}." for rule, row in example_by_rule.items()]
    return lines + _prices(evidence, policy)


def _principle(policy: Policy) -> str:
    if policy.is_uplift:
        return (
            "The model gives each class a probability under each action. Answer the one whose expected cost is least."
        )
    if policy.rule is Rule.MINIMUM_RISK:
        return "The model gives each class a probability. Answer the action whose expected cost is least."
    if policy.rule is Rule.MOVED:
        return "Multiply each class's probability by the cost of mistakes on it, and answer the largest."
    return "Take the likeliest class as certain, and answer what is right for it."


def _prices(evidence: Evidence, policy: Policy) -> list[str]:
    """Say what each binding limit asks of a row, where that is in money."""
    if policy.prices is None or policy.rule is not Rule.MINIMUM_RISK:
        return []
    lines = []
    for limit, price in zip(policy.limits, policy.prices, strict=True):
        if 0 < price < np.inf:
            gain = money(evidence, price) if limit.budget is None else f"{amount(price)} times its spend"
            lines.append(f"To keep to its limit, {text_of(limit.action)!r} is given only where it gains over {gain}.")
    return lines


def example_rows(X: pd.DataFrame, columns: list[str]) -> list[pd.DataFrame]:
    """Pick rows with a middling, a low and a high value of the first column that the costs use."""
    if not columns:
        return [X.iloc[[0]]]
    ascending = np.argsort(_numbers(X, columns)[columns[0]], kind="stable")
    return [X.iloc[[ascending[int(quantile * len(X))]]] for quantile in _EXAMPLE_QUANTILES]


def values_in_words(row: pd.DataFrame, columns: list[str]) -> str:
    """Say what one row has in these columns."""
    return " and ".join(f"{name} is {amount(value)}" for name, [value] in _numbers(row, columns).items())


def _numbers(X: pd.DataFrame, columns: list[str]) -> dict[str, Array]:
    return formula_columns(columns, X, "by the costs and the limits")


def _bands_in_words(found: list[Band], policy: Policy) -> str:
    names = [repr(text_of(policy.actions[band.action])) for band in found]
    if len(found) == 1:
        return f"{names[0]} whatever the probability"
    first = f"{names[0]} below {percent(found[0].high)}"
    middle = [f"{name} up to {percent(band.high)}" for name, band in zip(names[1:-1], found[1:-1], strict=True)]
    return f"{', '.join([first, *middle])}, and {names[-1]} above that"
