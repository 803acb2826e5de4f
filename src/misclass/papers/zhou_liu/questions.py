"""The questions that Zhou & Liu leave open. Each gets a section if the study has the results that answer it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.papers.contrasts import TEST_IN_WORDS, Contrast, shown_contrasts, total_costs
from misclass.papers.manifest import ResultEntry, Results
from misclass.reports.page import Page

_NETWORKS_PER_BAG = 3
_RATIOS_IN_WORDS = "A ratio is of the total costs on a data set, and its geometric mean over the sets is shown."


def add_open_questions(page: Page, results: Results) -> None:
    """Add the sections for which there are results."""
    if not (table := direct_or_by_pairs(results)).empty:
        page.heading("Directly, or by pairs of classes?")
        caption = (
            "The sets with many classes. Each method is applied to all classes at once, and to each pair of them. "
            f"{_RATIOS_IN_WORDS} Below 1, the pairs are cheaper. {TEST_IN_WORDS}"
        )
        page.table("pairwise", table, caption, shown=shown_contrasts(table))

    if not (table := more_members(results)).empty:
        page.heading("Do more members help?")
        caption = (
            "The soft ensemble over bootstrap samples, against the paper's three networks on all the rows. "
            f"{_RATIOS_IN_WORDS} {TEST_IN_WORDS}"
        )
        page.table("members", table, caption, shown=shown_contrasts(table))

    if not (table := changed_costs(results)).empty:
        page.heading("When the costs change after training")
        caption = (
            "Each repeat's answers are priced by the costs of the other repeats, which are drawn afresh. That stale "
            "cost is set against the method's cost when it is trained for those costs, and against BP's. "
            f"{_RATIOS_IN_WORDS} Threshold-moving alone need lose nothing, since it takes new costs without training."
        )
        page.table("changed_costs", table, caption, shown=table.rename(columns=lambda name: name.replace("_", " ")))


def direct_or_by_pairs(results: Results) -> pd.DataFrame:
    """Compare each method's two forms, in the first two variants that differ in nothing else."""
    for pairwise in results.variants:
        settings = pairwise.manifest.settings
        if settings.get("multiclass") != "pairwise":
            continue
        for direct in results.variants:
            if direct.manifest.settings == settings | {"multiclass": "direct"}:
                return _compare_forms(direct, pairwise)
    return pd.DataFrame()


def _compare_forms(direct: Results, pairwise: Results) -> pd.DataFrame:
    datasets = [name for name, facts in direct.manifest.datasets.items() if facts["classes"] > 2]
    if not datasets:
        return pd.DataFrame()
    direct_costs = total_costs(direct.scores).loc[datasets]
    pairwise_costs = total_costs(pairwise.scores).loc[datasets]

    rows = []
    for method in direct_costs:
        row = {"method": method}
        if "bp" in direct_costs:
            row["direct_over_BP"] = Contrast.of_costs(direct_costs[method], direct_costs["bp"]).change
            row["pairs_over_BP"] = Contrast.of_costs(pairwise_costs[method], direct_costs["bp"]).change
        rows.append(row | Contrast.of_costs(pairwise_costs[method], direct_costs[method]).columns("pairs_over_direct"))
    return pd.DataFrame(rows)


def more_members(results: Results) -> pd.DataFrame:
    """Compare the bagged ensemble with the soft one, in the first variant with each number of bags."""
    costs_of_bags: dict[int, pd.DataFrame] = {}
    for variant in results.variants:
        bags = variant.manifest.settings.get("bags")
        if bags and {"soft-ensemble", "bagged-ensemble"} <= set(variant.manifest.settings["methods"] or []):
            costs = total_costs(variant.scores)
            costs_of_bags.setdefault(bags, costs.assign(group=variant.manifest.facts_table().group))

    rows = []
    for bags, all_costs in sorted(costs_of_bags.items()):
        for group, costs in all_costs.groupby("group", sort=False):
            contrast = Contrast.of_costs(costs["bagged-ensemble"], costs["soft-ensemble"])
            row = {"group": group, "bags": bags, "networks": _NETWORKS_PER_BAG * bags}
            rows.append(row | contrast.columns("over_soft-ensemble"))
    return pd.DataFrame(rows)


def changed_costs(results: Results) -> pd.DataFrame:
    """Say what each method pays under costs that it was not trained for. It needs two repeats of random costs."""
    cases = pd.DataFrame(_costs_of_cases(results), columns=["group", "dataset", "method", "trained", "stale"])

    rows = []
    for group, of_group in cases.groupby("group", sort=False):
        totals = of_group.pivot_table(["trained", "stale"], "dataset", "method", aggfunc="sum", sort=False)
        trained, stale = totals["trained"], totals["stale"]
        for method in trained.columns.drop("bp", errors="ignore"):
            row = {"group": group, "method": method}
            row["stale_over_retrained"] = Contrast.of_costs(stale[method], trained[method]).change
            if "bp" in trained:
                row["stale_over_BP"] = Contrast.of_costs(stale[method], stale["bp"]).change
            rows.append(row)
    return pd.DataFrame(rows)


def _costs_of_cases(results: Results) -> Iterator[tuple[str, str, str, float, float]]:
    """Yield for each case and method its mean cost under the repeats' own costs, and under the other repeats'."""
    manifest = results.manifest
    entries_of_cell: dict[tuple[str, str, str], list[ResultEntry]] = defaultdict(list)
    for entry in manifest.results["scores"]:
        entries_of_cell[entry.dataset, entry.method, entry.setting].append(entry)

    for (dataset, method, cost_type), entries in entries_of_cell.items():
        matrices = manifest.costs.get(dataset, {}).get(cost_type, [])
        if all(matrix == matrices[0] for matrix in matrices):
            continue
        facts = manifest.datasets[dataset]
        confusions = [_confusion(results, entry, facts["classes"]) for entry in entries]

        costs = np.einsum("rij,sij->rs", confusions, matrices)  # of repeat r's answers, at repeat s's costs
        is_own = np.eye(len(entries), dtype=bool)
        yield facts["group"], dataset, method, costs[is_own].mean(), costs[~is_own].mean()


def _confusion(results: Results, entry: ResultEntry, n_classes: int) -> Array:
    arrays = results.store[entry.key].arrays
    counts = np.zeros((n_classes, n_classes))
    np.add.at(counts, (arrays["actual"], arrays["answers"]), 1)
    return counts
