"""Today's rule declines anyone with a late payment, so no such applicant has an outcome."""

import io

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate, load
from tests.helpers import succeeds
from tests.loans import ACTION_COSTS, loans, paid

QUICK = {"methods": "min-risk-logistic", "folds": 3, "repeats": 1, "effort": "low", "jobs": 1}


def applicants(n_rows, seed):
    X, y = loans(n_rows, seed)
    rng = np.random.default_rng([seed, 7])
    is_late = rng.random(n_rows) < 0.2
    X = X.assign(late=is_late * rng.integers(1, 4, n_rows), today=np.where(is_late, "decline", "approve"))
    return X, y.mask(is_late & (rng.random(n_rows) < 0.6), "bad")


PAST, PAST_OUTCOMES = applicants(4000, 0)
APPROVED = PAST.today == "approve"
SEEN = PAST_OUTCOMES.where(APPROVED)
NEW, NEW_OUTCOMES = applicants(20_000, 1)
DECLINED_TODAY = (NEW.today == "decline").to_numpy()


@pytest.fixture(scope="module")
def result():
    return compare(PAST, SEEN, ACTION_COSTS, baseline="today", limits="review=10%", **QUICK)


def test_todays_declines_stay_declined_and_raise_no_doubt(result):
    assert set(result.model.predict(NEW)[DECLINED_TODAY]) == {"decline"}
    assert (result.summary["doubts"], result.summary["worth_using"]) == ([], True)


def test_the_saving_is_per_row_of_the_whole_table(result):
    saved = paid(NEW, NEW_OUTCOMES, NEW.today) - paid(NEW, NEW_OUTCOMES, result.model.predict(NEW))
    low, high = result.summary["saving"]["interval"]
    assert low < saved.mean() < high
    today_pays = paid(PAST[APPROVED], SEEN[APPROVED], PAST.today[APPROVED]).mean()
    assert result.summary["saving"]["per_row"] == pytest.approx(APPROVED.mean() * (today_pays - result.winner_cost))


def test_the_actions_and_the_limit_are_for_all_rows(result):
    shares = pd.Series(result.model.predict(NEW)).value_counts(normalize=True).to_dict()
    assert result.summary["actions"] == pytest.approx(shares, abs=0.03)
    assert shares["review"] == pytest.approx(0.1, abs=0.012)  # a tenth of the open rows would be 0.08


def test_an_exact_limit_counts_the_kept_rows(result):
    room = DECLINED_TODAY[:1000].sum() + 5
    assert (result.model.decide(NEW[:1000], limits=f"decline={room}").prediction == "decline").sum() == room
    with pytest.raises(MisclassError, match="already exceed the limit"):
        result.model.decide(NEW[:1000], limits="decline=5")


def test_a_saved_model_keeps_them_in_a_file_and_alone_and_says_why(result):
    result.save("out")
    NEW[:50].to_csv("new.csv", index=False)
    answers = pd.read_csv(io.StringIO(succeeds("predict", "out", "new.csv", "--reasons", 1).out))
    assert list(answers.prediction) == [load("out").predict(NEW[row : row + 1])[0] for row in range(50)]
    assert list(answers.reason_1 == "today's rule") == list(DECLINED_TODAY[:50])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (NEW[:5].drop(columns="today"), "no column 'today'"),
        (NEW[:5].assign(today=None), "'today' is missing in 5 rows"),
        (NEW[:5].assign(today="declnie"), "did you mean 'decline'"),
    ],
)
def test_new_rows_need_todays_action(result, rows, message):
    with pytest.raises(MisclassError, match=message):
        result.model.predict(rows)


def test_evaluate_judges_the_rows_that_the_model_decides(result):
    summary = evaluate(result.model, NEW, NEW_OUTCOMES.mask(DECLINED_TODAY)).summary
    costs = paid(NEW, NEW_OUTCOMES, result.model.predict(NEW))
    assert (summary["verdict"], summary["warnings"]) == ("keep", [])
    assert summary["cost"] == pytest.approx(costs[~DECLINED_TODAY].mean())


def test_an_export_of_the_approved_is_treated_alike_until_the_user_says_otherwise():
    table, outcomes = PAST[APPROVED].drop(columns="today"), SEEN[APPROVED]
    restricted = compare(table, outcomes, ACTION_COSTS, baseline=PAST.today[APPROVED], **QUICK).model
    assert set(restricted.predict(NEW)[DECLINED_TODAY]) == {"decline"}

    lifted = compare(table, outcomes, ACTION_COSTS, baseline=PAST.today[APPROVED], accept="hidden_outcomes", **QUICK)
    assert "approve" in lifted.model.predict(NEW.drop(columns="today"))[DECLINED_TODAY]
    assert lifted.summary["risks"][0].startswith("A doubt was accepted")


def test_without_todays_action_it_is_a_doubt():
    [doubt] = compare(PAST.drop(columns="today"), SEEN, ACTION_COSTS, **QUICK).summary["doubts"]
    assert (doubt["kind"], doubt["column"]) == ("hidden_outcomes", "late")


def test_the_old_rule_is_learned_from_the_actions_taken():
    compare(PAST, SEEN, ACTION_COSTS, taken="today", out="out", **QUICK)
    assert set(load("out").predict(NEW.drop(columns="today"))[DECLINED_TODAY]) == {"decline"}


def test_rows_that_were_declined_against_the_rule_are_made_up_for_by_their_like():
    """Officers also declined most of the riskier applicants whom the rule passes."""
    rng = np.random.default_rng(3)
    taken = PAST.today.mask((PAST.risk > 0.5) & (rng.random(len(PAST)) < 0.7), "decline")
    outcomes = PAST_OUTCOMES.where(taken == "approve")
    result = compare(PAST.assign(taken=taken), outcomes, ACTION_COSTS, baseline="today", taken="taken", **QUICK)
    true_share = (PAST_OUTCOMES[APPROVED] == "bad").mean()
    assert (outcomes.dropna() == "bad").mean() < 0.7 * true_share
    assert result.summary["class_shares"]["bad"] == pytest.approx(true_share, rel=0.2)
    assert "everything that drove the old decisions" in " ".join(result.summary["risks"])


def test_a_kept_row_gets_no_figures(result):
    decisions = result.model.decide(NEW.head(200)).drop(columns="prediction")
    assert decisions.isna().all(axis=1).tolist() == DECLINED_TODAY[:200].tolist()


OVERRULED = APPROVED | ((PAST_OUTCOMES == "good") & (PAST.index % 10 == 0))


@pytest.mark.parametrize(
    ("table", "outcomes", "role", "sign"),
    [
        (PAST, SEEN.fillna("good"), "baseline", "may be made up"),
        (PAST[OVERRULED], PAST_OUTCOMES[OVERRULED], "baseline", "overruled"),
        (PAST.drop(columns="late"), SEEN, "taken", "No column tells which rows got 'decline'"),
    ],
)
def test_declines_that_the_table_misrepresents_raise_a_doubt(table, outcomes, role, sign):
    [doubt] = compare(table, outcomes, ACTION_COSTS, **{role: "today"}, **QUICK).summary["doubts"]
    assert doubt["kind"] == "hidden_outcomes"
    assert sign in doubt["text"]


def test_declines_with_their_real_outcomes_raise_none():
    assert compare(PAST, PAST_OUTCOMES, ACTION_COSTS, baseline="today", **QUICK).summary["doubts"] == []


def test_a_limit_that_the_kept_rows_break_is_named():
    result = compare(PAST, SEEN, ACTION_COSTS, baseline="today", limits="decline=10%", **QUICK)
    assert "cannot be met" in result.summary["warnings"][0]


def test_evaluate_takes_todays_actions_as_compare_did():
    model = compare(PAST.drop(columns="today"), SEEN, ACTION_COSTS, baseline=PAST.today.to_numpy(), **QUICK).model
    new, outcomes = applicants(2000, 2)
    evaluation = evaluate(model, new.drop(columns="today"), outcomes, baseline=new.today.to_numpy())
    assert evaluation.summary["rows"] == (new.today == "approve").sum()


def test_a_rule_that_wins_by_breaking_a_limit_is_not_simply_kept():
    X, y = loans(1500, 0)
    free_review = {actual: row | {"review": 0} for actual, row in ACTION_COSTS.items()}
    today = np.where(X.index % 50, "review", np.where(y == "bad", "decline", "approve"))
    result = compare(X, y, free_review, baseline=today, limits="review=5%", **QUICK)
    assert result.findings[0].startswith("Check the limits.")
    assert "98" in result.findings[0]


def test_rows_that_an_earlier_model_always_declined_stay_declined_beside_the_baselines():
    past, new = (X.assign(sector=np.resize(["shop", "farm", "crypto", "shop"], len(X))) for X in (PAST, NEW[:2000]))
    taken = past.today.mask(past.sector == "crypto", "decline")
    options = {"baseline": "today", "taken": "taken", "out": "out", **QUICK}
    result = compare(past.assign(taken=taken), SEEN.where(taken == "approve"), ACTION_COSTS, **options)

    is_kept = load("out").decide(new).expected_cost.isna()
    assert list(is_kept) == list((new.sector == "crypto") | (new.today == "decline"))
    assert result.summary["kept_actions"] == pytest.approx({"decline": (taken == "decline").mean()})
