"""The claims are judged on made-up results that agree with the paper, on their opposite, and on ties."""

from itertools import product

import pandas as pd
import pytest

from misclass.papers.manifest import Manifest
from misclass.papers.zhou_liu.claims import judge_claims
from tests.papers.helpers import finding_of, made_up_facts, verdicts

METHODS = ["bp", "over-sampling", "smote", "under-sampling", "threshold-moving", "hard-ensemble", "soft-ensemble"]
# Each method's cost ratio on the easiest case of a group.
RATIOS = {
    "two-class": [1, 0.80, 0.82, 0.85, 0.60, 0.62, 0.61],
    "multi-class": [1, 1.10, 1.15, 1.20, 0.85, 0.80, 0.75],
    "kdd99": [1, 1.10, 1.15, 1.20, 1.05, 1.05, 1.05],
}
# The sets grow in imbalance and in classes, and like the cost types they grow harder.
DATASETS = {
    # Soft-ensemble does harm on hypothyroid, which is rare only among more than ten sets.
    "two-class": ["heart", "credit", "german", *"abcdef", "euthyroid", "hypothyroid"],
    "multi-class": ["splice", "glass", "vowel", "soybean"],
    "kdd99": ["kdd99"],
}
COST_TYPES = {"two-class": ["c"], "multi-class": ["a", "b", "c"], "kdd99": ["real"]}
DIVERSITY = pd.DataFrame({"group": ["two-class", "multi-class"], "q": [0.8, 0.5]})
N_CLAIMS = 28


def agreeing_ratios():
    rows = []
    for group, ratios in RATIOS.items():
        for difficulty, (dataset, setting) in enumerate(product(DATASETS[group], COST_TYPES[group])):
            for method, ratio in zip(METHODS, ratios, strict=True):
                rows.append((group, dataset, setting, method, ratio + difficulty / 100))
    table = pd.DataFrame(rows, columns=["group", "dataset", "setting", "method", "ratio"])

    table["effect"] = table.ratio.map(lambda ratio: -1 if ratio < 1 else 1)
    table.loc[table.dataset.str.endswith("thyroid") & (table.method != "threshold-moving"), "effect"] = 1
    table.loc[(table.dataset == "euthyroid") & (table.method == "soft-ensemble"), "effect"] = 0
    table.loc[(table.dataset == "kdd99") & ~table.method.isin(["under-sampling", "smote"]), "effect"] = 0
    table.loc[table.method == "bp", ["ratio", "effect"]] = [1, 0]
    return table


def changed(ratios, rows, **values):
    """The ratios with new values in the rows that a query selects."""
    ratios = ratios.copy()
    ratios.loc[ratios.query(rows).index, list(values)] = list(values.values())
    return ratios


def judge_all(ratios, diversity=DIVERSITY, repeats=10, curve_scale=0.2):
    """The claims. Each cost curve is flat, at `curve_scale` times its method's ratio."""
    facts = {}
    for group, datasets in DATASETS.items():
        for size, dataset in enumerate(datasets, start=3):
            facts[dataset] = made_up_facts(group, classes=size, imbalance=size)
    manifest = Manifest("networks", {"repeats": repeats}, facts, absent={}, results={})

    curves = ratios[ratios.group == "two-class"].merge(pd.DataFrame({"pcf": [0.25, 0.5, 0.75]}), how="cross")
    curves["normalised_cost"] = curves.ratio * curve_scale
    return judge_claims(ratios.assign(measure="cost", mean=100 * ratios.ratio), diversity, curves, manifest)


def tally(finding):
    return finding.verdict, finding.n_passed, len(finding.checks)


def test_every_claim_holds_on_results_that_agree_with_the_paper():
    assert list(verdicts(judge_all(agreeing_ratios())).values()) == ["holds"] * N_CLAIMS


def test_the_claims_fail_on_the_opposite_results():
    ratios = agreeing_ratios()
    opposite = changed(ratios.assign(ratio=2 - ratios.ratio, effect=-ratios.effect), "dataset == 'kdd99'", effect=-1)
    claims = judge_all(opposite, DIVERSITY.assign(q=[0.5, 0.8]), curve_scale=0.3)
    assert [text for text, verdict in verdicts(claims).items() if verdict != "fails"] == [
        "KDD-99: over-sampling, threshold-moving and the ensembles are not harmful"  # here they are effective
    ]


def test_harm_on_kdd99_is_judged_apart_from_the_lack_of_any_gain():
    claims = judge_all(changed(agreeing_ratios(), "dataset == 'kdd99' and method != 'bp'", effect=1))
    assert [verdict for text, verdict in verdicts(claims).items() if "KDD-99" in text] == ["holds", "holds", "fails"]


def test_sampling_that_is_seldom_harmful_fails_that_claim_however_ineffective_it_is():
    ratios = changed(agreeing_ratios(), "group == 'multi-class'", effect=0)
    claims = judge_all(changed(ratios, "dataset == 'glass' and setting == 'a'", effect=1))

    assert finding_of(claims, "usually not effective").verdict == "holds"
    assert tally(finding_of(claims, "often harmful")) == ("fails", 0, 3)


def test_a_tie_passes_no_check_but_those_that_claim_no_effect():
    claims = judge_all(agreeing_ratios().assign(ratio=1.0, effect=0), DIVERSITY.assign(q=0.5), curve_scale=0.25)

    assert {claim.text: claim.finding.n_passed for claim in claims if claim.finding.n_passed} == {
        "Two classes: soft-ensemble is rarely harmful": 1,
        "Many classes: sampling is usually not effective": 3,
        "KDD-99: no method is effective": 6,
        "KDD-99: over-sampling, threshold-moving and the ensembles are not harmful": 4,
    }


def test_figures_that_are_printed_alike_are_a_tie():
    ratios = changed(agreeing_ratios(), "method == 'smote'", ratio=0.9999)
    finding = finding_of(judge_all(ratios), "every method lowers")

    assert "smote 1.000" in finding.evidence
    assert tally(finding) == ("partly", 5, 6)


@pytest.mark.parametrize(
    ("over", "smote", "under", "expected"),
    [(0.7, 0.8, 0.9, ["holds", "holds"]), (0.7, 0.9, 0.8, ["holds", "fails"]), (0.9, 0.8, 0.7, ["fails", "fails"])],
)
def test_the_samplers_must_come_in_the_papers_order(over, smote, under, expected):
    ratios = agreeing_ratios()
    ratios["ratio"] = ratios.method.map({"over-sampling": over, "smote": smote, "under-sampling": under}).fillna(1)
    assert [finding_of(judge_all(ratios), words).verdict for words in ("beats SMOTE", "SMOTE beats")] == expected


def test_threshold_moving_need_not_be_the_least_often_harmful():
    ratios = changed(agreeing_ratios(), "method == 'threshold-moving' and dataset == 'vowel'", effect=1)
    finding = finding_of(judge_all(ratios), "relatively seldom")

    assert finding.verdict == "holds"
    assert "of 12 cases: threshold-moving 3, over-sampling 12, under-sampling 12, smote 12." in finding.evidence


def test_on_the_thyroid_sets_the_others_must_do_harm():
    ratios = changed(agreeing_ratios(), "dataset == 'hypothyroid' and method != 'threshold-moving'", effect=0)
    claims = judge_all(ratios)

    assert finding_of(claims, "only threshold-moving is effective").verdict == "holds"
    assert tally(finding_of(claims, "the others are harmful")) == ("fails", 4, 9)


def test_a_curve_counts_as_inside_only_below_the_cheaper_fixed_answer():
    # The triangle is at 0.25 at two of the three points. The samplers' curves are above that, and the others below.
    finding = finding_of(judge_all(agreeing_ratios(), curve_scale=0.33), "effective range")

    assert tally(finding) == ("partly", 33, 66)
    assert "smote on german 33%" in finding.evidence


def test_a_users_method_changes_no_evidence():
    ratios = agreeing_ratios()
    mine = ratios[ratios.method == "bp"].assign(method="mine", ratio=5.0, effect=1)
    beside_mine = judge_all(pd.concat([ratios, mine]))
    assert [claim.finding.evidence for claim in beside_mine] == [claim.finding.evidence for claim in judge_all(ratios)]


def test_without_a_method_only_the_claims_that_leave_it_out_are_tested():
    claims = judge_all(agreeing_ratios().query("method != 'smote'"))

    assert [claim.text for claim in claims if claim.finding.evidence != "This run lacks smote."] == [
        "Two classes: threshold-moving is effective on every set",
        "Two classes: soft-ensemble is effective on most sets",
        "Two classes: soft-ensemble is rarely harmful",
        "Many classes: threshold-moving is sometimes effective",
        "Many classes: soft-ensemble is almost always effective",
        "KDD-99: over-sampling, threshold-moving and the ensembles are not harmful",
        "The components are more diverse (lower Q) with many classes",
    ]


def test_with_one_repeat_nothing_is_said_to_be_effective_or_harmful():
    for claim in judge_all(agreeing_ratios(), repeats=1):
        needs_t_test = "effective" in claim.text.replace("effective range", "") or "harmful" in claim.text
        assert claim.finding.verdict == ("not tested" if needs_t_test else "holds")
        assert ("two repeats" in claim.finding.evidence) == needs_t_test


def test_only_the_claims_on_a_missing_group_go_untested():
    claims = judge_all(agreeing_ratios().query("group != 'kdd99'"))
    untested = {claim.text[:6]: claim.finding.evidence for claim in claims if claim.finding.verdict == "not tested"}
    assert untested == {"KDD-99": "This run lacks KDD-99."}


@pytest.mark.parametrize(
    ("kept_rows", "words", "reason"),
    [
        ("group != 'multi-class'", "harder than two", "This run lacks a multi-class set."),
        ("not dataset.str.endswith('thyroid')", "the others are harmful", "This run lacks euthyroid and hypothyroid."),
        ("dataset != 'glass'", "grow in number", "It needs at least 4 multi-class sets, and this run has 3."),
        ("setting == 'c'", "c is harder", "It needs the cost types b and c."),
    ],
)
def test_an_untested_claim_says_what_it_lacks(kept_rows, words, reason):
    finding = finding_of(judge_all(agreeing_ratios().query(kept_rows)), words)
    assert (finding.verdict, finding.evidence) == ("not tested", reason)


def test_where_bp_makes_no_mistake_there_is_no_ratio_to_judge():
    finding = finding_of(judge_all(agreeing_ratios().assign(ratio=float("nan"))), "every method lowers")
    assert (finding.verdict, finding.evidence) == ("not tested", "BP makes no mistake here, so there is no cost ratio.")
