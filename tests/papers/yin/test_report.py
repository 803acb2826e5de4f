import pytest

from misclass.papers.yin.figures import draw_maps
from misclass.papers.yin.report import boosting_report
from tests.papers.helpers import renamed_results


def test_the_highest_score_ranks_first(boosting_study):
    scores = boosting_study.scores.query("dataset != 'hypothyroid'")
    means = scores.pivot_table(index="dataset", columns="method", values="g_mean")
    mean_ranks = means.rank(axis=1, ascending=False).mean()

    table = boosting_study.table("ranks_low_g_mean").set_index("method")
    assert table.mean_rank.to_dict() == pytest.approx(mean_ranks.to_dict())


def test_the_distances_are_averaged_over_the_costs(boosting_study):
    distances = boosting_study.table("distances_low").query("measure == 'g_mean' and method == 'adac3'").distance
    averages = boosting_study.table("average_distances_low").set_index(["measure", "method"]).average_distance

    assert len(distances) == 10
    assert averages["g_mean", "adac3"] == pytest.approx(distances.mean())


def test_the_axes_of_a_map_are_labelled_and_at_one_scale(boosting_study):
    points = (
        boosting_study.table("distances_low")
        .astype({"setting": "str"})
        .fillna({"setting": ""})
        .query("measure == 'tpr'")
    )
    figure = draw_maps({"tpr": points.set_index(["method", "setting"])}, ["adac1", "adac2", "adac3"])
    figure.draw_without_rendering()

    [axes] = figure.axes
    origin, unit = axes.transData.transform([(0, 0), (1, 1)])
    width, height = unit - origin
    assert width == pytest.approx(height, rel=0.01)
    assert [axes.get_xlabel(), axes.get_ylabel()] == ["first MDS axis", "second MDS axis"]


def test_the_severe_group_is_also_reported_without_mfeat_zer(boosting_study):
    results = renamed_results(boosting_study, {"vehicle": "mfeat-zer"})
    results.manifest.datasets["mfeat-zer"]["group"] = "severe"
    results.scores = results.scores.query("dataset != 'hepatitis'")

    report = boosting_report(results)

    # In the original run, hypothyroid is the only severe set.
    expected_wins = list(boosting_study.table("wins_severe_g_mean").paper)
    assert list(report.page.tables["wins_severe_without_mfeat_zer_g_mean"].paper) == expected_wins
    assert list(report.page.tables["wins_severe_g_mean"].paper) != expected_wins

    claims = report.page.tables["claims"]
    expected_claims = boosting_study.table("claims").query("claim.str.startswith('Severe')")
    assert list(claims.evidence[claims.claim.str.contains("without mfeat-zer")]) == list(expected_claims.evidence)
    assert list(report.summary.table) == ["severe_f_measure", "severe_g_mean"]
