from collections import Counter

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression

from misclass import CostOverSampler, CostSMOTE, CostUnderSampler, MisclassError
from misclass.sampling.distance import Space
from misclass.sampling.sample import target_sizes
from misclass.sampling.under import under_sample
from tests.helpers import COSTS, payments, rows_of, three_classes

SAMPLERS = [CostOverSampler, CostUnderSampler, CostSMOTE]


def by_row(**costs):
    return {actual: {other: cost for other in costs if other != actual} for actual, cost in costs.items()}


def mixed(seed, rows=60):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"x": rng.normal(size=rows), "z": rng.random(rows) * 50, "c": rng.choice(list("pqrst"), rows)})
    return X.assign(d=rng.choice(list("uv"), rows)), rng.choice(3, rows, p=[0.5, 0.3, 0.2])


def distances(X, y):
    """From the formula."""

    def squared(name, u, v):
        if name in "xz":
            return ((u - v) / (X[name].max() - X[name].min())) ** 2
        return sum((np.mean(y[X[name] == u] == k) - np.mean(y[X[name] == v] == k)) ** 2 for k in set(y))

    total = np.zeros((len(X), len(X)))
    for name, column in X.items():
        table = {(u, v): squared(name, u, v) for u in set(column) for v in set(column)}
        total += [[table[u, v] for v in column] for u in column]
    return np.sqrt(total)


def test_target_sizes_are_exact():
    assert list(target_sizes(np.array([100, 10]), np.array([0.1, 0.3]), grow=True)) == [100, 300]
    assert list(target_sizes(np.array([100, 10]), np.array([1.0, 3.0]), grow=False)) == [3, 10]
    assert list(target_sizes(np.array([100, 10]), np.array([1.0, 1e6]), grow=False)) == [1, 10]


def test_distances_and_neighbours_equal_the_formulas_with_duplicate_rows():
    X, y = mixed(0, 30)
    again = np.r_[0:30, 0:10, 0:3, 0:3]
    X, y = X.iloc[again].reset_index(drop=True), y[again]
    truth, space = distances(X, y), Space.of(rows_of(X, y))
    points = space.points[space.place]
    np.testing.assert_allclose(np.linalg.norm(points[:, None] - points, axis=2), truth, atol=1e-9)
    np.fill_diagonal(truth, np.inf)
    found = space.neighbours(np.arange(len(y)), 5)
    np.testing.assert_allclose(np.take_along_axis(truth, found, axis=1), np.sort(truth)[:, :5], atol=1e-7)
    assert all(len(set(own)) == 5 for own in found)


def test_a_very_large_search_still_finds_most_nearest_neighbours(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2000, 3))
    space, everyone = Space.of(rows_of(x, np.arange(2000) % 2)), np.arange(2000)
    exact = space.neighbours(everyone, 1)
    monkeypatch.setattr("misclass.sampling.distance._EXACT_PAIRS", 0)
    monkeypatch.setattr("misclass.sampling.distance._CELL_POINTS", 300)
    assert 0.8 < np.mean(space.neighbours(everyone, 1) == exact) < 1


@pytest.mark.parametrize(("seed", "costs"), [(0, [2, 2, 1.0]), (1, [1, 2, 3.0]), (2, [1, 1, 9.0]), (3, [3, 1, 2.0])])
def test_under_sampling_equals_a_plain_loop(seed, costs):
    (X, y), costs = mixed(seed), np.array(costs)
    d, rng, kept = distances(X, y), np.random.default_rng(0), set(range(len(y)))
    sizes = target_sizes(np.bincount(y), costs, grow=False)

    def nearest(row, among):
        return min((other for other in among if other != row), key=lambda other: d[row, other])

    def too_many(k):
        return sum(y[row] == k for row in kept) - sizes[k]

    for k in np.argsort(costs, kind="stable"):
        members = list(rng.permutation(np.flatnonzero(y == k)))
        reference = [row for row in kept if y[row] != k] + members[: sizes[k] // 2]
        for row in members[sizes[k] // 2 :]:
            if too_many(k) and y[nearest(row, reference)] == k:
                kept.remove(row)
        if too_many(k):
            pairs = [(row, nearest(row, kept)) for row in members if row in kept]
            kept -= set([row for row, other in pairs if y[other] != k and nearest(other, kept) == row][: too_many(k)])
            kept -= set(rng.choice([row for row in members if row in kept], too_many(k), replace=False))
    assert set(np.flatnonzero(under_sample(rows_of(X, y), costs, np.random.default_rng(0)).copies)) == kept


def test_smote_spreads_its_quota_and_moves_each_attribute_towards_one_neighbour():
    X, y = mixed(0)
    sampler, d = CostSMOTE(class_costs={0: 1, 1: 1, 2: 6}, random_state=0), distances(X, y)
    new, labels = (part[len(y) :] for part in sampler.fit_resample(X, y))
    parents, gaps = sampler.sample_indices_[len(y) :], []
    assert np.ptp(list(Counter(parents[labels == 2]).values())) <= 1
    for (_, row), parent in zip(new.iterrows(), parents, strict=True):
        family = sorted(np.flatnonzero(y == y[parent]), key=lambda other: d[parent, other])[:6]
        start = X.loc[parent, ["x", "z"]]
        steps = [((row[["x", "z"]] - start) / (X.loc[other, ["x", "z"]] - start)) for other in family[1:]]
        gaps.append(next(step for step in steps if step.between(0, 1).all()))
        assert row.c in set(X.c[family])
    assert abs(np.corrcoef(np.array(gaps, float).T)[0, 1]) < 0.5


@pytest.mark.parametrize("sampler", [CostOverSampler, CostSMOTE])
def test_two_rare_classes_of_equal_cost_both_grow(sampler):
    X, y = np.random.default_rng(0).normal(size=(110, 2)), ["a"] * 100 + ["b"] * 5 + ["c"] * 5
    _, labels = sampler(costs=by_row(a=1, b=40, c=40)).fit_resample(X, y)
    assert Counter(labels) == {"a": 100, "b": 4000, "c": 4000}


@pytest.mark.parametrize("rare", [3, 1])
def test_smote_makes_do_with_fewer_neighbours(rare):
    X, y = np.arange(20.0 + rare)[:, None], np.array(["a"] * 20 + ["b"] * rare)
    new, labels = CostSMOTE(costs=by_row(a=1, b=2)).fit_resample(X, y)
    assert Counter(labels) == {"a": 20, "b": 40}
    assert 20 <= new[labels == "b"].min() <= new[labels == "b"].max() <= 19 + rare


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_types_are_kept_and_no_category_is_invented(sampler):
    X, y = payments()
    for table in (X, X[["channel", "tier"]]):
        fitted = sampler(costs=COSTS, random_state=0)
        new, labels = fitted.fit_resample(table.set_axis(table.index[::-1]), y)
        assert (new.dtypes == table.dtypes).all()
        assert set(new.channel) <= set(X.channel)
        assert list(labels) == list(y[fitted.sample_indices_])
        assert (labels == "fraud").sum() // 5 == (labels == "legit").sum()


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_samplers_work_in_an_imbalanced_learn_pipeline(sampler):
    X, y = three_classes()
    plain = LogisticRegression().fit(X, y).predict(X)
    pipeline = make_pipeline(sampler(costs=by_row(a=1, b=1, c=8), random_state=0), LogisticRegression())
    assert (pipeline.fit(X, y).predict(X) == "c").sum() > (plain == "c").sum()


@pytest.mark.parametrize("sampler", [CostOverSampler, CostSMOTE])
def test_a_sample_too_large_to_hold_is_refused(sampler):
    with pytest.raises(MisclassError, match="too many to hold"):
        sampler(costs=by_row(legit=1, fraud=1e6)).fit_resample(*payments())
