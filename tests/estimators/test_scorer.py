import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV

from misclass import MisclassError, cost_scorer
from tests.helpers import light
from tests.loans import ACTION_COSTS, loans, paid

X, y = loans(1500)


def test_the_score_is_minus_the_mean_cost_at_the_base_rates():
    model = light("min-risk-logistic", ACTION_COSTS).fit(X, y)
    costs = paid(X, y, model.predict(X))
    assert cost_scorer(ACTION_COSTS)(model, X, y) == pytest.approx(-costs.mean())
    at_base_rates = 0.01 * costs[y == "bad"].mean() + 0.99 * costs[y == "good"].mean()
    assert cost_scorer(ACTION_COSTS, {"bad": 0.01})(model, X, y) == pytest.approx(-at_base_rates)


def test_a_search_chooses_by_money_where_accuracy_would_not():
    grid = {"constant": ["good", "bad"]}
    costs = {"good": {"bad": 1}, "bad": {"good": "amount"}}

    def chosen(scoring, **weights):
        search = GridSearchCV(DummyClassifier(strategy="constant"), grid, scoring=scoring)
        return search.fit(X, y, **weights).best_params_["constant"]

    assert (chosen(None), chosen(cost_scorer(costs))) == ("good", "bad")
    assert chosen(cost_scorer(costs), sample_weight=np.where(y == "bad", 1e-6, 1)) == "good"


def test_answers_without_a_cost_are_named():
    with pytest.raises(MisclassError, match="answers 'good', for which there is no cost"):
        cost_scorer(ACTION_COSTS)(DummyClassifier().fit(X, y), X, y)
