"""The conclusions of the paper's sections III.B and III.C, each turned into checks on our numbers.

A *case* is a data set under one type of costs. A method is *effective* in a case when the paper's t-test finds its
cost below BP's, and *harmful* when above.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import pandas as pd
from scipy.stats import spearmanr

from misclass.reports.page import p_text
from misclass.stats.significance import LEVEL
from misclass.studies.claims import Claim, Finding, listed
from misclass.studies.manifest import Manifest
from misclass.studies.networks.analysis import by_method, robustness

SAMPLING = ["over-sampling", "under-sampling", "smote"]
MOVING_AND_ENSEMBLES = ["threshold-moving", "hard-ensemble", "soft-ensemble"]
COST_SENSITIVE = SAMPLING + MOVING_AND_ENSEMBLES
_PAPER_METHODS = ["bp", *COST_SENSITIVE]
_THYROID_SETS = ["euthyroid", "hypothyroid"]

# The paper's words, as shares of the cases.
_RARELY = 0.1
_MOSTLY = 0.5
_ALMOST_ALWAYS = 0.8
_FEWEST_SETS_TO_CORRELATE = 4


@dataclass
class _Group:
    """The results on one of the paper's groups of data sets."""

    costs: pd.DataFrame  # the group's rows of the ratio table, for the measure `cost`
    facts: pd.DataFrame  # a row for each data set
    q_statistics: pd.Series  # one for each case

    @property
    def n_cases(self) -> int:
        return len(self.costs[["dataset", "setting"]].drop_duplicates())

    @property
    def ratios(self) -> pd.DataFrame:
        """Cost over BP's. Like the next two, it has a row for each case and a column for each method."""
        return by_method(self.costs, "ratio")[COST_SENSITIVE]

    @property
    def effective(self) -> pd.DataFrame:
        return by_method(self.costs, "effect")[COST_SENSITIVE] < 0

    @property
    def harmful(self) -> pd.DataFrame:
        return by_method(self.costs, "effect")[COST_SENSITIVE] > 0

    def tally(self, methods: list[str]) -> str:
        """Say how often each method is effective, and how often harmful."""
        counts = [f"{method} {self.effective[method].sum()} and {self.harmful[method].sum()}" for method in methods]
        return f"Effective and harmful, out of {self.n_cases}: {', '.join(counts)}."


def judge_claims(ratios: pd.DataFrame, diversity: pd.DataFrame, manifest: Manifest) -> list[Claim]:
    """Judge each claim, where the run has the paper's seven methods, two repeats and the data that it is about.

    Parameters
    ----------
    ratios : DataFrame
        What `analysis.ratio_table` gives.
    diversity : DataFrame
        What `analysis.diversity` gives.
    manifest : Manifest
        What was run.

    Returns
    -------
    list of Claim
        All the claims, tested or not.
    """
    costs = ratios[(ratios.measure == "cost") & ratios.method.isin(_PAPER_METHODS)]
    is_testable = set(costs.method) == set(_PAPER_METHODS) and manifest.settings["repeats"] > 1

    def group(name: str) -> _Group:
        return _Group(costs[costs.group == name], manifest.facts_table(), diversity.q[diversity.group == name])

    def claim(text: str, check: Callable[..., Finding], *groups: _Group) -> Claim:
        if is_testable and all(needed.n_cases for needed in groups):
            return Claim(text, check(*groups))
        return Claim(text, Finding.untested())

    two = group("two-class")
    many = group("multi-class")
    kdd99 = group("kdd99")
    return [
        claim("Two classes: every method lowers the cost", _every_method_lowers_cost, two),
        claim("Two classes: more imbalance makes it harder", _imbalance_makes_it_harder, two),
        claim("Two classes: on the thyroid sets only threshold-moving is effective", _only_moving_on_thyroid, two),
        claim("Two classes: sampling is dearer than threshold-moving and the ensembles", _sampling_is_dearer, two),
        claim("Two classes: SMOTE lies between over- and under-sampling", _smote_lies_between, two),
        claim("Two classes: threshold-moving is effective on every set", _moving_is_always_effective, two),
        claim("Two classes: soft-ensemble is effective on most sets and rarely harmful", _soft_mostly_effective, two),
        claim("Many classes are harder than two", _many_classes_are_harder, two, many),
        claim("Many classes: more imbalance makes it harder", _imbalance_makes_it_harder, many),
        claim("Many classes: sampling is usually not effective, and often harmful", _sampling_often_harms, many),
        claim("Many classes: sampling suffers as classes grow in number", _sampling_suffers_from_classes, many),
        claim("Many classes: threshold-moving is the least often harmful", _moving_harms_least, many),
        claim("Many classes: soft-ensemble is almost always (over 80%) effective", _soft_almost_always_effective, many),
        claim("Many classes: soft-ensemble is the most robust", _soft_is_most_robust, many),
        claim("Many classes: cost type a is the easiest and c the hardest", _cost_types_grow_harder, many),
        claim("KDD-99: no method is effective; under-sampling and SMOTE are harmful", _nothing_helps_on_kdd99, kdd99),
        claim("The components are more diverse (lower Q) with many classes", _many_classes_diversify, two, many),
    ]


def _every_method_lowers_cost(group: _Group) -> Finding:
    mean_ratios = group.ratios.mean()
    return Finding(mean_ratios < 1, f"Mean cost ratios: {listed(mean_ratios)}.")


def _imbalance_makes_it_harder(group: _Group) -> Finding:
    return _ratio_rises_with(group, "imbalance", COST_SENSITIVE)


def _sampling_suffers_from_classes(group: _Group) -> Finding:
    return _ratio_rises_with(group, "classes", SAMPLING)


def _ratio_rises_with(group: _Group, fact: str, methods: list[str]) -> Finding:
    """Check that the methods' mean cost ratio rises with a fact of the data sets, and that it does so significantly."""
    ratio_of_set = group.ratios[methods].mean(axis=1).groupby("dataset").mean().dropna()
    fact_of_set = group.facts.loc[ratio_of_set.index, fact]
    if len(ratio_of_set) < _FEWEST_SETS_TO_CORRELATE or fact_of_set.nunique() < 2:
        return Finding.untested("It needs at least four data sets.")

    rho, p = spearmanr(fact_of_set, ratio_of_set)
    checks = [rho > 0, rho > 0 and p < LEVEL]
    return Finding(checks, f"Rank correlation of {fact} and cost ratio: {rho:.2f} (p {p_text(p)}).")


def _only_moving_on_thyroid(group: _Group) -> Finding:
    effective = group.effective.droplevel("setting").filter(_THYROID_SETS, axis=0)
    if effective.empty:
        return Finding.untested("Effective on neither: not run.")

    checks = []
    phrases = []
    for dataset, is_effective in effective.iterrows():
        methods = list(effective.columns[is_effective])
        checks.append(methods == ["threshold-moving"])
        phrases.append(f"on {dataset}: {', '.join(methods) or 'none'}")
    return Finding(checks, f"Effective {'; '.join(phrases)}.")


def _sampling_is_dearer(group: _Group) -> Finding:
    mean_ratios = group.ratios.mean()
    checks = [mean_ratios[sampler] > mean_ratios[other] for sampler, other in product(SAMPLING, MOVING_AND_ENSEMBLES)]
    return Finding(checks, f"From cheapest: {listed(mean_ratios.sort_values())}.")


def _smote_lies_between(group: _Group) -> Finding:
    mean_ratios = group.ratios[SAMPLING].mean()
    is_second = mean_ratios.rank()["smote"] == 2
    return Finding([is_second], f"Mean cost ratios: {listed(mean_ratios.sort_values())}.")


def _moving_is_always_effective(group: _Group) -> Finding:
    is_cheaper = group.ratios["threshold-moving"] < 1
    checks = [is_cheaper.all(), group.effective["threshold-moving"].all()]
    return Finding(checks, f"{group.tally(['threshold-moving'])} Cheaper than BP in {is_cheaper.sum()}.")


def _soft_mostly_effective(group: _Group) -> Finding:
    return _soft_is_effective_and_safe(group, _MOSTLY)


def _soft_almost_always_effective(group: _Group) -> Finding:
    return _soft_is_effective_and_safe(group, _ALMOST_ALWAYS)


def _soft_is_effective_and_safe(group: _Group, share_to_exceed: float) -> Finding:
    is_effective = group.effective["soft-ensemble"].mean() > share_to_exceed
    is_safe = group.harmful["soft-ensemble"].mean() <= _RARELY
    return Finding([is_effective, is_safe], group.tally(["soft-ensemble"]))


def _many_classes_are_harder(two: _Group, many: _Group) -> Finding:
    with_two = two.ratios.mean()
    with_many = many.ratios.mean()
    evidence = f"Mean cost ratio {with_many.mean():.2f}, against {with_two.mean():.2f} with two classes."
    return Finding(with_many > with_two, evidence)


def _sampling_often_harms(group: _Group) -> Finding:
    is_usually_ineffective = group.effective[SAMPLING].mean() < _MOSTLY
    is_often_harmful = group.harmful[SAMPLING].mean() > _RARELY
    return Finding([*is_usually_ineffective, *is_often_harmful], group.tally(SAMPLING))


def _moving_harms_least(group: _Group) -> Finding:
    harmful_cases = group.harmful.sum()
    is_least = harmful_cases["threshold-moving"] == harmful_cases.min()
    return Finding([is_least], f"Harmful, of {group.n_cases} cases: {listed(harmful_cases, 'd')}.")


def _soft_is_most_robust(group: _Group) -> Finding:
    most_robust_of_type = robustness(group.costs).groupby("setting").sum().idxmin(axis=1)
    evidence = f"Least sum of r, by type: {listed(most_robust_of_type, 's')}."
    return Finding(most_robust_of_type == "soft-ensemble", evidence)


def _cost_types_grow_harder(group: _Group) -> Finding:
    ratio_of_type = group.ratios.mean(axis=1).groupby("setting").mean()
    steps = ratio_of_type.diff().dropna()
    return Finding(steps > 0, f"Mean cost ratio by type: {listed(ratio_of_type)}.")


def _nothing_helps_on_kdd99(group: _Group) -> Finding:
    # The group has a single case.
    effective = group.effective.iloc[0]
    harmful = group.harmful.iloc[0]
    checks = [not effective.any(), harmful["under-sampling"], harmful["smote"]]
    return Finding(checks, f"Cost ratios: {listed(group.ratios.iloc[0])}. {group.tally(COST_SENSITIVE)}")


def _many_classes_diversify(two: _Group, many: _Group) -> Finding:
    with_two = two.q_statistics.mean()
    with_many = many.q_statistics.mean()
    return Finding([with_many < with_two], f"Mean Q: two-class {with_two:.2f}, multi-class {with_many:.2f}.")
