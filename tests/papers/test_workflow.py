import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from misclass._utils.files import write_bytes
from misclass.datasets import downloads
from tests.helpers import refusal, snapshot
from tests.papers.helpers import KEY, run_study_command


def test_network_scores_have_a_row_for_each_cell_and_fold(network_study):
    scores = network_study.scores
    cases = [("german", "c"), ("glass", "a"), ("glass", "b"), ("glass", "c"), ("hepatitis", "c")]

    assert list(scores.columns[:8]) == [*KEY, "cost", "high_cost_errors", "errors"]
    # Methods, repeats and folds.
    assert scores.groupby(["dataset", "setting"]).size().to_dict() == dict.fromkeys(cases, 7 * 3 * 10)


def test_boosting_scores_have_a_row_for_each_cell_and_fold(boosting_study):
    scores = boosting_study.scores

    # Data sets, rules, values of C_N and folds.
    assert len(scores.drop_duplicates(KEY)) == len(scores) == 3 * 6 * 10 * 4
    assert sorted(scores.setting.unique()) == [tenths / 10 for tenths in range(1, 11)]


def test_each_study_says_what_its_summary_is(network_study, boosting_study):
    assert network_study.printed.startswith("Mean cost ratio:\n")
    assert boosting_study.printed.startswith("Mean scores over the data sets and C_N:\n")


def test_results_do_not_depend_on_workers_or_on_what_else_was_asked(network_study):
    options = ["--datasets", "glass", "--methods", "soft-ensemble,smote", "--repeats", 2, "--jobs", 2]
    alone = run_study_command("networks", "out", *options).scores.set_index(KEY)

    among_others = network_study.scores.set_index(KEY).loc[alone.index, alone.columns]
    pd.testing.assert_frame_equal(alone, among_others, check_dtype=False)


def test_a_rerun_computes_only_what_is_missing():
    def run(methods, repeats):
        options = ["--datasets", "hepatitis", "--curve-points", 0, "--methods", methods, "--repeats", repeats]
        return run_study_command("networks", "out", *options)

    def times_of_writing():
        return {path: path.stat().st_mtime_ns for path in Path("out/results").glob("*.npz")}

    run("bp", repeats=2)
    first_results = times_of_writing()
    assert len(first_results) == 2
    assert "2 of 2 units are done" in run("bp", repeats=2).messages

    assert len(run("bp,metacost", repeats=3).scores) == 60
    assert len(times_of_writing()) == 6
    assert first_results.items() <= times_of_writing().items()


def test_other_methods_join_the_boosting_study():
    options = ["--datasets", "hepatitis", "--methods", "adamec,rescale", "--repeats", 1, "--folds", 2]
    assert set(run_study_command("boosting", "out", *options).scores.method) == {"adamec", "rescale"}


def test_a_set_that_cannot_be_fetched_is_named_and_the_study_goes_on(monkeypatch, tmp_path):
    monkeypatch.delenv("MISCLASS_MIRROR", raising=False)
    monkeypatch.setenv("MISCLASS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "find_spec", lambda _: None)

    study = run_study_command("networks", "out", "--datasets", "waveform,horse", "--methods", "bp", "--repeats", 1)

    assert set(study.scores.dataset) == {"waveform"}
    assert set(study.scores.rows) == {5000}
    assert "MISCLASS_MIRROR" in study.messages
    assert "horse is absent" in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["networks", "--datasets", "glas"], "did you mean 'glass'"),
        (["networks", "--methods", "bq,smot"], "'smot' (did you mean 'smote'?)"),
        (["networks", "--repeats", 0], "--repeats is 0"),
        (["networks", "--rounds", 3], "has no option --rounds"),
        (["networks", "--datasets", "glass", "--device", "cuda:99"], "is absent"),
        (["networks", "--datasets", "glass", "--methods", "adac2"], "None of these methods takes more than two"),
        (["boosting", "--datasets", "glass"], "needs two classes"),
        (["boosting", "--kdd99"], "has no option --kdd99"),
    ],
)
def test_bad_options_get_one_error_and_leave_nothing(options, message):
    assert message in refusal("study", *options, "--out", "out")
    assert os.listdir() == []


@pytest.mark.parametrize(
    "file", ["report.html", "scores.csv", "tables/mine.csv", "figures/mine.png", "tables", "results/plan.json"]
)
def test_a_users_own_file_is_not_replaced(file):
    write_bytes(Path("out", file), b"mine")
    assert "would be replaced" in refusal("study", "networks", "--out", "out")
    assert snapshot("out") == {Path(file): b"mine"}


@pytest.mark.parametrize("file", ["tables/mine.csv", "tables/mine.tex", "figures/mine.png", "figures/cost_curves.png"])
def test_a_file_that_the_user_put_among_a_studys_is_not_lost(network_study, file):
    shutil.copytree(network_study.out, "out")
    Path("out", file).write_bytes(b"mine")
    assert file in refusal("study", "networks", "--out", "out")
