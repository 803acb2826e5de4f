import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from misclass import MisclassWarning, compare
from misclass.data.checks.duplicates import find_duplicates
from tests.helpers import light, training_data

THRICE = np.tile(np.arange(200), 3)
COSTS = {0: {1: 1}, 1: {0: 5}}


def noise(n_rows=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd")), (rng.random(n_rows) < 0.2).astype(int)


def categories(n_rows, n_columns, n_levels, flipped=0.0):
    """Each combination has a class of its own, so that only an equal row can tell it."""
    rng = np.random.default_rng(0)
    codes = rng.integers(0, n_levels, (n_rows, n_columns))
    class_of_combination = rng.random((n_levels,) * n_columns) < 0.3
    y = class_of_combination[tuple(codes.T)] ^ (rng.random(n_rows) < flipped)
    return pd.DataFrame(codes).astype(str).add_prefix("column "), y.astype(int)


def taken(table, index):
    X, y = table
    return X.iloc[index].reset_index(drop=True), y[index]


def duplicates_in(X, y, **arguments):
    training = training_data(X, y, **arguments)
    return find_duplicates(training.rows, training.encoder, training.frame)


def test_duplicates_are_found_although_an_id_a_dropped_column_or_the_weight_differs():
    X, y = taken(noise(), THRICE)
    X = X.assign(row=range(600), ref=[f"r{i}" for i in range(600)], export=np.arange(600) // 200)
    X.loc[THRICE < 50, "a"] = np.nan
    duplicates = duplicates_in(X, y, drop="export", sample_weight=1 + np.arange(600) % 7)
    np.testing.assert_array_equal(duplicates.groups, THRICE)
    assert duplicates.in_words().startswith("400 of the 600 rows are duplicates")


@pytest.mark.parametrize("repeated", [np.arange(20), np.repeat(np.flatnonzero(noise()[1])[:6], 8)])
def test_some_rows_twice_and_a_few_of_the_rare_class_many_times_are_duplicates(repeated):
    index = np.concatenate([np.arange(200), repeated])
    np.testing.assert_array_equal(duplicates_in(*taken(noise(), index)).groups, index)


def test_free_texts_are_compared_by_their_words():
    _, y = noise()
    X = pd.DataFrame({"note": [f"called about order {i}" for i in range(200)]})
    index = np.concatenate([np.arange(200), np.arange(20)])
    np.testing.assert_array_equal(duplicates_in(*taken((X, y), index)).groups, index)


@pytest.mark.parametrize("shape", [(600, 2, 4), (1000, 4, 4), (500, 6, 3), (300, 12, 2), (1000, 1, 300)])
@pytest.mark.parametrize("flipped", [0, 0.1, 0.5])
def test_equal_rows_in_a_table_of_categories_are_no_duplicates(shape, flipped):
    assert duplicates_in(*categories(*shape, flipped)) is None


def test_nor_are_they_where_columns_follow_from_each_other():
    X, y = categories(1000, 4, 4)
    assert duplicates_in(pd.get_dummies(X), y) is None
    assert duplicates_in(pd.concat([X.add_suffix(" again"), X], axis=1).sort_index(axis=1), y) is None


def test_a_table_of_categories_that_is_there_three_times_has_sets_of_three():
    X, y = taken(categories(200, 3, 4, flipped=0.3), THRICE)
    sets = X.assign(label=y).groupby(duplicates_in(X, y).groups)
    assert (sets.size() == 3).all()
    assert (sets.nunique() == 1).all(axis=None)


def test_a_very_common_row_is_left_free():
    X, y = taken(noise(), [*range(200), *range(1, 30), *[0] * 100])
    assert np.bincount(duplicates_in(X, y).groups).max() == 2


def test_groups_that_share_duplicates_are_merged_unless_too_few_would_be_left():
    X, y = taken(noise(), THRICE)
    customer = np.arange(600) // 2
    np.testing.assert_array_equal(duplicates_in(X, y, groups=customer).groups, THRICE // 2)
    assert duplicates_in(X, y, groups=THRICE // 2) is None

    export = np.arange(600) // 100
    duplicates = duplicates_in(X, y, groups=export)
    np.testing.assert_array_equal(duplicates.groups, export)
    assert "link too many groups" in duplicates.in_words()


def test_in_time_order_a_copy_joins_the_earliest_but_no_class_is_known_early():
    X, y = taken(noise(), THRICE)
    y[0] = 1 - y[0]
    time = np.arange(600.0)[::-1]
    np.testing.assert_array_equal(duplicates_in(X, y, time=time).time, [599, *199 - THRICE[1:]])
    assert duplicates_in(X, y, time=THRICE) is None
    assert "link too many times" in duplicates_in(X, y, time=time // 200).in_words()


def test_a_minimum_risk_method_is_not_made_sure_of_noise_by_duplicates():
    X, y = taken(noise(), THRICE)
    with pytest.warns(MisclassWarning, match="400 of the 600 rows are duplicates"):
        model = light("auto", COSTS, learners=["logistic", "forest"]).fit(X, y)
    new_rows = np.random.default_rng(1).normal(size=(500, 4))
    assert np.abs(model.predict_proba(pd.DataFrame(new_rows, columns=X.columns))[:, 1] - y.mean()).mean() < 0.08


def test_the_papers_methods_take_the_rows_as_they_are():
    with warnings.catch_warnings(record=True, action="always") as caught:
        light("adamec", COSTS).fit(*taken(noise(), THRICE))
    assert not caught


@pytest.mark.parametrize("roles", [{}, {"time": np.arange(600)}])
def test_a_comparison_finds_no_saving_in_copied_noise_and_says_why(roles):
    X, y = taken(noise(), THRICE)
    by_heart = {"by heart": KNeighborsClassifier(1)}
    with pytest.warns(MisclassWarning) as caught:
        result = compare(X, y, COSTS, methods=by_heart, ids=THRICE, folds=2, repeats=1, jobs=1, **roles)
    assert result.leaderboard.set_index("method").cost["by heart"] > 0.6
    assert not result.summary["worth_using"]

    duplicates, repeats = [str(warning.message) for warning in caught]
    assert "'ids' repeats" in repeats
    assert "groups=" in repeats
    assert duplicates in result.summary["warnings"]
    assert result.deployed_model.latest_time_ == (599 if roles else None)
