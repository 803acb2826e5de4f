"""The numbers of the boosting study, for one group of data sets.

As in the paper, a *model* is a method at one C_N. In the tables C_N is the `setting`, as text.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.papers.manifest import DatasetFacts
from misclass.stats.mds import classical_mds
from misclass.stats.significance import verdict

ADAC = ["adac1", "adac2", "adac3"]
CSB = ["csb1", "csb2"]
PAPER_METHODS = [*ADAC, *CSB, "adacost"]
# Half of this set's nines are almost sixes. The models therefore differ far more on it than on the others, and it
# dominates the distances. Which digit is positive is our choice, so its group is reported with it and without.
DOMINANT_SET = "mfeat-zer"
# From a column of the scores to its title: the measures that the paper tests, and those that it maps by MDS.
TESTED_MEASURES = {"f_measure": "F-measure", "g_mean": "G-mean"}
MAPPED_MEASURES = {"tpr": "TPR", "tnr": "TNR", **TESTED_MEASURES}
# The optimal point, as a method and a setting.
OPTIMAL = ("optimal", "")


@dataclass
class ImbalanceGroup:
    """The data sets of one degree of imbalance.

    Attributes
    ----------
    name : {"severe", "low"}
        The degree of imbalance.
    scores : DataFrame
        A row for each of the group's data sets, and each method, setting, repeat and fold.
    facts : dict
        The facts of each data set.
    left_out : str, optional
        A data set of this degree that the scores leave out.
    """

    name: str
    scores: pd.DataFrame
    facts: dict[str, DatasetFacts]
    left_out: str | None = None

    @property
    def title(self) -> str:
        """The name in headings and claims."""
        title = f"{self.name.capitalize()} imbalance"
        return f"{title} without {self.left_out}" if self.left_out else title

    @property
    def stem(self) -> str:
        """The name in files."""
        return f"{self.name}_without_{self.left_out}".replace("-", "_") if self.left_out else self.name

    @property
    def datasets(self) -> list[str]:
        """The data sets, in the order of the plan."""
        return list(self.scores.dataset.unique())

    @property
    def methods(self) -> list[str]:
        """The methods, in the order of the plan."""
        return list(self.scores.method.unique())

    def without(self, dataset: str) -> "ImbalanceGroup":
        """Leave a data set out."""
        return replace(self, scores=self.scores[self.scores.dataset != dataset], left_out=dataset)

    def of_paper_methods(self) -> "ImbalanceGroup":
        """Leave out the methods that the paper does not have."""
        is_papers = self.scores.method.isin(PAPER_METHODS)
        return self if is_papers.all() else replace(self, scores=self.scores[is_papers])

    def means(self, measure: str) -> pd.DataFrame:
        """Average over the folds: a row for each model, and a column for each data set."""
        means = self.scores.groupby(["method", "setting", "dataset"], sort=False)[measure].mean()
        return means.unstack(sort=False)

    def overall_means(self, measure: str) -> pd.Series:
        """Average over the folds and then the data sets: a value for each model."""
        return self.means(measure).mean(axis=1)

    @cached_property
    def pairwise_tests(self) -> pd.DataFrame:
        """The t-tests of each `method` against each `rival`, on each data set at each C_N, by each tested measure.

        The columns `paper` and `corrected` hold, for either t-test, +1 for a win, -1 for a loss and 0 for a draw.
        """
        rows = []
        for (dataset, setting), scores in self.scores.groupby(["dataset", "setting"], sort=False):
            overlap = self.facts[dataset]["overlap"]
            for measure in TESTED_MEASURES:
                folds = {method: values.to_numpy() for method, values in scores.groupby("method", sort=False)[measure]}
                for method, rival in combinations(folds, 2):
                    paper = verdict(folds[method], folds[rival])
                    corrected = verdict(folds[method], folds[rival], overlap)
                    rows.append((measure, setting, method, rival, paper, corrected))
                    rows.append((measure, setting, rival, method, -paper, -corrected))
        return pd.DataFrame(rows, columns=["measure", "setting", "method", "rival", "paper", "corrected"])

    def wins(self, measure: str) -> pd.DataFrame:
        """Sum each model's wins minus losses over its rivals and the data sets, under both tests."""
        pairwise_tests = self.pairwise_tests[self.pairwise_tests.measure == measure]
        return pairwise_tests.groupby(["method", "setting"], sort=False)[["paper", "corrected"]].sum()

    def distances(self, measure: str) -> pd.DataFrame:
        """Map the AdaC models and the optimal point, which has the best score of all models on each data set.

        Methods that the paper does not have are mapped too. A run without an AdaC rule maps all its methods.

        Returns
        -------
        DataFrame
            A row for each model, and last the row `OPTIMAL`. `x` and `y` are the place in the MDS plane and
            `distance` is that to the optimal point there. `full_distance` is measured before the projection.
        """
        means = self.means(measure).dropna(axis=1)
        has_adac = any(method in ADAC for method in self.methods)
        unmapped = [*CSB, "adacost"] if has_adac else []
        points = means[~means.index.isin(unmapped, level="method")].copy()
        points.loc[OPTIMAL, :] = means.max()

        projected = classical_mds(points.to_numpy())
        table = pd.DataFrame(projected, index=points.index, columns=["x", "y"])
        table["distance"] = _distances_to_last(projected)
        table["full_distance"] = _distances_to_last(points.to_numpy())
        return table

    def distance_table(self, measure: str) -> pd.DataFrame:
        """Give the distances as Tables 5 and 8 do: a row for each mapped method, and a column for each C_N."""
        return by_negative_cost(self.distances(measure).distance.drop(OPTIMAL))

    def stops(self) -> pd.DataFrame:
        """Say how each boosted model's ensembles ended.

        Returns
        -------
        DataFrame
            The mean number of `rounds`, the share that `stopped` because a tree had no edge (r <= 0), and the share
            that did so in the `first_round`.
        """
        boosted = self.scores.dropna(subset="stop")
        endings = boosted.assign(
            stopped=boosted.stop.str.startswith("no-edge"),
            first_round=boosted.stop == "no-edge-first",
        )
        return endings.groupby(["method", "setting"], sort=False)[["rounds", "stopped", "first_round"]].mean()


def by_negative_cost(values: pd.Series) -> pd.DataFrame:
    """Spread a value of each model: a row for each method and a column for each C_N, in the order of the plan."""
    return values.unstack().loc[values.index.unique("method"), values.index.unique("setting")]


def _distances_to_last(points: Array) -> Array:
    return np.linalg.norm(points - points[-1], axis=1)
