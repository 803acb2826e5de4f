"""The cost benchmark's tables, from its cached fold costs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.docs import ROOT, fill, markdown
from benchmarks.problems import FOLDS, PER_ROW_SETS, halves
from misclass.datasets.catalogue import entry
from misclass.methods.registry import BOOSTING, METHODS, NETWORKS
from misclass.reports.style import BLUE, GREY, panels, styled
from misclass.stats.significance import verdict

PAGE = "docs/benchmarks.md"
Costs = dict[str, pd.DataFrame]  # by data set: a row for each fold and a column for each contestant


def _read(folder: Path) -> pd.DataFrame:
    return pd.DataFrame({path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))})


def _means(costs: Costs) -> pd.DataFrame:
    """Mean cost per row. Half of one unit mistake is added to each total, so that a perfect score has a ratio."""
    return pd.DataFrame({name: own.mean() + 0.5 / entry(name).expected.rows for name, own in costs.items()}).T


def _geometric(ratios: pd.DataFrame) -> pd.Series:
    return np.exp(np.log(ratios).mean())


def _is_peer(label: str) -> bool:
    return label.startswith(("sklearn", "empulse"))


def _summary(means: pd.DataFrame) -> pd.DataFrame:
    ratios = means.rdiv(means["auto"], axis=0).drop(columns="auto")
    parts = {half: _geometric(ratios.loc[names]) for half, names in halves().items()}
    table = pd.DataFrame(
        parts | {"all": _geometric(ratios), "sets": ratios.count(), "auto loses on": (ratios > 1).sum()}
    )
    return table.sort_values("all", ascending=False).rename_axis("against")


def _targets(summary: pd.DataFrame, means: pd.DataFrame) -> pd.DataFrame:
    def family(name: str) -> list[str]:
        return [
            label
            for label in summary.index
            if METHODS.get(label.split()[0]) and METHODS[label.split()[0]].family == name
        ]

    peers = [label for label in summary.index if _is_peer(label)]
    rivals = {
        "the first paper's best method": (family(NETWORKS), "0.70"),
        "the best boosting rule, on two-class sets": (family(BOOSTING), "0.90"),
        "the best single peer": (peers, "0.95"),
    }
    rows = []
    for title, (labels, target) in rivals.items():
        cells = {
            part: f"{summary[part][labels].max():.2f} ({summary[part][labels].idxmax()})"
            for part in summary.columns[:3]
        }
        rows.append({"`auto` against": title, "target": target} | cells)
    hindsight = (means["auto"] / means[peers].min(axis=1)).to_frame()
    cells = {
        half: _geometric(hindsight.loc[names])[0] for half, names in (halves() | {"all": list(means.index)}).items()
    }
    return pd.DataFrame([*rows, {"`auto` against": "each set's best peer, picked in hindsight"} | cells])


def _by_set(costs: Costs) -> tuple[pd.DataFrame, list[str]]:
    rows, losses = [], []
    for half, names in halves().items():
        for name in names:
            own = costs[name]
            peers = own[[label for label in own if _is_peer(label)]]
            best = peers.mean().idxmin()
            facts = {"set": name, "half": half, "auto": own["auto"].mean(), "best peer's cost": peers[best].mean()}
            rows.append(facts | {"best peer": best, "dearer": "yes" * bool(facts["auto"] > peers[best].mean())})
            overlap = 1 / (FOLDS - 1)
            losses += [
                f"{name} ({p})"
                for p in peers
                if verdict(own["auto"].to_numpy(), 1.15 * peers[p].to_numpy(), overlap) > 0
            ]
    return pd.DataFrame(rows), losses


def _per_row(cache: Path) -> pd.DataFrame:
    means = pd.DataFrame({name: _read(cache / name).mean() for name in PER_ROW_SETS})
    ratio = _geometric(means.rdiv(means.loc["auto"]).T)
    return (
        means.assign(**{"auto against it": ratio})
        .sort_values("auto against it", ascending=False)
        .rename_axis("contestant")
    )


@styled()
def _picture(summary: pd.DataFrame, sets: int) -> Figure:
    everywhere = summary[summary.sets == sets]
    shown = [label for label in everywhere.index if _is_peer(label)][:5]
    shown += ["min-risk-gbdt", "soft-ensemble", "threshold-moving", "cost-blind"]
    relative = pd.concat([pd.Series({"auto": 1.0}), 1 / everywhere["all"][shown]]).sort_values()
    figure, [axes] = panels(1, 1, 7.5, 2.9)
    bars = axes.barh(relative.index, relative, color=[GREY if _is_peer(label) else BLUE for label in relative.index])
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.invert_yaxis()
    axes.set_xlabel(f"cost over auto's, geometric mean of {sets} sets (grey: peers)")
    return figure


def publish(cache: Path) -> None:
    """Write the tables into the docs, and draw the README's picture."""
    costs = {name: _read(cache / name) for names in halves().values() for name in names}
    means = _means(costs)
    summary, (by_set, losses) = _summary(means), _by_set(costs)
    dearer = f"Sets on which `auto` is significantly more than 15% above a peer: {', '.join(losses) or 'none'}."
    fill(PAGE, "cost-targets", f"{markdown(_targets(summary, means))}\n\n{dearer}")
    fill(PAGE, "cost-summary", markdown(summary.reset_index()))
    fill(PAGE, "cost-sets", markdown(by_set, ".4f"))
    fill(PAGE, "cost-per-row", markdown(_per_row(cache).reset_index(), ".3f"))
    with styled():
        _picture(summary, len(costs)).savefig(ROOT / "docs" / "cost.png", dpi=110, metadata={"Software": None})
