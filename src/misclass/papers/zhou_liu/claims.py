"""The conclusions of the paper's sections III.B, III.C and IV, each turned into checks on our numbers.

A check's docstring quotes the paper. `cases.py` defines the terms.
"""

from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from misclass.errors import counted
from misclass.papers.claims import DECIMALS, Claim, Finding, UntestableError, format_figures, judge, rank_correlation
from misclass.papers.manifest import Manifest
from misclass.papers.zhou_liu.cases import (
    COST_SENSITIVE,
    EFFECTIVE,
    HARMFUL,
    MOVING_AND_ENSEMBLES,
    NEITHER,
    SAMPLING,
    StudyCases,
)
from misclass.reports.page import p_text
from misclass.stats.significance import LEVEL

_THYROID_SETS = ["euthyroid", "hypothyroid"]
_EFFECT_WORDS = {EFFECTIVE: "effective", NEITHER: "neither", HARMFUL: "harmful"}

# The paper's words, as shares of the cases. "Rarely" is below the first, and "often" above it.
_RARELY = 0.1
_MOSTLY = 0.5
_ALMOST_ALWAYS = 0.8
_FEWEST_SETS_TO_CORRELATE = 4


def judge_claims(
    ratios: pd.DataFrame, diversity: pd.DataFrame, curves: pd.DataFrame, manifest: Manifest
) -> list[Claim]:
    """Judge each claim, where the run has what it is about.

    Parameters
    ----------
    ratios, diversity, curves : DataFrame
        What `analysis.ratio_table`, `analysis.diversity` and `analysis.cost_curves` give.
    manifest : Manifest
        What was run.

    Returns
    -------
    list of Claim
        All the claims, tested or not.
    """

    def cases_of(group: str) -> StudyCases:
        costs = ratios[(ratios.measure == "cost") & (ratios.group == group)]
        return StudyCases(
            group,
            costs,
            diversity[diversity.group == group],
            curves[curves.dataset.isin(costs.dataset)],
            manifest.facts_table(),
            manifest.settings["repeats"],
        )

    two = cases_of("two-class")
    many = cases_of("multi-class")
    kdd99 = cases_of("kdd99")
    return [
        judge("Two classes: every method lowers the cost", _every_method_lowers_cost, two),
        judge("Two classes: more imbalance makes it harder", _imbalance_makes_it_harder, two),
        judge("Two classes: on the thyroid sets only threshold-moving is effective", _only_moving_on_thyroid, two),
        judge("Two classes: on the thyroid sets the others are harmful", _others_harm_on_thyroid, two),
        judge("Two classes: sampling is dearer than threshold-moving and the ensembles", _sampling_is_dearer, two),
        judge("Two classes: over-sampling beats SMOTE", _is_cheaper, two, "over-sampling", "smote"),
        judge("Two classes: SMOTE beats under-sampling", _is_cheaper, two, "smote", "under-sampling"),
        judge("Two classes: threshold-moving is effective on every set", _moving_is_always_effective, two),
        judge("Two classes: soft-ensemble is effective on most sets", _soft_mostly_effective, two),
        judge("Two classes: soft-ensemble is rarely harmful", _soft_rarely_harms, two),
        judge("Cost curves: all lie largely inside the effective range", _curves_lie_in_range, two),
        judge("Cost curves: threshold-moving and the ensembles often beat sampling", _curves_beat_sampling, two),
        judge("Cost curves: under-sampling is often the worst sampler", _under_sampling_has_worst_curve, two),
        judge("Many classes are harder than two", _many_classes_are_harder, two, many),
        judge("Many classes: more imbalance makes it harder", _imbalance_makes_it_harder, many),
        judge("Many classes: sampling is usually not effective", _sampling_usually_fails, many),
        judge("Many classes: sampling is often harmful", _sampling_often_harms, many),
        judge("Many classes: sampling suffers as classes grow in number", _sampling_suffers_from_classes, many),
        judge("Many classes: threshold-moving is harmful relatively seldom", _moving_harms_less, many),
        judge("Many classes: threshold-moving is sometimes effective", _moving_is_sometimes_effective, many),
        judge("Many classes: soft-ensemble is almost always effective", _soft_almost_always_effective, many),
        judge("Many classes: soft-ensemble is the most robust", _soft_is_most_robust, many),
        judge("Many classes: cost type b is harder than a", _cost_type_is_harder, many, "b", "a"),
        judge("Many classes: cost type c is harder than b", _cost_type_is_harder, many, "c", "b"),
        judge("KDD-99: no method is effective", _nothing_helps_on_kdd99, kdd99),
        judge("KDD-99: under-sampling and SMOTE are harmful", _two_samplers_harm_on_kdd99, kdd99),
        judge("KDD-99: over-sampling, threshold-moving and the ensembles are not harmful", _others_spare_kdd99, kdd99),
        judge("The components are more diverse (lower Q) with many classes", _many_classes_diversify, two, many),
    ]


def _every_method_lowers_cost(cases: StudyCases) -> Finding:
    """The costs "of all of them are apparently less than that of sole BP"."""
    mean_ratios = cases.mean_ratios(COST_SENSITIVE)
    return Finding(mean_ratios < 1, f"Each mean cost ratio must be below 1: {format_figures(mean_ratios)}.")


def _imbalance_makes_it_harder(cases: StudyCases) -> Finding:
    """A "higher degree of class imbalance may increase the difficulty of cost-sensitive learning"."""
    return _ratio_rises_with(cases, COST_SENSITIVE, fact="imbalance", fact_title="imbalance")


def _sampling_suffers_from_classes(cases: StudyCases) -> Finding:
    """Sampling does harm "especially on data sets with a big number of classes"."""
    return _ratio_rises_with(cases, SAMPLING, fact="classes", fact_title="number of classes")


def _ratio_rises_with(cases: StudyCases, methods: list[str], fact: str, fact_title: str) -> Finding:
    ratio_of_set = cases.ratios(methods).mean(axis=1).groupby("dataset").mean().round(DECIMALS)
    fact_of_set = cases.facts.loc[ratio_of_set.index, fact]
    if len(ratio_of_set) < _FEWEST_SETS_TO_CORRELATE:
        raise UntestableError(
            f"It needs at least {_FEWEST_SETS_TO_CORRELATE} {cases.name} sets, and this run has {len(ratio_of_set)}."
        )
    if fact_of_set.nunique() < 2:
        raise UntestableError(f"The {cases.name} sets of this run all have the same {fact_title}.")

    correlation, p = rank_correlation(fact_of_set, ratio_of_set)
    evidence = (
        f"The rank correlation of a set's {fact_title} with these methods' mean cost ratio must be positive, and "
        f"significantly so at {LEVEL:.0%}. It is {correlation:.{DECIMALS}f}, with p {p_text(p)}."
    )
    return Finding([correlation > 0, correlation > 0 and p < LEVEL], evidence)


def _only_moving_on_thyroid(cases: StudyCases) -> Finding:
    """On the two thyroid sets "only threshold-moving is effective"."""
    findings = []
    for dataset, effects in _thyroid_effects(cases).iterrows():
        effective = list(effects.index[effects == EFFECTIVE])
        evidence = f"Effective on {dataset}: {', '.join(effective) or 'none'}."
        findings.append(Finding([effective == ["threshold-moving"]], evidence))
    return Finding.join(findings, "A check for each set.")


def _others_harm_on_thyroid(cases: StudyCases) -> Finding:
    """There "all the other methods except soft-ensemble on [euthyroid] cause negative effect"."""
    findings = []
    for dataset, effects in _thyroid_effects(cases).iterrows():
        spared = ["threshold-moving", "soft-ensemble"] if dataset == "euthyroid" else ["threshold-moving"]
        others = effects.drop(spared)
        findings.append(Finding(others == HARMFUL, f"On {dataset}: {format_figures(others.map(_EFFECT_WORDS), 's')}."))
    return Finding.join(findings, "Each must be harmful; the paper excepts soft-ensemble on euthyroid.")


def _thyroid_effects(cases: StudyCases) -> pd.DataFrame:
    if not cases.costs.dataset.isin(_THYROID_SETS).any():
        raise UntestableError("This run lacks euthyroid and hypothyroid.")
    return cases.effects(COST_SENSITIVE).droplevel("setting").filter(_THYROID_SETS, axis=0)


def _sampling_is_dearer(cases: StudyCases) -> Finding:
    """The sampling methods "are not so good as threshold-moving and ensemble methods"."""
    mean_ratios = cases.mean_ratios(COST_SENSITIVE)
    checks = [mean_ratios[sampler] > mean_ratios[other] for sampler, other in product(SAMPLING, MOVING_AND_ENSEMBLES)]
    evidence = (
        "Each sampling method's mean cost ratio must be above that of each of the other three. "
        f"From the cheapest: {format_figures(mean_ratios.sort_values())}."
    )
    return Finding(checks, evidence)


def _is_cheaper(cases: StudyCases, cheaper: str, dearer: str) -> Finding:
    """SMOTE "is better than [...] under-sampling but worse than [...] over-sampling"."""
    mean_ratios = cases.mean_ratios([cheaper, dearer])
    evidence = f"The first mean cost ratio must be the lower: {format_figures(mean_ratios)}."
    return Finding([mean_ratios[cheaper] < mean_ratios[dearer]], evidence)


def _moving_is_always_effective(cases: StudyCases) -> Finding:
    """Threshold-moving "is effective on all the data sets"."""
    is_effective = cases.effects(["threshold-moving"])["threshold-moving"].droplevel("setting") == EFFECTIVE
    exceptions = ", ".join(is_effective.index[~is_effective]) or "none"
    return Finding(is_effective, f"A check for each set. The sets on which it is not effective: {exceptions}.")


def _soft_mostly_effective(cases: StudyCases) -> Finding:
    """Soft-ensemble "is effective on most data sets"."""
    return _has_effect(cases, ["soft-ensemble"], EFFECTIVE, "over", _MOSTLY)


def _soft_rarely_harms(cases: StudyCases) -> Finding:
    """It "rarely cause[s] negative effect"."""
    return _has_effect(cases, ["soft-ensemble"], HARMFUL, "under", _RARELY)


def _has_effect(
    cases: StudyCases, methods: list[str], effect: int, side: Literal["over", "under"], share: float
) -> Finding:
    """Check for each method that it has an effect in over, or in under, a share of the cases."""
    has_effect = cases.effects(methods) == effect
    checks = has_effect.mean() > share if side == "over" else has_effect.mean() < share
    evidence = (
        f"{'Each' if len(methods) > 1 else 'It'} must be {_EFFECT_WORDS[effect]} in {side} {share:.0%} of "
        f"{counted(len(has_effect), 'case')}. The number of such cases: {format_figures(has_effect.sum(), 'd')}."
    )
    return Finding(checks, evidence)


def _curves_lie_in_range(cases: StudyCases) -> Finding:
    """On all the sets "the cost curves have a large portion or even almost fully appear in the effective range"."""
    costs = cases.curve_costs()
    pcf = costs.index.get_level_values("pcf").to_numpy()
    cost_of_fixed_answer = np.minimum(pcf, 1 - pcf)
    is_inside = costs.round(DECIMALS).lt(cost_of_fixed_answer.round(DECIMALS), axis=0)

    share_inside = is_inside.groupby("dataset").mean().stack()
    is_mostly_inside = share_inside > _MOSTLY
    exceptions = [
        f"{method} on {dataset} {share:.0%}" for (dataset, method), share in share_inside[~is_mostly_inside].items()
    ]
    evidence = (
        f"Each cost-sensitive method's curve on each set must have over {_MOSTLY:.0%} of its points inside. "
        f"The least share is {share_inside.min():.0%}. Curves that fall short: {', '.join(exceptions) or 'none'}."
    )
    return Finding(is_mostly_inside, evidence)


def _curves_beat_sampling(cases: StudyCases) -> Finding:
    """The "ensemble methods and threshold-moving are often better"."""
    return _curves_lie_lower(cases, dict.fromkeys(MOVING_AND_ENSEMBLES, SAMPLING))


def _under_sampling_has_worst_curve(cases: StudyCases) -> Finding:
    """Under-sampling is "often worse"."""
    return _curves_lie_lower(cases, {"over-sampling": ["under-sampling"], "smote": ["under-sampling"]})


def _curves_lie_lower(cases: StudyCases, rivals_of_method: dict[str, list[str]]) -> Finding:
    # The points are evenly spaced, so their mean is the area under the curve.
    areas = cases.curve_costs().groupby("dataset").mean().round(DECIMALS)

    findings = []
    for method, rivals in rivals_of_method.items():
        sets_won = areas[rivals].gt(areas[method], axis=0).sum()
        evidence = f"Sets on which {method} beats {format_figures(sets_won, 'd')}."
        findings.append(Finding(sets_won > _MOSTLY * len(areas), evidence))

    rule = f"In each pair, the first must have the smaller area on over half of {counted(len(areas), 'set')}."
    return Finding.join(findings, rule)


def _many_classes_are_harder(two: StudyCases, many: StudyCases) -> Finding:
    """With many classes it "is relatively more difficult than that on two-class tasks"."""
    with_two = two.mean_ratios(COST_SENSITIVE)
    with_many = many.mean_ratios(COST_SENSITIVE)
    evidence = (
        "Each method's mean cost ratio must be higher with many classes. "
        f"With two: {format_figures(with_two)}. With many: {format_figures(with_many)}."
    )
    return Finding(with_many > with_two, evidence)


def _sampling_usually_fails(cases: StudyCases) -> Finding:
    """The sampling methods "are usually ineffective"."""
    return _has_effect(cases, SAMPLING, EFFECTIVE, "under", _MOSTLY)


def _sampling_often_harms(cases: StudyCases) -> Finding:
    """They "often cause negative effect"."""
    return _has_effect(cases, SAMPLING, HARMFUL, "over", _RARELY)


def _moving_harms_less(cases: StudyCases) -> Finding:
    """Unlike sampling, it "causes relatively fewer negative effect"."""
    effects = cases.effects(["threshold-moving", *SAMPLING])
    n_harmful = (effects == HARMFUL).sum()
    evidence = (
        "It must be harmful in fewer cases than each sampling method. "
        f"Harmful, of {counted(len(effects), 'case')}: {format_figures(n_harmful, 'd')}."
    )
    return Finding(n_harmful[SAMPLING] > n_harmful["threshold-moving"], evidence)


def _moving_is_sometimes_effective(cases: StudyCases) -> Finding:
    """It "may be effective on some data sets"."""
    return _has_effect(cases, ["threshold-moving"], EFFECTIVE, "over", 0)


def _soft_almost_always_effective(cases: StudyCases) -> Finding:
    """Soft-ensemble "is almost always effective". The paper allows that it may do harm, so that is not checked."""
    return _has_effect(cases, ["soft-ensemble"], EFFECTIVE, "over", _ALMOST_ALWAYS)


def _soft_is_most_robust(cases: StudyCases) -> Finding:
    """Figures 3, 4 and 5 each show "that soft-ensemble plays the best"."""
    findings = []
    for cost_type, sums in cases.sums_of_r().iterrows():
        best_rival = sums.drop("soft-ensemble").idxmin()
        evidence = f"Type {cost_type}: {format_figures(sums[['soft-ensemble', best_rival]])}."
        findings.append(Finding([sums["soft-ensemble"] < sums[best_rival]], evidence))
    return Finding.join(findings, "Under each cost type, its sum of r must be below the best other method's.")


def _cost_type_is_harder(cases: StudyCases, harder: str, easier: str) -> Finding:
    """From type a to b "all the methods degrade", and from b to c again."""
    mean_ratios = cases.ratios(COST_SENSITIVE).groupby("setting").mean().round(DECIMALS)
    if not {easier, harder} <= set(mean_ratios.index):
        raise UntestableError(f"It needs the cost types {easier} and {harder}.")

    sentences = [f"Type {cost_type}: {format_figures(mean_ratios.loc[cost_type])}." for cost_type in (easier, harder)]
    evidence = f"Each method's mean cost ratio must rise. {' '.join(sentences)}"
    return Finding(mean_ratios.loc[harder] > mean_ratios.loc[easier], evidence)


def _nothing_helps_on_kdd99(cases: StudyCases) -> Finding:
    """Of the methods "none [...] is effective on this data set"."""
    return _effects_on_kdd99(cases, COST_SENSITIVE, allowed=[NEITHER, HARMFUL])


def _two_samplers_harm_on_kdd99(cases: StudyCases) -> Finding:
    """There "under-sampling and SMOTE cause negative effect"."""
    return _effects_on_kdd99(cases, ["under-sampling", "smote"], allowed=[HARMFUL])


def _others_spare_kdd99(cases: StudyCases) -> Finding:
    """The other four "do not cause negative effect"."""
    return _effects_on_kdd99(cases, ["over-sampling", *MOVING_AND_ENSEMBLES], allowed=[EFFECTIVE, NEITHER])


def _effects_on_kdd99(cases: StudyCases, methods: list[str], allowed: list[int]) -> Finding:
    effects = cases.effects(methods).iloc[0]  # the group has a single case
    return Finding(
        effects.isin(allowed), f"A check for each method: {format_figures(effects.map(_EFFECT_WORDS), 's')}."
    )


def _many_classes_diversify(two: StudyCases, many: StudyCases) -> Finding:
    """The values of Q "on multi-class tasks are apparently smaller than these on two-class tasks"."""
    mean_q = pd.Series({"two-class": two.mean_q(), "multi-class": many.mean_q()})
    return Finding([mean_q["multi-class"] < mean_q["two-class"]], f"Mean Q over the cases: {format_figures(mean_q)}.")
