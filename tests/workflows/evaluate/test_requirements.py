import numpy as np
import pytest

from misclass import evaluate
from tests.helpers import light
from tests.loans import ACTION_COSTS, loans

X, y = loans(1500, seed=1)


@pytest.fixture(scope="module")
def model():
    required = ["share(approve)>=70%", "precision(good:approve)>=90%"]
    return light("min-risk-logistic", ACTION_COSTS, require=required, effort="low").fit(*loans(1500))


def test_each_requirement_is_given_for_the_model_and_for_the_actions_taken(model):
    own = model.predict(X)
    taken = np.where(X.index % 2, own, "review")
    result = evaluate(model, X, y, taken=taken)
    share, precision = result.summary["requirements"]
    assert [share["reached"], share["taken"]] == pytest.approx([(own == "approve").mean(), (taken == "approve").mean()])
    assert precision["reached"] == pytest.approx((y[own == "approve"] == "good").mean())
    assert not share["missed"]
    assert any(
        warning.startswith("The actions taken miss the requirement share") for warning in result.summary["warnings"]
    )


def test_without_labels_only_a_share_is_known_and_a_miss_is_a_warning(model):
    result = evaluate(model, X.assign(risk=X.risk + 1))
    share, precision = result.summary["requirements"]
    assert (share["missed"], precision["reached"]) == (True, None)
    assert any(warning.startswith("The model misses the requirement share") for warning in result.summary["warnings"])
    assert "Requirement precision(good:approve)>=90%: these rows cannot show it." in repr(result)
