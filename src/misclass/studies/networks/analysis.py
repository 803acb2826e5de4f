"""The numbers of the network study."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from misclass.metrics.curves import normalised_cost
from misclass.metrics.scores import q_statistic
from misclass.runner.results import Store
from misclass.stats.significance import LEVEL, paired_p
from misclass.studies.manifest import Manifest

MEASURES = ["cost", "high_cost_errors", "errors"]
COMPONENTS = ["over-sampling", "under-sampling", "threshold-moving"]

# What survives of the paper's own figures: BP's errors per test fold, and Table XIII (multi-class: type a).
PUBLISHED_ERRORS = {
    "echocardiogram": 4.36, "hepatitis": 2.94, "heart_s": 5.53, "heart": 6.18, "horse": 7.03, "breast-w": 3.06,
    "euthyroid": 9.79, "hypothyroid": 4.07, "lymphography": 2.88, "glass": 7.12, "soybean": 7.31,
}  # fmt: skip
PUBLISHED_Q = {
    "c": {
        "echocardiogram": 0.779, "hepatitis": 0.552, "heart_s": 0.774, "heart": 0.790, "horse": 0.826,
        "credit": 0.884, "breast-w": 0.805, "diabetes": 0.948, "german": 0.774, "euthyroid": 0.902,
        "hypothyroid": 0.925,
    },
    "a": {
        "lymphography": 0.365, "glass": 0.615, "waveform": 0.815, "soybean": 0.518, "annealing": 0.019,
        "vowel": 0.706, "splice": 0.884, "abalone": 0.974, "satellite": 0.936,
    },
}  # fmt: skip


def baseline(scores: pd.DataFrame) -> str:
    """What the ratios are taken to: BP, or the first method of a run without it."""
    return "bp" if "bp" in set(scores.method) else scores.method.iloc[0]


def ratios(scores: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """For each set, setting, measure and method: its mean, its ratio to the baseline, and both tests.

    Ratios are taken for each repeat, leaving out a zero denominator. The paper's test pairs the repeats'
    means; the corrected one pairs the folds. `effect` is -1 or +1 where the paper's finds it lower or higher.
    """
    rows = []
    for (dataset, setting), own in scores.groupby(["dataset", "setting"], sort=False):
        facts = manifest.datasets[dataset]
        for measure in MEASURES:
            folds = own.pivot(index=["repeat", "fold"], columns="method", values=measure).astype(float)
            repeats, base = folds.groupby("repeat").mean(), baseline(own)
            for method in own.method.unique():
                ratio = repeats[method] / repeats[base].where(repeats[base] != 0)
                p_paper = paired_p(repeats[method].to_numpy(), repeats[base].to_numpy())
                rows.append(
                    {"group": facts["group"], "setting": setting, "dataset": dataset, "measure": measure}
                    | {"method": method, "mean": repeats[method].mean(), "deviation": repeats[method].std()}
                    | {"ratio": ratio.mean(), "ratio_deviation": ratio.std(), "p_paper": p_paper}
                    | {"p_corrected": paired_p(folds[method].to_numpy(), folds[base].to_numpy(), facts["overlap"])}
                    | {"effect": int(np.sign((repeats[method] - repeats[base]).mean())) * (p_paper < LEVEL)}
                )
    return pd.DataFrame(rows)


def by_method(table: pd.DataFrame, values: str) -> pd.DataFrame:
    """One measure's rows of `ratios`, with a column for each method."""
    wide = table.pivot(index=["dataset", "setting"], columns="method", values=values)
    return wide.loc[list(dict.fromkeys(zip(table.dataset, table.setting, strict=True))), table.method.unique()]


def robustness(costs: pd.DataFrame) -> pd.DataFrame:
    """Each method's cost over the worst method's; 1 where no method costs anything."""
    means = by_method(costs, "mean")
    return means.div(means.max(axis=1), axis=0).mask(means.max(axis=1) == 0, 1.0, axis=0)


def cost_curves(manifest: Manifest, store: Store) -> pd.DataFrame:
    """Normalised expected cost by data set, method and PCF(+)."""
    points = (
        manifest.scores(store, "curves").groupby(["dataset", "method", "setting"], sort=False)[["tpr", "tnr"]].mean()
    )
    points = points.reset_index().rename(columns={"setting": "pcf"}).astype({"pcf": float})
    return points.assign(normalised_cost=normalised_cost(points.pcf, points.tpr, points.tnr))


def diversity(manifest: Manifest, store: Store) -> pd.DataFrame:
    """The mean pairwise Q of the three components: per test fold, leaving out 0/0, and pooled over a repeat."""
    right: dict[tuple, dict[str, list]] = defaultdict(dict)
    for dataset, method, setting, repeat, key in manifest.results["scores"]:
        if method in COMPONENTS:
            result = store[key]
            pairs = zip(result.by_split("actual"), result.by_split("answers"), strict=True)
            right[dataset, setting, repeat][method] = [actual == answers for actual, answers in pairs]
    rows = [
        (dataset, setting, q_statistic(*fold), pooled)
        for (dataset, setting, _), own in right.items()
        if len(own) == len(COMPONENTS)
        for first, second in combinations(own.values(), 2)
        for pooled in [q_statistic(np.concatenate(first), np.concatenate(second))]
        for fold in zip(first, second, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["dataset", "setting", "q", "q_pooled"])
    table = table.assign(undefined=table.q.isna()).groupby(["dataset", "setting"], sort=False).mean().reset_index()
    published = [PUBLISHED_Q.get(row.setting, {}).get(row.dataset, np.nan) for row in table.itertuples()]
    return table.assign(group=[manifest.datasets[name]["group"] for name in table.dataset], published=published)


def bp_errors(scores: pd.DataFrame) -> pd.DataFrame:
    """BP's errors per test fold beside the published ones."""
    ours = scores[scores.method == "bp"].groupby("dataset", sort=False).errors.mean()
    table = pd.DataFrame({"errors": ours, "published": pd.Series(PUBLISHED_ERRORS)}).dropna()
    return table.assign(ratio=table.errors / table.published).rename_axis("dataset").reset_index()
