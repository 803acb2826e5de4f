"""The cost benchmark's tables, from its kept fold costs.

A *ratio* is `auto`'s cost over another contestant's, so below 1 `auto` is cheaper.
"""

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.cost_problems import FOLDS, PER_ROW_SETS, halves
from benchmarks.docs import BENCHMARKS_PAGE, ROOT, fill, markdown
from misclass.datasets.catalogue import entry
from misclass.estimators.registry import BOOSTING, METHODS, NETWORKS
from misclass.reports.style import BLUE, GREY, apply_style, panels
from misclass.stats.significance import verdict

# For each data set, a row for each fold and a column for each contestant.
FoldCosts = dict[str, pd.DataFrame]

# Added to each set's total cost, so that a perfect score has a ratio.
_HALF_A_MISTAKE = 0.5
_CLEAR_MARGIN = 0.15
_PEERS_IN_PICTURE = 5
_OURS_IN_PICTURE = ["min-risk-gbdt", "soft-ensemble", "threshold-moving", "cost-blind"]


def publish(results: FoldCosts) -> None:
    """Write the tables into the docs, and draw their picture."""
    fold_costs = {dataset: results[dataset] for dataset in _selections()["all"]}
    mean_costs = _mean_costs(fold_costs)
    summary = _against_each_contestant(mean_costs)

    losses = ", ".join(_clear_losses(fold_costs)) or "none"
    sentence = f"Sets on which `auto` is significantly more than {_CLEAR_MARGIN:.0%} above a peer: {losses}."
    fill(BENCHMARKS_PAGE, "cost-best-rivals", f"{markdown(_against_best_rivals(summary))}\n\n{sentence}")
    fill(BENCHMARKS_PAGE, "cost-summary", markdown(summary.reset_index()))
    fill(BENCHMARKS_PAGE, "cost-sets", _against_best_peers(fold_costs, mean_costs))
    fill(BENCHMARKS_PAGE, "cost-per-row", markdown(_with_per_row_costs(results).reset_index(), ".3f"))

    with apply_style():
        picture = _draw_picture(summary, n_sets=len(fold_costs))
        picture.savefig(ROOT / "docs" / "cost.png", dpi=110, metadata={"Software": None})


def _selections() -> dict[str, list[str]]:
    """Name the sets of each half, and of both."""
    selections = halves()
    selections["all"] = selections["development"] + selections["held-out"]
    return selections


def _mean_costs(fold_costs: FoldCosts) -> pd.DataFrame:
    """Give the cost per row, with a row for each data set and a column for each contestant."""
    means = {
        dataset: costs.mean() + _HALF_A_MISTAKE / entry(dataset).expected.rows for dataset, costs in fold_costs.items()
    }
    return pd.DataFrame(means).T


def _ratios(mean_costs: pd.DataFrame) -> pd.DataFrame:
    return mean_costs.rdiv(mean_costs["auto"], axis=0)


def _geometric_means(ratios: pd.DataFrame) -> pd.Series:
    """Average each column, over the sets on which that contestant ran."""
    return ratios.apply(gmean, nan_policy="omit")


def _is_peer(label: str) -> bool:
    return label.startswith(("sklearn", "empulse"))


def _peers_of(costs: pd.DataFrame) -> pd.DataFrame:
    return costs[[label for label in costs.columns if _is_peer(label)]]


def _family(label: str) -> str:
    if _is_peer(label):
        return "peer"
    method, _, _ = label.partition(" ")
    return METHODS[method].family if method in METHODS else "unknown"


def _against_each_contestant(mean_costs: pd.DataFrame) -> pd.DataFrame:
    """Give each contestant's mean ratios, the strongest first."""
    ratios = _ratios(mean_costs).drop(columns="auto")
    table = pd.DataFrame({name: _geometric_means(ratios.loc[datasets]) for name, datasets in _selections().items()})
    table["sets"] = ratios.count()
    table["auto loses on"] = (ratios > 1).sum()
    return table.sort_values("all", ascending=False).rename_axis("against")


def _against_best_rivals(summary: pd.DataFrame) -> pd.DataFrame:
    titles = {
        NETWORKS: "the first paper's best method",
        BOOSTING: "the best boosting rule, on two-class sets",
        "peer": "the best single peer",
    }
    rows = {}
    for family, title in titles.items():
        rivals = summary[summary.index.map(_family) == family]
        rows[title] = {name: f"{rivals[name].max():.2f} ({rivals[name].idxmax()})" for name in _selections()}
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="`auto` against")


def _against_best_peers(fold_costs: FoldCosts, mean_costs: pd.DataFrame) -> str:
    """Write `auto`'s cost on each set beside that of the peer that was best on it."""
    ratios = mean_costs["auto"] / _peers_of(mean_costs).min(axis="columns")
    means = ", ".join(f"{name} {gmean(ratios[datasets]):.2f}" for name, datasets in _selections().items())

    costs = pd.DataFrame({dataset: folds.mean() for dataset, folds in fold_costs.items()}).T
    table = pd.DataFrame(
        {
            "half": {dataset: half for half, datasets in halves().items() for dataset in datasets},
            "auto": costs["auto"],
            "best peer's cost": _peers_of(costs).min(axis="columns"),
            "best peer": _peers_of(costs).idxmin(axis="columns"),
            "dearer": (ratios > 1).map({True: "yes", False: ""}),
        },
        costs.index.rename("set"),
    )
    return f"`auto` against each set's best peer: {means}.\n\n{markdown(table.reset_index(), '.4f')}"


def _clear_losses(fold_costs: FoldCosts) -> list[str]:
    """Name each set and peer where `auto` is dearer by more than the margin, by the corrected t-test."""
    overlap = 1 / (FOLDS - 1)
    losses = []
    for dataset, costs in fold_costs.items():
        for peer, peer_costs in _peers_of(costs).items():
            tolerated = (1 + _CLEAR_MARGIN) * peer_costs.to_numpy()
            if verdict(costs["auto"].to_numpy(), tolerated, overlap) > 0:
                losses.append(f"{dataset} ({peer})")
    return losses


def _with_per_row_costs(results: FoldCosts) -> pd.DataFrame:
    table = pd.DataFrame({dataset: results[dataset].mean() for dataset in PER_ROW_SETS})
    table["auto against it"] = _geometric_means(_ratios(table.T))
    return table.sort_values("auto against it", ascending=False).rename_axis("contestant")


def _draw_picture(summary: pd.DataFrame, n_sets: int) -> Figure:
    """Draw the best peers and some of our methods, of those that ran on every set."""
    ratios = summary.loc[summary.sets == n_sets, "all"]
    best_peers = [label for label in ratios.index if _is_peer(label)][:_PEERS_IN_PICTURE]
    others = 1 / ratios[best_peers + _OURS_IN_PICTURE]
    relative_costs = pd.concat([pd.Series({"auto": 1.0}), others]).sort_values()

    figure, [axes] = panels(1, columns=1, width=7.5, height=2.9)
    colours = [GREY if _is_peer(label) else BLUE for label in relative_costs.index]
    bars = axes.barh(relative_costs.index, relative_costs, color=colours)
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.invert_yaxis()
    axes.set_xlabel(f"cost over auto's, geometric mean of {n_sets} sets (grey: peers)")
    return figure
