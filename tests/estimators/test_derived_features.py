"""The learners on tables with text, dates and columns of many values, as a user meets them."""

import io

import numpy as np
import pandas as pd
import pytest

from misclass import MinimumRiskClassifier, load, save
from misclass.learners.registry import LEARNERS
from tests.helpers import complaints, light, succeeds


def learner(name):
    return MinimumRiskClassifier(name, effort="low", random_state=0)


def new_accuracy(model, X, y):
    """Train on the first two thirds of the rows, and test on the rest."""
    cut = len(y) * 2 // 3
    return np.mean(model.fit(X[:cut], y[:cut]).predict(X[cut:]) == y[cut:])


@pytest.fixture(scope="module")
def fitted():
    return light("auto").fit(*complaints())


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_reads_the_words_of_texts_that_it_never_saw(name):
    X, y = complaints()
    assert X.note.is_unique
    assert new_accuracy(learner(name), X[["note"]], y) > 0.9


def test_a_misspelt_name_counts_like_the_right_one():
    rng = np.random.default_rng(0)
    jobs = np.array(["accountant", "electrician", "programmer", "pharmacist"])
    job = rng.integers(4, size=300)
    typed = [
        name[:at] + "qxzjk"[at % 5] + name[at:] + str(row) for row, name in enumerate(jobs[job]) for at in [row % 9]
    ]
    assert new_accuracy(learner("logistic"), pd.DataFrame({"job": typed}), job % 2) > 0.95


@pytest.mark.parametrize("written", [str, int], ids=["as a category", "as a number"])
def test_each_of_hundreds_of_customers_is_known_by_its_past(written):
    rng = np.random.default_rng(0)
    customer = rng.integers(300, size=2400)
    y = rng.integers(2, size=300)[customer]
    X = pd.DataFrame({"customer": [written(number) for number in customer]})
    assert new_accuracy(learner("logistic"), X, y) > 0.95


def test_a_pair_of_values_says_what_neither_does_alone():
    rng = np.random.default_rng(0)
    customer, product = rng.integers(25, size=(2, 3600))
    usual = rng.normal(size=(25, 1)) / 2 + rng.normal(size=(1, 25)) / 2
    y = (usual + rng.normal(size=(25, 25)) > 0)[customer, product]
    X = pd.DataFrame({"customer": customer, "product": product}).astype(str)
    assert new_accuracy(learner("logistic"), X, y) > 0.92


@pytest.mark.parametrize(
    "rule",
    [
        lambda X: X.ordered.dt.day_of_week >= 5,
        lambda X: X.ordered.dt.month.isin([11, 12, 1, 2]),
        lambda X: X.ordered.dt.day > 20,
        lambda X: (X.ordered.dt.hour < 6) | (X.ordered.dt.hour >= 22),
        lambda X: X.ordered - X.joined < pd.Timedelta(days=20),
    ],
    ids=["weekend", "winter", "end of the month", "night", "soon after joining"],
)
def test_the_cycles_of_dates_carry_on_into_the_future(rule):
    rng = np.random.default_rng(0)
    ordered = pd.Timestamp("2015-01-01") + pd.to_timedelta(np.sort(rng.uniform(0, 3000, 600)), unit="D")
    X = pd.DataFrame({"ordered": ordered, "joined": ordered - pd.to_timedelta(rng.uniform(0, 60, 600), unit="D")})
    assert new_accuracy(learner("gbdt"), X, rule(X)) > 0.95


@pytest.mark.parametrize("name", LEARNERS)
def test_a_nearly_unique_column_and_a_constant_one_change_no_answer(name):
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=200)
    X = pd.DataFrame({"useful": y + rng.normal(size=200)})
    cluttered = X.assign(reference=[f"r{number}" for number in rng.integers(1000, size=200)], year=2024)
    expected = learner(name).fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(learner(name).fit(cluttered, y).predict_proba(cluttered), expected)


def test_a_row_gets_one_answer_alone_in_a_batch_and_from_a_saved_model(fitted):
    X, _ = complaints(20, seed=1)
    X.loc[0, ["note", "shop", "day"]] = None
    X.loc[1, ["note", "shop"]] = "", "never seen"
    together = fitted.predict_proba(X)
    alone = np.vstack([fitted.predict_proba(X.iloc[[row]]) for row in range(4)])
    np.testing.assert_allclose(alone, together[:4], atol=1e-5)

    save(fitted, "model")
    np.testing.assert_array_equal(load("model").predict_proba(X), together)
    X.to_csv("new.csv", index=False)
    from_file = pd.read_csv(io.StringIO(succeeds("predict", "model", "new.csv").out))
    np.testing.assert_allclose(from_file.probability_refund, together[:, 1], atol=1e-4)


def test_reasons_name_the_column_that_the_words_came_from(fitted):
    X, y = complaints(20, seed=1)
    reasons = fitted.decide(X[y == "refund"], reasons=1).reason_1
    assert reasons.str.startswith("note = ").all()
