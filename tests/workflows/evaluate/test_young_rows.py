import numpy as np
import pandas as pd
import pytest

from misclass import evaluate, make_classifier
from tests.loans import loans
from tests.workflows.evaluate.test_evaluate import with_promise

COSTS = {"good": {"bad": 1}, "bad": {"good": 8}}
pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")


def dated_loans(seed, start):
    rows, outcomes = loans(4000, seed)
    return rows.assign(applied=pd.Timestamp(start) + pd.to_timedelta(rows.index * 360 // 4000, unit="D")), outcomes


X, y = dated_loans(1, "2025-01-01")
IS_YOUNG = X.index >= 2400
DOWNTURN = y.mask(np.random.default_rng(0).random(len(y)) < 0.025, "bad")
SO_FAR = {
    "good until they default": DOWNTURN.mask(IS_YOUNG, "good"),
    "some are still open": y.mask(IS_YOUNG & (X.index % 2 == 0)),
}


@pytest.fixture(scope="module")
def model():
    fitted = make_classifier("min-risk-logistic", costs=COSTS, effort="low", random_state=0)
    fitted.fit(*dated_loans(0, "2024-01-01"))
    return with_promise(fitted, evaluate(fitted, X, y).summary["cost"])


@pytest.mark.parametrize("time", ["applied", None])
@pytest.mark.parametrize("outcomes", SO_FAR)
def test_young_outcomes_are_no_reason_to_keep_a_model(model, outcomes, time):
    summary = evaluate(model, X, SO_FAR[outcomes], time=time).summary
    assert summary["verdict"] == "unknown"
    assert "too young" in summary["reasons"][0]
    assert "matures" in summary["steps"][0]


def test_the_rows_that_are_old_enough_show_the_downturn(model):
    assert evaluate(model, X, SO_FAR["good until they default"], time="applied", matures="5mo").verdict == "retrain"


@pytest.mark.parametrize("time", ["applied", None])
def test_rows_that_all_wait_for_their_outcomes_do_not_stop_the_verdict(model, time):
    assert evaluate(model, X, y.mask(IS_YOUNG), time=time).verdict == "keep"


@pytest.mark.parametrize(("matures", "verdict"), [(None, "unknown"), ("0d", "keep")])
def test_rows_without_a_time_count_as_final_only_on_the_users_word(model, matures, verdict):
    slow = with_promise(model, model.promise_.cost)
    slow.matures_ = "4mo"
    assert evaluate(slow, X, y, matures=matures).verdict == verdict
