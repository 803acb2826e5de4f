"""How the winner decides, in words."""

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.evidence import Evidence
from misclass.costs.describe import amount, percent
from misclass.costs.formula import formula_columns
from misclass.costs.policy import Policy, Rule
from misclass.costs.thresholds import Band, bands
from misclass.names import text_of

_EXAMPLE_QUANTILES = [0.5, 0.1, 0.9]


def rule_in_words(evidence: Evidence, policy: Policy) -> list[str]:
    """Say how the refitted winner's policy turns a row into an action, with the thresholds where there are any."""
    if policy.rule is Rule.MEAN_RISK:
        return [f"Answer {evidence.constant_answer!r} for every row."]
    if policy.rule is Rule.TRAINED:
        return ["The model gives each row its action directly, with no threshold on a probability."]
    if len(policy.classes) > 2:
        return [_principle(policy), *_prices(evidence, policy)]

    X = evidence.intake.data.X
    watched = text_of(policy.classes[evidence.costly_class])
    opening = f"The model gives each row a probability of being {watched!r}."
    columns = policy.columns
    example_by_rule: dict[str, pd.DataFrame] = {}
    for row in _examples(X, columns):
        example_by_rule.setdefault(_bands_in_words(bands(policy, row, evidence.costly_class), policy), row)

    if len(example_by_rule) == 1:
        [rule] = example_by_rule
        usually = " For most rows, answer" if columns and policy.rule is Rule.MINIMUM_RISK else " Answer"
        lines = [f"{opening}{usually} {rule}."]
    else:
        lines = [f"{opening} The threshold moves with what is at stake, as these rows of the table show."]
        lines += [f"Where {_values(row, columns)}, answer {rule}." for rule, row in example_by_rule.items()]
    return lines + _prices(evidence, policy)


def _principle(policy: Policy) -> str:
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
            gain = evidence.money(price) if limit.budget is None else f"{amount(price)} times its spend"
            lines.append(f"To keep to its limit, {text_of(limit.action)!r} is given only where it gains over {gain}.")
    return lines


def _examples(X: pd.DataFrame, columns: list[str]) -> list[pd.DataFrame]:
    """Pick rows with a middling, a low and a high value of the first column that the costs use."""
    if not columns:
        return [X.iloc[[0]]]
    ascending = np.argsort(_numbers(X, columns)[columns[0]], kind="stable")
    return [X.iloc[[ascending[int(quantile * len(X))]]] for quantile in _EXAMPLE_QUANTILES]


def _values(row: pd.DataFrame, columns: list[str]) -> str:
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
