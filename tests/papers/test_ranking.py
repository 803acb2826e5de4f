import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare

from misclass.papers.ranking import add_ranking
from misclass.reports.page import Page

LOSSES = pd.DataFrame({"worst": [9, 9, 9, 9], "best": [1, 1, 1, 6], "middle": [5, 5, 5, 5]})


def test_methods_are_ranked_from_the_lowest_loss_and_one_with_a_gap_is_left_out():
    page = Page("Ranks")
    add_ranking(page, "all", LOSSES.assign(gap=[0, 0, 0, np.nan]), "cost")

    table = page.tables["ranks_all"].set_index("method")
    assert list(table.mean_rank.items()) == [("best", 1.25), ("middle", 1.75), ("worst", 3)]
    assert table.friedman_p["best"] == pytest.approx(friedmanchisquare(*LOSSES.T.to_numpy()).pvalue)
    assert list(page.figures) == ["ranks_all"]


def test_a_single_data_set_gives_no_ranking():
    page = Page("Ranks")
    add_ranking(page, "all", LOSSES.head(1), "cost")
    assert page.blocks == []
