"""A paper's claims across the readings of it: which hold always, which never, and on what choice the others turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.papers.outcome import Outcome

STANDINGS = ("always", "depends", "never", "not tested")
# A second setting is named only if it raises the correlation with the verdicts by this much.
_GAIN_OF_A_SECOND_SETTING = 0.1


class Choice(NamedTuple):
    """Some values of one or two settings, and which readings have them."""

    text: str
    applies: pd.Series


@dataclass
class Readings:
    """The outcomes of a study's variants."""

    outcomes: list[Outcome]

    @cached_property
    def settings(self) -> pd.DataFrame:
        """A row for each reading, and a column for each setting that is varied."""
        return pd.DataFrame([outcome.manifest.varied for outcome in self.outcomes])

    @cached_property
    def findings(self) -> pd.DataFrame:
        """A row for each claim and reading, indexed by the reading's number: the content of `variants.csv`."""
        rows = []
        numbers = []
        for number, outcome in enumerate(self.outcomes):
            for claim in outcome.claims:
                finding = claim.finding
                counts = {"passed": finding.n_passed, "checks": len(finding.checks)}
                rows.append({"claim": claim.text, **outcome.manifest.varied, "verdict": finding.verdict, **counts})
                numbers.append(number)
        return pd.DataFrame(rows, index=numbers)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each claim, and a column for each reading."""
        verdicts = self.findings.pivot(columns="claim", values="verdict").T
        return verdicts.loc[self.findings.claim.unique()].fillna("not tested")

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each `claim`: its `standing`, how many readings give each verdict, and `when` it holds."""
        rows = []
        for claim, verdicts in self.verdicts.iterrows():
            tested = verdicts[verdicts != "not tested"]
            counts = {verdict: int((tested == verdict).sum()) for verdict in ("holds", "partly", "fails")}
            standing, when = self._standing(tested)
            rows.append({"claim": claim, "standing": standing, **counts, "when": when})
        return pd.DataFrame(rows)

    @property
    def tally(self) -> dict[str, int]:
        """The number of claims with each standing."""
        return {standing: int((self.standings.standing == standing).sum()) for standing in STANDINGS}

    @cached_property
    def closest(self) -> int | None:
        """The number of the reading under which the most claims hold, or None if no claim is tested.

        A tie goes to the one that passes the larger mean share of a claim's checks.
        """
        tested = self.findings[self.findings.checks > 0]
        if tested.empty:
            return None
        agreement = pd.DataFrame({"holds": tested.verdict == "holds", "share": tested.passed / tested.checks})
        totals = agreement.groupby(level=0).agg({"holds": "sum", "share": "mean"})
        return int(totals.sort_values(["holds", "share"], ascending=False, kind="stable").index[0])

    def _standing(self, verdicts: pd.Series) -> tuple[str, str]:
        holds = verdicts == "holds"
        if verdicts.empty:
            return "not tested", ""
        if holds.all():
            return "always", ""
        if not holds.any():
            return "never", ""
        return "depends", _say_when(holds, self.settings.loc[holds.index])


def _say_when(holds: pd.Series, settings: pd.DataFrame) -> str:
    """Name the choice that best tells the readings under which a claim holds from the others."""

    def correlation(choice: Choice) -> float:
        return round(np.corrcoef(choice.applies, holds)[0, 1], 9) if choice.applies.any() else -1.0

    choices_of_setting = [list(_choices(values)) for _, values in settings.items()]
    best = max((choice for choices in choices_of_setting for choice in choices), key=correlation)
    pairs = [
        Choice(f"{first.text} and {second.text}", first.applies & second.applies)
        for firsts, seconds in combinations(choices_of_setting, 2)
        for first in firsts
        for second in seconds
    ]
    best_pair = max(pairs, key=correlation, default=best)
    is_exact = correlation(best_pair) == 1 > correlation(best)
    if is_exact or correlation(best_pair) >= correlation(best) + _GAIN_OF_A_SECOND_SETTING:
        best = best_pair

    if best.applies.equals(holds):
        return f"Exactly when {best.text}."
    inside, outside = holds[best.applies], holds[~best.applies]
    return (
        f"In {inside.sum()} of the {len(inside)} readings where {best.text}, "
        f"and in {outside.sum()} of the other {len(outside)}."
    )


def _choices(values: pd.Series) -> Iterator[Choice]:
    """Yield each run of neighbouring values of a setting, and all values but one."""
    ordered = ordered_values(values)
    runs = [ordered[first : last + 1] for first, last in combinations_with_replacement(range(len(ordered)), 2)]
    all_but_one = [[value for value in ordered if value != left_out] for left_out in ordered[1:-1]]
    for chosen in [*runs, *all_but_one]:
        if len(chosen) < len(ordered):
            yield Choice(f"{values.name} is {' or '.join(chosen)}", values.isin(chosen))


def ordered_values(values: pd.Series) -> list[str]:
    """List a setting's values: the numbers from the least, and then the others as they came."""
    distinct = values.drop_duplicates()
    return list(distinct.sort_values(key=lambda texts: pd.to_numeric(texts, errors="coerce"), kind="stable"))
