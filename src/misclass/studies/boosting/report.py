"""The page of the boosting study."""

from typing import NamedTuple

import pandas as pd

from misclass.reports.page import Page
from misclass.studies.boosting.analysis import MAPPED_MEASURES, OPTIMAL, TESTED_MEASURES, Group, by_negative_cost
from misclass.studies.boosting.claims import judge_claims
from misclass.studies.boosting.figures import draw_maps, draw_scores
from misclass.studies.manifest import Results
from misclass.studies.ranking import add_ranking
from misclass.studies.report import Report, Summary, close_page, open_page


class _InPaper(NamedTuple):
    """Where the paper reports a group of data sets."""

    wins: str
    maps: str
    distances: str


_GROUPS = {
    "severe": _InPaper(wins="Tables 3 and 4", maps="Figure 1", distances="Table 5"),
    "low": _InPaper(wins="Tables 6 and 7", maps="Figure 2", distances="Table 8"),
}


def boosting_report(results: Results) -> Report:
    """Make the page, and sum it up by each method's mean F-measure and G-mean in each group."""
    groups = _groups(results)
    page = open_page("Cost-sensitive boosting (Yin et al. 2013)", results.manifest, judge_claims(groups))
    for name, group in groups.items():
        _add_section(page, group, _GROUPS[name])
    close_page(page, results)
    return Report(page, _summary(groups))


def _groups(results: Results) -> dict[str, Group]:
    """Split the scores into those of the paper's groups that were run."""
    facts = results.manifest.datasets
    group_of_row = results.scores.dataset.map(lambda dataset: facts[dataset]["group"])

    groups = {}
    for name in _GROUPS:
        scores = results.scores[group_of_row == name]
        if not scores.empty:
            groups[name] = Group(name, scores, facts)
    return groups


def _summary(groups: dict[str, Group]) -> Summary:
    means = {}
    for name, group in groups.items():
        for measure in TESTED_MEASURES:
            means[f"{name}_{measure}"] = group.scores.groupby("method", sort=False)[measure].mean()
    return Summary("Mean scores over the data sets and C_N", pd.DataFrame(means))


def _add_section(page: Page, group: Group, in_paper: _InPaper) -> None:
    page.heading(f"{group.name.capitalize()} imbalance")
    page.text(f"Data sets: {', '.join(group.scores.dataset.unique())}. Columns of the tables are values of C_N.")
    page.figure(f"scores_{group.name}", draw_scores(group), "Mean scores over the data sets.")

    if len(group.methods) > 1:
        for measure in TESTED_MEASURES:
            _add_wins(page, group, measure, in_paper)
            _add_ranks(page, group, measure)

    _add_maps(page, group, in_paper)

    has_boosted_methods = "stop" in group.scores
    if has_boosted_methods:
        _add_stops(page, group)


def _add_wins(page: Page, group: Group, measure: str, in_paper: _InPaper) -> None:
    wins = group.wins(measure)
    paper = _with_totals(by_negative_cost(wins.paper))
    corrected = _with_totals(by_negative_cost(wins.corrected))
    shown = paper.astype(str) + corrected.map(" ({})".format)

    caption = (
        f"{in_paper.wins}: {TESTED_MEASURES[measure]}. "
        "Wins minus losses at 5% by the paper's t-test (and the corrected one)."
    )
    page.table(f"wins_{group.name}_{measure}", wins.reset_index(), caption, shown=shown.reset_index())


def _with_totals(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(total=table.sum(axis=1))


def _add_ranks(page: Page, group: Group, measure: str) -> None:
    method_means = group.means(measure).groupby("method", sort=False).mean()
    losses = -method_means.T
    add_ranking(page, f"{group.name}_{measure}", losses, f"{TESTED_MEASURES[measure]} (averaged over C_N)")


def _add_maps(page: Page, group: Group, in_paper: _InPaper) -> None:
    maps = {measure: group.distances(measure) for measure in MAPPED_MEASURES}
    caption = f"{in_paper.maps}. The models in the MDS plane. Lines join rising C_N, whose ends are labelled."
    page.figure(f"mds_{group.name}", draw_maps(maps, group.methods), caption)

    distances = {
        MAPPED_MEASURES[measure]: by_negative_cost(points.distance.drop(OPTIMAL)) for measure, points in maps.items()
    }
    page.table(
        f"distances_{group.name}",
        pd.concat(maps, names=["measure"]).reset_index(),
        f"{in_paper.distances}. Distances to the optimal point in the MDS plane.",
        shown=pd.concat(distances, names=["measure"]).reset_index(),
    )


def _add_stops(page: Page, group: Group) -> None:
    stops = group.stops()
    stopped = by_negative_cost(stops.stopped).map("{:.0%}".format)
    stopped_at_once = by_negative_cost(stops.first_round).map(" ({:.0%})".format)

    caption = "Ensembles that stopped at r ≤ 0, and in brackets those that did so at once and are a single tree."
    page.table(f"stops_{group.name}", stops.reset_index(), caption, shown=(stopped + stopped_at_once).reset_index())
