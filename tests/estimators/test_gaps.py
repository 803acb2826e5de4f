import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import load, make_classifier, save
from misclass.estimators import gaps
from misclass.estimators.base import keep_own_gap_rule
from misclass.persistence.migrations import migrate
from misclass.persistence.packing import Packer, unpack

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")

N_ROWS = 1200
COSTS = {"good": {"bad": 1}, "bad": {"good": 5}}
rng = np.random.default_rng(0)
RATE = rng.uniform(5, 25, N_ROWS)
DAY = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, N_ROWS), "D")
WAIT = rng.integers(0, 60, N_ROWS)
SHOP = rng.integers(0, 120, N_ROWS)
WORDS = rng.choice(["red", "green", "blue", "small", "large", "new", "old", "late"], (N_ROWS, 4))

# The columns, of which `key` is decisive, and the log odds of a bad row.
TABLES = {
    "number": ({"key": RATE}, (RATE - 19) / 2),
    "category": ({"key": np.array(list("aabbc"))[SHOP % 5]}, np.array([-3, -3, -3, -3, 3])[SHOP % 5]),
    "weekday": ({"key": DAY}, np.where(DAY.weekday > 4, 2, -3)),
    "days between": ({"key": DAY + pd.to_timedelta(WAIT, "D"), "start": DAY}, np.where(WAIT < 12, 2, -3)),
    "many values": ({"key": [f"shop {number}" for number in SHOP]}, np.where(SHOP % 3 == 0, 3, -4)),
    "text": ({"key": [" ".join(words) for words in WORDS]}, np.where((WORDS == "late").any(axis=1), 2, -3)),
}


def table(columns, log_odds):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(columns).assign(noise=rng.normal(size=N_ROWS))
    return X, np.where(rng.random(N_ROWS) < expit(log_odds), "bad", "good")


X, y = table(*TABLES["number"])


def fitted(X, y, name="min-risk-gbdt"):
    params = {"effort": "low"} if name.startswith(("auto", "min-risk")) else {}
    return make_classifier(name, COSTS, 0, **params).fit(X, y)


def without(X, *columns):
    return X.head(40).assign(**{name: X[name].head(40).mask(np.ones(40, bool)) for name in columns})


def risk(model, rows):
    return model.predict_proba(rows)[:, 0]


@pytest.fixture(scope="module")
def model():
    return fitted(X, y)


@pytest.mark.parametrize("name", ["auto", "cost-blind", "threshold-moving", "adamec"])
def test_a_row_of_which_nothing_is_known_has_the_average_risk(name):
    assert risk(fitted(X, y, name), without(X, *X)) == pytest.approx(np.mean(y == "bad"), abs=0.06)


@pytest.mark.parametrize("kind", TABLES)
def test_so_has_a_row_that_lacks_the_one_decisive_column(kind):
    X, y = table(*TABLES[kind])
    assert risk(fitted(X, y), without(X, "key")).mean() == pytest.approx(np.mean(y == "bad"), abs=0.07)


def test_a_rare_class_in_a_column_s_tail_is_not_lost():
    X, y = table({"key": RATE}, np.where(RATE > 24.4, 9, -9))
    assert risk(fitted(X, y), without(X, "key")).mean() == pytest.approx(np.mean(y == "bad"), rel=0.4)


def test_the_other_columns_still_count():
    X, y = table({"key": RATE, "wait": WAIT}, (RATE - 19) / 3 + (WAIT - 30) / 15)
    rows = without(X, "key")
    true_risk = expit((RATE - 19) / 3 + (rows.wait.to_numpy()[:, None] - 30) / 15).mean(axis=1)
    assert risk(fitted(X, y, "min-risk-logistic"), rows) == pytest.approx(true_risk, abs=0.08)


def test_a_column_that_says_the_same_stands_in():
    twins = X.assign(twin=12 * X.key + WAIT / 10)
    model = fitted(twins, y)
    assert risk(model, without(twins, "key")) == pytest.approx(risk(model, twins.head(40)), abs=0.12)


def test_three_gaps_in_training_teach_nothing():
    few_gaps = X.assign(key=X.key.mask(X.index.isin(np.flatnonzero(y == "good")[:3])))
    assert risk(fitted(few_gaps, y), without(X, "key")).mean() == pytest.approx(np.mean(y == "bad"), abs=0.06)


@pytest.mark.parametrize("n_gaps", [15, 100])
def test_gaps_that_told_the_class_in_training_still_do(n_gaps):
    telling = X.assign(key=X.key.mask(X.index.isin(np.flatnonzero(y == "bad")[:n_gaps])))
    assert risk(fitted(telling, y), without(X, "key")).mean() > 0.7


def test_a_row_has_the_same_answer_alone_in_a_batch_and_in_any_block(model, monkeypatch):
    rows = pd.concat([X.head(2), without(X, "key").head(2), without(X, "noise").head(2), without(X, *X).head(2)])
    together = risk(model, rows)
    monkeypatch.setattr(gaps, "_BLOCK_CELLS", 1)
    assert risk(model, rows) == pytest.approx(together)
    assert [risk(model, rows.iloc[[number]]).item() for number in range(len(rows))] == pytest.approx(together)


def test_complete_rows_beside_gaps_get_the_learner_s_own_answers(model):
    own = make_classifier("min-risk-gbdt", COSTS, 0, effort="low")
    keep_own_gap_rule(own)
    own.fit(X, y)
    rows = pd.concat([X.head(5), without(X, "key")])
    np.testing.assert_array_equal(risk(model, rows)[:5], risk(own, rows)[:5])
    assert risk(own, rows)[5:].mean() < 0.1  # which is the rule that a study keeps


@pytest.mark.parametrize("kind", ["days between", "text"])
def test_a_saved_model_fills_alike(kind):
    X, y = table(*TABLES[kind])
    model = fitted(X, y)
    save(model, "model")
    np.testing.assert_array_equal(risk(load("model"), without(X, "key")), risk(model, without(X, "key")))


def test_a_model_of_format_2_fills_with_its_typical_values(model):
    packer = Packer()
    packed = packer.pack(model)
    del packed["fitted"]["gap_filler_"]
    opened = unpack(migrate(packed, 2), packer.arrays())
    assert risk(opened, without(X, "key")).mean() == pytest.approx(np.mean(y == "bad"), abs=0.07)


def test_a_booster_s_scores_and_stages_fill_gaps_as_its_answers_do():
    X = pd.DataFrame({"key": RATE, "wait": WAIT})
    y = np.where(22 + np.random.default_rng(1).logistic(size=N_ROWS) < RATE + WAIT / 5, "bad", "good")
    booster = make_classifier("adac2", COSTS, random_state=0).fit(X, y)
    new = X.assign(key=X.key.mask(X.index % 2 == 0))

    answers, scores = booster.predict(new), booster.decision_function(new)
    np.testing.assert_array_equal(scores > 0, answers == "good")
    np.testing.assert_array_equal(list(booster.staged_predict(new))[-1], answers)
    np.testing.assert_allclose(list(booster.staged_decision_function(new))[-1], scores)
