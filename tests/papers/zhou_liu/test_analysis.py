import os
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, t, ttest_rel

from misclass.papers.manifest import Results
from misclass.papers.zhou_liu import analysis, published
from tests.papers.helpers import made_up_facts, run_study_command


def cost_ratios(**costs_of_repeats):
    """The ratio table of made-up costs, with one fold in each repeat."""
    costs = pd.DataFrame(costs_of_repeats).rename_axis(index="repeat", columns="method").stack()
    scores = costs.reset_index(name="cost").assign(dataset="mine", setting="c", fold=0, errors=1, high_cost_errors=0)
    ratios = analysis.ratio_table(scores, {"mine": made_up_facts("two-class")})
    return ratios[ratios.measure == "cost"]


def test_the_ratio_table_follows_from_the_scores(network_study):
    german = network_study.scores[network_study.scores.dataset == "german"]
    means = german.groupby(["method", "repeat"]).cost.mean()
    ratios = means["smote"] / means["bp"]
    row = network_study.table("two_class_c_cost").set_index(["dataset", "method"]).loc["german", "smote"]

    assert [row.ratio, row.ratio_deviation] == pytest.approx([ratios.mean(), ratios.std()])
    assert row.p_paper == pytest.approx(ttest_rel(means["smote"], means["bp"]).pvalue)

    # Nadeau & Bengio's test of three times ten folds.
    folds = german.pivot(index=["repeat", "fold"], columns="method", values="cost")
    differences = folds["smote"] - folds["bp"]
    statistic = differences.mean() / np.sqrt((1 / 30 + 1 / 9) * differences.var())
    assert row.p_corrected == pytest.approx(2 * t.sf(abs(statistic), df=29))


def test_an_effect_is_a_significant_difference_from_bp():
    ratios = cost_ratios(cheaper=[5, 6, 7], bp=[10, 12, 13], dearer=[20, 23, 24], erratic=[2, 30, 11])
    assert ratios.set_index("method").effect.to_dict() == {"cheaper": -1, "bp": 0, "dearer": 1, "erratic": 0}


def test_a_repeat_in_which_bp_costs_nothing_has_no_ratio():
    ratios = cost_ratios(bp=[0, 10, 20], smote=[3, 5, 30])
    assert ratios.set_index("method").ratio["smote"] == (0.5 + 1.5) / 2


def test_robustness_is_the_cost_over_the_worst_methods(network_study):
    german = network_study.scores[network_study.scores.dataset == "german"]
    means = german.groupby("method").cost.mean()

    robustness = network_study.table("robustness_two_class_c").set_index("dataset").loc["german"]
    assert robustness.to_dict() == pytest.approx((means / means.max()).to_dict())


def test_robustness_is_1_where_no_method_costs_anything():
    assert analysis.robustness(cost_ratios(bp=[0, 0], smote=[0, 0])).to_numpy().tolist() == [[1, 1]]


def test_a_cost_curve_weighs_misses_by_pcf_and_false_alarms_by_the_rest():
    folds = pd.DataFrame({"dataset": "mine", "method": "bp", "setting": "0.25", "tpr": [0.5, 0.7], "tnr": [0.8, 1.0]})
    [cost] = analysis.cost_curves(folds).normalised_cost
    assert cost == pytest.approx(0.25 * 0.4 + 0.75 * 0.1)


def test_pooled_q_follows_from_the_components_answers(network_study):
    results = Results(network_study.out / "results")
    hits = {}
    for entry in results.manifest.results["scores"]:
        if entry.dataset == "german":
            arrays = results.store[entry.key].arrays
            hits[entry.method, entry.repeat] = arrays["actual"] == arrays["answers"]

    statistics = []
    for first, second in combinations(["over-sampling", "under-sampling", "threshold-moving"], 2):
        for repeat in range(3):
            (n00, n01), (n10, n11) = pd.crosstab(hits[first, repeat], hits[second, repeat]).to_numpy()
            statistics.append((n11 * n00 - n01 * n10) / (n11 * n00 + n01 * n10))

    row = network_study.table("q_statistic").set_index("dataset").loc["german"]
    assert row.q_pooled == pytest.approx(np.mean(statistics))
    assert row.published == 0.774


def test_the_deviation_of_q_is_over_the_repeats(network_study):
    results = Results(network_study.out / "results")
    all_entries = results.manifest.results["scores"]
    q_of_repeats = []
    for repeat in range(3):
        results.manifest.results["scores"] = [entry for entry in all_entries if entry.repeat == repeat]
        q_of_repeats.append(analysis.diversity(results).set_index("dataset").q["german"])

    row = network_study.table("q_statistic").set_index("dataset").loc["german"]
    assert row.q_deviation == pytest.approx(np.std(q_of_repeats, ddof=1))
    assert row.published_deviation == 0.107


def test_bps_high_cost_errors_stand_beside_those_published_for_their_cost_type(network_study):
    table = network_study.table("bp_high_cost_errors").set_index(["dataset", "setting"])
    ours = network_study.scores.query("dataset == 'glass' and setting == 'b' and method == 'bp'").high_cost_errors

    # The paper's figure for german is lost.
    assert table.published.to_dict() == {
        ("hepatitis", "c"): 1.45,
        ("glass", "a"): 1.28,
        ("glass", "b"): 5.56,
        ("glass", "c"): 6.59,
    }
    assert table.ratio["glass", "b"] == pytest.approx(ours.mean() / 5.56)


@pytest.mark.skipif(not os.environ.get("MISCLASS_MIRROR"), reason="needs MISCLASS_MIRROR")
def test_bp_errs_about_as_often_as_published():
    options = ["--datasets", ",".join(published.BP_ERRORS), "--methods", "bp", "--repeats", 2, "--curve-points", 0]
    ratios = run_study_command("networks", "out", *options).table("bp_errors").ratio

    assert len(ratios) == 11
    assert 0.85 < gmean(ratios) < 1.15
