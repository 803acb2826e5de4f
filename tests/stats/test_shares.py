import numpy as np
import pytest
from scipy.stats import binomtest

from misclass.stats.shares import estimate_shares


@pytest.mark.parametrize("hits", [0, 3, 40])
def test_plain_rows_get_the_exact_binomial_interval(hits):
    _, share = estimate_shares((np.arange(40) < hits).astype(int), np.ones(40), np.arange(40), 2)
    assert share == pytest.approx((hits / 40, *binomtest(hits, 40).proportion_ci()))


def test_the_interval_holds_for_weighted_rows_in_blocks():
    rng, blocks, holds = np.random.default_rng(0), np.arange(300) // 10, []
    for _ in range(300):
        kinds = (rng.random(300) < rng.beta(0.5, 2, 30)[blocks]).astype(int)
        _, share = estimate_shares(kinds, rng.uniform(1, 5, 300), blocks, 2)
        holds.append(share.low < 0.2 < share.high)
    assert 0.91 < np.mean(holds) < 0.99
