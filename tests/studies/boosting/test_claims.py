"""The claims are judged on made-up results that agree with the paper, and on some that contradict it."""

from itertools import product

import pandas as pd

from misclass.studies.boosting.analysis import Group
from misclass.studies.boosting.claims import judge_claims
from tests.studies.helpers import made_up_facts, verdicts

ADAC2_FIRST = {"adac1": 0.75, "adac2": 0.8, "adac3": 0.75, "csb1": 0.6, "csb2": 0.6, "adacost": 0.5}
ADAC_LEVEL = ADAC2_FIRST | {"adac2": 0.75}
ADACOST_FIRST = {"adac1": 0.4, "adac2": 0.3, "adac3": 0.5, "csb1": 0.6, "csb2": 0.6, "adacost": 0.8}


def made_up_group(name, best_scores, best_cost=0.7, steadiest="adac1"):
    """Every rule scores best at `best_cost`, and all but the steadiest lose TPR as C_N rises."""
    folds = product(["first", "second"], best_scores, [0.3, 0.7, 1.0], range(3))
    rows = []
    for dataset, method, negative_cost, fold in folds:
        score = best_scores[method] - abs(negative_cost - best_cost) / 10 + fold / 100
        tpr = 0.9 if method == steadiest else 1 - negative_cost / 2
        rows.append((dataset, method, repr(negative_cost), score, score, tpr))

    scores = pd.DataFrame(rows, columns=["dataset", "method", "setting", "f_measure", "g_mean", "tpr"])
    return Group(name, scores, {"first": made_up_facts(name), "second": made_up_facts(name)})


def judged(*groups):
    return list(verdicts(judge_claims({group.name: group for group in groups})).values())


def test_every_claim_holds_on_results_that_agree_with_the_paper():
    assert judged(made_up_group("severe", ADAC2_FIRST), made_up_group("low", ADAC_LEVEL)) == ["holds"] * 8


def test_every_claim_fails_on_results_that_contradict_it():
    groups = [made_up_group(name, ADACOST_FIRST, best_cost=0.3, steadiest="adac2") for name in ("severe", "low")]
    assert judged(*groups) == ["fails"] * 8


def test_a_missing_group_or_rule_leaves_its_claims_untested():
    assert judged(made_up_group("low", ADAC_LEVEL)) == ["not tested"] * 4 + ["holds"] * 4
    assert judged(made_up_group("low", {"adac1": 0.7, "adac2": 0.8})) == ["not tested"] * 8
