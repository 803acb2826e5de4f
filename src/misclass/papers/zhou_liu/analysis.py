"""The numbers of the network study."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision.metrics import q_statistic
from misclass.papers.manifest import DatasetFacts, Results
from misclass.papers.zhou_liu import published
from misclass.runner.results import Result
from misclass.stats.curves import normalised_cost
from misclass.stats.significance import LEVEL, paired_p

MEASURES = ["cost", "high_cost_errors", "errors"]
# The three networks that each ensemble consists of.
COMPONENTS = ["over-sampling", "under-sampling", "threshold-moving"]
# A data set under one type of costs.
_CASE = ["dataset", "setting"]


def baseline(table: pd.DataFrame) -> str:
    """Name the method that the ratios are taken to: BP, or the first method of a table without it."""
    return "bp" if "bp" in set(table.method) else table.method.iloc[0]


def ratio_table(scores: pd.DataFrame, facts: dict[str, DatasetFacts]) -> pd.DataFrame:
    """Compare each method with the baseline, as the paper's Tables VIII to XII do.

    Parameters
    ----------
    scores : DataFrame
        A row for each data set, method, setting, repeat and fold.
    facts : dict
        The facts of each data set.

    Returns
    -------
    DataFrame
        A row for each data set, setting, measure and method, with the set's `group` and these columns:

        - `mean`, `deviation`: of the repeats' means per test fold.
        - `ratio`, `ratio_deviation`: of the repeats' ratios to the baseline, leaving out a zero denominator.
        - `p_paper`: by the paper's t-test, which pairs the repeats' means.
        - `p_corrected`: by the corrected t-test, which pairs the folds.
        - `effect`: -1 or +1 where the paper's test finds the method lower or higher, and else 0.
    """
    rows = []
    for (dataset, setting), case_scores in scores.groupby(["dataset", "setting"], sort=False):
        case = {"group": facts[dataset]["group"], "setting": setting, "dataset": dataset}
        overlap = facts[dataset]["overlap"]
        baseline_method = baseline(case_scores)

        for measure in MEASURES:
            folds = case_scores.pivot(index=["repeat", "fold"], columns="method", values=measure).astype(float)
            for method in case_scores.method.unique():
                comparison = _compare(folds[method], folds[baseline_method], overlap)
                rows.append({**case, "measure": measure, "method": method, **comparison})
    return pd.DataFrame(rows)


def _compare(folds: pd.Series, baseline_folds: pd.Series, overlap: float) -> dict[str, float]:
    repeats = folds.groupby("repeat").mean()
    baseline_repeats = baseline_folds.groupby("repeat").mean()
    ratios = repeats / baseline_repeats.where(baseline_repeats != 0)

    p_paper = paired_p(repeats.to_numpy(), baseline_repeats.to_numpy())
    direction = int(np.sign((repeats - baseline_repeats).mean()))
    return {
        "mean": repeats.mean(),
        "deviation": repeats.std(),
        "ratio": ratios.mean(),
        "ratio_deviation": ratios.std(),
        "p_paper": p_paper,
        "p_corrected": paired_p(folds.to_numpy(), baseline_folds.to_numpy(), overlap),
        "effect": direction if p_paper < LEVEL else 0,
    }


def by_method(ratios: pd.DataFrame, column: str) -> pd.DataFrame:
    """Spread a column of one measure's `ratio_table`: a row for each set and setting, a column for each method."""
    wide = ratios.pivot(index=["dataset", "setting"], columns="method", values=column)
    cases_in_order = list(dict.fromkeys(zip(ratios.dataset, ratios.setting, strict=True)))
    return wide.loc[cases_in_order, ratios.method.unique()]


def robustness(cost_ratios: pd.DataFrame) -> pd.DataFrame:
    """Give the paper's r: each method's cost over the worst method's, or 1 where no method costs anything."""
    costs = by_method(cost_ratios, "mean")
    worst = costs.max(axis=1)
    return costs.div(worst, axis=0).mask(worst == 0, 1.0, axis=0)


def cost_curves(curve_scores: pd.DataFrame) -> pd.DataFrame:
    """Give the rates and the normalised expected cost of each data set and method at each PCF(+)."""
    if curve_scores.empty:
        return pd.DataFrame(columns=["dataset", "method", "pcf", "tpr", "tnr", "normalised_cost"])

    rates = curve_scores.groupby(["dataset", "method", "setting"], sort=False)[["tpr", "tnr"]].mean()
    points = rates.reset_index().rename(columns={"setting": "pcf"}).astype({"pcf": float})
    return points.assign(normalised_cost=normalised_cost(points.pcf, points.tpr, points.tnr))


def diversity(results: Results) -> pd.DataFrame:
    """Measure how alike the ensembles' components are, as the paper's Table XIII does.

    Returns
    -------
    DataFrame
        A row for each data set and setting that has all three components, with the set's `group` and these columns:

        - `q`: the mean Q statistic of a pair of components on a test fold, leaving out folds where it is 0/0.
        - `q_pooled`: the same, with the folds of each repeat taken as one.
        - `undefined`: the share of folds that `q` leaves out.
        - `published`: the paper's figure, where it has one.
        - `q_deviation`, `published_deviation`: the standard deviation of the repeats' `q`, and the paper's.
    """
    hits_of_components = defaultdict(list)
    for entry in results.manifest.results["scores"]:
        if entry.method in COMPONENTS:
            hits_of_components[entry.dataset, entry.setting, entry.repeat].append(_hits(results.store[entry.key]))

    rows = []
    for (dataset, setting, repeat), components in hits_of_components.items():
        if len(components) == len(COMPONENTS):
            rows += [(dataset, setting, repeat, q, q_pooled) for q, q_pooled in _pairwise_q(components)]
    folds = pd.DataFrame(rows, columns=[*_CASE, "repeat", "q", "q_pooled"]).astype({"q": float, "q_pooled": float})
    folds["undefined"] = folds.q.isna()
    q_of_repeat = folds.groupby([*_CASE, "repeat"], sort=False).q.mean()

    table = folds.drop(columns="repeat").groupby(_CASE, sort=False).mean()
    table["group"] = [results.manifest.datasets[dataset]["group"] for dataset, _ in table.index]
    table["published"] = _published_by_case(published.Q_STATISTICS, table.index)
    table["q_deviation"] = q_of_repeat.groupby(_CASE).std()
    table["published_deviation"] = _published_by_case(published.Q_DEVIATIONS, table.index)
    return table.reset_index()


def _hits(result: Result) -> list[Array]:
    """For each test fold, which rows were answered rightly."""
    folds = zip(result.by_split("actual"), result.by_split("answers"), strict=True)
    return [actual == answers for actual, answers in folds]


def _pairwise_q(hits_of_components: list[list[Array]]) -> list[tuple[float, float]]:
    """For each pair of components and each fold: the pair's Q on that fold, and on all folds pooled."""
    statistics = []
    for first, second in combinations(hits_of_components, 2):
        q_pooled = q_statistic(np.concatenate(first), np.concatenate(second))
        for first_hits, second_hits in zip(first, second, strict=True):
            statistics.append((q_statistic(first_hits, second_hits), q_pooled))
    return statistics


def _published_by_case(values_of_setting: dict[str, dict[str, float]], cases: pd.MultiIndex) -> list[float]:
    return [values_of_setting.get(setting, {}).get(dataset, np.nan) for dataset, setting in cases]


def bp_errors(scores: pd.DataFrame) -> pd.DataFrame:
    """Set BP's errors per test fold beside the published ones, for the data sets that have both."""
    errors = scores[scores.method == "bp"].groupby("dataset", sort=False).errors.mean()
    table = pd.DataFrame({"errors": errors, "published": pd.Series(published.BP_ERRORS)}).dropna()
    table["ratio"] = table.errors / table.published
    return table.rename_axis("dataset").reset_index()


def bp_high_cost_errors(scores: pd.DataFrame) -> pd.DataFrame:
    """Do the same for BP's high-cost errors, which depend on the type of costs as well."""
    table = scores[scores.method == "bp"].groupby(_CASE, sort=False)[["high_cost_errors"]].mean()
    table["published"] = _published_by_case(published.BP_HIGH_COST_ERRORS, table.index)
    table["ratio"] = table.high_cost_errors / table.published
    return table.dropna().reset_index()
