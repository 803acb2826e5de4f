"""The claims are judged on made-up results that agree with the paper, that contradict it, and that are tied."""

from itertools import product

import pandas as pd
import pytest

from misclass.papers.yin.analysis import ImbalanceGroup
from misclass.papers.yin.claims import judge_claims
from tests.papers.helpers import finding_of, made_up_facts, verdicts

ADAC2_FIRST = {"adac1": 0.75, "adac2": 0.8, "adac3": 0.75, "csb1": 0.6, "csb2": 0.6, "adacost": 0.5}
ADAC_LEVEL = ADAC2_FIRST | {"adac2": 0.75}
ADACOST_FIRST = {"adac1": 0.4, "adac2": 0.3, "adac3": 0.5, "csb1": 0.6, "csb2": 0.6, "adacost": 0.8}
# How strongly a rule's scores follow C_N. Any other is as steady as the steadiest.
ADAC1_STEADIEST = {"adac1": 0.1, "adac2": 0.3, "adac3": 0.2}
ADAC1_WILDEST = {"adac1": 0.3, "adac2": -0.2, "adac3": -0.1}
N_SEVERE_CLAIMS = 10
N_LOW_CLAIMS = 8


def made_up_group(name, best_scores, best_cost=0.7, sensitivities=ADAC1_STEADIEST, costs=(0.3, 0.7, 1.0)):
    """Every rule scores best at `best_cost`, and trades TNR for TPR as C_N falls."""
    rows = []
    for dataset, method, negative_cost, fold in product(["first", "second"], best_scores, costs, range(4)):
        sensitivity = sensitivities.get(method, 0.1)
        # Each rule has its good folds, so that only large gaps are significant.
        noise = 0.02 if fold == list(best_scores).index(method) % 4 else 0
        score = best_scores[method] - abs(sensitivity * (negative_cost - best_cost)) / 10 + noise
        shift = sensitivity * (1 - negative_cost)
        rows.append((dataset, method, repr(negative_cost), score, score, 0.6 + shift, 0.7 - shift))

    scores = pd.DataFrame(rows, columns=["dataset", "method", "setting", "f_measure", "g_mean", "tpr", "tnr"])
    return ImbalanceGroup(name, scores, {"first": made_up_facts(name), "second": made_up_facts(name)})


def judge_all(*groups):
    return list(verdicts(judge_claims(groups)).values())


def test_every_claim_holds_on_results_that_agree_with_the_paper():
    groups = [made_up_group("severe", ADAC2_FIRST), made_up_group("low", ADAC_LEVEL)]
    assert judge_all(*groups) == ["holds"] * (N_SEVERE_CLAIMS + N_LOW_CLAIMS)


def test_every_claim_fails_on_results_that_contradict_it():
    groups = [made_up_group(name, ADACOST_FIRST, 0.3, ADAC1_WILDEST) for name in ("severe", "low")]
    assert judge_all(*groups) == ["fails"] * (N_SEVERE_CLAIMS + N_LOW_CLAIMS)


def test_a_tie_passes_no_check():
    group = made_up_group("severe", ADAC2_FIRST)
    group.scores[["f_measure", "g_mean", "tpr", "tnr"]] = 0.5

    findings = [claim.finding for claim in judge_claims([group]) if claim.text.startswith("Severe")]
    assert [(finding.verdict, finding.n_passed) for finding in findings] == [("fails", 0)] * N_SEVERE_CLAIMS


def test_the_best_rule_and_the_best_cost_are_judged_apart():
    wrong_cost = judge_claims([made_up_group("severe", ADAC2_FIRST, best_cost=0.3)])
    assert finding_of(wrong_cost, "best AdaC rule").verdict == "holds"
    assert finding_of(wrong_cost, "Severe imbalance: the best C_N").verdict == "fails"

    wrong_rule = judge_claims([made_up_group("severe", ADAC2_FIRST | {"adac2": 0.7})])
    assert finding_of(wrong_rule, "best AdaC rule").verdict == "fails"
    assert finding_of(wrong_rule, "Severe imbalance: the best C_N").verdict == "holds"


def test_one_adac_rule_of_three_above_csb_is_a_failure():
    group = made_up_group("severe", ADAC2_FIRST | {"adac1": 0.4, "adac3": 0.4})
    finding = finding_of(judge_claims([group]), "Severe imbalance: the AdaC rules beat CSB")
    assert (finding.verdict, finding.n_passed, len(finding.checks)) == ("fails", 4, 12)


def test_a_users_method_changes_no_evidence():
    alone = judge_claims([made_up_group("severe", ADAC2_FIRST)])
    beside_mine = judge_claims([made_up_group("severe", ADAC2_FIRST | {"mine": 0.9})])
    assert [claim.finding.evidence for claim in beside_mine] == [claim.finding.evidence for claim in alone]


def test_a_missing_group_or_rule_leaves_its_claims_untested():
    assert judge_all(made_up_group("low", ADAC_LEVEL)) == ["not tested"] * N_SEVERE_CLAIMS + ["holds"] * N_LOW_CLAIMS
    assert set(judge_all(made_up_group("low", {"adac1": 0.7, "adac3": 0.8}))) == {"not tested"}


@pytest.mark.parametrize(
    ("group", "words", "reason"),
    [
        (made_up_group("low", ADAC_LEVEL), "best AdaC rule", "This run lacks a set with severe imbalance."),
        (made_up_group("low", {"adac1": 0.7, "adac2": 0.8}), "hardly differ", "This run lacks adac3."),
        (made_up_group("low", ADAC_LEVEL, costs=[0.7]), "Low imbalance: AdaC1", "two values of C_N"),
        (made_up_group("low", ADAC_LEVEL, costs=[0.1, 0.2]), "Low imbalance: the best C_N", "a C_N from 0.6 to 0.8"),
        (made_up_group("severe", ADAC_LEVEL, costs=[1.0]), "in TPR the order", "a C_N below 1"),
    ],
)
def test_an_untested_claim_says_what_it_lacks(group, words, reason):
    finding = finding_of(judge_claims([group]), words)
    assert finding.verdict == "not tested"
    assert reason in finding.evidence
