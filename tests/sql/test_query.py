"""The exported query is run in SQLite, DuckDB and PostgreSQL, and held to `predict` and to the rules' evaluator."""

import io
from contextlib import redirect_stdout
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.linear_model import LogisticRegression

from misclass import Limit, MinimumRiskClassifier, MisclassError, save, to_sql
from misclass.cli.export import export
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import TodaysRule
from misclass.sql.conditions import forbids_sql
from misclass.sql.dialects import DIALECTS
from misclass.sql.query import columns_of
from tests.cards import applications
from tests.decision.rules.examples import CONDITIONS, PEOPLE, TESTS
from tests.fuzzing import fuzz
from tests.helpers import light, refusal, succeeds, three_classes
from tests.loans import ACTION_COSTS
from tests.sql.databases import opened

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")

X, y, _ = applications(2500)
NEW = applications(300, seed=1)[0]
NEW = NEW.assign(
    home=NEW.home.mask(NEW.index % 5 == 0, np.resize([" RENT", "boat", None, "n/a", "", "Own ", "?"], 300)),
    late=NEW.late.mask(NEW.index % 13 == 0),
    opened=NEW.opened.mask(NEW.index % 17 == 0),
)
COSTS = {"good": {"bad": 1}, "bad": {"good": 5}}
ODD = 'it\'s "x"; DROP TABLE data; --\n\\ é'


def scorecard(costs=COSTS, table=X, labels=y, **params):
    return light("scorecard", costs, **params).fit(table, labels)


def values_on_the_edges():
    model = scorecard()
    rows = NEW.copy()
    for column in model.model_.columns:
        if column.name in ("income", "opened"):
            edges = np.resize(column.bands.edges, len(rows)) - rows.index % 2 * 1e-4
            rows[column.name] = pd.to_datetime(edges * 86400 // 1, unit="s") if column.name == "opened" else edges
    return model, rows


def formulas_limits_and_base_rates():
    limits = ["review=8%", Limit("decline", budget=9000, spend="5 + 0.01 * Amount", per=3000)]
    model = scorecard(ACTION_COSTS, limits=limits, base_rates={"bad": 0.08}, drop="amount")
    assert (model.prices_ > 0).all()
    return model, NEW


def a_price_that_ties_whole_blocks_of_rows():
    return scorecard(table=X[["home", "insured"]], limits="bad=40%"), NEW


def a_limit_of_nothing():
    return scorecard(ACTION_COSTS, limits=[Limit("review", budget=0, spend="max(0, amount - 2000)")]), NEW


def every_function_of_formulas():
    miss = "max(3, amount / 500, 1) + sqrt(amount) / 20 - log(amount) / 3 + exp(-amount) + abs(-noise) ^ 1.5"
    return scorecard({"good": {"bad": "min(1, +amount / 1000)", "good": -0.1}, "bad": {"good": miss}}), NEW


def ties_go_to_the_costliest_class_and_then_by_name():
    costs = {
        "good": {"good": 0, "bad": "late", "b": 0.3, "a": "0.1 + 0.2"},
        "bad": {"good": "5 * late", "b": 0.3, "a": 0.3},
    }
    return scorecard(costs), NEW.fillna({"late": 0})


def gains_and_costs_that_cancel():
    labels = np.where(X.index % 5 == 0, "bad", "good")
    costs = {"good": {"approve": -0.7, "decline": 0}, "bad": {"approve": "2.8 * late", "decline": 0}}
    return scorecard(costs, X[["noise", "late"]], labels, drop="late"), NEW.fillna({"late": 1})


def three_numbered_classes():
    table, labels = three_classes(600)
    table = pd.DataFrame(table, columns=["a", "b", "c"])
    return scorecard(None, table, pd.factorize(labels)[0], base_rates={0: 0.6}), table.head(200)


def truth_values_as_classes_and_numbers_as_categories():
    return scorecard(None, labels=y == "bad", types={"late": "categorical"}, base_rates={True: 0.4}), NEW


def codes_for_missing_values():
    def with_codes(rows):
        coded = rows.index % 4 == 0
        home, opened = rows.home.mask(coded, "Unknown"), rows.opened.mask(coded, pd.Timestamp("1900-01-01 08:00"))
        return rows.assign(income=rows.income.fillna(-999), home=home, opened=opened)

    missing = {"income": [-999], "home": "unknown", "opened": "1900-01-01"}
    return scorecard(table=with_codes(X), missing=missing), with_codes(NEW)


def categories_that_differ_in_case_or_look_missing():
    def respelled(rows):
        home = rows.home.replace({"own": "Rent", "family": "NA", "other, unclear": "Ärger"})
        return rows.assign(home=home.mask(rows.index % 200 == 0, "ärger"))

    return scorecard(table=respelled(X)), respelled(NEW)


def times_with_a_zone():
    def zoned(rows):
        return rows.assign(opened=rows.opened.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))

    return scorecard(table=zoned(X)), zoned(values_on_the_edges()[1])


def names_and_values_stay_text():
    def renamed(rows):
        return rows.assign(home=rows.home.replace("rent", ODD)).rename(columns={"home": ODD, "late": "select"})

    costs = {"good": {ODD: 1, "'": 0}, "bad": {ODD: 0, "'": 5}}
    return scorecard(costs, renamed(X)), renamed(NEW)


def requirements_beside_a_limit_and_rules_on_dropped_columns():
    require = ["recall(bad:decline)>=88%", "precision(good:approve)>=96%", "share(review)>=2%"]
    never = ["approve if opened < 2020-03-01", "review if home = 'family' or insured = true"]
    terms = {"require": require, "never": never, "limits": "review=10%", "base_rates": {"bad": 0.1}}
    model = scorecard(ACTION_COSTS, drop=["opened", "home"], **terms)
    assert model.requirement_prices_[0] > 0
    return model, NEW


def a_share_and_a_precision_that_bind():
    model = scorecard(ACTION_COSTS, require=["share(decline)>=15%", "precision(bad:review)>=12%"])
    assert (model.requirement_prices_ > 0).all()
    return model, NEW


def on_top_of_todays_rule():
    model = scorecard(ACTION_COSTS, X.assign(today="approve"), drop="today")
    model.todays_rule_ = TodaysRule(("approve",), {"decline": 0.2}, "today")
    return model, NEW.assign(today=np.resize(["approve", "Decline", "APPROVE", "review"], len(NEW)))


CASES = [
    cache(case)
    for case in (
        values_on_the_edges,
        formulas_limits_and_base_rates,
        a_price_that_ties_whole_blocks_of_rows,
        a_limit_of_nothing,
        every_function_of_formulas,
        ties_go_to_the_costliest_class_and_then_by_name,
        gains_and_costs_that_cancel,
        three_numbered_classes,
        truth_values_as_classes_and_numbers_as_categories,
        codes_for_missing_values,
        categories_that_differ_in_case_or_look_missing,
        times_with_a_zone,
        names_and_values_stay_text,
        requirements_beside_a_limit_and_rules_on_dropped_columns,
        a_share_and_a_precision_that_bind,
        on_top_of_todays_rule,
    )
]
plain_model = cache(lambda: scorecard(ACTION_COSTS))
RULES = ["approve if income < 20000", "review if home in ('rent', 'family')", "decline if late is missing"]
model_with_rules = cache(lambda: scorecard(ACTION_COSTS, never=RULES))
model_of_people = cache(lambda: scorecard(None, PEOPLE, ["a", "b"] * 4, drop=["country", "opened"]))


def check_like_predict(database, case):
    model, rows = case()
    database.fill(rows)
    query = to_sql(model, database.dialect)
    expected = model.predict(rows).tolist()
    assert len(set(expected)) > 1, "the case should need a decision"
    assert database.column(query, "prediction") == expected, case.__name__
    probabilities = database.column(query, "misclass_probability_1")
    np.testing.assert_allclose(probabilities, model.predict_proba(rows)[:, 0], rtol=1e-13, err_msg=case.__name__)


def check_rows_that_predict_refuses_get_null(database):
    costs = {"good": {"bad": "min(1, 900 / amount)"}, "bad": {"good": "log(amount)"}}
    database.fill(NEW.head(4).assign(amount=[None, 0, -5, 1000.0]))
    found = database.column(to_sql(scorecard(costs), database.dialect), "prediction")
    assert [answer is None for answer in found] == [True, True, True, False]

    model, rows = CASES[-1]()
    database.fill(rows.head(3).assign(today=[None, "ask", "decline"]))
    assert database.column(to_sql(model, database.dialect), "prediction") == [None, None, "decline"]


def check_rules_leave_the_cheapest_action_that_is_allowed(database):
    model, rows = model_with_rules(), NEW.assign(home=NEW.home.replace(["n/a", "", "?"], None))
    losses = np.where(forbidden_actions(model.never_, rows, model.actions_), np.inf, model.expected_costs(rows))
    expected = np.where(np.isinf(losses).all(axis=1), None, model.actions_[losses.argmin(axis=1)]).tolist()
    database.fill(NEW)
    assert database.column(to_sql(model, database.dialect), "prediction") == expected
    assert set(expected) == {"approve", "review", "decline", None}


def assert_forbids_like_the_evaluator(database, condition):
    rule = HardRule(f"a if {condition}")
    sql = forbids_sql(rule, columns_of(model_of_people(), DIALECTS[database.dialect]))
    found = database.column(f"SELECT place, {sql} AS forbids FROM people AS t", "forbids")
    assert found == rule.forbids(PEOPLE).tolist(), condition


def check_conditions(database):
    @fuzz(40)
    @given(CONDITIONS)
    def check_joined(condition):
        assert_forbids_like_the_evaluator(database, condition[0])

    database.fill(PEOPLE, "people")
    for text, _ in TESTS:
        assert_forbids_like_the_evaluator(database, text)
    check_joined()


def check_a_tables_name_stays_a_name(database):
    database.fill(NEW, ODD)
    schema = "public" if database.dialect == "postgresql" else "main"
    query = to_sql(plain_model(), database.dialect, f"{schema}.{ODD}")
    assert database.column(query, "prediction") == plain_model().predict(NEW).tolist()


CHECKS = [
    check_rows_that_predict_refuses_get_null,
    check_rules_leave_the_cheapest_action_that_is_allowed,
    check_conditions,
    check_a_tables_name_stays_a_name,
]


@pytest.fixture(params=["sqlite", "duckdb"])
def database(request):
    with opened(request.param) as database:
        yield database


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_the_query_answers_as_predict_does(database, case):
    check_like_predict(database, case)


@pytest.mark.parametrize("check", CHECKS)
def test_the_query(database, check):
    check(database)


def test_all_of_that_in_postgresql(postgresql):
    with opened("postgresql", postgresql) as database:
        database.cursor.execute("SET standard_conforming_strings = off; SET TIME ZONE 'America/Lima'")
        for case in CASES:
            check_like_predict(database, case)
        for check in CHECKS:
            check(database)


def test_sqlite_reads_numbers_that_were_imported_as_text():
    rows = NEW.assign(income=[str(cell) if cell > 0 else "n/a" for cell in NEW.income], amount=NEW.amount.astype(str))
    with opened("sqlite") as database:
        database.fill(rows)
        assert database.column(to_sql(plain_model()), "prediction") == plain_model().predict(NEW).tolist()


def test_a_table_that_lacks_a_column_is_refused(database):
    database.fill(NEW.drop(columns="home"))
    with pytest.raises(Exception, match="home"):
        database.column(to_sql(plain_model(), database.dialect), "prediction")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("aprove if late > 1", "did you mean 'approve'"),
        ("approve if lat > 1", "did you mean 'late'"),
        ("approve if home > 1", "holds text"),
    ],
)
def test_a_rule_that_does_not_fit_the_model_is_refused(rule, message):
    with pytest.raises(MisclassError, match=message):
        scorecard(ACTION_COSTS, never=rule)


def test_the_command_prints_one_select():
    save(plain_model(), "model")
    printed = succeeds("export", "model", "--to", "sql", "--dialect", "duckdb", "--from", "risk.loans").out
    assert printed == to_sql(plain_model(), "duckdb", "risk.loans") + "\n"
    assert printed.startswith("SELECT")
    assert 'FROM "risk"."loans"' in printed


def test_names_are_printed_whole_whatever_the_terminal():
    save(plain_model(), "model")
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii", "backslashreplace", write_through=True)
    with redirect_stdout(terminal):
        export(model="model", to="sql", from_table="prêts")
    assert '"prêts"'.encode() in terminal.buffer.getvalue()


@pytest.mark.parametrize("other", [light("min-risk-logistic"), MinimumRiskClassifier(LogisticRegression())], ids=str)
def test_another_model_says_that_it_cannot_be_exported(other):
    save(other.fit(*three_classes()), "model")
    assert "cannot be exported as SQL" in refusal("export", "model", "--to", "sql")


def test_a_rule_of_today_that_is_only_imitated_cannot_be_exported():
    model = scorecard()
    model.todays_rule_ = TodaysRule(("good",), {"bad": 0.2}, imitation=plain_model())
    with pytest.raises(MisclassError, match="only through a second model"):
        to_sql(model)
