import sys
from pathlib import Path

import pandas as pd

from misclass.studies.evaluating import evaluate
from tests.helpers import ROOT, run

RELEASED = ROOT / "tests" / "samples" / "v1" / "boosting"


def test_released_boosting_results_give_their_released_scores():
    summary = evaluate(RELEASED / "results", Path("out"))

    released_scores = pd.read_csv(RELEASED / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out/scores.csv"), released_scores, check_exact=True)

    severe = released_scores[released_scores.dataset == "hypothyroid"]
    g_means = severe.groupby("method", sort=False).g_mean.mean()
    pd.testing.assert_series_equal(summary.table.severe_g_mean, g_means, check_names=False)


def test_evaluating_imports_no_method():
    modules = run(sys.executable, "-c", "import sys, misclass.studies.evaluating; print(*sys.modules)").split()
    assert "misclass.methods" not in modules
