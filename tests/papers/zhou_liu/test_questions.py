"""The open questions' figures, held to plain sums over the scores."""

import numpy as np
import pytest
from scipy.stats import gmean

import misclass
from misclass.papers.manifest import Results
from tests.papers.helpers import planned

SMALL = {"repeats": 1, "folds": 2, "epochs": 10, "cost_types": "c", "curve_points": 0, "jobs": 1}


def total_costs(study, method, variant):
    return study.scores.query("method == @method and variant == @variant").groupby("dataset").cost.sum()


def test_the_pairs_are_set_against_the_direct_form_on_the_sets_with_many_classes():
    vary = {"multiclass": ["direct", "pairwise"]}
    study = misclass.study("networks", "glass,abalone,hepatitis", "bp,threshold-moving", vary=vary, **SMALL)
    direct, pairwise = (total_costs(study, "threshold-moving", f"multiclass={form}") for form in vary["multiclass"])
    ratios = (pairwise / direct).drop("hepatitis")

    row = study.tables["pairwise"].set_index("method").loc["threshold-moving"]
    assert row.pairs_over_direct == pytest.approx(gmean(ratios))
    assert (row.better, row.sets) == ((ratios < 1).sum(), 2)
    assert pairwise["hepatitis"] == direct["hepatitis"]
    assert (ratios != 1).all()


def test_each_number_of_bags_is_set_against_the_soft_ensemble():
    study = misclass.study("networks", "glass", "soft-ensemble,bagged-ensemble", vary={"bags": [1, 2]}, **SMALL)
    soft = total_costs(study, "soft-ensemble", "bags=1")
    ratios = [(total_costs(study, "bagged-ensemble", f"bags={bags}") / soft).item() for bags in (1, 2)]

    assert ratios[0] != ratios[1]
    assert list(study.tables["members"].networks) == [3, 6]
    assert list(study.tables["members"]["over_soft-ensemble"]) == pytest.approx(ratios)


def test_stale_answers_are_priced_by_the_other_repeats_costs(network_study):
    results = Results(network_study.out / "results")
    units = planned("networks", datasets=["glass"], repeats=3, methods=["smote"])
    classes = units[0].data.classes
    costs = {(task.setting, unit.repeat): task.costs for unit in units for task in unit.work.tasks}

    own, other = [], []
    for entry in results.manifest.results["scores"]:
        if (entry.dataset, entry.method) == ("glass", "smote"):
            arrays = results.store[entry.key].arrays
            pairs = list(zip(classes[arrays["actual"]], classes[arrays["answers"]], strict=True))
            for repeat in range(3):
                paid = sum(costs[entry.setting, repeat][actual][answer] for actual, answer in pairs)
                (own if repeat == entry.repeat else other).append(paid)

    assert sum(own) == network_study.scores.query("dataset == 'glass' and method == 'smote'").cost.sum()
    row = network_study.table("changed_costs").set_index(["group", "method"]).loc["multi-class", "smote"]
    assert row.stale_over_retrained == pytest.approx(np.mean(other) / np.mean(own))
