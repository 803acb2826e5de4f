"""How a paper's claim is judged. The claims themselves are in each paper's folder."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd


class Finding:
    """What our results say about a claim.

    Parameters
    ----------
    checks : iterable of bool
        Whether each check that the claim implies has passed. A claim that could not be tested has none.
    evidence : str
        The figures behind the checks, or the reason why there are none, in whole sentences.
    """

    def __init__(self, checks: Iterable[bool], evidence: str) -> None:
        self.checks = [bool(check) for check in checks]
        self.evidence = evidence

    @classmethod
    def untested(cls, reason: str = "This run lacks the data sets or the methods.") -> "Finding":
        """Say that the run cannot judge the claim."""
        return cls([], reason)

    @classmethod
    def joined(cls, findings: list["Finding"]) -> "Finding":
        """Pool the checks and the evidence of several findings."""
        checks = []
        for finding in findings:
            checks += finding.checks
        return cls(checks, " ".join(finding.evidence for finding in findings))

    @property
    def verdict(self) -> str:
        """`holds` if all checks pass, `fails` if none does, and else `partly`; without checks, `not tested`."""
        if not self.checks:
            return "not tested"
        if all(self.checks):
            return "holds"
        return "partly" if any(self.checks) else "fails"


@dataclass
class Claim:
    """One of a paper's conclusions, and what we found."""

    text: str
    finding: Finding


def listed(values: pd.Series, form: str = ".2f") -> str:
    """Put named figures in a line of evidence, each formatted by `form`."""
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())
