"""Put the papers' verdicts and figures into `docs/findings.md`.

make sweep && python -m benchmarks.papers sweep
make paper && python -m benchmarks.papers published
"""

import shutil
import sys
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

from benchmarks.docs import ROOT, fill, markdown
from misclass.papers.contrasts import shown_contrasts
from misclass.papers.manifest import Manifest
from misclass.papers.zhou_liu.report import shown_diversity

PAGE = ROOT / "docs" / "findings.md"
OUTPUTS = ROOT / "outputs"
QUESTIONS = {"networks": ["pairwise", "members", "changed_costs"], "boosting": ["tuned_costs", "against_adamec"]}

# The two-class sets but for the thyroid ones.
SMALLER_SETS = ["echocardiogram", "hepatitis", "heart_s", "heart", "horse", "credit", "breast-w", "diabetes", "german"]
# What is expected of a network that is trained as the authors' was.
_GREATEST_Q_DISTANCE = 0.08
_GREATEST_ERROR_GAP = 0.15


def read_table(study: Path, name: str) -> pd.DataFrame:
    """Read a table of a study's report."""
    return pd.read_csv(study / "report" / "tables" / f"{name}.csv")


def bp_errors(networks: Path) -> str:
    """Set BP's errors beside the published ones."""
    errors = read_table(networks, "bp_errors")
    mean_ratio = gmean(errors.ratio)
    side = "within" if abs(mean_ratio - 1) <= _GREATEST_ERROR_GAP else "outside"
    return (
        f"{markdown(errors)}\n\n"
        f"The geometric mean of the ratios is {mean_ratio:.2f}, {side} the expected {_GREATEST_ERROR_GAP:.0%} of 1."
    )


def bp_high_cost_errors(networks: Path) -> str:
    """Set BP's high-cost errors beside the published ones."""
    errors = read_table(networks, "bp_high_cost_errors")
    shown = errors.rename(columns={"setting": "cost type", "high_cost_errors": "high-cost errors"})
    return f"{markdown(shown)}\n\nThe geometric mean of the ratios is {gmean(errors.ratio):.2f}."


def q_statistics(networks: Path) -> str:
    """Set the Q statistics beside the published ones."""
    table = read_table(networks, "q_statistic").dropna(subset=["published", "published_deviation"], how="all")

    smaller_sets = table[table.dataset.isin(SMALLER_SETS)]
    gaps = smaller_sets.q - smaller_sets.published
    distance = gaps.abs().mean()
    side = "within" if distance <= _GREATEST_Q_DISTANCE else "beyond"
    return (
        f"On the {len(gaps)} smaller two-class sets, the mean distance from the published Q is {distance:.3f}, "
        f"{side} the expected {_GREATEST_Q_DISTANCE}. Ours is the lower on {(gaps < 0).sum()} of them.\n\n"
        f"{markdown(shown_diversity(table), '.3f')}"
    )


def standings(study: Path) -> str:
    """Say of each claim when it holds, from those that always do to those that never do."""
    table = read_table(study, "standings").fillna({"when": ""})
    table["default"] = table.claim.map(read_table(study, "claims").set_index("claim").verdict)
    table["holds, partly, fails"] = table[["holds", "partly", "fails"]].astype(str).agg(", ".join, axis=1)
    table["it holds"] = table.when.where(table.standing == "depends", "**" + table.standing.str.capitalize() + "**")
    return markdown(
        table.sort_values("standing", kind="stable")[["claim", "default", "holds, partly, fails", "it holds"]]
    )


def answer(study: Path, question: str) -> str:
    """Give the table of an open question."""
    table = read_table(study, question)
    shown = shown_contrasts(table) if "p" in table else table.rename(columns=lambda name: name.replace("_", " "))
    return markdown(shown, ".3f" if question == "tuned_costs" else ".2f")


def adacost_stops(boosting: Path) -> str:
    """Give the share of AdaCost's ensembles that are a single tree, by C_N."""
    rows = []
    for group in ("severe", "low"):
        stops = read_table(boosting, f"stops_{group}").astype({"setting": str})
        rows.append({"imbalance": group, **stops[stops.method == "adacost"].set_index("setting").first_round})
    return markdown(pd.DataFrame(rows), ".0%")


def fill_from_sweep() -> None:
    """Fill the blocks on the claims and the open questions, and copy the figures."""
    for name, questions in QUESTIONS.items():
        study = OUTPUTS / "sweep" / name
        shutil.copyfile(study / "report" / "figures" / "variants.png", PAGE.with_name(f"findings-{name}.png"))
        fill(PAGE, f"{name}-standings", standings(study))
        for question in questions:
            fill(PAGE, question, answer(study, question))
    fill(PAGE, "adacost", adacost_stops(OUTPUTS / "sweep" / "boosting"))


def fill_from_paper_profile() -> None:
    """Fill the blocks that set our networks beside the published figures."""
    networks = OUTPUTS / "networks"
    if Manifest.read(networks / "results").settings["profile"] != "paper":
        sys.exit(f"The results in {networks} are not of the profile paper. Run make paper first.")
    fill(PAGE, "bp-errors", bp_errors(networks))
    fill(PAGE, "bp-high-cost-errors", bp_high_cost_errors(networks))
    fill(PAGE, "q", q_statistics(networks))


if __name__ == "__main__":
    {"sweep": fill_from_sweep, "published": fill_from_paper_profile}[sys.argv[1]]()
