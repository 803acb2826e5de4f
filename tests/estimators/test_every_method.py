"""What must hold for every method in the registry."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import misclass
from misclass import MisclassError, load, make_classifier, save
from misclass.data.rows import Rows
from misclass.decision.choosing import Rule
from misclass.estimators.batches import fit_many
from misclass.estimators.registry import METHODS, all_methods
from tests.helpers import COSTS, light, payments, succeeds, three_classes, training_data

# Computed correctly, these two can move the wrong way under extreme costs: see docs/methods.md.
ERRATIC = ("adac1", "adacost")
every_method = pytest.mark.parametrize("name", METHODS)
X, y = payments()
NEW, _ = payments(300, seed=1)


def two(miss, alarm):
    return {"fraud": {"legit": miss}, "legit": {"fraud": alarm}}


@every_method
@pytest.mark.parametrize("labels", [("1", "2"), (True, False)])
def test_labels_come_back_unchanged_and_their_order_means_nothing(name, labels):
    costly, cheap = labels
    renamed = np.where(y == "fraud", costly, cheap)
    answers = light(name, {costly: {cheap: 5}, cheap: {costly: 1}}).fit(X, renamed).predict(X)
    assert answers.dtype == renamed.dtype
    assert set(answers) <= set(labels)
    least_recall = 0.3 if name == "adac1" else 0.45  # AdaC1 hardly responds to the costs, as Yin et al. found
    assert (answers[y == "fraud"] == costly).mean() > least_recall


@pytest.mark.parametrize("name", [n for n, m in METHODS.items() if m.rule is not Rule.BLIND and n not in ERRATIC])
def test_opposite_matrices_move_the_decisions_the_right_way(name):
    eager, reluctant = ((light(name, c).fit(X, y).predict(NEW) == "fraud").mean() for c in (two(1000, 1), two(1, 1000)))
    assert eager > reluctant + 0.02


@every_method
def test_cents_decide_like_euros(name):
    euros, cents = (light(name, costs).fit(X, y).predict(NEW) for costs in (two(0.7, 0.1), two(70, 10)))
    assert (euros == cents).all()


@every_method
def test_a_million_to_one_stays_finite(name):
    model = light(name, two(1e6, 1), **{"max_new_rows": 5000} if name == "smote" else {}).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(NEW).sum(axis=1), 1)
    assert np.isfinite(getattr(model, "estimator_weights_", 0)).all()


@every_method
def test_rows_without_weight_are_as_if_absent(name):
    weight = np.random.default_rng(0).integers(0, 3, len(y))
    flipped = y.where(weight > 0, y[::-1].to_numpy())
    with_them = light(name, COSTS).fit(X, flipped, weight)
    without = light(name, COSTS).fit(X[weight > 0], y[weight > 0], weight[weight > 0])
    assert (with_them.predict_proba(NEW) == without.predict_proba(NEW)).all()


@pytest.mark.parametrize("name", [name for name in METHODS if name not in ERRATIC])
def test_weights_follow_their_rows(name):
    """Each point has both labels, and only the weights tell which is true."""
    x = np.tile(np.linspace(-1, 1, 120), 2)[:, None]
    labels = np.repeat(["a", "b"], 120)
    truth = np.where(x[:, 0] > 0.2, "b", "a")
    model = light(name).fit(x, labels, np.where(labels == truth, 1, 1e-3))
    assert model.score(x, truth) > (0.55 if name == "constant" else 0.85)


@every_method
def test_a_saved_model_predicts_the_same_with_per_row_costs_and_a_dropped_column(name):
    costs = {"legit": {"fraud": 100, "legit": -1}, "fraud": {"legit": "0.75 * amount", "fraud": 10}}
    model = light(name, costs, drop=["amount"]).fit(X, y)
    save(model, "model")
    shuffled = NEW.iloc[:, ::-1].assign(extra=1, channel=NEW.channel.replace("shop", "never seen"))
    for method in ("predict", "predict_proba", "expected_costs"):
        assert (getattr(load("model"), method)(shuffled) == getattr(model, method)(shuffled)).all()
    assert load("model").get_params() == model.get_params()
    assert (model.predict_proba(NEW.assign(amount=5)) == model.predict_proba(NEW)).all()
    assert model.predict(NEW.iloc[:0]).shape == (0,)


@every_method
def test_new_costs_equal_a_refit_or_say_that_they_need_one(name):
    model, other = light(name, COSTS).fit(X, y), two(1, 3)
    assert (model.predict(NEW, costs=two(500, 100)) == model.predict(NEW)).all()
    if METHODS[name].rule is Rule.TRAINED:
        with pytest.raises(MisclassError, match="needs a refit"):
            model.predict(NEW, costs=other)
    else:
        assert (model.predict(NEW, costs=other) == light(name, other).fit(X, y).predict(NEW)).all()


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if not method.two_classes_only])
def test_text_columns_alone_and_a_class_of_one_row(name):
    table = pd.DataFrame({"colour": ["red"] * 30 + ["blue"] * 20 + ["green"], "note": None})
    labels = np.array(["a"] * 30 + ["b"] * 20 + ["c"])
    model = light(name).fit(table, labels)
    assert model.predict_proba(table).shape == (51, 3)
    assert model.score(table, labels) > (0.3 if name in ("constant", "under-sampling") else 0.9)


VALIDATING = {
    "auto": light("auto"),
    "adamec": light("adamec"),
    "adac2": light("adac2", negative_cost="cv"),
    "a user's estimator": light("min-risk-gbdt", estimator=GaussianNB()),
    "ours in a pipeline": light("min-risk-gbdt", estimator=make_pipeline(light("adamec")), calibration=None),
    "ours in metacost": light("metacost", estimator=light("adamec")),
    "ours in boosting": light("adaboost", estimator=light("adamec"), n_estimators=2),
}


@pytest.mark.parametrize("name", VALIDATING)
@pytest.mark.parametrize("role", ["groups", "time"])
def test_groups_and_time_hold_in_every_inner_validation(name, role, monkeypatch):
    """The first column is the customer's number, which is also the time, so that each split shows what it parts."""
    parted = []
    make_splits = Rows.splits

    def spy(rows, count, rng):
        splits = make_splits(rows, count, rng)
        parted.extend((rows.x[train, 0], rows.x[test, 0]) for train, test in splits)
        return splits

    monkeypatch.setattr(Rows, "splits", spy)
    customer = np.random.default_rng(0).permutation(200) // 4
    weight = np.arange(200) % 7 > 0
    clone(VALIDATING[name]).fit(np.column_stack([customer, X.risk]), y, weight, **{role: customer})
    assert parted
    for train, test in parted:
        assert not set(train) & set(test)
        assert role == "groups" or train.max() < test.min()


@every_method
def test_an_early_period_with_one_class_is_no_obstacle(name):
    time = np.where(np.arange(200) < 120, y == "fraud", 2) + np.arange(200) / 1000
    probabilities = light(name, COSTS).fit(X, y, time=time).predict_proba(NEW)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_a_batch_gives_what_single_fits_give():
    training, batch = training_data(X, y), [light(name, COSTS) for name in METHODS]
    fit_many([(model, training) for model in batch])
    for name, model in zip(METHODS, batch, strict=True):
        assert (model.predict_proba(NEW) == light(name, COSTS).fit(X, y).predict_proba(NEW)).all(), name


@pytest.mark.parametrize("name", ["over-sampling", "threshold-moving", "soft-ensemble", "adac2", "rescale"])
def test_methods_that_need_positive_costs_say_so(name):
    with pytest.raises(MisclassError, match="needs a positive cost"):
        light(name, two(5, 0)).fit(X, y)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: make_classifier("smot"), "did you mean 'smote'"),
        (lambda: make_classifier("bp", epoch=3), "did you mean 'epochs'"),
        (lambda: make_classifier("bp", epochs=0).fit(X, y), "epochs must be"),
        (lambda: make_classifier("auto", effort="huge").fit(X, y), "Unknown effort"),
        (lambda: make_classifier("bp").fit(sparse.eye(4).tocsr(), [0, 1, 0, 1]), "Sparse input"),
        (lambda: make_classifier("bp").fit(X, y[:5]), "one label for each row"),
        (lambda: make_classifier("bp").fit(X.assign(risk=np.inf), y), "'risk' holds infinity"),
        (lambda: make_classifier("bp", COSTS).fit(*three_classes()), "classes that the costs lack"),
        (lambda: make_classifier("bp").fit([[1], [2], [3]], [np.nan, "a", "b"]), "y contains NaN"),
        (lambda: make_classifier("bp", COSTS).fit(X, (y == "fraud").astype(int)), "number the classes before"),
        (lambda: make_classifier("bp").predict(X), "not fitted"),
        (lambda: make_classifier("bp").fit(X, y).predict(X.drop(columns="age")), "no column 'age'"),
        (
            lambda: make_classifier("bp").fit(X, y).predict(X.assign(age="old")),
            r"'age' has 200 values .*\(such as 'old'\)",
        ),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(MisclassError, match=message):
        attempt()


def test_every_method_is_listed():
    assert [line.split()[0] for line in succeeds("methods").out.splitlines()] == list(all_methods())


def test_columns_are_matched_by_name_even_when_the_names_are_numbers():
    table = X[["risk", "age", "amount"]].set_axis([2024, "age", 0], axis=1)
    model = light("min-risk-logistic", drop=0).set_params(random_state=-1).fit(table, y)
    assert (model.predict_proba(table[["age", 2024]]) == model.predict_proba(table)).all()


def test_arrow_decimals_periods_and_zoned_times_are_ordered_values():
    import pyarrow as pa

    table = pd.DataFrame({"price": X.risk.astype(pd.ArrowDtype(pa.decimal128(9, 3))), "month": X.day.dt.to_period("M")})
    table["when"] = [day.tz_localize(zone) for day, zone in zip(X.day, ["UTC", "CET"] * 100, strict=True)]
    assert [column.kind for column in light("bp").fit(table, y).encoder_.columns] == ["numeric", "date", "date"]
    assert (misclass.CostSMOTE(costs=COSTS).fit_resample(table.iloc[:, 1:], y)[0].dtypes == table.dtypes[1:]).all()
