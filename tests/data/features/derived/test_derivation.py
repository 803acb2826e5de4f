"""No score may depend on a class that would not be known when its row is decided."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from misclass.data.features.derived import derivation, selection
from misclass.data.features.derived.derivation import DerivedRows
from misclass.data.rows import Rows, Split
from misclass.learners.registry import LEARNERS
from misclass.learners.validation import Validation
from tests.helpers import complaints, three_classes, training_data


def derived_from(X, y, **per_row):
    training = training_data(X, y, **per_row)
    return DerivedRows.learn(training.frame, training.encoder, training.rows, seed=0)


@pytest.fixture
def every_score_is_kept(monkeypatch):
    monkeypatch.setattr(selection, "_LEAST_EVIDENCE", -np.inf)
    monkeypatch.setattr(selection, "_LEAST_EVIDENCE_OF_WORDS", -np.inf)
    monkeypatch.setattr(selection, "_RIDGES", (1,))


@pytest.fixture
def folds_ignore_classes(monkeypatch):
    """So that changing a class moves no row to another fold."""

    def splits(rows, seed):
        blind = Rows.of_labels(np.zeros(len(rows), int), rows.groups, rows.time)
        return blind.validation_splits(5, np.random.default_rng(seed))

    monkeypatch.setattr(derivation, "_inner_splits", splits)


def flipped(y, where):
    return y.where(~where, y.map({"keep": "refund", "refund": "keep"}))


@pytest.mark.usefixtures("every_score_is_kept", "folds_ignore_classes")
@pytest.mark.parametrize(
    ("per_row", "unknown"),
    [({}, [50]), ({"groups": np.arange(120) // 10}, range(50, 60)), ({"time": np.arange(120)}, range(50, 120))],
    ids=["its own", "its group's", "later rows'"],
)
def test_a_rows_scores_do_not_depend_on_a_class_that_is(per_row, unknown):
    X, y = complaints(120)
    before = derived_from(X, y, **per_row).rows.x
    after = derived_from(X, flipped(y, y.index.isin(unknown)), **per_row).rows.x
    np.testing.assert_array_equal(after[50], before[50])
    assert (after != before).any()


@pytest.mark.usefixtures("every_score_is_kept")
def test_neither_side_of_a_split_depends_on_the_classes_that_it_tests():
    X, y = complaints(120)
    split = Split(np.arange(90), np.arange(90, 120))
    before = derived_from(X, y).sides(split)
    after = derived_from(X, flipped(y, y.index >= 90)).sides(split)
    for side_before, side_after in zip(before, after, strict=True):
        np.testing.assert_array_equal(side_after.x, side_before.x)


@pytest.mark.usefixtures("every_score_is_kept")
@pytest.mark.parametrize("name", LEARNERS)
def test_scores_of_noise_do_not_flatter_a_learners_validation(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": rng.integers(25, size=300).astype(str)})
    validation = Validation(derived_from(X, rng.integers(2, size=300)), effort=0.35, seed=0)
    assert log_loss(validation.held.y, LEARNERS[name].fit(validation).validated) > 0.67


def test_a_column_that_only_names_the_groups_gets_no_score():
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(60), 5)
    X = pd.DataFrame({"customer": customer.astype(str)})
    y = rng.integers(2, size=60)[customer]
    assert derived_from(X, y).n_target_encoded
    assert derived_from(X, y, groups=customer) is None


def test_a_table_of_measurements_is_left_as_it_is():
    assert derived_from(*three_classes()) is None


def test_the_letters_of_a_running_number_are_not_scored():
    references = [f"T{number:06}" for number in range(1200)]
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"x": rng.normal(size=1200), "reference": references})
        training = training_data(X, rng.random(1200) < 0.2)
        assert DerivedRows.learn(training.frame, training.encoder, training.rows, seed).n_target_encoded == 0
