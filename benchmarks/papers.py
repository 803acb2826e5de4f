"""Put the full run's verdicts into `docs/findings.md`, and rerun the boosting study with other trees.

make paper && python -m benchmarks.papers
"""

import shutil

import numpy as np
import pandas as pd

from benchmarks.docs import ROOT, fill, markdown
from misclass.params import Params
from misclass.runner.progress import show_messages
from misclass.studies.manifest import Manifest
from misclass.studies.workflow import run_study

PAGE = "docs/findings.md"
TREES = {
    "deep, 20 rounds": (None, 20),
    "deep, 5 rounds": (None, 5),
    "depth 3, 20 rounds": (3, 20),
    "depth 1, 50 rounds": (1, 50),
}


def _table(study: str, name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "outputs" / study / "report" / "tables" / f"{name}.csv", dtype={"setting": str})


def _other_trees() -> str:
    """One repeat of the study for each kind of tree, so that all are judged with the same power."""
    verdicts, best = {}, []
    for title, (depth, rounds) in TREES.items():
        study = {"repeats": 1, "max_depth": depth, "rounds": rounds}
        out = ROOT / "outputs" / "trees" / f"{depth}-{rounds}"
        if (depth, rounds) == (None, 20):  # the full run has this repeat already
            shutil.copytree(ROOT / "outputs" / "boosting" / "results", out / "results", dirs_exist_ok=True)
        run_study("boosting", Params.checked(profile="paper", boosting=study, run={"track": False}), out)
        verdicts[title] = pd.read_csv(out / "tables" / "claims.csv", index_col="claim").verdict
        scores, sets = pd.read_csv(out / "scores.csv"), pd.read_csv(out / "tables" / "datasets.csv")
        means = (
            scores[scores.dataset.isin(sets.dataset[sets.group == "severe"])]
            .groupby(["method", "setting"])
            .f_measure.mean()
        )
        row = {"trees": title, "best model": "{} at {}".format(*means.idxmax()), "its F-measure": means.max()}
        best.append(row | {f"AdaC2 at {cost}": means["adac2", cost] for cost in (0.3, 0.5, 0.7, 0.9, 1.0)})
    tables = markdown(pd.DataFrame(verdicts).reset_index()), markdown(pd.DataFrame(best), ".3f")
    return "\n\nMean F-measure under severe imbalance:\n\n".join(tables)


def main() -> None:
    """Fill each block of the page."""
    show_messages()
    for study in ("networks", "boosting"):
        manifest = Manifest.read(ROOT / "outputs" / study / "results")
        assert manifest.settings["profile"] == "paper", "Run make paper first."
        absent = ", ".join(manifest.absent)
        size = f"{len(manifest.datasets)} data sets, {manifest.settings['repeats']} repeats; absent: {absent}."
        fill(PAGE, f"{study}-claims", f"{size}\n\n{markdown(_table(study, 'claims'))}")
    errors = _table("networks", "bp_errors")
    mean = f"The geometric mean of the ratios is {np.exp(np.log(errors.ratio).mean()):.2f}."
    fill(PAGE, "bp-errors", f"{markdown(errors)}\n\n{mean}")
    q = _table("networks", "q_statistic").dropna(subset="published")
    fill(PAGE, "q", markdown(q[["dataset", "group", "published", "q", "q_pooled", "undefined"]]))
    stops = pd.concat({group: _table("boosting", f"stops_{group}") for group in ("severe", "low")}, names=["group"])
    shares = (
        stops[stops.method == "adacost"].reset_index().pivot(index="group", columns="setting", values="first_round")
    )
    fill(PAGE, "adacost", markdown(shares.reset_index(), ".0%"))
    fill(PAGE, "trees", _other_trees())


if __name__ == "__main__":
    main()
