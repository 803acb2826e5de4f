from collections import Counter

import numpy as np
import pytest

from misclass import CostSMOTE
from misclass.data.rows import Rows
from misclass.engines.sampling.smote import smote
from tests.engines.sampling.helpers import NUMERIC, costs_by_class, distances_by_formula, mixed_table


def shares_of_the_way(new_row, parent, neighbours):
    """How far each number went from the parent, towards the first neighbour that it could have gone towards."""
    shares = (new_row[NUMERIC] - parent[NUMERIC]) / (neighbours[NUMERIC] - parent[NUMERIC])
    between = ((shares >= 0) & (shares <= 1)).all(axis=1)
    assert between.any()
    return shares[between].iloc[0]


def test_smote_spreads_its_quota_and_moves_each_attribute_towards_one_neighbour():
    X, y = mixed_table(0)
    distances = distances_by_formula(X, y)
    sampler = CostSMOTE(class_costs={0: 1, 1: 1, 2: 6}, random_state=0)

    resampled, labels = sampler.fit_resample(X, y)
    new_rows = resampled[len(y) :]
    parents = sampler.sample_indices_[len(y) :]

    children_per_parent = Counter(parents[labels[len(y) :] == 2])
    assert np.ptp(list(children_per_parent.values())) <= 1

    shares = []
    for (_, new_row), parent in zip(new_rows.iterrows(), parents, strict=True):
        classmates = np.flatnonzero(y == y[parent])
        parent_and_neighbours = X.loc[classmates[distances[parent, classmates].argsort()[:6]]]
        assert new_row.c in set(parent_and_neighbours.c)
        shares.append(shares_of_the_way(new_row, X.loc[parent], parent_and_neighbours[1:]))

    correlation_of_columns = np.corrcoef(np.array(shares, float).T)[0, 1]
    assert abs(correlation_of_columns) < 0.5


@pytest.mark.parametrize("n_rare", [3, 1])
def test_smote_makes_do_with_fewer_neighbours(n_rare):
    X = np.arange(20.0 + n_rare)[:, None]
    y = np.repeat(["a", "b"], [20, n_rare])

    resampled, labels = CostSMOTE(costs=costs_by_class(a=1, b=2)).fit_resample(X, y)

    assert Counter(labels) == {"a": 20, "b": 40}
    assert resampled[labels == "b"].min() >= 20
    assert resampled[labels == "b"].max() <= 19 + n_rare


def rows_with_a_rare_class():
    """Eight rows of class 0 and four of class 1, of which only the first has the category 1."""
    numbers = np.arange(12.0)
    categories = numbers == 8
    y = np.repeat([0, 1], [8, 4])
    return Rows(np.column_stack([numbers, categories]), y, np.ones(12), levels=np.array([0, 2]), n_classes=2)


@pytest.mark.parametrize(("cost", "category"), [(1, 1), (20, 0)], ids=["one draw ties", "many draws outvote"])
def test_a_category_is_the_commonest_among_the_parent_and_its_drawn_neighbours(cost, category):
    new = smote(rows_with_a_rare_class(), np.array([1.0, cost]), np.random.default_rng(0)).synthetic
    assert set(new.x[new.parents == 8, 1]) == {category}


def test_past_the_cap_each_new_row_stands_for_several():
    new = smote(rows_with_a_rare_class(), np.array([1.0, 100.0]), np.random.default_rng(0), most=50).synthetic
    assert len(new.x) == 50
    assert new.copies.sum() == pytest.approx(8 * 100 - 4)
