import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from misclass import load_dataset, load_folds, make_classifier
from misclass.datasets import fetching
from misclass.params import Params
from misclass.runner.results import Store
from misclass.runner.units import cells
from misclass.studies.data import prepare
from misclass.studies.networks.published import BP_ERRORS as PUBLISHED_ERRORS
from misclass.studies.registry.plans import planner_for
from tests.helpers import refusal, succeeds

QUIET = ["--jobs", 1, "--no-track"]
KEY = ["dataset", "method", "setting", "repeat", "fold"]


def study(name, out, *options):
    done = succeeds("study", name, "--out", out, *QUIET, *options)
    return pd.read_csv(Path(out, "scores.csv")), done


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    out = tmp_path_factory.mktemp("networks")
    return out, study("networks", out, "--datasets", "hepatitis,glass,german", "--repeats", 3, "--curve-points", 3)[0]


@pytest.fixture(scope="module")
def boosting(tmp_path_factory):
    out = tmp_path_factory.mktemp("boosting")
    options = ["--datasets", "vehicle,hepatitis,hypothyroid", "--repeats", 1, "--folds", 4, "--rounds", 5]
    return out, study("boosting", out, *options)[0]


def test_scores_have_a_row_for_each_cell_and_fold(networks, boosting):
    assert list(networks[1].columns[:8]) == [*KEY, "cost", "high_cost_errors", "errors"]
    assert networks[1].groupby(["dataset", "setting"]).size().to_dict() == dict.fromkeys(
        [("german", "c"), ("glass", "a"), ("glass", "b"), ("glass", "c"), ("hepatitis", "c")], 7 * 3 * 10
    )
    assert len(boosting[1].drop_duplicates(KEY)) == len(boosting[1]) == 3 * 6 * 10 * 4
    assert sorted(boosting[1].setting.unique()) == [k / 10 for k in range(1, 11)]


def test_a_studys_estimator_is_the_one_that_users_get(networks):
    params = Params.checked(networks={"datasets": ["glass"], "repeats": 2})
    unit, task, key = cells(planner_for(params.request("networks")).plan(prepare(params.request("networks")).datasets))[
        "glass", "smote", "a"
    ][1]
    (train, test), (X, y) = unit.work.splits[4], load_dataset("glass")
    model = make_classifier("smote", task.costs, unit.work.seeds[4], **task.params).fit(X.iloc[train], y[train])
    cost = sum(task.costs[actual][answer] for actual, answer in zip(y[test], model.predict(X.iloc[test]), strict=True))
    assert networks[1].set_index(KEY).cost["glass", "smote", "a", 1, 4] == cost
    stored = load_folds(Store(networks[0] / "results")[key].arrays["models"].tobytes())[4]
    assert (stored.predict_proba(X) == model.predict_proba(X)).all()


def test_the_ratio_table_follows_from_the_scores(networks):
    out, scores = networks
    means = scores[scores.dataset == "german"].groupby(["method", "repeat"]).cost.mean()
    row = pd.read_csv(out / "tables/two_class_c_cost.csv").set_index(["dataset", "method"]).loc["german", "smote"]
    ratios = means["smote"] / means["bp"]
    assert [row.ratio, row.ratio_deviation] == pytest.approx([ratios.mean(), ratios.std()])
    assert row.p_paper == pytest.approx(ttest_rel(means["smote"], means["bp"]).pvalue)
    shares = pd.read_csv(out / "tables/robustness_two_class_c.csv", index_col=0).loc["german"]
    assert shares["bp"] == pytest.approx(means["bp"].mean() / means.groupby("method").mean().max())


def test_wins_minus_losses_follow_from_the_scores(boosting):
    out, scores = boosting
    total = 0
    for _, own in scores[(scores.setting == 0.2) & (scores.dataset != "hypothyroid")].groupby("dataset"):
        folds = own.pivot(index="fold", columns="method", values="g_mean")
        tests = [ttest_rel(folds["adac2"], folds[rival]) for rival in folds if rival != "adac2"]
        total += sum(np.sign(test.statistic) for test in tests if test.pvalue < 0.05)
    assert (
        pd.read_csv(out / "tables/wins_low_g_mean.csv").set_index(["method", "setting"]).paper["adac2", 0.2]
        == total
        != 0
    )
    distances = pd.read_csv(out / "tables/distances_low.csv")
    assert len(distances) == 4 * 31
    np.testing.assert_allclose(distances.distance, distances.full_distance, atol=1e-9)  # two sets are a plane


def test_the_rules_share_their_random_numbers(boosting):
    costs = boosting[1][boosting[1].setting == 1].pivot(index=["dataset", "fold"], columns="method", values="cost")
    assert (costs[["adac1", "adac2", "adac3", "csb2"]].nunique(axis=1) == 1).all()


def test_the_reports_need_nothing_else_and_show_every_figure(networks, boosting, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for (out, _), absent, least in [(networks, "coding", 6), (boosting, "scrapie", 6)]:
        page.goto((out / "report.html").as_uri())
        widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
        assert len(widths) == len(list(out.glob("figures/*.png"))) >= least
        assert min(widths) > 500
        assert f"{absent} is absent" in page.inner_text("main")
        assert "nan" not in page.inner_text("main").split()
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_results_do_not_depend_on_workers_or_on_what_else_was_asked(networks):
    options = ["--datasets", "glass", "--methods", "soft-ensemble,smote", "--repeats", 2, "--jobs", 2]
    part = study("networks", "part", *options)[0].set_index(KEY)
    pd.testing.assert_frame_equal(part, networks[1].set_index(KEY).loc[part.index, part.columns], check_dtype=False)


def test_a_rerun_computes_only_what_is_missing():
    options = ["--datasets", "hepatitis", "--curve-points", 0, "--methods"]
    study("networks", "out", *options, "bp", "--repeats", 2)
    before = {path: path.stat().st_mtime_ns for path in Path("out/results").glob("*.npz")}
    assert "2 of 2 units are done" in study("networks", "out", *options, "bp", "--repeats", 2)[1].err
    scores, _ = study("networks", "out", *options, "bp,metacost", "--repeats", 3)
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert (len(before), len(list(Path("out/results").glob("*.npz"))), len(scores)) == (2, 6, 60)


def test_other_methods_join_the_boosting_study():
    options = ["--datasets", "hepatitis", "--methods", "adamec,rescale", "--repeats", 1, "--folds", 2]
    assert set(study("boosting", "out", *options)[0].method) == {"adamec", "rescale"}


def test_a_set_that_cannot_be_fetched_is_named_and_the_study_goes_on(monkeypatch, tmp_path):
    monkeypatch.delenv("MISCLASS_MIRROR", raising=False)
    monkeypatch.setenv("MISCLASS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(fetching, "find_spec", lambda _: None)
    scores, done = study("networks", "out", "--datasets", "waveform,horse", "--methods", "bp", "--repeats", 1)
    assert (set(scores.dataset), set(scores.rows)) == ({"waveform"}, {5000})
    assert "MISCLASS_MIRROR" in done.err
    assert "horse is absent" in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["networks", "--datasets", "glas"], "did you mean 'glass'"),
        (["networks", "--methods", "bq,smot"], "'smot' (did you mean 'smote'?)"),
        (["networks", "--repeats", 0], "networks.repeats is 0"),
        (["networks", "--rounds", 3], "rounds is not a setting"),
        (["networks", "--datasets", "glass", "--device", "cuda:99"], "is absent"),
        (["boosting", "--datasets", "glass"], "needs two classes"),
    ],
)
def test_bad_options_get_one_error_and_leave_nothing(options, message):
    assert message in refusal("study", *options, "--out", "out")
    assert os.listdir() == []


def test_a_users_own_figures_are_not_replaced():
    Path("figures").mkdir()
    Path("figures/mine.png").touch()
    assert "would be replaced" in refusal("study", "networks", "--out", ".")


@pytest.mark.skipif(not os.environ.get("MISCLASS_MIRROR"), reason="needs MISCLASS_MIRROR")
def test_bp_errs_about_as_often_as_published():
    study(
        "networks",
        "out",
        "--datasets",
        ",".join(PUBLISHED_ERRORS),
        "--methods",
        "bp",
        "--repeats",
        2,
        "--curve-points",
        0,
    )
    ratios = pd.read_csv("out/tables/bp_errors.csv").ratio
    assert len(ratios) == 11
    assert 0.85 < np.exp(np.log(ratios).mean()) < 1.15
