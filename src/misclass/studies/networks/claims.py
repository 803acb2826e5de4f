"""The conclusions of the paper's sections III.B and III.C, each turned into checks on our numbers.

A method is *effective* on a set when the paper's t-test finds its cost below BP's, and *harmful* when above.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from misclass.reports.page import p_text
from misclass.stats.significance import LEVEL
from misclass.studies.manifest import Manifest
from misclass.studies.networks.analysis import by_method, robustness
from misclass.studies.report import Claim, listed

SAMPLING = ["over-sampling", "under-sampling", "smote"]
OTHERS = ["threshold-moving", "hard-ensemble", "soft-ensemble"]
_Finding = tuple[Iterable[bool], str]


@dataclass
class _Group:
    """Cost ratios and effects, with a row for each data set and cost type."""

    costs: pd.DataFrame
    facts: pd.DataFrame

    def __len__(self) -> int:
        return len(self.costs[["dataset", "setting"]].drop_duplicates())

    @property
    def ratio(self) -> pd.DataFrame:
        return by_method(self.costs, "ratio")[SAMPLING + OTHERS]

    @property
    def effect(self) -> pd.DataFrame:
        return by_method(self.costs, "effect")[SAMPLING + OTHERS]

    def tally(self, methods: list[str]) -> str:
        counts = [f"{m} {(self.effect[m] < 0).sum()} and {(self.effect[m] > 0).sum()}" for m in methods]
        return f"Effective and harmful, out of {len(self)}: {', '.join(counts)}."

    def rises_with(self, fact: str, methods: list[str]) -> _Finding:
        from scipy.stats import spearmanr

        ratio = self.ratio[methods].mean(axis=1).groupby("dataset").mean().dropna()
        if len(ratio) < 4 or self.facts[fact][ratio.index].nunique() < 2:
            return [], "It needs at least four data sets."
        rho, p = spearmanr(self.facts[fact][ratio.index], ratio)
        return [
            rho > 0,
            rho > 0 and p < LEVEL,
        ], f"Rank correlation of {fact} and cost ratio: {rho:.2f} (p {p_text(p)})."


def _all_effective(two: _Group) -> _Finding:
    return two.ratio.mean() < 1, f"Mean cost ratios: {listed(two.ratio.mean())}."


def _only_moving(two: _Group) -> _Finding:
    effect = two.effect.droplevel("setting").filter(["euthyroid", "hypothyroid"], axis=0)
    effective = {name: list(row.index[row < 0]) for name, row in effect.iterrows()}
    evidence = "; ".join(f"on {name}: {', '.join(methods) or 'none'}" for name, methods in effective.items())
    return [methods == OTHERS[:1] for methods in effective.values()], f"Effective {evidence or 'on neither: not run'}."


def _sampling_worse(two: _Group) -> _Finding:
    mean = two.ratio.mean()
    return [mean[a] > mean[b] for a in SAMPLING for b in OTHERS], f"From cheapest: {listed(mean.sort_values())}."


def _smote_between(two: _Group) -> _Finding:
    mean = two.ratio.mean()[SAMPLING]
    return [mean.rank()["smote"] == 2], f"Mean cost ratios: {listed(mean.sort_values())}."


def _moving_always(two: _Group) -> _Finding:
    lower = two.ratio[OTHERS[0]] < 1
    return [
        lower.all(),
        (two.effect[OTHERS[0]] < 0).all(),
    ], f"{two.tally(OTHERS[:1])} Cheaper than BP in {lower.sum()}."


def _soft(group: _Group, share: float) -> _Finding:
    effect = group.effect["soft-ensemble"]
    return [(effect < 0).mean() > share, (effect > 0).mean() <= 0.1], group.tally(["soft-ensemble"])


def _harder(two: _Group, multi: _Group) -> _Finding:
    means = f"Mean cost ratio {multi.ratio.mean().mean():.2f}, against {two.ratio.mean().mean():.2f} with two classes."
    return multi.ratio.mean() > two.ratio.mean(), means


def _sampling_fails(multi: _Group) -> _Finding:
    effect = multi.effect[SAMPLING]
    return [*((effect < 0).mean() < 0.5), *((effect > 0).mean() > 0.1)], multi.tally(SAMPLING)


def _moving_safest(multi: _Group) -> _Finding:
    harmful = (multi.effect > 0).sum()
    return [harmful[OTHERS[0]] == harmful.min()], f"Harmful, of {len(multi)} cases: {listed(harmful, 'd')}."


def _most_robust(multi: _Group) -> _Finding:
    sums = robustness(multi.costs).groupby("setting").sum()
    return sums.idxmin(axis=1) == "soft-ensemble", f"Least sum of r, by type: {listed(sums.idxmin(axis=1), 's')}."


def _types(multi: _Group) -> _Finding:
    mean = multi.ratio.mean(axis=1).groupby("setting").mean()
    return mean.diff().dropna() > 0, f"Mean cost ratio by type: {listed(mean)}."


def _kdd(kdd: _Group) -> _Finding:
    effect = kdd.effect.iloc[0]
    checks = [(effect >= 0).all(), effect["under-sampling"] > 0, effect["smote"] > 0]
    return checks, f"Cost ratios: {listed(kdd.ratio.iloc[0])}. {kdd.tally(SAMPLING + OTHERS)}"


def _diverse(q: pd.DataFrame) -> _Finding:
    mean = q.groupby("group").q.mean()[["two-class", "multi-class"]]
    return [mean["multi-class"] < mean["two-class"]], f"Mean Q: {listed(mean)}."


def claims(table: pd.DataFrame, q: pd.DataFrame, manifest: Manifest) -> list[Claim]:
    """Each claim, judged where the run has BP, the six methods and the data that it is about."""
    costs, facts = table[table.measure == "cost"], pd.DataFrame.from_dict(manifest.datasets, orient="index")
    costs = costs[costs.method.isin(["bp", *SAMPLING, *OTHERS])]
    two, multi, kdd = (_Group(costs[costs.group == name], facts) for name in ("two-class", "multi-class", "kdd99"))
    complete = costs.method.nunique() == 7 and manifest.settings["repeats"] > 1

    def claim(text: str, find: Callable[..., _Finding], *groups: _Group) -> Claim:
        return Claim(text, *find(*groups)) if complete and all(groups) else Claim(text)

    def imbalance(group: _Group) -> _Finding:
        return group.rises_with("imbalance", SAMPLING + OTHERS)

    return [
        claim("Two classes: every method lowers the cost", _all_effective, two),
        claim("Two classes: more imbalance makes it harder", imbalance, two),
        claim("Two classes: on the thyroid sets only threshold-moving is effective", _only_moving, two),
        claim("Two classes: sampling is dearer than threshold-moving and the ensembles", _sampling_worse, two),
        claim("Two classes: SMOTE lies between over- and under-sampling", _smote_between, two),
        claim("Two classes: threshold-moving is effective on every set", _moving_always, two),
        claim(
            "Two classes: soft-ensemble is effective on most sets and rarely harmful",
            lambda g: _soft(g, 0.5),
            two,
        ),
        claim("Many classes are harder than two", _harder, two, multi),
        claim("Many classes: more imbalance makes it harder", imbalance, multi),
        claim("Many classes: sampling is usually not effective, and often harmful", _sampling_fails, multi),
        claim(
            "Many classes: sampling suffers as classes grow in number",
            lambda g: g.rises_with("classes", SAMPLING),
            multi,
        ),
        claim("Many classes: threshold-moving is the least often harmful", _moving_safest, multi),
        claim(
            "Many classes: soft-ensemble is almost always (over 80%) effective",
            lambda g: _soft(g, 0.8),
            multi,
        ),
        claim("Many classes: soft-ensemble is the most robust", _most_robust, multi),
        claim("Many classes: cost type a is the easiest and c the hardest", _types, multi),
        claim("KDD-99: no method is effective; under-sampling and SMOTE are harmful", _kdd, kdd),
        claim("The components are more diverse (lower Q) with many classes", lambda *_: _diverse(q), two, multi),
    ]
