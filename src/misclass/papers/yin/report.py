"""The page of the boosting study."""

from typing import NamedTuple

import pandas as pd

from misclass.papers.manifest import Results
from misclass.papers.outcome import Outcome
from misclass.papers.ranking import add_ranking
from misclass.papers.report import Report, Wording, close_page, open_report
from misclass.papers.yin.analysis import (
    DOMINANT_SET,
    MAPPED_MEASURES,
    TESTED_MEASURES,
    ImbalanceGroup,
    by_negative_cost,
)
from misclass.papers.yin.claims import judge_claims
from misclass.papers.yin.figures import draw_maps, draw_scores
from misclass.papers.yin.questions import add_open_questions
from misclass.reports.page import Page


class _InPaper(NamedTuple):
    """Where the paper reports a group of data sets."""

    wins: str
    maps: str
    distances: str


_GROUPS = {
    "severe": _InPaper(wins="Tables 3 and 4", maps="Figure 1", distances="Table 5"),
    "low": _InPaper(wins="Tables 6 and 7", maps="Figure 2", distances="Table 8"),
}

_TERMS = {
    "Imbalance": "the size of the larger class over that of the smaller. Above 4 it is severe, and else low.",
    "C_N": (
        "the cost of a false alarm, where a missed positive costs 1. The lower it is, the more the positive class "
        "counts, which by default is the smaller one."
    ),
    "Rule": (
        "a way of putting the costs into boosting. The paper has the AdaC rules (adac1, adac2, adac3), CSB (csb1, "
        "csb2) and AdaCost. A model is a rule at one C_N."
    ),
    "TPR and TNR": "the shares of the positive and of the negative rows that are answered rightly.",
    "F-measure": "the harmonic mean of TPR and precision, which is the share of the positive answers that are right.",
    "G-mean": "the geometric mean of TPR and TNR.",
    "Wins minus losses": (
        "how often a rule is significantly better than another, less how often it is worse, by the paper's paired "
        "t-test on the folds, at 5%. It is summed over the other rules and the data sets."
    ),
    "Optimal point": "an imagined model that has, on each data set, the best mean score of all the models.",
    "MDS": (
        "multidimensional scaling. It places the models and the optimal point in a plane, as nearly as it can at the "
        "distances between their scores on the data sets. A distance here is to the optimal point in that plane."
    ),
    "r": "a tree's edge in a round of boosting: the weight of the rows it gets right less that of the others.",
}


_WORDING = Wording(
    title="Cost-sensitive boosting (Yin et al. 2013)",
    caption="Mean scores over the data sets and C_N",
    legend=(
        "A figure is a mean score from 0 to 1, over the costs C_N of a false alarm and the data sets of severe or of "
        "low imbalance: higher is better."
    ),
    ranked_by="their mean rank in F-measure and G-mean",
    column_titles={
        f"{name}_{measure}": f"{name}, {title}" for name in _GROUPS for measure, title in TESTED_MEASURES.items()
    },
)


def boosting_report(results: Results) -> Report:
    """Make the page and its summary."""
    groups = _with_and_without_dominant_set(_groups(results))
    readings = [_outcome(reading, _with_and_without_dominant_set(_groups(reading))) for reading in results.readings]

    report = open_report(_WORDING, _outcome(results, groups), readings)
    add_open_questions(report.page, results)
    for group in groups:
        _add_section(report.page, group, _GROUPS[group.name])
    close_page(report.page, results, _TERMS)
    return report


def _with_and_without_dominant_set(groups: dict[str, ImbalanceGroup]) -> list[ImbalanceGroup]:
    reported_groups = []
    for group in groups.values():
        reported_groups.append(group)
        if DOMINANT_SET in group.datasets and len(group.datasets) > 1:
            reported_groups.append(group.without(DOMINANT_SET))
    return reported_groups


def _groups(results: Results) -> dict[str, ImbalanceGroup]:
    """Split the scores into those of the paper's groups that were run."""
    facts = results.manifest.datasets
    group_of_row = results.scores.dataset.map(lambda dataset: facts[dataset]["group"])

    groups = {}
    for name in _GROUPS:
        scores = results.scores[group_of_row == name]
        if not scores.empty:
            groups[name] = ImbalanceGroup(name, scores, facts)
    return groups


def _outcome(results: Results, groups: list[ImbalanceGroup]) -> Outcome:
    """Judge the claims, and sum the study up by each method's mean F-measure and G-mean in each whole group."""
    means = {
        f"{group.name}_{measure}": group.scores.groupby("method", sort=False)[measure].mean()
        for group in groups
        for measure in TESTED_MEASURES
        if not group.left_out
    }
    means_of_set = results.scores.groupby(["method", "dataset"], sort=False)[list(TESTED_MEASURES)].mean()
    return Outcome(results.manifest, judge_claims(groups), pd.DataFrame(means), -means_of_set.unstack(sort=False).T)


def _add_section(page: Page, group: ImbalanceGroup, in_paper: _InPaper) -> None:
    page.heading(group.title)
    if group.left_out:
        page.text(
            f"The paper does not say which digit of {group.left_out} is positive. Ours is often almost the same as "
            "another digit, so that this one set can rule the distances. Here is the group without it."
        )
    page.text(f"On {', '.join(group.datasets)}. The columns of the tables are values of C_N.")
    page.figure(f"scores_{group.stem}", draw_scores(group), "Mean scores over the data sets.", stacks=True)

    if len(group.methods) > 1:
        for measure in TESTED_MEASURES:
            _add_wins(page, group, measure, in_paper)
            _add_ranks(page, group, measure)

    _add_maps(page, group, in_paper)

    has_boosted_methods = "stop" in group.scores and group.scores.stop.notna().any()
    if has_boosted_methods:
        _add_stops(page, group)


def _add_wins(page: Page, group: ImbalanceGroup, measure: str, in_paper: _InPaper) -> None:
    wins = group.wins(measure)
    paper = _with_totals(by_negative_cost(wins.paper))
    corrected = _with_totals(by_negative_cost(wins.corrected))
    shown = paper.astype(str) + corrected.map(" ({})".format)

    caption = (
        f"{in_paper.wins}: {TESTED_MEASURES[measure]}. "
        "Wins minus losses by the paper's t-test, and in brackets by the stricter corrected one, which allows for the "
        "training rows that the folds share."
    )
    page.table(f"wins_{group.stem}_{measure}", wins.reset_index(), caption, shown=shown.reset_index())


def _with_totals(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(total=table.sum(axis=1))


def _add_ranks(page: Page, group: ImbalanceGroup, measure: str) -> None:
    method_means = group.means(measure).groupby("method", sort=False).mean()
    losses = -method_means.T
    add_ranking(page, f"{group.stem}_{measure}", losses, f"{TESTED_MEASURES[measure]} (averaged over C_N)")


def _add_maps(page: Page, group: ImbalanceGroup, in_paper: _InPaper) -> None:
    maps = {measure: group.distances(measure) for measure in MAPPED_MEASURES}
    caption = (
        f"{in_paper.maps}. The models in the MDS plane; nearer the star is better. Both axes are in the measure's "
        "units, at one scale. A line joins a rule's models by rising C_N, and the marks grow with C_N."
    )
    page.figure(f"mds_{group.stem}", draw_maps(maps, group.methods), caption, stacks=True)

    distances = pd.concat({measure: group.distance_table(measure) for measure in MAPPED_MEASURES}, names=["measure"])
    averages = distances.mean(axis=1)
    shown = distances.assign(average=averages).rename(MAPPED_MEASURES, level="measure")
    shown.index = pd.Index([f"{title}, {method}" for title, method in shown.index], name="measure, method")

    caption = f"{in_paper.distances}. Distances to the optimal point in the MDS plane, and their average over C_N."
    points = pd.concat(maps, names=["measure"]).reset_index()
    page.table(f"distances_{group.stem}", points, caption, shown=shown.reset_index())
    page.attach(f"average_distances_{group.stem}", averages.reset_index(name="average_distance"))


def _add_stops(page: Page, group: ImbalanceGroup) -> None:
    stops = group.stops()
    stopped = by_negative_cost(stops.stopped).map("{:.0%}".format)
    stopped_at_once = by_negative_cost(stops.first_round).map(" ({:.0%})".format)

    caption = (
        "The share of the ensembles that stopped early because a tree had no edge (r ≤ 0), and in brackets of those "
        "that did so in the first round and are a single tree."
    )
    page.table(f"stops_{group.stem}", stops.reset_index(), caption, shown=(stopped + stopped_at_once).reset_index())
