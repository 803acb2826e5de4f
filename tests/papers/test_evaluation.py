import sys
from pathlib import Path

import pandas as pd

from misclass.papers.evaluation import evaluate
from tests.helpers import ROOT, run

RELEASED = ROOT / "tests" / "samples" / "v1" / "boosting"


def test_released_boosting_results_give_their_released_scores():
    summary = evaluate(RELEASED / "results", Path("out"))

    released_scores = pd.read_csv(RELEASED / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out/scores.csv"), released_scores, check_exact=True)

    severe = released_scores[released_scores.dataset == "hypothyroid"]
    g_means = severe.groupby("method", sort=False).g_mean.mean()
    pd.testing.assert_series_equal(summary.table.severe_g_mean, g_means, check_names=False)


def test_every_table_is_also_latex_and_every_figure_also_svg(network_study):
    def stems(pattern):
        return {path.stem for path in network_study.out.glob(pattern)}

    assert stems("tables/*.tex") == stems("tables/*.csv") > {"claims", "q_statistic", "cost_curves"}
    assert stems("figures/*.svg") == stems("figures/*.png") > {"cost_curves"}


def test_evaluating_imports_no_method():
    modules = run(sys.executable, "-c", "import sys, misclass.papers.evaluation; print(*sys.modules)").split()
    assert "misclass.papers.evaluation" in modules
    assert not [name for name in modules if name.startswith(("misclass.estimators.", "misclass.engines."))]
