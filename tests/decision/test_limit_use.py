import warnings

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassWarning, save
from misclass.decision.limit_use import LimitUse
from misclass.decision.limits import Limit
from misclass.io.formats import chunks
from tests.helpers import light, succeeds
from tests.loans import ACTION_COSTS, ACTIONS, loans

NEW = loans(2000, seed=1)[0]
RISKIER = NEW.assign(risk=NEW.risk + 1)
SHARE, BUDGET = "decline=2%", "decline=4000/1000:0.1 * amount"


@pytest.fixture(scope="module", params=[SHARE, BUDGET])
def model(request):
    return light("min-risk-logistic", ACTION_COSTS, effort="low", limits=request.param).fit(*loans(4000))


@pytest.mark.parametrize("method", ["decide", "predict"])
def test_a_batch_that_exceeds_a_stored_limit_is_warned_of(model, method):
    with pytest.warns(MisclassWarning, match="A limit is exceeded: 'decline'.* give decide limits="):
        getattr(model, method)(RISKIER)


def test_rows_like_the_training_rows_and_an_exact_limit_get_no_warning(model):
    with warnings.catch_warnings(action="error"):
        model.decide(NEW)
        model.decide(RISKIER, limits=model.limits)


def test_an_action_is_named_as_in_the_costs(model):
    use = LimitUse(model.policy_.adapted(limits="REVIEW=2%")).add(np.zeros(len(NEW), int), NEW)
    assert use.notes()[-1].startswith("'review' goes to")


def test_the_command_says_what_the_whole_file_used(model, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 2000)
    save(model, "model")
    RISKIER.to_csv("new.csv", index=False)
    said = succeeds("predict", "model", "new.csv", "--out", "p.csv").err

    declined = RISKIER[pd.read_csv("p.csv").prediction == "decline"]
    used = f"goes to {len(declined)} rows" if model.limits == SHARE else f"spends {0.1 * declined.amount.sum():,.2f}"
    assert f"Warning: A limit is exceeded: 'decline' {used}" in said
    assert f"give misclass predict --limit '{model.limits}'" in said.replace(SHARE, f"'{SHARE}'")


@pytest.mark.parametrize("n_rows", [10, 100, 1000])
def test_chance_alone_seldom_gives_a_warning_even_if_a_few_spends_are_large(model, n_rows):
    rng = np.random.default_rng(0)
    limit = Limit("decline", budget=0.05 * np.exp(0.5), spend="amount", per=1)  # 5% of the rows, at the mean spend
    policy = model.policy_.priced([limit], model.pricing_rows_)

    def is_warned_of():
        actions = np.where(rng.random(n_rows) < 0.05, ACTIONS.index("decline"), 0)
        return bool(LimitUse(policy).add(actions, pd.DataFrame({"amount": rng.lognormal(size=n_rows)})).warnings())

    assert sum(is_warned_of() for _ in range(200)) <= 2
