"""The conclusions of the paper's sections 4 and 5, each turned into checks on our numbers.

A check's docstring quotes the paper.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product

import pandas as pd

from misclass.papers.claims import (
    DECIMALS,
    Claim,
    Finding,
    UntestableError,
    format_figures,
    judge,
    rank_correlation,
    require_methods,
)
from misclass.papers.yin.analysis import ADAC, CSB, MAPPED_MEASURES, PAPER_METHODS, TESTED_MEASURES, ImbalanceGroup

# "In the neighbourhood of" 0.7.
_LOWEST_BEST_COST = 0.6
_HIGHEST_BEST_COST = 0.8
# "Negligible" differences: the share of t-tests that are significant, and the gap between the rules at their best.
_FEW_TESTS = 0.25
_SMALL_GAP = 0.01
# "More and more close": a rank correlation beyond this size.
_CLEAR_TREND = 0.5


def judge_claims(groups: list[ImbalanceGroup]) -> list[Claim]:
    """Judge the claims on each of these groups, among the paper's rules. Those on an absent group go untested."""
    claims = []
    for name in ("severe", "low"):
        groups_of_degree = [group for group in groups if group.name == name]
        if not groups_of_degree:
            lacking = Finding([], f"This run lacks a set with {name} imbalance.")
            claims += [Claim(f"{name.capitalize()} imbalance: {text}", lacking) for text in _checks_of(name)]

        for group in groups_of_degree:
            papers_group = group.of_paper_methods()
            claims += [judge(f"{group.title}: {text}", check, papers_group) for text, check in _checks_of(name).items()]
    return claims


def _checks_of(degree: str) -> dict[str, Callable[[ImbalanceGroup], Finding]]:
    """Give the claims on one degree of imbalance, each with its check."""
    checks: dict[str, Callable[[ImbalanceGroup], Finding]] = {
        "the AdaC rules beat CSB": _adac_beats_csb,
        "the AdaC rules beat AdaCost": _adac_beats_adacost,
        "CSB beats AdaCost": _csb_beats_adacost,
        "AdaC1 is the least sensitive to the costs": _adac1_is_least_sensitive,
        "as C_N falls, AdaC2 and AdaC3 gain TPR": partial(_rate_moves_with_cost, measure="tpr"),
        "as C_N falls, AdaC2 and AdaC3 lose TNR": partial(_rate_moves_with_cost, measure="tnr"),
    }
    if degree == "severe":
        checks["in TPR the order is AdaC2, AdaC3, AdaC1"] = partial(_rates_are_in_order, measure="tpr")
        checks["in TNR the order is AdaC1, AdaC3, AdaC2"] = partial(_rates_are_in_order, measure="tnr")
        checks["AdaC2 is the best AdaC rule"] = _adac2_is_best_rule
    else:
        checks["the AdaC rules hardly differ"] = _adac_hardly_differ
    checks["the best C_N is near 0.7"] = _best_cost_is_near_07
    return checks


def _adac_beats_csb(group: ImbalanceGroup) -> Finding:
    """The AdaC rules "consistently outperform the other two groups (AdaCost and CSB)"."""
    return _beats(group, better=ADAC, worse=CSB)


def _adac_beats_adacost(group: ImbalanceGroup) -> Finding:
    return _beats(group, better=ADAC, worse=["adacost"])


def _csb_beats_adacost(group: ImbalanceGroup) -> Finding:
    """AdaCost "has been demonstrated to be worse than CSB algorithms"."""
    return _beats(group, better=CSB, worse=["adacost"])


def _beats(group: ImbalanceGroup, better: list[str], worse: list[str]) -> Finding:
    # A rule's wins are counted against all five others.
    require_methods(PAPER_METHODS, group.methods)

    findings = []
    for measure, title in TESTED_MEASURES.items():
        wins = group.wins(measure).paper.groupby("method").sum()[better + worse]
        checks = [wins[winner] > wins[loser] for winner, loser in product(better, worse)]
        findings.append(Finding(checks, f"{title}: {format_figures(wins, '+d')}."))

    rule = f"Wins minus losses, over all C_N, must be higher for {', '.join(better)} than for {', '.join(worse)}."
    return Finding.join(findings, rule)


def _adac1_is_least_sensitive(group: ImbalanceGroup) -> Finding:
    """AdaC1 "is relatively insensitive to misclassification costs", which the paper says of all four measures."""
    _require_several_costs(group, ADAC)

    findings = []
    for measure, title in MAPPED_MEASURES.items():
        scores_of_method = group.overall_means(measure).groupby("method")
        spans = (scores_of_method.max() - scores_of_method.min())[ADAC].round(DECIMALS)
        findings.append(Finding(spans[["adac2", "adac3"]] > spans["adac1"], f"{title}: {format_figures(spans)}."))
    return Finding.join(findings, "Its mean score must span less over C_N than that of each other AdaC rule.")


def _rate_moves_with_cost(group: ImbalanceGroup, measure: str) -> Finding:
    """In TPR they come "more and more close to the optimal point" as C_N falls; TNR does "the opposite"."""
    rules = ["adac2", "adac3"]
    _require_several_costs(group, rules)

    distances = _distances(group, measure, rules)
    negative_costs = distances.index.to_series()
    correlations = {rule: rank_correlation(negative_costs, distances[rule]) for rule in rules}
    trends = pd.Series({rule: correlation for rule, (correlation, _) in correlations.items()})

    checks = trends > _CLEAR_TREND if measure == "tpr" else trends < -_CLEAR_TREND
    bound = f"above {_CLEAR_TREND}" if measure == "tpr" else f"below {-_CLEAR_TREND}"
    return Finding(checks, f"The rank correlation of C_N with the distance must be {bound}: {format_figures(trends)}.")


def _rates_are_in_order(group: ImbalanceGroup, measure: str) -> Finding:
    """In TPR, AdaC2 is "always closer to the optimal point than [...] AdaC3", and AdaC1 "much farther"."""
    nearest_first = {"tpr": ["adac2", "adac3", "adac1"], "tnr": ["adac1", "adac3", "adac2"]}[measure]
    # At C_N = 1 all three are AdaBoost.
    distances = _distances(group, measure, nearest_first).drop(1.0, errors="ignore")
    if distances.empty:
        raise UntestableError("It needs a C_N below 1.")

    findings = []
    for nearer, farther in pairwise(nearest_first):
        is_nearer = distances[nearer] < distances[farther]
        findings.append(
            Finding(is_nearer, f"{nearer} is nearer than {farther} at {is_nearer.sum()} of {len(is_nearer)}.")
        )
    return Finding.join(findings, "The distances are checked at each C_N below 1.")


def _adac2_is_best_rule(group: ImbalanceGroup) -> Finding:
    """AdaC2 performs "better than the two others", by the t-tests and because "the closest points" are its own."""
    rivals = ["adac1", "adac3"]
    findings = [_beats(group, better=["adac2"], worse=rivals), Finding([], "Its least distance must be below theirs.")]

    for measure, title in TESTED_MEASURES.items():
        least_distances = _distances(group, measure, ["adac2", *rivals]).min()
        checks = least_distances[rivals] > least_distances["adac2"]
        findings.append(Finding(checks, f"{title}: {format_figures(least_distances)}."))
    return Finding.join(findings)


def _best_cost_is_near_07(group: ImbalanceGroup) -> Finding:
    """The "optimality of AdaC2 stands out around" C_N = 0.7, which section 5 advises for both degrees of imbalance."""
    neighbourhood = f"{_LOWEST_BEST_COST} to {_HIGHEST_BEST_COST}"

    findings = []
    for measure, title in TESTED_MEASURES.items():
        distances = _distances(group, measure, ["adac2"])["adac2"]
        is_near = distances.index.to_series().between(_LOWEST_BEST_COST, _HIGHEST_BEST_COST)
        if is_near.all() or not is_near.any():
            raise UntestableError(f"It needs a C_N from {neighbourhood}, and one outside that range.")

        inside = distances[is_near]
        outside = distances[~is_near]
        evidence = f"{title}: {_least_distance_text(inside)}, against {_least_distance_text(outside)}."
        findings.append(Finding([inside.min() < outside.min()], evidence))

    rule = f"AdaC2's least distance at a C_N from {neighbourhood} must be below its least at any other."
    return Finding.join(findings, rule)


def _least_distance_text(distances: pd.Series) -> str:
    return f"{distances.min():.{DECIMALS}f} at {distances.idxmin():g}"


def _adac_hardly_differ(group: ImbalanceGroup) -> Finding:
    """There is "no significant difference between the AdaC serial algorithms": it "is negligible"."""
    require_methods(ADAC, group.methods)
    pairwise_tests = group.pairwise_tests
    # Each test is listed from both sides.
    adac_duels = pairwise_tests[
        pairwise_tests.method.isin(ADAC)
        & pairwise_tests.rival.isin(ADAC)
        & (pairwise_tests.method < pairwise_tests.rival)
    ]

    findings = []
    for measure, title in TESTED_MEASURES.items():
        is_significant = adac_duels.paper[adac_duels.measure == measure] != 0
        best_scores = group.overall_means(measure).groupby("method").max()[ADAC].round(DECIMALS)
        gap = round(best_scores.max() - best_scores.min(), DECIMALS)

        evidence = f"{title}: {is_significant.sum()} of {len(is_significant)} tests; {format_figures(best_scores)}."
        findings.append(Finding([is_significant.mean() < _FEW_TESTS, gap < _SMALL_GAP], evidence))

    rule = (
        f"Under {_FEW_TESTS:.0%} of the t-tests between them may be significant, and their mean scores, each at its "
        f"best C_N, must span less than {_SMALL_GAP}."
    )
    return Finding.join(findings, rule)


def _distances(group: ImbalanceGroup, measure: str, rules: list[str]) -> pd.DataFrame:
    """Give the distances to the optimal point, with a row for each C_N, as a number, and a column for each rule."""
    require_methods(rules, group.methods)
    return group.distance_table(measure).loc[rules].T.rename(float).sort_index().round(DECIMALS)


def _require_several_costs(group: ImbalanceGroup, rules: list[str]) -> None:
    """Require these rules, at two values of C_N or more."""
    require_methods(rules, group.methods)
    if group.scores.setting.nunique() < 2:
        raise UntestableError("It needs at least two values of C_N, and this run has one.")
