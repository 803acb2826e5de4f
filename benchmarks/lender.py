"""A lender's case from end to end, with one `compare` and one `predict`: `python -m benchmarks.lender`.

The rows are Give Me Some Credit, as empulse ships it. The amounts, the costs and today's rule are made up.
"""

import json
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.docs import ROOT, fill, markdown

LAST_PAST_ID = 75_000
REVIEW_LIMIT = 0.03
COSTS = "actual,approve,decline,review\ngood,0,0.05 * amount,8\nbad,0.75 * amount,0,8 + 0.075 * amount\n"


def applications(rng: np.random.Generator) -> pd.DataFrame:
    """Keep every good row and an eighth of the bad ones, and add an amount and today's decision."""
    empulse = find_spec("empulse")
    assert empulse, "Install benchmarks/requirements.txt first."
    table = pd.read_csv(Path(str(empulse.origin)).parent / "datasets" / "data" / "creditscoring1.csv.gz")
    is_bad = table.pop("SeriousDlqin2yrs") == 1
    often_late = (table["NumberOfTime60-89DaysPastDueNotWorse"] >= 2) | (table.NumberOfTimes90DaysLate >= 2)
    table = table.assign(
        amount=(2 * table.MonthlyIncome).clip(500, 12_500).fillna(5400),
        decision=np.where(often_late, "decline", "approve"),
        outcome=np.where(is_bad, "bad", "good"),
    )
    return table[~is_bad | (rng.random(len(table)) < 1 / 8)]


def cost_paid(rows: pd.DataFrame, actions: pd.Series) -> float:
    """Work out the mean cost from the outcomes, without the package's own arithmetic."""
    is_bad = (rows.outcome == "bad").to_numpy()
    amount = rows.amount.to_numpy()
    cost_by_action = {
        "approve": 0.75 * amount * is_bad,
        "decline": 0.05 * amount * ~is_bad,
        "review": 8 + 0.075 * amount * is_bad,
    }
    return float(sum(cost[actions.to_numpy() == action].sum() for action, cost in cost_by_action.items()) / len(rows))


def _misclass(command: str, folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "misclass", *command.split()], cwd=folder, check=True)


def main() -> None:
    """Train on a sampled export of the past, decide the live rows, and fill in the docs."""
    rng = np.random.default_rng(0)
    table = applications(rng)
    past = table[table.id <= LAST_PAST_ID]
    live = table[table.id > LAST_PAST_ID]
    export = past[(past.outcome == "bad") | (rng.random(len(past)) < 0.1)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export.to_csv(folder / "past.csv", index=False)
        live.drop(columns=["outcome", "decision"]).to_csv(folder / "live.csv", index=False)
        (folder / "costs.csv").write_text(COSTS)
        options = f"--drop id --base-rate bad=0.9% --limit review={REVIEW_LIMIT:.0%} --baseline decision --no-track"
        _misclass(f"compare past.csv --target outcome --costs costs.csv --out out {options}", folder)
        _misclass("predict out/model live.csv --out decisions.csv", folder)
        summary = json.loads((folder / "out" / "summary.json").read_text())
        actions = pd.read_csv(folder / "decisions.csv").prediction

    today = cost_paid(live, live.decision)
    paid = cost_paid(live, actions)
    stated = summary["winner_cost"]
    figures = {
        "rows: exported, live": f"{len(export):,}, {len(live):,}",
        "winner": summary["winner"],
        "live cost per row: today's rule": f"{today:.1f}",
        "live cost per row: the winner": f"{paid:.1f} ({1 - paid / today:.0%} less)",
        "cost that `compare` stated": f"{stated:.1f} ({stated / paid - 1:+z.0%} of the cost paid)",
        f"share reviewed, with a limit of {REVIEW_LIMIT:.0%}": f"{(actions == 'review').mean():.2%}",
    }
    fill(
        ROOT / "docs" / "benchmarks.md", "lender", markdown(pd.DataFrame(figures.items(), columns=["figure", "value"]))
    )


if __name__ == "__main__":
    main()
