import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from misclass.papers.yin.analysis import ImbalanceGroup
from tests.papers.helpers import made_up_facts


def test_wins_minus_losses_follow_from_the_scores(boosting_study):
    scores = boosting_study.scores.query("setting == 0.2 and dataset != 'hypothyroid'")
    balance = 0
    for _, set_scores in scores.groupby("dataset"):
        folds = set_scores.pivot(index="fold", columns="method", values="g_mean")
        tests = [ttest_rel(folds["adac2"], folds[rival]) for rival in folds if rival != "adac2"]
        balance += sum(np.sign(test.statistic) for test in tests if test.pvalue < 0.05)

    wins = boosting_study.table("wins_low_g_mean").set_index(["method", "setting"])
    assert balance != 0
    assert wins.paper["adac2", 0.2] == balance


def test_a_narrow_win_is_a_draw_by_the_corrected_test():
    # With 3 degrees of freedom t must pass 3.18. It is 3.87, and corrected 2.54.
    folds = pd.DataFrame({"adac2": [0.6, 0.7, 0.8, 0.9], "csb1": 0.5})
    scores = folds.melt(var_name="method", value_name="g_mean").assign(dataset="mine", setting="0.5", f_measure=0.5)
    wins = (
        ImbalanceGroup("low", scores, {"mine": made_up_facts("low", overlap=1 / 3)}).wins("g_mean").droplevel("setting")
    )

    assert wins.paper.to_dict() == {"adac2": 1, "csb1": -1}
    assert wins.corrected.to_dict() == {"adac2": 0, "csb1": 0}


def test_on_two_data_sets_the_plane_keeps_every_distance(boosting_study):
    distances = boosting_study.table("distances_low")

    # For each of four measures: three rules at ten costs, and the optimal point.
    assert len(distances) == 4 * 31
    np.testing.assert_allclose(distances.distance, distances.full_distance, atol=1e-9)


def test_the_optimal_point_has_each_sets_best_score_even_of_a_rule_that_is_not_mapped():
    means = pd.DataFrame({"adac1": [0.6, 0.4], "adac2": [0.4, 0.8], "csb1": [0.9, 0.1]}, index=["first", "second"])
    scores = means.reset_index(names="dataset").melt("dataset", var_name="method", value_name="tpr")

    distances = ImbalanceGroup("low", scores.assign(setting="0.5"), facts={}).distances("tpr").droplevel("setting")

    # The optimal point is (0.9, 0.8).
    assert distances.distance.to_dict() == pytest.approx({"adac1": 0.5, "adac2": 0.5, "optimal": 0})


def test_a_method_that_the_paper_lacks_is_mapped_beside_the_adac_rules():
    scores = pd.DataFrame({"method": ["adac1", "csb1", "mine"], "tpr": [0.5, 0.6, 0.9]})
    group = ImbalanceGroup("low", scores.assign(dataset="first", setting="0.5"), facts={})
    assert group.distance_table("tpr")["0.5"].to_dict() == pytest.approx({"adac1": 0.4, "mine": 0})


def test_stops_count_the_ensembles_that_lost_their_edge():
    endings = {"stop": ["no-edge-first", "no-edge", "perfect", "no-edge"], "rounds": [1, 4, 2, 5]}
    scores = pd.DataFrame({"method": "adacost", "setting": "0.5", **endings})

    [stops] = ImbalanceGroup("low", scores, facts={}).stops().to_dict("records")
    assert stops == {"rounds": 3, "stopped": 0.75, "first_round": 0.25}
