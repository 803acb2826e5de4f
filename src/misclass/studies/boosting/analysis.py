"""The numbers of the boosting study, for one group of data sets."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from misclass.stats.scaling import plane
from misclass.stats.significance import verdict

ADAC = ["adac1", "adac2", "adac3"]
TESTED = {"f_measure": "F-measure", "g_mean": "G-mean"}
MAPPED = {"tpr": "TPR", "tnr": "TNR"} | TESTED
OPTIMAL = "optimal"


@dataclass
class Group:
    """The scores of the data sets of one degree of imbalance."""

    name: str
    scores: pd.DataFrame
    overlaps: dict[str, float]

    @property
    def methods(self) -> list[str]:
        """In the order of the plan."""
        return list(self.scores.method.unique())

    def means(self, measure: str) -> pd.DataFrame:
        """A row for each model (a method at one C_N) and a column for each data set."""
        return self.scores.groupby(["method", "setting", "dataset"], sort=False)[measure].mean().unstack(sort=False)

    @cached_property
    def duels(self) -> pd.DataFrame:
        """Each pair of methods at each C_N on each set: +1, 0 or -1 by the paper's and the corrected t-test."""
        rows = []
        for (dataset, setting), own in self.scores.groupby(["dataset", "setting"], sort=False):
            for measure in TESTED:
                folds = {method: values.to_numpy() for method, values in own.groupby("method", sort=False)[measure]}
                for first, second in combinations(folds, 2):
                    paper, corrected = (verdict(folds[first], folds[second], o) for o in (0, self.overlaps[dataset]))
                    rows.append((measure, setting, first, second, paper, corrected))
                    rows.append((measure, setting, second, first, -paper, -corrected))
        return pd.DataFrame(rows, columns=["measure", "setting", "method", "rival", "paper", "corrected"])

    def wins(self, measure: str) -> pd.DataFrame:
        """Wins minus losses by method and C_N, summed over rivals and data sets, under both tests."""
        own = self.duels[self.duels.measure == measure]
        return own.groupby(["method", "setting"], sort=False)[["paper", "corrected"]].sum()

    def distances(self, measure: str) -> pd.DataFrame:
        """The AdaC models and the optimal point in the MDS plane, with their distances to that point.

        The optimal point is the best score of all models on each data set. A run without an AdaC rule maps
        the methods that it has.
        """
        means = self.means(measure).dropna(axis=1)
        mapped = means[means.index.get_level_values("method").isin(ADAC)]
        points = (mapped if len(mapped) else means).copy()
        points.loc[(OPTIMAL, ""), :] = means.max()
        exact, flat = points.to_numpy(), plane(points.to_numpy())
        columns = {"x": flat[:, 0], "y": flat[:, 1], "distance": np.linalg.norm(flat - flat[-1], axis=1)}
        return pd.DataFrame(columns | {"full_distance": np.linalg.norm(exact - exact[-1], axis=1)}, points.index)

    def stops(self) -> pd.DataFrame:
        """By rule and C_N: the mean number of rounds, and the shares that stopped at r <= 0, and did so at once."""
        own = self.scores.dropna(subset="stop")
        shares = own.assign(stopped=own.stop.str.startswith("no-edge"), first_round=own.stop == "no-edge-first")
        return shares.groupby(["method", "setting"], sort=False)[["rounds", "stopped", "first_round"]].mean()
