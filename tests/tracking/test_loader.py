import numpy as np
import pandas as pd
import pytest

from misclass import save
from misclass.tracking.loader import _load_pyfunc
from tests.helpers import COSTS, light, payments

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
    ],
)
def test_columns_and_records_with_gaps_are_read_as_a_table(model, body):
    answers = _load_pyfunc("model").predict(as_mlflow_parses(**body))
    np.testing.assert_allclose(answers.probability_fraud, model.predict_proba(pd.DataFrame(COLUMNS))[:, 0])


def test_columns_of_unequal_length_are_the_clients_mistake(model):
    from mlflow.exceptions import MlflowException

    with pytest.raises(MlflowException, match="not a table") as caught:
        _load_pyfunc("model").predict({"risk": [1, 2], "channel": ["web"]})
    assert caught.value.get_http_status_code() == 400
