import pytest


def test_the_highest_score_ranks_first(boosting_study):
    scores = boosting_study.scores.query("dataset != 'hypothyroid'")
    means = scores.pivot_table(index="dataset", columns="method", values="g_mean")
    mean_ranks = means.rank(axis=1, ascending=False).mean()

    table = boosting_study.table("ranks_low_g_mean").set_index("method")
    assert table.mean_rank.to_dict() == pytest.approx(mean_ranks.to_dict())
