import numpy as np
import pytest
from scipy.stats import fisher_exact

from misclass.workflows.evaluate.labels import find_label_gap


@pytest.mark.parametrize("n_labelled", range(0, 21, 2))
def test_in_one_period_it_is_fishers_exact_test(n_labelled):
    actions = np.repeat([0, 1], [200, 20])
    is_labelled = np.concatenate([np.arange(200) < 140, np.arange(20) < n_labelled])
    counts = [[n_labelled, 20 - n_labelled], [140, 60]]
    p_value = 2 * min(fisher_exact(counts, alternative=side).pvalue for side in ("less", "greater"))
    assert (find_label_gap(is_labelled, actions, 0 * actions, None) is not None) == (p_value < 0.01 / 2)


def test_a_slight_difference_among_very_many_rows_is_no_gap():
    actions = np.arange(200_000) % 2
    is_labelled = np.random.default_rng(0).random(200_000) < 0.9 + 0.03 * actions
    assert find_label_gap(is_labelled, actions, 0 * actions, None) is None


def test_labels_that_are_late_are_no_gap_although_the_actions_change_with_time():
    rng = np.random.default_rng(0)
    periods = np.arange(3000) // 1000
    actions = (rng.random(3000) < 0.1 + 0.3 * periods).astype(int)
    is_labelled = rng.random(3000) < 1 - 0.45 * periods
    assert find_label_gap(is_labelled, actions, 0 * actions, None)
    assert find_label_gap(is_labelled, actions, periods, None) is None
    assert find_label_gap(is_labelled & (actions == 0), actions, periods, None).action == 1


def test_labels_that_arrive_by_customer_are_no_gap():
    groups = np.arange(1000) // 50
    actions = groups // 10
    is_labelled = np.isin(groups, [0, 1, 2, 3, 4, 5, 10, 11, 12, 13])
    assert find_label_gap(is_labelled, actions, 0 * actions, None)
    assert find_label_gap(is_labelled, actions, 0 * actions, groups) is None
