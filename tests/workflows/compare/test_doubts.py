"""Tables on which a model would lose money get no "Use it", and the option that is named settles the doubt."""

import copy
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate
from misclass.workflows.compare.doubts import find_doubts
from tests.helpers import COSTS, payments, succeeds

QUICK = {"methods": "min-risk-logistic", "folds": 3, "repeats": 1, "effort": "low", "jobs": 1}
X, y = payments(900)
RNG = np.random.default_rng(1)
FEE = 35 * ((y == "fraud") & (RNG.random(900) < 0.85))


def kinds_of(result, key="doubts"):
    return [(doubt["kind"], doubt["column"]) for doubt in result.summary[key]]


@pytest.fixture(scope="module")
def sound():
    return compare(X, y, COSTS, **QUICK)


def test_a_sound_table_raises_none(sound):
    assert (sound.summary["doubts"], sound.summary["worth_using"]) == ([], True)


def test_a_leak_withholds_the_advice_and_names_the_remedy():
    result = compare(X.assign(fee=FEE), y, COSTS, **QUICK)
    assert (kinds_of(result), result.summary["worth_using"]) == ([("leak", "fee")], False)
    assert result.findings[0].startswith("Check first. Column 'fee' gives the label away")
    assert 'drop="fee"' in result.findings[0]


def test_an_accepted_doubt_is_recorded():
    result = compare(X.assign(fee=FEE), y, COSTS, accept="Leak:FEE", **QUICK)
    assert (kinds_of(result, "accepted"), result.summary["worth_using"]) == ([("leak", "fee")], True)
    assert result.summary["risks"][0].startswith("A doubt was accepted: Column 'fee'")


def test_accepting_another_column_settles_nothing():
    assert kinds_of(compare(X.assign(fee=FEE), y, COSTS, accept="leak:risk", **QUICK)) == [("leak", "fee")]


@pytest.mark.parametrize(("accept", "message"), [("laek", "did you mean 'leak'"), ("leak:rsik", "did you mean 'risk'")])
def test_a_mistyped_acceptance_is_refused(accept, message):
    with pytest.raises(MisclassError, match=message):
        compare(X, y, COSTS, accept=accept, **QUICK)


def test_a_dropped_leak_in_a_formula_is_still_a_doubt():
    costs = {"legit": {"pass": 0, "block": 100}, "fraud": {"pass": "loss", "block": 0}}
    result = compare(X.assign(loss=X.amount * (y == "fraud") * 3), y, costs, drop="loss", **QUICK)
    assert kinds_of(result) == [("leak", "loss")]
    assert "write costs that do not use it" in result.findings[0]


def test_recognised_customers_are_a_doubt_that_groups_settle():
    customer = np.repeat(np.arange(150), 6)
    table = pd.DataFrame({"contact": [f"{number * 7919 % 1000}@x.org" for number in customer], "x": X.risk})
    labels = np.where((RNG.random(150) < 0.3)[customer] ^ (RNG.random(900) < 0.04), "fraud", "legit")
    assert kinds_of(compare(table, labels, COSTS, **QUICK)) == [("repeated", "contact")]
    assert kinds_of(compare(table, labels, COSTS, groups="contact", **QUICK)) == []


def test_a_date_that_tells_only_the_past_is_a_doubt():
    day = np.sort(RNG.integers(0, 800, 2000))
    labels = np.where(RNG.random(2000) < np.where(day // 100 % 2, 0.03, 0.5), "fraud", "legit")
    table = pd.DataFrame({"start": pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D")})
    assert kinds_of(compare(table, labels, COSTS, **QUICK | {"methods": "min-risk-gbdt"})) == [("time", "start")]


def test_young_outcomes_are_a_doubt_that_matures_settles():
    X, final = payments(3000)
    shown = final.where(X.day < "2024-08-15", "legit")
    assert ("young_outcomes", "day") in kinds_of(compare(X, shown, COSTS, time="day", **QUICK))

    mature = compare(X, shown, COSTS, time="day", matures="75d", **QUICK)
    assert (kinds_of(mature), mature.summary["worth_using"]) == ([], True)
    assert mature.summary["class_shares"]["fraud"] == pytest.approx((final == "fraud").mean(), abs=0.02)


def test_evaluate_remembers_how_long_outcomes_take():
    model = compare(*payments(3000), COSTS, time="day", matures="75d", **QUICK).deployed_model
    new, final = payments(3000, seed=1)
    is_young = new.day > new.day.max() - pd.Timedelta(days=75)
    shown, unknown = (evaluate(model, new, final.mask(is_young, label)).summary for label in ("legit", None))
    assert shown["cost"] == unknown["cost"]
    assert f"the outcomes of {is_young.sum():,} rows count as not known yet" in shown["warnings"][0]


def test_unknown_labels_are_no_class():
    result = compare(X, y.mask(X.index % 10 == 0, "Open"), COSTS, unknown=["open"], **QUICK)
    assert (result.summary["rows"], result.summary["doubts"]) == (810, [])


def test_a_refitted_winner_that_acts_otherwise_than_the_tested_ones_is_a_doubt(sound):
    changed = copy.copy(sound.model)
    changed.base_rates_ = np.array([0.001, 0.999])
    [doubt] = find_doubts(sound.evidence.validation, sound.evidence.savings, changed)
    assert doubt.kind == "refit"


IS_FRAUD, LUCK = np.asarray(y == "fraud"), np.random.default_rng(2).random(900)


@pytest.mark.parametrize(
    ("added", "named"),
    [
        ({"days_late": np.where(IS_FRAUD | (LUCK < 0.04), 30, 0)}, ["days_late"]),
        ({"fee": 35 * (IS_FRAUD & (LUCK < 0.45)), "legal": IS_FRAUD & (LUCK > 0.55)}, ["fee", "legal"]),
        ({"lent": 1000 + 9000 * LUCK, "repaid": (1000 + 9000 * LUCK) * np.where(IS_FRAUD, 0.8, 1.1)}, ["repaid"]),
    ],
    ids=["with a few false alarms", "in two parts", "as a ratio"],
)
def test_a_leak_is_found_in_its_less_plain_forms(added, named):
    assert kinds_of(compare(X.assign(**added), y, COSTS, **QUICK)) == [("leak", name) for name in named]


def test_what_may_be_gains_withholds_the_advice():
    profits = {"0": {"approve": 100, "decline": 0}, "1": {"approve": -500, "decline": 0}}
    result = compare(X, IS_FRAUD.astype(int), profits, **QUICK)
    assert (kinds_of(result), result.summary["worth_using"]) == ([("signs", None)], False)


def test_the_remedy_for_a_leak_works_as_typed_for_a_name_with_a_comma():
    X.assign(outcome=y, **{"fee, EUR": FEE}).to_csv("table.csv", index=False)
    Path("costs.json").write_text(json.dumps(COSTS))
    command = "compare table.csv --target outcome --costs costs.json --methods min-risk-logistic --jobs 1"
    remedy = re.search(r"--drop '.*?'", succeeds(*command.split(), "--no-track", "--out", "out").out)[0]
    assert "Check first" not in succeeds(*command.split(), "--no-track", "--out", "out", *shlex.split(remedy)).out
