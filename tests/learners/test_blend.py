import numpy as np

from misclass.learners.blend import mixture_weights
from tests.helpers import rows_of


def test_blend_weights_follow_strong_evidence_and_stay_even_on_thin():
    def weights(count):
        y = np.arange(count) % 2
        good, poor = (np.where(np.eye(2)[y] == 1, p, 1 - p) for p in (0.8, 0.6))
        return mixture_weights(np.array([good, poor]), rows_of(y[:, None], y))[0]

    assert weights(2) < 2 / 3
    assert weights(2000) > 0.99


def test_blend_weights_follow_the_rows_that_weigh():
    y = np.arange(400) % 2
    right, wrong = (np.where(np.eye(2)[y] == 1, p, 1 - p) for p in (0.9, 0.1))
    first_half = np.arange(400)[:, None] < 200
    models = np.array([np.where(first_half, right, wrong), np.where(first_half, wrong, right)])
    assert mixture_weights(models, rows_of(y[:, None], y, np.repeat([1, 0.01], 200)))[0] > 0.95
