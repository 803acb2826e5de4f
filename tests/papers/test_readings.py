"""Claims across readings, on made-up verdicts and on a real study."""

import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import misclass
from misclass.papers.claims import Claim, Finding
from misclass.papers.evaluation import evaluate
from misclass.papers.manifest import Manifest
from misclass.papers.outcome import Outcome
from misclass.papers.readings import Readings
from tests.helpers import ROOT

GRID = [{"rounds": rounds, "vote": vote} for rounds, vote in product(["200", "10", "50"], ["plain", "min-cost"])]
SMALL = {"datasets": "vehicle,hepatitis", "repeats": 1, "folds": 3, "negative_costs": [0.2, 0.7], "jobs": 1}


def made_up(**checks_of_claim):
    """A reading for each point of the grid. Each claim is a function from its settings to its checks."""
    outcomes = []
    for varied in GRID:
        claims = [Claim(text, Finding(checks(**varied), "")) for text, checks in checks_of_claim.items()]
        outcomes.append(Outcome(Manifest("boosting", {}, {}, {}, {}, varied=varied), claims, None, None))
    return Readings(outcomes)


def test_a_claim_holds_always_or_never_among_the_readings_that_test_it():
    readings = made_up(
        sure=lambda rounds, vote: [True] if vote == "plain" else [],
        halfway=lambda rounds, vote: [True, False],
        unknown=lambda rounds, vote: [],
    )
    assert list(readings.standings.standing) == ["always", "never", "not tested"]
    assert readings.standings.loc[0, ["holds", "partly", "fails"]].tolist() == [3, 0, 0]


@pytest.mark.parametrize(
    ("holds", "when"),
    [
        (lambda rounds, vote: vote == "plain", "Exactly when vote is plain."),
        (lambda rounds, vote: int(rounds) > 10, "Exactly when rounds is 50 or 200."),
        (lambda rounds, vote: rounds != "50", "Exactly when rounds is 10 or 200."),
        (lambda rounds, vote: rounds == "10" and vote != "plain", "Exactly when rounds is 10 and vote is min-cost."),
        (
            lambda rounds, vote: rounds != "10" or vote == "plain",
            "In 4 of the 4 readings where rounds is 50 or 200, and in 1 of the other 2.",
        ),
    ],
)
def test_the_choice_on_which_a_claim_turns_is_named(holds, when):
    [standing] = made_up(claim=lambda **varied: [holds(**varied)]).standings.itertuples()
    assert (standing.standing, standing.when) == ("depends", when)


def test_the_closest_reading_has_the_most_claims_that_hold_and_then_the_most_checks():
    readings = made_up(
        first=lambda rounds, vote: [rounds == "50"],
        second=lambda rounds, vote: [False, vote == "min-cost"],
        third=lambda rounds, vote: [False] + [rounds == "10"] * 9,
        fourth=lambda rounds, vote: [False] + [rounds == "10"] * 9,
    )
    assert GRID[readings.closest] == {"rounds": "50", "vote": "min-cost"}


@pytest.fixture(scope="module")
def varied_study(tmp_path_factory):
    vary = {"rounds": [2, 6], "max_depth": [1, None]}
    return misclass.study("boosting", vary=vary, out=tmp_path_factory.mktemp("varied"), **SMALL)


def test_a_variant_has_the_scores_and_verdicts_of_a_study_of_its_own(varied_study):
    alone = misclass.study("boosting", rounds=2, **SMALL)
    scores = varied_study.scores.query("variant == 'rounds=2 max_depth=none'").drop(columns="variant")
    verdicts = varied_study.tables["variants"].query("rounds == 2 and max_depth == 'none'")

    pd.testing.assert_frame_equal(scores.reset_index(drop=True), alone.scores)
    assert list(verdicts) == ["claim", "rounds", "max_depth", "verdict", "passed", "checks"]
    columns = ["claim", "verdict", "passed", "checks"]
    assert verdicts[columns].to_numpy().tolist() == alone.tables["claims"][columns].to_numpy().tolist()


def test_the_report_opens_with_the_claims_standings_and_the_closest_reading(varied_study, page):
    page.goto(varied_study.report.as_uri())
    verdicts = varied_study.tables["variants"].groupby("claim").verdict
    n_always = verdicts.agg(lambda of_claim: (of_claim == "holds").all()).sum()

    assert page.inner_text(".tally .good") == f"always: {n_always}"
    assert "The closest to the paper is rounds=" in page.inner_text("main")[:500]
    assert (varied_study.report.parent / "figures/variants.png").exists()


def test_the_stored_results_of_a_study_with_variants_still_open():
    """The sample is of `study boosting` on hepatitis with csb2, 2 folds, C_N = 0.5 and `--vary rounds=1,2`."""
    evaluate(shutil.copytree(ROOT / "tests/samples/results-v2", Path("results")), Path("out"))
    pd.testing.assert_frame_equal(pd.read_csv("out/scores.csv"), pd.read_csv("results/scores.csv"))
