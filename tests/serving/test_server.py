import json

import numpy as np
import pandas as pd
import pytest
import requests

from misclass import make_classifier, save
from misclass.tracking.servers import is_healthy
from tests.helpers import MISCLASS, eventually, free_port, payments, refusal, started

pytestmark = pytest.mark.system


def test_served_answers_equal_local_ones():
    X, y = payments()
    X, y = pd.concat([X.assign(code="7")] * 10), ["fraud"] * 200 + ["legit"] * 1800  # one in ten, whatever the row
    costs = {"legit": {"fraud": 10}, "fraud": {"legit": "amount", "fraud": 10}}
    model, port = make_classifier("min-risk-logistic", costs, 0, drop="amount").fit(X, y), free_port()
    save(model, "my model")
    new = payments(3, seed=1)[0].assign(
        amount=[20, 2000, 0], code=7, age=[1.7, None, 30], channel=["web", None, "drone"]
    )
    records = json.loads(new.to_json(orient="records", date_format="iso"))

    def post(**body):
        return requests.post(f"http://127.0.0.1:{port}/invocations", timeout=30, **body)

    with started(*MISCLASS, "serve", "my model", "--port", port):
        eventually(lambda: is_healthy(f"http://127.0.0.1:{port}/ping"))
        as_csv = post(data=new.to_csv(index=False), headers={"Content-Type": "text/csv"})
        for reply in (post(json={"dataframe_records": records}), post(json={"inputs": records}), as_csv):
            assert reply.ok, reply.text
            served = pd.DataFrame(reply.json()["predictions"])
            assert list(served.prediction) == list(model.predict(new)) == ["legit", "fraud", "legit"]
            np.testing.assert_allclose(served.probability_fraud, model.predict_proba(new)[:, 0])
        alone = post(json={"dataframe_records": records[1:2]}).json()["predictions"][0]
        assert alone["probability_fraud"] == pytest.approx(served.probability_fraud[1])
        refused = post(json={"dataframe_records": [{"amount": 5}]})
        assert (refused.status_code, "no column 'risk'" in refused.text) == (400, True)
        assert f"Port {port} is in use" in refusal("serve", "my model", "--port", port)
