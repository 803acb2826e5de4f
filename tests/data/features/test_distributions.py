import numpy as np
import pandas as pd
import pytest

from misclass.data.features.distributions import MISSING, UNSEEN, Histograms
from tests.helpers import light
from tests.loans import ACTION_COSTS, loans


def training_shares(values, **fit_arguments):
    X = pd.DataFrame({"column": values})
    model = light("constant").fit(X, np.arange(len(X)) % 2, **fit_arguments)
    [shares] = model.distributions_.training.shares
    return shares


def test_numbers_fall_into_tenths_and_gaps_into_a_bin_of_their_own():
    shares = training_shares(np.append(np.arange(300.0), [np.nan] * 100))
    np.testing.assert_allclose(shares[:10], 0.075, atol=0.005)
    assert shares[MISSING] == 0.25


@pytest.mark.parametrize("rare_value", [0, 2])
def test_a_rare_number_is_kept_apart_from_a_common_one(rare_value):
    shares = training_shares([1] * 98 + [rare_value] * 2)
    assert sorted(shares[shares > 0]) == pytest.approx([0.02, 0.98])


def test_of_many_categories_those_of_one_group_alone_stand_for_unseen_ones():
    values = [f"shared {number % 30}" for number in range(90)] + ["private"] * 10
    groups = [*range(90), *[90] * 10]
    assert training_shares(values)[UNSEEN] == 0
    assert training_shares(values, groups=groups)[UNSEEN] == pytest.approx(0.1)


def test_a_sampled_table_is_summed_up_at_its_base_rates():
    X = pd.DataFrame({"flag": ["up"] * 60 + ["down"] * 40})
    model = light("constant", base_rates={"bad": 0.05}).fit(X, np.where(X.flag == "up", "bad", "good"))
    assert model.distributions_.training.shares[0, :2] == pytest.approx([0.05, 0.95])


def test_a_column_that_only_the_costs_use_is_summed_up_too():
    model = light("constant", ACTION_COSTS, drop=["amount", "noise"]).fit(*loans(200))
    assert model.distributions_.cost_columns == ["amount"]
    assert len(model.distributions_.training.shares) == 2


def test_five_copies_of_each_row_are_no_more_evidence_than_the_rows():
    bins = np.random.default_rng(0).integers(0, 4, (1, 400))
    copies = Histograms.of(np.repeat(bins, 5, axis=1), np.ones(2000), np.repeat(np.arange(400), 5))
    assert copies.size / copies.design_effects[0] == pytest.approx(400, rel=0.01)


def test_texts_that_met_twice_by_chance_are_not_expected_again():
    values = [f"note {number}" for number in [*range(200), *range(5)]] + [None] * 45
    shares = training_shares(values)
    assert (shares[UNSEEN], shares[MISSING]) == pytest.approx((205 / 250, 45 / 250))


@pytest.mark.parametrize("share_of_zeros", [0, 0.9])
def test_no_edge_is_a_value_that_one_row_has(share_of_zeros):
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=400) * (rng.random(400) >= share_of_zeros)
    model = light("constant").fit(pd.DataFrame({"column": values}), np.arange(400) % 2)
    assert not np.isin(model.distributions_.edges, values[values > 0]).any()
