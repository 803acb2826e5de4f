import numpy as np
import pytest

from misclass import MisclassError
from misclass.data.rows import Rows


def rng():
    return np.random.default_rng(0)


def test_folds_are_stratified_and_test_each_row_once():
    y = np.repeat([0, 1, 2], [50, 10, 2])
    splits = Rows.of_labels(y).splits(5, rng())
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(62))
    assert all(sorted([*train, *test]) == list(range(62)) for train, test in splits)
    assert [np.bincount(y[split.test])[:2].tolist() for split in splits] == [[10, 2]] * 5


def test_grouped_folds_keep_groups_whole_and_spread_a_rare_class():
    groups = np.repeat(np.arange(50) * 3, 4)
    y = (np.arange(200) % 40 == 0).astype(int)
    splits = Rows.of_labels(y, groups).splits(5, rng())
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)
    assert [y[split.test].sum() for split in splits] == [1] * 5


@pytest.mark.parametrize("seed", range(5))
def test_folds_in_time_order_never_train_on_the_future(seed):
    time = np.random.default_rng(seed).geometric(0.4, 300)
    splits = Rows.of_labels(np.arange(300) % 2, time=time).splits(4, rng())
    assert len(splits) == 4
    assert all(time[train].max() < time[test].min() for train, test in splits)
    assert len(splits[0].train) + sum(len(test) for _, test in splits) == 300


@pytest.mark.parametrize("count", [2, 3, 5, 10])
def test_each_fold_has_nested_splits_that_never_trained_on_it(count):
    groups = np.arange(120) // 2
    rows = Rows.of_labels(groups % 2, groups)
    outer = rows.splits(count, rng())
    nested = rows.nested_splits(outer, 5, rng())
    for fold in outer:
        assert any(set(train) <= set(fold.train) and set(test) & set(fold.train) for train, test in nested)
    assert not any(set(groups[train]) & set(groups[test]) for train, test in nested)


@pytest.mark.parametrize(
    ("role", "n_distinct", "n_splits"), [("groups", 3, 3), ("groups", 1, 5), ("time", 3, 2), ("time", 1, 5)]
)
def test_a_model_makes_do_with_few_groups_or_times_where_a_comparison_refuses(role, n_distinct, n_splits):
    rows = Rows.of_labels(np.arange(60) % 2, **{role: np.arange(60) % n_distinct})
    assert len(rows.validation_splits(5, rng())) == n_splits
    with pytest.raises(MisclassError, match="too few for 5 folds"):
        rows.splits(5, rng())


def test_weights_groups_and_times_follow_their_rows():
    numbers = np.arange(6)
    rows = Rows(numbers[:, None], numbers % 2, numbers + 1.0, np.zeros(1, int), 2, numbers * 10, numbers * 100)
    rows.remember("something", lambda: "old")
    taken = rows.take(np.array([4, 1, 1]))
    assert (list(taken.weight), list(taken.groups), list(taken.time)) == ([5, 2, 2], [40, 10, 10], [400, 100, 100])
    assert list(taken.priors()) == [5 / 9, 4 / 9]
    assert taken.remember("something", lambda: "new") == "new"
