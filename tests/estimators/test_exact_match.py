import numpy as np
import pandas as pd
import pytest

from misclass import load, save
from tests.helpers import light

pytestmark = pytest.mark.filterwarnings("ignore:.*are duplicates of others")


def orders(n_orders, seed, digits=9):
    """Nothing about an order tells its class."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"size": rng.normal(size=n_orders).round(digits), "shop": rng.choice(["a", "b", None], n_orders)})
    return X.assign(day=rng.integers(30, size=n_orders)), rng.random(n_orders) < 0.3


def test_a_further_line_of_a_known_order_gets_its_class_and_a_new_order_gets_the_share():
    X, y = orders(300, seed=0)
    lines = X.index.repeat(1 + X.index % 3)
    table = X.loc[lines]
    save(light("auto", learners="logistic").fit(table, y[lines]), "model")
    model = load("model")

    assert np.abs(model.predict_proba(X)[:, 1] - y).max() < 0.1
    np.testing.assert_allclose(model.predict_proba(X[:1]), model.predict_proba(X)[:1], atol=1e-6)
    assert np.abs(model.predict_proba(orders(300, seed=1)[0])[:, 1] - 0.3).max() < 0.15


def test_of_rows_that_could_all_be_guessed_only_those_with_five_lines_are_kept():
    X, y = orders(200, seed=0, digits=2)
    lines = X.index.repeat(np.where(X.index % 2, 6, 3))
    model = light("auto", learners="logistic").fit(X.loc[lines], y[lines])
    assert model.recall_.counts.sum(axis=1).min() >= 5


@pytest.mark.parametrize("grouped", [False, True])
def test_rows_that_are_equal_by_chance_are_not_recalled_even_if_each_customers_own_agree(grouped):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(6, size=(400, 3)))
    y = rng.random(400) < 0.3
    customers = np.arange(400).repeat(3 if grouped else 1)
    model = light("auto", learners="logistic").fit(
        X.loc[customers], y[customers], groups=customers if grouped else None
    )
    assert np.abs(model.predict_proba(X)[:, 1] - 0.3).max() < 0.15
