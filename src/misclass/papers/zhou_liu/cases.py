"""The figures on which the network paper's claims are judged.

A *case* is a data set under one type of costs. A method is *effective* in a case when the paper's t-test finds its
cost below BP's, and *harmful* when above.
"""

from dataclasses import dataclass

import pandas as pd

from misclass.papers.claims import DECIMALS, UntestableError, require_methods
from misclass.papers.zhou_liu import analysis

SAMPLING = ["over-sampling", "under-sampling", "smote"]
MOVING_AND_ENSEMBLES = ["threshold-moving", "hard-ensemble", "soft-ensemble"]
COST_SENSITIVE = SAMPLING + MOVING_AND_ENSEMBLES
PAPER_METHODS = ["bp", *COST_SENSITIVE]

# The values of the ratio table's column `effect`.
EFFECTIVE = -1
NEITHER = 0
HARMFUL = 1


@dataclass
class StudyCases:
    """The results on one of the paper's groups of data sets.

    Each method raises `UntestableError` if the run lacks what it is asked for, so that the reason given for an
    untested claim is always the thing that its check missed.

    Attributes
    ----------
    name : {"two-class", "multi-class", "kdd99"}
        The group.
    costs : DataFrame
        The group's rows of `analysis.ratio_table`, for the measure `cost`.
    diversity, curves : DataFrame
        The group's rows of `analysis.diversity` and of `analysis.cost_curves`.
    facts : DataFrame
        A row for each data set.
    n_repeats : int
        How often the cross-validation was repeated.
    """

    name: str
    costs: pd.DataFrame
    diversity: pd.DataFrame
    curves: pd.DataFrame
    facts: pd.DataFrame
    n_repeats: int

    def ratios(self, methods: list[str]) -> pd.DataFrame:
        """Give the cost over BP's, with a row for each case that has one and a column for each method."""
        self._require(["bp", *methods])
        ratios = analysis.by_method(self.costs, "ratio")[methods].dropna()
        if ratios.empty:
            raise UntestableError("BP makes no mistake here, so there is no cost ratio.")
        return ratios

    def mean_ratios(self, methods: list[str]) -> pd.Series:
        """Average each method's ratios over the cases."""
        return self.ratios(methods).mean().round(DECIMALS)

    def effects(self, methods: list[str]) -> pd.DataFrame:
        """Give `EFFECTIVE`, `NEITHER` or `HARMFUL`, with a row for each case and a column for each method."""
        self._require(["bp", *methods])
        if self.n_repeats < 2:
            raise UntestableError("The paper's t-test needs at least two repeats, and this run has one.")
        return analysis.by_method(self.costs, "effect")[methods]

    def sums_of_r(self) -> pd.DataFrame:
        """Sum r among the paper's methods, with a row for each type of costs and a column for each method."""
        self._require(PAPER_METHODS)
        r = analysis.robustness(self.costs[self.costs.method.isin(PAPER_METHODS)])
        return r.groupby("setting").sum().round(DECIMALS)

    def curve_costs(self) -> pd.DataFrame:
        """Give the normalised costs, with a row for each set and PCF(+) and a column for each cost-sensitive method."""
        self._require(COST_SENSITIVE)
        if self.curves.empty:
            raise UntestableError("This run has no cost curves: curve_points is 0.")
        return self.curves.pivot(index=["dataset", "pcf"], columns="method", values="normalised_cost")[COST_SENSITIVE]

    def mean_q(self) -> float:
        """Average the Q statistic over the cases."""
        self._require(analysis.COMPONENTS)
        if self.diversity.q.isna().all():
            raise UntestableError(f"Q is 0/0 on every fold of the {self.name} sets.")
        return round(self.diversity.q.mean(), DECIMALS)

    def _require(self, methods: list[str]) -> None:
        if self.costs.empty:
            lacking = "KDD-99" if self.name == "kdd99" else f"a {self.name} set"
            raise UntestableError(f"This run lacks {lacking}.")
        require_methods(methods, set(self.costs.method))
