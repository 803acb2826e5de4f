"""The open questions' figures, held to plain loops over the scores."""

import numpy as np
import pytest
from scipy.stats import gmean

import misclass
from misclass.papers.manifest import Results
from tests.papers.helpers import planned

SMALL = {"repeats": 1, "folds": 3, "negative_costs": [0.7, 0.4, 0.1], "max_depth": 3, "rounds": 4}


def test_the_inner_folds_lie_within_their_outer_folds_training_rows():
    outer, inner = planned("boosting", datasets=["hepatitis"], tuning_folds=2, **SMALL)
    assert len(inner.work.splits) == 6
    for number, split in enumerate(inner.work.splits):
        assert sorted([*split.train, *split.test]) == sorted(outer.work.splits[number // 2].train)


def test_each_fold_is_scored_at_the_cost_that_its_inner_folds_chose(tmp_path):
    study = misclass.study("boosting", "yeast", "adac1", tuning_folds=2, jobs=1, out=tmp_path / "out", **SMALL)
    inner = Results(tmp_path / "out/results").tuning_scores
    outer = study.scores.set_index(["fold", "setting"]).g_mean

    tuned = []
    for fold in range(3):
        inner_means = inner[inner.fold.isin([2 * fold, 2 * fold + 1])].groupby("setting", sort=False).g_mean.mean()
        tuned.append(outer[fold, inner_means.idxmax()])

    row = study.tables["tuned_costs"].set_index("measure").loc["G-mean"]
    assert (row["at_0.7"], row.tuned) == pytest.approx((outer[:, "0.7"].mean(), np.mean(tuned)))
    assert row.gain == pytest.approx(row.tuned - row["at_0.7"]) != 0


def test_a_rules_cost_is_set_against_adamecs_under_each_reading():
    study = misclass.study("boosting", "vehicle,hepatitis", "csb2,adamec", vary={"rounds": [1, 4]}, jobs=1, **SMALL)
    costs = study.scores.groupby(["variant", "method", "dataset"]).cost.sum()
    ratios = {name: gmean(costs[name, "csb2"] / costs[name, "adamec"]) for name in ("rounds=1", "rounds=4")}

    [row] = study.tables["against_adamec"].itertuples()
    assert row.over_adamec == pytest.approx(ratios["rounds=1"])
    assert (row.best_reading, row.at_best) == (min(ratios, key=ratios.get), pytest.approx(min(ratios.values())))
