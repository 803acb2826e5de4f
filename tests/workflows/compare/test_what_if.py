"""Each what-if is held to a comparison that is run again with the change, or to a sum over the rows."""

import numpy as np
import pandas as pd
import pytest

from misclass import compare
from tests.loans import ACTION_COSTS, loans
from tests.trials import OFFER_COSTS, trial
from tests.workflows.compare.test_briefing import LABELS, comparison_of, erring

QUICK = {"methods": "min-risk-logistic", "folds": 2, "repeats": 1, "effort": "low", "jobs": 1}
X, y = loans(3000)
TODAY = np.where(X.noise > 1, "decline", "approve")
WEIGHTED = {"sample_weight": 1 + np.arange(len(X)) % 3, "base_rates": {"bad": 0.06}}


def lend(costs=ACTION_COSTS, **options):
    """Today's declines have no outcome."""
    return compare(X, y.where(TODAY == "approve"), costs, baseline=TODAY, **WEIGHTED, **QUICK, **options)


def what_if(result, words):
    [record] = [record for record in result.summary["what_if"] if words in record["change"]]
    return record


@pytest.fixture(scope="module")
def limited():
    return lend(limits=["review=50/1000", "decline=95%"], volume=10_000, currency="EUR")


@pytest.fixture(scope="module")
def unlimited():
    return lend()


def test_there_is_a_record_for_each_limit_and_each_cost_that_is_not_0(limited):
    changes = [(record["kind"], record["factor"]) for record in limited.summary["what_if"]]
    assert changes == [("limit", 0.5), ("limit", 2), ("limit", None)] * 2 + [("cost", 0.7), ("cost", 1.3)] * 4
    assert limited.summary["what_if"][0]["change"] == "The limit on 'review' is halved, to 25 for every 1,000 rows"


def test_no_limit_saves_what_a_comparison_without_it_does(limited, unlimited):
    record, saving = what_if(limited, "no limit on 'review'"), unlimited.summary["saving"]
    assert [record["saving"], *record["interval"]] == pytest.approx([saving["per_row"], *saving["interval"]])


def test_a_dearer_formula_saves_what_a_comparison_under_it_does(unlimited):
    rerun = lend(ACTION_COSTS | {"bad": ACTION_COSTS["bad"] | {"approve": "0.975 * amount"}})
    record = what_if(unlimited, "'approve' when the truth is 'bad' costs 30% more")
    assert record["saving"] == pytest.approx(rerun.summary["saving"]["per_row"], rel=0.02)


def test_twice_the_limit_and_one_more_review_agree_with_a_rerun(limited):
    before, after = limited.summary, lend(limits="review=100/1000").summary
    assert what_if(limited, "doubled, to 100 for")["saving"] == pytest.approx(after["saving"]["per_row"], rel=0.1)
    gain = after["saving"]["per_row"] - before["saving"]["per_row"]
    one_more = before["one_more"][0]
    assert one_more["worth"] == pytest.approx(
        gain / (after["actions"]["review"] - before["actions"]["review"]), rel=0.3
    )
    about = float(format(one_more["worth"], ".2g"))
    assert f"One more 'review' is worth about {about:g} EUR" in repr(limited)


def test_the_page_gives_money_a_year(limited):
    page = limited.files()["report.html"].decode()
    assert "EUR saved a year" in page
    assert f"<td>{10_000 * what_if(limited, 'halved, to 25')['saving']:,.0f}</td>" in page


def test_a_limit_that_is_not_reached_is_worth_nothing(limited):
    assert what_if(limited, "doubled, to 100%")["saving"] == what_if(limited, "no limit on 'decline'")["saving"]
    assert "Doubling the limit on 'decline' would save nothing" in repr(limited)


def test_under_a_limit_a_small_cost_moves_the_saving_by_what_is_paid_for_it(limited):
    """Today's rule reviews nobody. The limit is full, so a dearer review goes to about the same rows."""
    dearer = what_if(limited, "'review' when the truth is 'good' costs 30% more")
    assert limited.summary["saving"]["per_row"] - dearer["saving"] == pytest.approx(0.3 * 8 * 0.05 * 0.75, abs=0.05)


def test_a_method_that_needs_a_refit_keeps_its_answers():
    """Flagging all costs 90, and ten false alarms with eight misses cost 10 + 8 × 5."""
    result = comparison_of(erring(10, 8))
    savings = [record["saving"] * len(LABELS) for record in result.summary["what_if"]]
    assert savings == pytest.approx([80 - 28, 80 - 52, 56 - 40, 104 - 40])
    assert "If one of the costs is 30% higher or lower, the saving lies between 0.1333 and 0.5333 per row." in repr(
        result
    )


def test_the_constant_changes_its_answer_where_another_costs_less():
    """Flagging all costs 90 and passing all 105, or 73.5 if a miss costs 30% less."""
    table, costs = pd.DataFrame({"says nothing": np.arange(120) // 4}), {"bad": {"good": 3.5}, "good": {"bad": 1}}
    result = compare(table, LABELS, costs, **QUICK | {"methods": "constant"})
    assert result.winner == "constant"
    assert what_if(result, "truth is 'bad' costs 30% less")["saving"] == pytest.approx((90 - 73.5) / 120)


def test_with_uplift_the_savings_come_true_under_the_changes():
    past, new = trial(3000), trial(50_000, seed=1)
    options = QUICK | {"methods": "uplift-linear", "uplift": True, "taken": "sent", "audit": "region"}
    result = compare(past.table, "outcome", OFFER_COSTS, limits="offer=2000/1000:10", **options)
    low, high = what_if(result, "no budget")["interval"]
    assert low < new.cost(new.table.sent) - new.cost(result.model.decide(new.X, limits=[]).prediction) < high
    assert (
        what_if(result, "halved")["saving"] < result.summary["saving"]["per_row"] < what_if(result, "doubled")["saving"]
    )
    groups = result.summary["audit"]
    assert sum(group["cost"] * group["rows"] for group in groups) / 3000 == pytest.approx(result.winner_cost)


def test_lifting_an_idle_limit_beside_a_full_one_changes_no_saving(limited):
    assert what_if(limited, "no limit on 'decline'")["saving"] == pytest.approx(limited.summary["saving"]["per_row"])
