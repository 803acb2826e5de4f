"""What must hold for every learner."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from misclass.learners import kernel
from misclass.learners.registry import LEARNERS
from misclass.learners.validation import Validation
from tests.helpers import rows_of

every_learner = pytest.mark.parametrize("name", LEARNERS)


def validated_loss(name, rows):
    validation = Validation(rows, effort=0.35, seed=0)
    return log_loss(validation.held.y, LEARNERS[name].fit(validation).validated)


@every_learner
def test_row_weights_reach_the_learner(name):
    """Each point has both labels, and only the weights tell which is true."""
    x = np.tile(np.linspace(-1, 1, 150), 2)[:, None]
    labels = np.repeat([0, 1], 150)
    truth = (x[:, 0] > 0.2).astype(int)
    rows = rows_of(x, labels, np.where(labels == truth, 1, 1e-3))
    model = LEARNERS[name].fit(Validation(rows, effort=0.35, seed=0)).model
    assert np.mean(model.probabilities(x).argmax(axis=1) == truth) > 0.9


@every_learner
@pytest.mark.parametrize("kernel_rows", [4000, 300])
def test_validation_is_never_helped_by_a_rows_group_or_its_future(name, kernel_rows, monkeypatch):
    """A customer's five rows are equal and the labels are tosses of a coin, so an honest loss is about log 2."""
    monkeypatch.setattr(kernel, "_ROWS_TO_FIT", kernel_rows)
    monkeypatch.setattr(kernel, "_ROWS_TO_CHOOSE_ON", 200)
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(80), 5)
    rows = rows_of(rng.normal(size=(80, 6))[customer], rng.integers(2, size=80)[customer])
    assert validated_loss(name, replace(rows, groups=customer)) > 0.6
    assert validated_loss(name, replace(rows, time=customer)) > 0.6
