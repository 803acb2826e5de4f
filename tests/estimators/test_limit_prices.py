import numpy as np
import pytest
from scipy.special import expit

from misclass.decision.allocation import Constraint, choose_at_prices, find_prices
from misclass.decision.pricing_rows import PricingRows
from misclass.estimators.limit_prices import average_similar

ORDER = np.arange(2)


def payments(n_rows=2000):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-2, 1.5, n_rows))
    actual = (rng.random(n_rows) < risk).astype(int)
    amounts = {"amount": rng.lognormal(4, 1.3, n_rows)}
    return PricingRows(np.column_stack([1 - risk, risk]), actual, rng.uniform(0.5, 2, n_rows), amounts)


def take(rows, index):
    return PricingRows(
        rows.scores[index], rows.actual[index], rows.weight[index], {"amount": rows.columns["amount"][index]}
    )


def reviews(rows, share, fee):
    losses = np.column_stack([rows.scores[:, 1] * (rows.columns["amount"] + fee), np.ones(len(rows.actual))])
    return losses, [Constraint(1, np.ones(len(losses)), share * rows.weight.sum())]


@pytest.mark.parametrize("fee", [0, 500])
@pytest.mark.parametrize("share", [0.03, 0.1, 0.3])
def test_a_price_found_on_the_means_fills_the_limit_on_the_rows_to_within_a_point(share, fee):
    rows = payments()
    means = average_similar(rows)
    prices = find_prices(*reviews(means, share, fee), means.weight, ORDER)
    is_reviewed = choose_at_prices(*reviews(rows, share, fee), prices, ORDER)
    assert np.average(is_reviewed, weights=rows.weight) == pytest.approx(share, abs=0.01)


def test_each_class_keeps_its_weight():
    rows = payments(300)
    means = average_similar(rows)
    np.testing.assert_allclose(np.bincount(means.actual, means.weight), np.bincount(rows.actual, rows.weight))


@pytest.mark.parametrize("copies", [1, 8])
def test_no_mean_is_a_row_that_repeats_or_is_heavy_or_is_alone_in_its_class(copies):
    rows = take(payments(200), np.arange(200).repeat(copies))
    rows.weight[-1] = 1e12
    rows.actual[0] = 2
    means = average_similar(rows)
    assert len(means.actual) <= 200 / 5 + 1
    assert not np.isclose(means.columns["amount"][:, None], rows.columns["amount"], rtol=1e-6).any()


def test_the_few_scores_of_a_coarse_model_stay_exactly():
    scores = np.array([[0.9, 0.1], [0.7, 0.3]]).repeat(100, axis=0)
    means = average_similar(PricingRows(scores, np.arange(200) % 2, np.ones(200), {}))
    assert set(means.scores[:, 1]) == {0.1, 0.3}
