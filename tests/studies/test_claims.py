import pytest

from misclass.studies.claims import Finding


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [([True, True], "holds"), ([True, False], "partly"), ([False, False], "fails"), ([], "not tested")],
)
def test_the_verdict_follows_from_the_checks(checks, verdict):
    assert Finding(checks, "").verdict == verdict


def test_joined_findings_keep_all_checks_and_evidence():
    joined = Finding.joined([Finding([True], "One."), Finding([False, True], "Two.")])
    assert joined.checks == [True, False, True]
    assert joined.evidence == "One. Two."
