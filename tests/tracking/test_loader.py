import numpy as np
import pandas as pd
import pytest
from mlflow.exceptions import MlflowException

from misclass import save
from misclass.tracking.loader import _load_pyfunc
from tests.helpers import COSTS, light, payments
from tests.loans import ACTION_COSTS, loans

COLUMNS = {"risk": [0.5, None], "channel": [None, "web"]}


@pytest.fixture
def model():
    X, y = payments()
    fitted = light("min-risk-logistic", COSTS).fit(X[list(COLUMNS)], y)
    save(fitted, "model")
    return fitted


def as_mlflow_parses(**request):
    from mlflow.pyfunc.scoring_server import infer_and_parse_data

    return infer_and_parse_data(request)


@pytest.mark.parametrize(
    "body",
    [
        {"inputs": COLUMNS},
        {"inputs": [{"risk": 0.5, "channel": None}, {"risk": None, "channel": "web"}]},
        {"instances": [{"risk": 0.5, "channel": None}, {"risk": None, "channel": "web"}]},
        {"inputs": [{"RISK": 0.5, "channel": None}, {"risk": None, "Channel": "web"}]},
        {"dataframe_records": [{"RISK": 0.5, "channel": None}, {"risk": None, "Channel": "web"}]},
    ],
)
def test_columns_and_records_with_gaps_are_read_as_a_table(model, body):
    answers = _load_pyfunc("model").predict(as_mlflow_parses(**body))
    np.testing.assert_allclose(answers.probability_fraud, model.predict_proba(pd.DataFrame(COLUMNS))[:, 0])


def test_instances_that_mlflow_has_merged_into_one_row_are_refused(model):
    rows = [{"risk": 0.5, "channel": "web"}, {"RISK": 2, "CHANNEL": "shop"}]
    with pytest.raises(MlflowException, match="'risk' twice"):
        _load_pyfunc("model").predict(as_mlflow_parses(instances=rows))


def test_columns_of_unequal_length_are_the_clients_mistake(model):
    with pytest.raises(MlflowException, match="not a table") as caught:
        _load_pyfunc("model").predict({"risk": [1, 2], "channel": ["web"]})
    assert caught.value.get_http_status_code() == 400


def test_a_served_row_gets_its_action_at_the_stored_price_and_base_rates():
    X, y = loans(2000)
    model = light("min-risk-logistic", ACTION_COSTS, limits="review=5%", base_rates={"bad": 0.03}).fit(X, y)
    save(model, "model")
    expected = model.decide(X.head(80))
    served = _load_pyfunc("model")
    alone = pd.concat([served.predict(as_mlflow_parses(inputs=[row])) for row in X.head(80).to_dict("records")])
    pd.testing.assert_frame_equal(alone.reset_index(drop=True), expected)
    assert "review" in set(expected.prediction)
    assert (expected.gain < 0).any()
