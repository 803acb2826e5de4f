import numpy as np
import pytest
from scipy.special import expit

from misclass.learners.mixture import mixture_weights, prune_and_weigh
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


@pytest.mark.parametrize(
    ("n_rows", "knows_more", "is_kept"), [(3000, False, False), (3000, True, True), (500, False, True)]
)
def test_a_slow_model_stays_only_if_it_helps_or_too_few_rows_can_tell(n_rows, knows_more, is_kept):
    rng = np.random.default_rng(0)
    known, hidden = rng.normal(size=(2, n_rows))
    y = (rng.random(n_rows) < expit(known + hidden)).astype(int)
    risks = expit([0.8 * known, known + hidden if knows_more else 0.8 * known])
    probabilities = np.stack([1 - risks, risks], axis=2)
    weights = prune_and_weigh(probabilities, rows_of(known[:, None], y), is_slow=np.array([False, True]))
    assert (weights[1] > 0) == is_kept
    assert weights.sum() == pytest.approx(1)


def test_a_slow_model_stays_where_there_are_too_few_mistakes_to_judge_it():
    y = np.arange(5000) % 2
    nearly_sure = np.where(np.eye(2)[y] == 1, 0.999, 0.001)
    weights = prune_and_weigh(np.array([nearly_sure] * 2), rows_of(y[:, None], y), np.array([False, True]))
    assert weights == pytest.approx([0.5, 0.5])
