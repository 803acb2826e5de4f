import pandas as pd
import pytest

from misclass.papers.claims import Finding, judge, rank_correlation, require_methods


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([True, True], "holds"),
        ([True, False], "partly"),
        ([True, True, False], "partly"),
        ([True, False, False], "fails"),
        ([True] * 2 + [False] * 10, "fails"),
        ([False, False], "fails"),
        ([], "not tested"),
    ],
)
def test_the_verdict_follows_from_the_checks(checks, verdict):
    assert Finding(checks, "").verdict == verdict


def test_joined_findings_keep_all_checks_and_evidence():
    joined = Finding.join([Finding([True], "One."), Finding([False, True], "Two.")])
    assert joined.checks == [True, False, True]
    assert joined.evidence == "One. Two."
    assert joined.n_passed == 2


def test_a_claim_whose_check_misses_a_method_is_not_tested_and_names_it():
    finding = judge("A claim", require_methods, ["bp", "smote"], {"bp"}).finding
    assert finding.verdict == "not tested"
    assert finding.evidence == "This run lacks smote."


def test_a_series_that_does_not_vary_correlates_with_nothing():
    assert rank_correlation(pd.Series([1, 2, 3]), pd.Series([5, 5, 5])) == (0, 1)
