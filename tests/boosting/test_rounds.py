import numpy as np

from misclass.boosting.rounds import draw


def test_resampling_draws_from_the_weights():
    weights = np.array([0.5, 0.0, 0.1, 0.4])
    rng = np.random.default_rng(0)

    counts = np.array([draw(weights, rng) for _ in range(5000)])

    # Each count is binomial.
    assert (counts.sum(axis=1) == 4).all()
    np.testing.assert_allclose(counts.mean(axis=0), 4 * weights, atol=0.05)
    np.testing.assert_allclose(counts.var(axis=0), 4 * weights * (1 - weights), atol=0.06)
