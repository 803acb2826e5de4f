"""The claims are judged on made-up results that agree with the paper, and on their opposite."""

from itertools import product

import pandas as pd

from misclass.studies.manifest import Manifest
from misclass.studies.networks.claims import judge_claims
from tests.studies.helpers import made_up_facts, verdicts

METHODS = ["bp", "over-sampling", "smote", "under-sampling", "threshold-moving", "hard-ensemble", "soft-ensemble"]
# Each method's cost ratio on the easiest case of a group.
RATIOS = {
    "two-class": [1, 0.80, 0.82, 0.85, 0.60, 0.62, 0.61],
    "multi-class": [1, 1.10, 1.15, 1.20, 0.85, 0.80, 0.75],
    "kdd99": [1, 1.10, 1.15, 1.20, 1.05, 1.05, 1.05],
}
# The sets grow in imbalance and in classes, and like the cost types they grow harder.
DATASETS = {
    "two-class": ["heart", "credit", "german", "euthyroid", "hypothyroid"],
    "multi-class": ["splice", "glass", "vowel", "soybean"],
    "kdd99": ["kdd99"],
}
COST_TYPES = {"two-class": ["c"], "multi-class": ["a", "b", "c"], "kdd99": ["real"]}
DIVERSITY = pd.DataFrame({"group": ["two-class", "multi-class"], "q": [0.8, 0.5]})
SMOTE_CLAIM = "Two classes: SMOTE lies between over- and under-sampling"


def agreeing_ratios():
    rows = []
    for group, ratios in RATIOS.items():
        for difficulty, (dataset, setting) in enumerate(product(DATASETS[group], COST_TYPES[group])):
            for method, ratio in zip(METHODS, ratios, strict=True):
                rows.append((group, dataset, setting, method, ratio + difficulty / 100))
    table = pd.DataFrame(rows, columns=["group", "dataset", "setting", "method", "ratio"])

    table["effect"] = table.ratio.map(lambda ratio: -1 if ratio < 1 else 1)
    table.loc[table.dataset.str.endswith("thyroid") & (table.method != "threshold-moving"), "effect"] = 0
    table.loc[table.method == "bp", ["ratio", "effect"]] = [1, 0]
    return table


def judged(ratios, diversity=DIVERSITY, repeats=10):
    facts = {}
    for group, datasets in DATASETS.items():
        for size, dataset in enumerate(datasets, start=3):
            facts[dataset] = made_up_facts(group, classes=size, imbalance=size)
    manifest = Manifest("networks", {"repeats": repeats}, facts, absent={}, results={})
    return verdicts(judge_claims(ratios.assign(measure="cost", mean=100 * ratios.ratio), diversity, manifest))


def test_every_claim_holds_on_results_that_agree_with_the_paper():
    assert list(judged(agreeing_ratios()).values()) == ["holds"] * 17


def test_the_claims_fail_on_the_opposite_results():
    ratios = agreeing_ratios()
    opposite = judged(ratios.assign(ratio=2 - ratios.ratio, effect=-ratios.effect), DIVERSITY.assign(q=[0.5, 0.8]))

    # What lies in the middle stays there.
    del opposite[SMOTE_CLAIM]
    assert set(opposite.values()) == {"fails"}


def test_smote_is_not_in_the_middle_if_it_is_dearest():
    ratios = agreeing_ratios()
    ratios.loc[ratios.method == "smote", "ratio"] += 0.1
    assert judged(ratios)[SMOTE_CLAIM] == "fails"


def test_nothing_is_tested_without_all_seven_methods_or_with_one_repeat():
    ratios = agreeing_ratios()
    assert set(judged(ratios[ratios.method != "smote"]).values()) == {"not tested"}
    assert set(judged(ratios, repeats=1).values()) == {"not tested"}


def test_only_the_claims_on_a_missing_group_go_untested():
    ratios = agreeing_ratios()
    untested = [text for text, verdict in judged(ratios[ratios.group != "kdd99"]).items() if verdict == "not tested"]
    assert untested == ["KDD-99: no method is effective; under-sampling and SMOTE are harmful"]
