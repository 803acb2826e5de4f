"""How a paper's claim is judged. The claims themselves are in each paper's folder."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import ParamSpec

import pandas as pd
from scipy.stats import spearmanr

# Figures are rounded to this before they are compared, so that the printed evidence is exactly what decides a check.
DECIMALS = 3
VERDICTS = ("holds", "partly", "fails", "not tested")

_Subjects = ParamSpec("_Subjects")


class UntestableError(Exception):
    """The run lacks something that a check needs. The message says what, in a whole sentence."""


class Finding:
    """What our results say about a claim.

    Parameters
    ----------
    checks : iterable of bool
        Whether each check that the claim implies has passed. A claim that could not be tested has none.
    evidence : str
        What is checked and the figures that decide it, or the reason why there are none, in whole sentences.
    """

    def __init__(self, checks: Iterable[bool], evidence: str) -> None:
        self.checks = [bool(check) for check in checks]
        self.evidence = evidence

    @classmethod
    def join(cls, findings: list["Finding"], rule: str = "") -> "Finding":
        """Pool the checks and the evidence of several findings, after a sentence that says what is checked."""
        checks = []
        for finding in findings:
            checks += finding.checks
        sentences = [rule, *(finding.evidence for finding in findings)]
        return cls(checks, " ".join(sentences).strip())

    @property
    def n_passed(self) -> int:
        """The number of checks that passed."""
        return sum(self.checks)

    @property
    def verdict(self) -> str:
        """`holds` if all checks pass, `partly` if at least half do, and else `fails`; without checks, `not tested`."""
        if not self.checks:
            return "not tested"
        if all(self.checks):
            return "holds"
        return "partly" if self.n_passed >= len(self.checks) / 2 else "fails"


@dataclass
class Claim:
    """One of a paper's conclusions, and what we found."""

    text: str
    finding: Finding


def judge(
    text: str, check: Callable[_Subjects, Finding], *subjects: _Subjects.args, **options: _Subjects.kwargs
) -> Claim:
    """Judge a claim by calling `check` on the subjects. If that raises `UntestableError`, the claim is not tested."""
    try:
        return Claim(text, check(*subjects, **options))
    except UntestableError as reason:
        return Claim(text, Finding([], str(reason)))


def require_methods(needed: Iterable[str], present: Collection[str]) -> None:
    """Raise `UntestableError` if the run lacks one of the needed methods."""
    lacking = [method for method in needed if method not in present]
    if lacking:
        raise UntestableError(f"This run lacks {', '.join(lacking)}.")


def rank_correlation(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Give Spearman's correlation, rounded, and its p-value. A series that does not vary correlates with nothing."""
    if first.nunique() < 2 or second.nunique() < 2:
        return 0.0, 1.0
    correlation, p = spearmanr(first, second)
    return round(correlation, DECIMALS), p


def format_figures(values: pd.Series, form: str = f".{DECIMALS}f") -> str:
    """Put named figures in a line of evidence, each formatted by `form`."""
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())
