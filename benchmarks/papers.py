"""Put the full run's verdicts into `docs/findings.md`, and rerun the boosting study with other trees.

make paper && python -m benchmarks.papers
"""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy.stats import gmean

from benchmarks.docs import ROOT, fill, markdown
from misclass.params import Params
from misclass.runner.progress import show_messages
from misclass.studies.manifest import Manifest
from misclass.studies.workflow import run_study

PAGE = ROOT / "docs" / "findings.md"
OUTPUTS = ROOT / "outputs"


class Trees(NamedTuple):
    """The trees of one run of the boosting study."""

    max_depth: int | None
    rounds: int


DEFAULT_TREES = Trees(max_depth=None, rounds=20)
TREES = {
    "deep, 20 rounds": DEFAULT_TREES,
    "deep, 5 rounds": Trees(max_depth=None, rounds=5),
    "depth 3, 20 rounds": Trees(max_depth=3, rounds=20),
    "depth 1, 50 rounds": Trees(max_depth=1, rounds=50),
}
_SHOWN_NEGATIVE_COSTS = (0.3, 0.5, 0.7, 0.9, 1.0)


def _report_table(study: str, name: str) -> pd.DataFrame:
    return pd.read_csv(OUTPUTS / study / "report" / "tables" / f"{name}.csv", dtype={"setting": str})


def claims(study: str) -> str:
    """Say what was run, and give the verdicts."""
    manifest = Manifest.read(OUTPUTS / study / "results")
    if manifest.settings["profile"] != "paper":
        sys.exit(f"The results of the {study} study are not of the profile paper. Run make paper first.")

    absent = ", ".join(manifest.absent)
    scope = f"{len(manifest.datasets)} data sets, {manifest.settings['repeats']} repeats; absent: {absent}."
    return f"{scope}\n\n{markdown(_report_table(study, 'claims'))}"


def bp_errors() -> str:
    """Set BP's errors beside the published ones."""
    errors = _report_table("networks", "bp_errors")
    return f"{markdown(errors)}\n\nThe geometric mean of the ratios is {gmean(errors.ratio):.2f}."


def q_statistics() -> str:
    """Set the Q statistics beside the published ones."""
    table = _report_table("networks", "q_statistic").dropna(subset="published")
    return markdown(table[["dataset", "group", "published", "q", "q_pooled", "undefined"]])


def adacost_stops() -> str:
    """Give the share of AdaCost's ensembles that are a single tree, by group and C_N."""
    stops = pd.concat(_report_table("boosting", f"stops_{group}").assign(group=group) for group in ("severe", "low"))
    shares = stops[stops.method == "adacost"].pivot(index="group", columns="setting", values="first_round")
    return markdown(shares.reset_index(), ".0%")


def other_trees() -> str:
    """Give the verdicts and the best models with each kind of tree."""
    verdicts = {}
    f_measures = []
    for title, trees in TREES.items():
        out = _run_one_repeat(trees)
        verdicts[title] = pd.read_csv(out / "tables" / "claims.csv", index_col="claim").verdict
        f_measures.append({"trees": title, **_severe_f_measures(out)})

    return (
        f"{markdown(pd.DataFrame(verdicts).reset_index())}\n\n"
        "Mean F-measure under severe imbalance:\n\n"
        f"{markdown(pd.DataFrame(f_measures), '.3f')}"
    )


def _run_one_repeat(trees: Trees) -> Path:
    """Run the study with these trees. Every kind gets one repeat, so that all are judged with the same power."""
    out = OUTPUTS / "trees" / f"{trees.max_depth}-{trees.rounds}"
    if trees == DEFAULT_TREES:
        # The full run has this repeat already.
        shutil.copytree(OUTPUTS / "boosting" / "results", out / "results", dirs_exist_ok=True)

    settings = {"repeats": 1, "max_depth": trees.max_depth, "rounds": trees.rounds}
    params = Params.checked(profile="paper", boosting=settings, run={"track": False})
    run_study(params.request("boosting"), out)
    return out


def _severe_f_measures(out: Path) -> dict[str, str | float]:
    scores = pd.read_csv(out / "scores.csv")
    facts = pd.read_csv(out / "tables" / "datasets.csv")
    is_severe = scores.dataset.isin(facts.dataset[facts.group == "severe"])
    means = scores[is_severe].groupby(["method", "setting"]).f_measure.mean()

    best_method, its_cost = means.idxmax()
    of_adac2 = {f"AdaC2 at {cost}": means["adac2", cost] for cost in _SHOWN_NEGATIVE_COSTS}
    return {"best model": f"{best_method} at {its_cost}", "its F-measure": means.max(), **of_adac2}


def main() -> None:
    """Fill each block of the page."""
    show_messages()
    fill(PAGE, "networks-claims", claims("networks"))
    fill(PAGE, "boosting-claims", claims("boosting"))
    fill(PAGE, "bp-errors", bp_errors())
    fill(PAGE, "q", q_statistics())
    fill(PAGE, "adacost", adacost_stops())
    fill(PAGE, "trees", other_trees())


if __name__ == "__main__":
    main()
