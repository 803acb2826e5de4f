import io
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
import shap
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from misclass import Limit, MinimumRiskClassifier, MisclassError, load, make_classifier, save
from misclass.estimators.query import assess, replacer_for
from misclass.estimators.registry import METHODS
from misclass.explain import reasons
from tests import helpers
from tests.causes import COSTS, applications

X, y = applications(4000)
HARMLESS = {
    "noise": 0.1,
    "late_payments": 1,
    "colour": "red",
    "region": "north",
    "new_customer": False,
    "online": False,
    "amount": 700,
}


@pytest.fixture(scope="module")
def model():
    return make_classifier("min-risk-gbdt", COSTS, 0, drop="amount", effort="low").fit(X, y)


def application(**changes):
    return pd.DataFrame([HARMLESS | changes])


def columns_named(decisions):
    return [reason.split()[0] for reason in decisions.filter(like="reason_").iloc[0] if reason]


def parts_of(model, rows):
    policy = model.policy_
    assessment = assess(model, rows, policy)
    replacer = replacer_for(model, assessment.frame, policy)
    return reasons.contributions(partial(assess, model), replacer, assessment, policy.settle(assessment.stakes), policy)


@pytest.mark.parametrize(
    ("changes", "causes"),
    [
        ({"late_payments": 4, "noise": 3.0}, {"late_payments"}),
        ({"region": "east"}, {"region"}),
        ({"new_customer": True, "online": True}, {"new_customer", "online"}),
        ({"amount": 50_000}, {"amount"}),
    ],
)
def test_the_first_reasons_are_the_true_causes(model, changes, causes):
    decisions = model.decide(application(**changes), reasons=len(causes))
    assert decisions.prediction.item() == "decline"
    assert set(columns_named(decisions)) == causes


def test_noise_is_seldom_the_first_reason(model):
    first = model.decide(applications(300, seed=1)[0], reasons=1).reason_1
    assert first.str.match("noise|colour").mean() < 0.03


def test_reasons_follow_the_other_columns_and_are_empty_once_nothing_speaks_for_the_action(model):
    row = application(late_payments=4)
    plain = model.decide(row)

    decisions = model.decide(row, reasons=9)

    assert list(decisions) == [*plain, *(f"reason_{rank}" for rank in range(1, 10))]
    assert re.fullmatch(r"late_payments = 4 \(\+[\d.]+\)", decisions.reason_1.item())
    assert not {"region", "online", "new_customer"} & set(columns_named(decisions))
    assert decisions.reason_9.item() == ""


def test_the_parts_are_near_the_exact_shapley_values_of_shap():
    numbers = X.drop(columns="colour").assign(region=X.region == "east").astype(float)
    model = make_classifier("min-risk-gbdt", COSTS, 0, effort="low").fit(numbers, y)
    rows = numbers.tail(40)

    def gain_of_declining(values):
        return model.expected_costs(pd.DataFrame(values, columns=numbers.columns)) @ [1, -1]

    exact = shap.KernelExplainer(gain_of_declining, numbers.head(100)).shap_values(rows, silent=True)
    exact *= np.where(model.predict(rows) == "decline", 1, -1)[:, None]

    parts = parts_of(model, rows).values
    assert np.corrcoef(parts.ravel(), exact.ravel())[0, 1] > 0.9
    assert np.abs(parts).sum() == pytest.approx(np.abs(exact).sum(), rel=0.25)


def test_a_row_has_the_same_reasons_alone_in_a_batch_and_in_any_block(model, monkeypatch):
    rows = X.head(12).astype({"region": "category"})
    together = model.decide(rows, reasons=3).filter(like="reason_")

    monkeypatch.setattr(reasons, "_BLOCK_CELLS", 100)
    for number in (0, 11):
        alone = model.decide(X.iloc[[number]].astype({"region": "category"}), reasons=3)
        pd.testing.assert_frame_equal(alone.filter(like="reason_"), together.iloc[[number]])


def test_a_forced_action_has_the_reasons_that_speak_for_it(model):
    row = application(late_payments=4, amount=400)
    decisions = model.decide(row, limits=[Limit("decline", count=0)], reasons=3)
    assert decisions.gain.item() < 0
    assert "amount" in columns_named(decisions)
    assert "late_payments" not in columns_named(decisions)


PROPORTIONAL = {"good": {"approve": 0, "decline": "0.1 * amount"}, "bad": {"approve": "0.4 * amount", "decline": 0}}


def share_with_amount_as_a_reason(costs, labels=y, limits=None, **params):
    model = make_classifier("min-risk-logistic", costs, 0, effort="low", **params).fit(X, labels)
    rows = X.head(200).assign(amount=lambda rows: rows.amount.mask(rows.index == 0, 0))
    texts = model.decide(rows, limits=limits, reasons=3).filter(like="reason_")
    return texts.map(lambda text: text.startswith("amount")).any(axis=1).mean()


def test_a_column_that_only_scales_the_costs_is_no_reason():
    assert share_with_amount_as_a_reason(PROPORTIONAL, drop="amount") == 0


def test_nor_is_it_when_it_is_learned_from_and_says_nothing_of_the_class():
    assert share_with_amount_as_a_reason(PROPORTIONAL) < 0.02


def test_it_is_a_reason_where_it_also_moves_the_risk():
    assert share_with_amount_as_a_reason(PROPORTIONAL, labels=y.mask(X.amount > 1000, "bad")) > 0.3


def test_it_is_a_reason_where_it_decides_who_gets_a_scarce_action():
    assert share_with_amount_as_a_reason(PROPORTIONAL, limits=[Limit("decline", share=0.05)], drop="amount") > 0.1


def test_a_column_that_moves_the_break_even_risk_is_a_reason_beside_one_that_scales():
    costs = {"good": {"approve": 0, "decline": "margin * amount"}, "bad": {"approve": "0.4 * amount", "decline": 0}}
    table = X.assign(margin=np.linspace(0.05, 0.3, len(X)))
    model = make_classifier("min-risk-logistic", costs, 0, effort="low", drop=["amount", "margin"]).fit(table, y)
    named = columns_named(model.decide(application(late_payments=2, amount=50_000, margin=0.001), reasons=8))
    assert "margin" in named
    assert "amount" not in named


def test_a_row_s_costs_are_no_reason_for_a_model_that_ignores_them():
    costs = {"good": {"bad": 100}, "bad": {"good": "0.4 * amount"}}
    blind = make_classifier("cost-blind", costs, 0, drop="amount").fit(X, y)
    assert columns_named(blind.decide(application(late_payments=4, amount=50_000), reasons=1)) == ["late_payments"]


@pytest.mark.parametrize("name", METHODS)
def test_every_method_gives_reasons_and_the_same_once_saved(name):
    payments, labels = helpers.payments(signal=3)
    model = helpers.light(name, helpers.COSTS).fit(payments, labels)
    save(model, "model")
    row = payments.head(1).assign(risk=4.0)

    decisions = model.decide(row, reasons=2)

    assert columns_named(decisions)[:1] == ([] if name == "constant" else ["risk"])
    pd.testing.assert_frame_equal(load("model").decide(row, reasons=2), decisions)


def test_a_pipeline_that_reads_the_table_itself_gives_reasons():
    columns = make_column_transformer(
        (OneHotEncoder(), ["region", "colour", "new_customer", "online"]), remainder="passthrough"
    )
    pipeline = make_pipeline(columns, LogisticRegression())
    model = MinimumRiskClassifier(pipeline, costs=COSTS, drop="amount").fit(X, y)
    assert columns_named(model.decide(application(region="east"), reasons=1)) == ["region"]


def test_the_command_writes_the_reasons_of_decide(model):
    save(model, "model")
    X.head(20).to_csv("rows.csv", index=False)

    outcome = helpers.cli("predict", "model", "rows.csv", "--reasons", "2")

    written = pd.read_csv(io.StringIO(outcome.out), keep_default_na=False)
    pd.testing.assert_frame_equal(
        written.filter(like="reason_"), model.decide(X.head(20), reasons=2).filter(like="reason_")
    )


@pytest.mark.parametrize("count", [-1, 1.5, "3", None, 101])
def test_a_senseless_number_of_reasons_is_refused(model, count):
    with pytest.raises(MisclassError, match="reasons must be a whole number"):
        model.decide(application(), reasons=count)


def test_a_formula_that_fails_on_a_mix_of_values_is_explained():
    costs = {"good": {"bad": 100}, "bad": {"good": "amount / (limit - amount)"}}
    table = pd.DataFrame({"amount": [1, 2] * 8, "limit": [2, 3] * 8})
    model = make_classifier("min-risk-logistic", costs, 0, effort="low").fit(table, ["good", "bad"] * 8)
    with pytest.raises(MisclassError, match="replaced by typical values"):
        model.decide(table, reasons=1)


def test_shap_explains_the_probabilities():
    numbers = X[["noise", "late_payments"]].astype(float)
    model = make_classifier("min-risk-logistic", random_state=0, effort="low").fit(numbers, y)
    rows = numbers.head(10)

    explained = shap.Explainer(model.predict_proba, numbers.tail(20))(rows)
    by_kernel = shap.KernelExplainer(model.predict_proba, numbers.tail(20))(rows, silent=True)

    for explanation in (explained, by_kernel):
        total = explanation.base_values + explanation.values.sum(axis=1)
        np.testing.assert_allclose(total, model.predict_proba(rows), atol=1e-5)
    assert model.feature_names_in_.tolist() == ["noise", "late_payments"]
