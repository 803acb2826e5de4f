import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score, make_index_balanced_accuracy
from sklearn import metrics

from misclass.decision.metrics import q_statistic, score_costs, score_two_classes


def test_cost_scores_of_a_worked_example():
    table = np.array([[[0, 2, 7], [2, 1, 3], [2, 2, 0.0]]])
    scores = score_costs(table, actual=np.array([0, 0, 1, 1, 2]), answers=np.array([2, 1, 1, 2, 2]))
    assert scores == {"cost": 13, "high_cost_errors": 2, "errors": 3, "rows": 5}


def test_two_class_scores_equal_the_libraries():
    rng = np.random.default_rng(0)
    actual = rng.random(200) < 0.3
    score = (actual + rng.normal(size=200)).round()  # with many ties
    flagged = score > 0
    index_of_balanced_accuracy = make_index_balanced_accuracy()(geometric_mean_score)

    assert score_two_classes(actual, flagged, score) == pytest.approx(
        {
            "tpr": metrics.recall_score(actual, flagged),
            "tnr": metrics.recall_score(actual, flagged, pos_label=False),
            "f_measure": metrics.f1_score(actual, flagged),
            "auc": metrics.roc_auc_score(actual, score),
            "g_mean": geometric_mean_score(actual, flagged),
            "iba": index_of_balanced_accuracy(actual, flagged, average="binary"),
        },
        abs=1e-12,
    )


@pytest.mark.filterwarnings("error")
def test_a_fold_of_one_class_has_nan_for_what_needs_the_other():
    score = np.array([0.1, 0.2, 0.3, 0.9])
    scores = score_two_classes(np.zeros(4, bool), score > 0.5, score)
    assert scores["tnr"] == 0.75
    assert {name for name, value in scores.items() if np.isnan(value)} == {"tpr", "g_mean", "auc", "iba"}


def test_the_q_statistic_of_a_worked_example():
    counts = [6, 2, 1, 3]
    first_right = np.repeat([True, False, True, False], counts)
    second_right = np.repeat([True, False, False, True], counts)
    assert q_statistic(first_right, second_right) == pytest.approx((6 * 2 - 1 * 3) / (6 * 2 + 1 * 3))


def test_the_q_statistic_of_two_faultless_classifiers_is_nan():
    assert np.isnan(q_statistic(np.ones(5, bool), np.ones(5, bool)))
