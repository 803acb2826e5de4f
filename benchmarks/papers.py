"""Put the full studies' verdicts and figures into `docs/findings.md`.

make paper && python -m benchmarks.papers

It reads the studies' results. The boosting study with Sun et al.'s trees is trained first, unless it is there.
"""

import sys
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

import misclass
from benchmarks.docs import ROOT, fill, markdown
from misclass.errors import counted
from misclass.papers.manifest import Results
from misclass.papers.registry.reports import REPORTS
from misclass.papers.report import shown_claims
from misclass.papers.yin.analysis import ADAC, DOMINANT_SET, TESTED_MEASURES
from misclass.papers.zhou_liu.report import shown_diversity
from misclass.runner.progress import show_messages

PAGE = ROOT / "docs" / "findings.md"
OUTPUTS = ROOT / "outputs"
C45_OUT = OUTPUTS / "trees" / "c45"
SUN_SET_UP = {"tree": "c45", "rounds": 10}

# The two-class sets but for the thyroid ones.
SMALLER_SETS = ["echocardiogram", "hepatitis", "heart_s", "heart", "horse", "credit", "breast-w", "diabetes", "german"]
# What is expected of a network that is trained as the authors' was.
_GREATEST_Q_DISTANCE = 0.08
_GREATEST_ERROR_GAP = 0.15

# From the name of a group in the report's files to its title.
_SEVERE_GROUPS = {"severe": f"with {DOMINANT_SET}", "severe_without_mfeat_zer": f"without {DOMINANT_SET}"}


class FinishedStudy:
    """A finished study of the profile paper, with the tables that today's code makes of its results.

    Parameters
    ----------
    out : Path
        The folder that holds `results/`.
    **expected_settings
        What it must have been run with.
    """

    def __init__(self, out: Path, **expected_settings: object) -> None:
        results = Results(out / "results")
        self.manifest = results.manifest
        for name, value in {"profile": "paper", **expected_settings}.items():
            if self.manifest.settings.get(name) != value:
                sys.exit(f"The results in {out} were not made with {name}: {value}. Remove them, and run it again.")
        self.tables = REPORTS[self.manifest.study](results).page.tables

    @property
    def scope(self) -> str:
        """What was run, as a sentence."""
        settings = self.manifest.settings
        return (
            f"{counted(len(self.manifest.datasets), 'data set')}, {counted(settings['repeats'], 'repeat')}, "
            f"seed {settings['seed']}; absent: {', '.join(self.manifest.absent) or 'none'}."
        )

    @property
    def verdicts(self) -> pd.Series:
        """Each claim's verdict, with the number of checks that passed."""
        claims = shown_claims(self.tables["claims"]).set_index("claim")
        return claims.verdict + " (" + claims["checks passed"] + ")"


def claims(study: FinishedStudy) -> str:
    """Say what was run, and give the verdicts with their evidence."""
    return f"{study.scope}\n\n{markdown(shown_claims(study.tables['claims']))}"


def bp_errors(networks: FinishedStudy) -> str:
    """Set BP's errors beside the published ones."""
    errors = networks.tables["bp_errors"]
    mean_ratio = gmean(errors.ratio)
    side = "within" if abs(mean_ratio - 1) <= _GREATEST_ERROR_GAP else "outside"
    return (
        f"{markdown(errors)}\n\n"
        f"The geometric mean of the ratios is {mean_ratio:.2f}, {side} the expected {_GREATEST_ERROR_GAP:.0%} of 1."
    )


def bp_high_cost_errors(networks: FinishedStudy) -> str:
    """Set BP's high-cost errors beside the published ones."""
    errors = networks.tables["bp_high_cost_errors"]
    shown = errors.rename(columns={"setting": "cost type", "high_cost_errors": "high-cost errors"})
    return f"{markdown(shown)}\n\nThe geometric mean of the ratios is {gmean(errors.ratio):.2f}."


def q_statistics(networks: FinishedStudy) -> str:
    """Set the Q statistics beside the published ones."""
    table = networks.tables["q_statistic"].dropna(subset=["published", "published_deviation"], how="all")

    smaller_sets = table[table.dataset.isin(SMALLER_SETS)]
    gaps = smaller_sets.q - smaller_sets.published
    distance = gaps.abs().mean()
    side = "within" if distance <= _GREATEST_Q_DISTANCE else "beyond"
    return (
        f"On the {len(gaps)} smaller two-class sets, the mean distance from the published Q is {distance:.3f}, "
        f"{side} the expected {_GREATEST_Q_DISTANCE}. Ours is the lower on {(gaps < 0).sum()} of them.\n\n"
        f"{markdown(shown_diversity(table), '.3f')}"
    )


def verdicts_by_trees(studies: dict[str, FinishedStudy]) -> str:
    """Set the verdicts with each kind of tree side by side."""
    verdicts = pd.DataFrame({trees: study.verdicts for trees, study in studies.items()})
    return markdown(verdicts.rename_axis("claim").reset_index())


def severe_group(studies: dict[str, FinishedStudy]) -> str:
    """Give each AdaC rule's model that is nearest the optimal point, with and without the set that can rule."""
    rows = []
    for trees, study in studies.items():
        for stem, sets in _SEVERE_GROUPS.items():
            distances = study.tables[f"distances_{stem}"].set_index(["measure", "method", "setting"]).distance
            for measure, title in TESTED_MEASURES.items():
                nearest = {rule: _nearest_model(distances[measure][rule]) for rule in ADAC}
                rows.append({"trees": trees, "sets": sets, "measure": title, **nearest})
    return markdown(pd.DataFrame(rows))


def _nearest_model(distance_of_cost: pd.Series) -> str:
    return f"{distance_of_cost.min():.3f} at {distance_of_cost.idxmin()}"


def adacost_stops(studies: dict[str, FinishedStudy]) -> str:
    """Give the share of AdaCost's ensembles that are a single tree, by C_N."""
    rows = []
    for trees, study in studies.items():
        for group in ("severe", "low"):
            stops = study.tables[f"stops_{group}"]
            shares = stops[stops.method == "adacost"].set_index("setting").first_round
            rows.append({"trees": trees, "imbalance": group, **shares})
    return markdown(pd.DataFrame(rows), ".0%")


def _train_with_c45_unless_done() -> None:
    if not (C45_OUT / "report.html").exists():
        misclass.study("boosting", profile="paper", out=C45_OUT, **SUN_SET_UP)


def main() -> None:
    """Fill each block of the page."""
    show_messages()

    networks = FinishedStudy(OUTPUTS / "networks")
    fill(PAGE, "networks-claims", claims(networks))
    fill(PAGE, "bp-errors", bp_errors(networks))
    fill(PAGE, "bp-high-cost-errors", bp_high_cost_errors(networks))
    fill(PAGE, "q", q_statistics(networks))

    entropy = FinishedStudy(OUTPUTS / "boosting")
    _train_with_c45_unless_done()
    c45 = FinishedStudy(C45_OUT, **SUN_SET_UP)

    studies = {
        f"entropy, {entropy.manifest.settings['rounds']} rounds": entropy,
        f"c45, {SUN_SET_UP['rounds']} rounds": c45,
    }
    fill(PAGE, "trees", verdicts_by_trees(studies))
    fill(PAGE, "severe", severe_group(studies))
    fill(PAGE, "adacost", adacost_stops(studies))
    fill(PAGE, "boosting-claims", claims(entropy))
    fill(PAGE, "c45-claims", claims(c45))


if __name__ == "__main__":
    main()
