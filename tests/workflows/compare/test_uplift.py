import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import MisclassError, compare, load
from misclass._utils import size_limits
from misclass.params import Params
from tests.helpers import mlflow_runs, succeeds
from tests.trials import OFFER_COSTS, QUICK, no_effect, trial

PAST, NEW = trial(3000), trial(50_000, seed=1)
BLEND = QUICK | {"methods": "uplift"}


def holds(interval, truth):
    return interval[0] < truth < interval[1]


def kinds(result):
    return [(doubt["kind"], doubt["column"]) for doubt in result.summary["doubts"]]


@pytest.fixture(scope="module")
def result():
    return compare(PAST.table, "outcome", OFFER_COSTS, **QUICK)


def test_the_board_has_the_blend_its_members_and_both_rivals(result):
    members = {"uplift-risk", "uplift-linear", "uplift-sparse", "uplift-forest", "uplift-gbdt"}
    assert set(result.leaderboard.method) == {"constant", "current", "uplift"} | members
    assert (result.winner, result.summary["worth_using"], kinds(result)) == ("uplift", True, [])


def test_the_actions_taken_cost_what_was_paid(result):
    paid = 10 * (PAST.table.sent == "offer") + PAST.table.value * (PAST.table.outcome == "leaves")
    assert result.leaderboard.set_index("method").cost["current"] == pytest.approx(paid.mean())


def test_the_stated_cost_and_savings_come_true(result):
    cost, summary = NEW.cost(result.model.predict(NEW.X)), result.summary
    assert holds(summary["winner_interval"], cost)
    assert holds(summary["saving"]["interval"], NEW.cost(NEW.table.sent) - cost)
    assert holds(summary["targeting"]["interval"], min(NEW.cost("none"), NEW.cost("offer")) - cost)


def test_the_mean_effect_is_given_in_money_and_in_outcomes(result):
    [effect] = result.summary["effects"]
    assert (effect["action"], effect["against"]) == ("offer", "none")
    assert holds(effect["interval"], NEW.cost("none") - NEW.cost("offer"))
    assert holds(effect["classes"]["leaves"]["interval"], (NEW.leaving.offer - NEW.leaving.none).mean())


def test_the_gain_curve_goes_from_nothing_over_its_peak_to_the_mean_effect(result):
    curve = pd.DataFrame(result.summary["gain_curve"]).set_index("share")
    assert (curve.gain[0], curve.gain[1]) == pytest.approx((0, result.summary["effects"][0]["saving"]))
    assert curve.gain.idxmax() == pytest.approx(0.5, abs=0.11)
    assert holds(curve.interval[0.5], NEW.cost("none") - NEW.perfect_cost())


def test_the_stated_cost_of_exploring_comes_true(result):
    explored = NEW.cost(NEW.table.sent) - NEW.cost(result.model.predict(NEW.X))
    assert result.summary["exploring"]["cost_per_row"] == pytest.approx(0.02 * explored, rel=0.25)


def test_without_an_effect_one_action_is_advised_and_saved():
    result = compare(trial(1500, effect=no_effect).table, "outcome", OFFER_COSTS, out="out", **BLEND)
    assert "Targeting does not beat the best single action" in result.findings[0]
    assert (result.winner, result.summary["worth_using"]) == ("constant", False)
    assert set(load("out").predict(NEW.X[:500])) == {"none"}


@pytest.mark.parametrize("n_rows", [500, 5000])
def test_an_open_advice_says_how_many_rows_would_settle_it(n_rows, monkeypatch):
    monkeypatch.setattr(size_limits, "SAMPLE_ROWS", 500)  # the rows that are left out are no evidence
    result = compare(trial(n_rows).table, "outcome", OFFER_COSTS, **BLEND)
    gain, (low, _) = result.summary["targeting"]["per_row"], result.summary["targeting"]["interval"]
    assert low < 0 < gain
    assert result.summary["rows_to_settle"] == pytest.approx(500 * 2.04 * ((gain - low) / gain) ** 2, rel=0.06)
    assert f"about {result.summary['rows_to_settle']:,} rows" in result.findings[0]
    assert result.winner == "constant"


def test_a_confounded_log_is_corrected_and_its_assumption_is_said():
    log = trial(3000, effect=no_effect, chance=lambda X: 0.1 + 0.8 * expit(2 * X.risk))
    summary = compare(log.table, "outcome", OFFER_COSTS, **BLEND).summary
    assert holds(summary["effects"][0]["interval"], -10)
    assert summary["doubts"] == []
    assert "went with 'risk'. The figures are right only if everything" in summary["risks"][0]


def test_a_fixed_rule_raises_the_doubt_about_overlap():
    result = compare(trial(1500, chance=lambda X: 1.0 * (X.risk > 0)).table, "outcome", OFFER_COSTS, **BLEND)
    assert kinds(result) == [("overlap", None)]
    assert "went with 'risk'" in result.findings[0]


def test_the_same_rule_with_exploring_raises_none_and_is_the_rival():
    log = trial(3000, chance=lambda X: np.where(X.risk > 0, 0.95, 0.05))
    table = log.table.assign(rule=np.where(log.table.risk > 0, "offer", "none"), chance=log.propensity)
    result = compare(table, "outcome", OFFER_COSTS, baseline="rule", propensity="chance", **BLEND)
    saved = NEW.cost(np.where(NEW.X.risk > 0, "offer", "none")) - NEW.cost(result.model.predict(NEW.X))
    assert kinds(result) == []
    assert holds(result.summary["saving"]["interval"], saved)


def test_a_column_from_after_the_action_withholds_the_advice():
    table = PAST.table[:1000].assign(opened=lambda rows: (rows.sent == "offer") & (rows.keen > 0))
    assert ("leak", "opened") in kinds(compare(table, "outcome", OFFER_COSTS, **BLEND))


@pytest.mark.parametrize("role", ["groups", "time"])
def test_groups_time_weights_and_limits_work_together(role):
    roles = {role: np.arange(3000) // 3, "sample_weight": 1 + np.arange(3000) % 2, "propensity": PAST.propensity}
    result = compare(PAST.table, "outcome", OFFER_COSTS, limits="offer=20%", **roles, **BLEND)
    answers = result.model.predict(NEW.X)
    assert (answers == "offer").mean() == pytest.approx(0.2, abs=0.04)
    assert holds(result.summary["winner_interval"], NEW.cost(answers))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAST.table, {"taken": None}, "Name it with taken="),
        (PAST.table, {"methods": "auto"}, "must learn what the actions change"),
        (PAST.table, {"methods": "uplift", "uplift": False}, "needs uplift=True"),
        (PAST.table, {"scores": "risk:leaves"}, "takes no scores"),
        (PAST.table, {"taken": None, "uplift": False, "propensity": "keen"}, "Name that with taken="),
        (PAST.table[PAST.table.sent == "none"], {}, "'offer', which was never taken in 'sent'"),
        (PAST.table.assign(outcome=lambda t: t.outcome.where(t.sent == "none")), {}, "No row that got 'offer' has an"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(table, options, message):
    with pytest.raises(MisclassError, match=message):
        compare(table, "outcome", OFFER_COSTS, **QUICK | options)


def test_params_yaml_takes_a_log():
    Path("params.yaml").write_text(
        "compare: {table: t.csv, target: y, costs: c.csv, uplift: true, taken: a, propensity: p}"
    )
    section = Params.read(Path("params.yaml")).compare
    assert (section.uplift, section.taken, section.propensity) == (True, "a", "p")


@pytest.mark.system
def test_a_model_that_targets_takes_the_alias_from_one_action():
    Path("costs.csv").write_text("actual,none,<b>offer\nstays,0,10\nleaves,value,10 + value\n")
    command = ["compare", "log.csv", "--target=outcome", "--costs=costs.csv", "--uplift", "--taken=sent", "--out=out"]
    quick = ["--folds=2", "--repeats=1", "--effort=low", "--methods=uplift", "--jobs=1", "--register=offers"]
    for log in (trial(400, seed=2, effect=no_effect), PAST):
        log.table.replace("offer", "<B>Offer").to_csv("log.csv", index=False)
        succeeds(*command, *quick)
    challenge = json.loads(Path("out/summary.json").read_text())["challenge"]
    assert (challenge["outcome"], challenge["champion"]) == ("won", "2")
    assert "<b>offer" not in Path("out/report.html").read_text()
    [run, *_] = [run for run in mlflow_runs("compare") if run.info.run_name == "log.csv uplift"]
    assert run.data.metrics["cost"] == pytest.approx(NEW.cost(np.where(NEW.X.keen > 0, "offer", "none")), rel=0.1)
