import numpy as np

from misclass.datasets.waveform import waveform


def test_each_class_lies_halfway_between_two_of_breimans_waves():
    left = np.array([0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    middle = np.roll(left, 4)
    right = np.roll(left, 8)

    X, y = waveform(30_000, np.random.default_rng(0))

    expected_means = np.array([left + right, left + middle, right + middle]) / 2
    np.testing.assert_allclose(X.groupby(y).mean(), expected_means, atol=0.1)
    np.testing.assert_allclose(X["x1"].std(), 1, atol=0.05)  # no wave reaches it, so it is the noise alone
