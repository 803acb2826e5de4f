"""A table of 20,000 loans is compared on 2,500, and must give the figures of the whole."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import MisclassError, MisclassWarning, compare, evaluate
from misclass._utils import size_limits
from misclass.io.formats import chunks
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.evaluate.known_rows import find_known_rows
from misclass.workflows.options import CompareOptions
from tests.loans import ACTION_COSTS, loans, paid
from tests.workflows.compare.test_explored_logs import COSTS, applicants, log_of

QUICK = {"methods": "min-risk-logistic", "folds": 2, "effort": "low", "jobs": 1, "max_rows": 2500}


def table_of(n_rows, seed, start):
    X, y = loans(n_rows, seed)
    day = pd.Timestamp(start) + pd.to_timedelta(np.arange(n_rows), "h")
    return X.assign(outcome=y, loan=[f"L{seed}-{row}" for row in range(n_rows)], day=day)


WITH_ROLES, LATER = table_of(20_000, 0, "2020-01-01"), table_of(2000, 1, "2023-01-01")
TABLE = WITH_ROLES.drop(columns=["loan", "day"])
TODAY = np.select([TABLE.risk > 1.3, TABLE.risk > 0], ["decline", "review"], "approve")
BAD_SHARE = (TABLE.outcome == "bad").mean()


def inputs_of(table, costs=ACTION_COSTS, **options):
    return read_inputs(CompareOptions.from_python(table=table, target="outcome", costs=costs, **QUICK | options))


def saved(table, name="loans.csv", **options):
    table.to_csv(name, index=False, **options)
    return name


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    path = saved(TABLE.assign(today=TODAY), tmp_path_factory.mktemp("large") / "loans.csv")
    terms = {"limits": ["review=20%"], "never": "approve if amount > 3900", "audit": "amount"}
    return compare(path, "outcome", ACTION_COSTS, baseline="today", **terms, **QUICK)


def test_the_summary_and_the_notes_say_what_was_sampled(result):
    n_bad = (TABLE.outcome == "bad").sum()
    sample, notes = result.summary["sample"], " ".join(result.summary["notes"])
    assert (sample["table_rows"], sample["rows"], result.summary["rows"]) == (20_000, 2500, 2500)
    assert sample["classes"]["bad"]["table_rows"] == n_bad
    assert "Read 20,000 rows" in notes
    assert "sample of 2,500 of the 20,000 rows" in notes


def test_the_cost_and_the_saving_are_those_of_the_whole_table(result):
    by_model = paid(TABLE, TABLE.outcome, result.model.predict(TABLE)).mean()
    today = paid(TABLE, TABLE.outcome, TODAY).mean()
    board = result.leaderboard.set_index("method")
    assert result.summary["winner_cost"] == pytest.approx(by_model, rel=0.06)
    assert result.summary["winner_interval"][0] < by_model < result.summary["winner_interval"][1]
    assert board.ci_low["current"] < today < board.ci_high["current"]
    assert result.summary["doubts"] == []


def test_shares_limits_and_rules_are_those_of_the_whole_table(result):
    assert result.summary["class_shares"]["bad"] == pytest.approx(BAD_SHARE)
    assert result.summary["current_actions"]["approve"] == pytest.approx(0.5, abs=0.03)
    assert (result.model.predict(TABLE) == "review").mean() == pytest.approx(0.2, abs=0.03)
    assert result.summary["never"][0]["rows"] == pytest.approx((TABLE.amount > 3900).sum(), rel=0.3)


def test_the_page_says_which_numbers_of_rows_are_weighted(result):
    page = result.files()["report.html"].decode()
    assert "of 2,500 unseen rows, weighted" in page
    assert "The rows are weighted, so these are not the numbers that were tested." in page


def test_a_sample_cannot_show_that_todays_rule_keeps_to_a_hard_rule():
    table = TABLE.assign(today="review")
    table.loc[table.index.difference(inputs_of(TABLE).case.data.X.index)[0], "today"] = "approve"
    options = {"baseline": "today", "never": "approve if amount > 0", "accept": "hidden_outcomes"}
    rule = compare(table, "outcome", ACTION_COSTS, **options, **QUICK).summary["rule"]
    assert rule[-1].endswith("binds about 20,000 rows of the table (100%). Today's rule keeps to it in the sample.")


def test_the_probabilities_are_the_true_ones(result):
    stated = result.model.predict_proba(TABLE)[:, list(result.model.classes_).index("bad")]
    assert np.abs(stated - expit(1.5 * TABLE.risk - 3.2)).mean() < 0.01


def test_new_rows_like_the_tables_show_no_drift(result):
    summary = evaluate(result.model, LATER, "outcome").summary
    assert summary["drifted"] == []


def test_each_format_and_a_dataframe_give_the_same_sample(monkeypatch):
    TABLE.astype({"outcome": "category"}).to_parquet("loans.parquet")
    in_memory = inputs_of(TABLE).case.data
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 7000)
    for name in (saved(TABLE), "loans.parquet"):
        data = inputs_of(name).case.data
        assert data.X.index.tolist() == (in_memory.X.index + 1).tolist()
        assert data.X.risk.tolist() == in_memory.X.risk.tolist()
        assert data.weight.tolist() == in_memory.weight.tolist()


def test_a_table_up_to_the_limit_is_read_whole_and_a_longer_one_is_not_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "ROWS", 2500)
    whole = inputs_of(saved(TABLE.head(2500)))
    assert (whole.whole_table, whole.case.data.weight) == (None, None)
    assert inputs_of(saved(TABLE)).n_rows == 20_000


def test_the_users_weights_and_base_rates_still_hold():
    table = TABLE.assign(count=np.where(TABLE.outcome == "bad", 3, 1) * (TABLE.index % 50 > 0))
    weighted = inputs_of(saved(table), weight="count").case
    at_base_rates = inputs_of("loans.csv", weight="count", base_rates={"bad": 0.01}).case
    assert weighted.class_shares[0] == pytest.approx(np.average(table.outcome == "bad", weights=table["count"]), 0.02)
    assert at_base_rates.class_shares[0] == pytest.approx(0.01)


def test_an_error_names_the_row_of_the_file():
    table = TABLE.assign(outcome=TABLE.outcome.mask(TABLE.index == 17_000, "lost"), count=1)
    table.loc[17_000, "count"] = -1
    with pytest.raises(MisclassError, match="first in row 17001"):
        inputs_of(saved(table), None, weight="count")


def test_an_id_is_refused_as_the_target():
    with pytest.raises(MisclassError, match="Too many classes"):
        inputs_of(saved(TABLE.assign(outcome=TABLE.index)))


def test_values_beside_a_file_that_is_sampled_are_refused():
    with pytest.raises(MisclassError, match="each role must be one of its columns"):
        inputs_of(saved(TABLE), weight=np.ones(len(TABLE)))


def test_rows_are_young_by_the_latest_time_of_the_whole_table(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 7000)
    table = WITH_ROLES.assign(outcome=TABLE.outcome.mask(TABLE.index == 5, "good"))
    table.loc[5, "day"] = pd.Timestamp("2022-12-01")
    path = saved(table, date_format="%d/%m/%Y")
    data = inputs_of(path, time="day", matures="1y", drop="loan").case.data
    assert 6 not in inputs_of(path, drop="loan").case.data.X.index
    assert pd.Timestamp("2021-11-25") < data.X.day.max() <= pd.Timestamp("2021-12-01")


@pytest.mark.parametrize(
    ("roles", "is_file"), [({"ids": "loan"}, True), ({"time": "day"}, True), ({}, True), ({}, False)]
)
def test_the_rows_that_were_sampled_away_are_old_too(roles, is_file):
    table = WITH_ROLES[[*TABLE.columns, *roles.values()]]
    model = compare(saved(table) if is_file else table, "outcome", ACTION_COSTS, **roles, **QUICK).model
    grown = pd.concat([WITH_ROLES, LATER], ignore_index=True)[table.columns]
    assert 0.97 * len(LATER) < evaluate(model, grown, "outcome").summary["rows"] <= len(LATER)

    of_challenger = inputs_of(grown, id=roles.get("ids"), time=roles.get("time"), seed=1).case.data
    is_new = ~find_known_rows(model, of_challenger).is_known
    assert np.mean(is_new == (of_challenger.X.index >= len(table))) > 0.99


def test_rows_that_were_too_young_are_new_later():
    model = compare(WITH_ROLES, "outcome", ACTION_COSTS, ids="loan", time="day", matures="100d", **QUICK).model
    assert len(model.seen_ids_) == pytest.approx(20_000 - 100 * 24, abs=50)


def test_a_model_that_cannot_remember_all_rows_says_so_and_remembers_none(monkeypatch):
    monkeypatch.setattr(size_limits, "ROWS", 10_000)
    with pytest.warns(MisclassWarning, match="cannot tell this table's rows from new ones"):
        result = compare(WITH_ROLES.drop(columns="day"), "outcome", ACTION_COSTS, ids="loan", **QUICK)
    assert (result.model.seen_ids_, result.model.fingerprints_) == (None, None)


def test_the_rows_that_keep_todays_action_have_their_share():
    today = np.where(TABLE.risk > 1, "decline", "approve")
    inputs = inputs_of(TABLE.assign(today=today, outcome=TABLE.outcome.mask(today == "decline")), baseline="today")
    assert inputs.past.rule.kept_shares == pytest.approx({"decline": (today == "decline").mean()})
    assert inputs.case.class_shares[0] == pytest.approx((TABLE.outcome[today == "approve"] == "bad").mean())


def test_explored_rows_still_stand_for_the_hidden_ones():
    X, y, usual = applicants(20_000, 0)
    case = inputs_of(log_of(X, y, usual, 0.3), COSTS, taken="taken", propensity="chance").case
    approving = case.ledger.cost(np.zeros(len(case.data), int))
    assert case.class_shares[0] == pytest.approx((y == "bad").mean(), rel=0.15)
    assert approving.low < paid(X, y, ["approve"] * len(X)).mean() < approving.high


def test_a_trial_is_not_sampled_by_its_outcomes():
    trial = TABLE.assign(taken=np.where(TABLE.index % 2, "approve", "decline"), chance=0.5)
    inputs = inputs_of(trial, COSTS, uplift=True, taken="taken", propensity="chance")
    assert (inputs.case.data.weight, inputs.n_rows) == (None, 20_000)
    assert (inputs.case.data.y == "bad").mean() == pytest.approx(BAD_SHARE, abs=0.02)


def test_duplicates_stay_in_one_fold():
    data = inputs_of(pd.concat([TABLE.head(5000)] * 4, ignore_index=True)).case.data
    assert pd.Series(data.groups).groupby(data.X.index % 5000).nunique().max() == 1
