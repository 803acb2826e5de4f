import numpy as np
import pandas as pd
import pytest

from misclass import MisclassWarning, make_classifier
from misclass.data.checks.unfamiliar import Unfamiliarity, UnfamiliarShares
from misclass.data.features.encoder import Encoder


def table(missing=0, unseen=0):
    """A hundred rows."""
    numbers = [np.nan] * missing + [1.0] * (100 - missing)
    return pd.DataFrame({"age": numbers, "town": ["Atlantis"] * unseen + ["Bonn"] * (100 - unseen)})


def warnings_on(*batches, training=None, has_shares=True):
    training = table(missing=20) if training is None else training
    encoder = Encoder.learn(training)
    shares = UnfamiliarShares.in_training(encoder, encoder.encode(training)) if has_shares else None
    unfamiliarity = Unfamiliarity(encoder, shares)
    for batch in batches:
        unfamiliarity.add(encoder.encode(batch))
    return " ".join(unfamiliarity.warnings())


def test_ten_points_above_training_pass_and_eleven_do_not():
    assert warnings_on(table(missing=30, unseen=10)) == ""
    said = warnings_on(table(missing=31, unseen=11))
    assert "'age' has no value in 31% of the rows (20% in training)" in said
    assert "'town' has a category that the model has not seen in 11% of the rows (0% in training)" in said


@pytest.mark.parametrize("cut", [0, 5, 50])
def test_the_shares_are_those_of_all_batches_together(cut):
    rows = table(unseen=11)
    assert warnings_on(rows[:cut], rows[cut:]) == warnings_on(rows)


def test_a_column_whose_values_were_always_new_is_no_surprise():
    training = pd.DataFrame({"customer": [f"c{number}" for number in range(200)]})
    assert warnings_on(training + "x", training=training) == ""


def test_the_share_of_unseen_names_in_training_is_what_new_rows_will_have():
    names = pd.DataFrame({"name": np.random.default_rng(0).integers(2000, size=8000)}).map("n{}".format)
    training, new = names[:4000], names[4000:]
    encoder = Encoder.learn(training)
    [expected] = UnfamiliarShares.in_training(encoder, encoder.encode(training)).unseen
    [found] = UnfamiliarShares.of(encoder, encoder.encode(new)).unseen
    assert expected == pytest.approx(found, abs=0.04)


@pytest.mark.parametrize(("n_rows", "n_missing"), [(2, 1), (5, 3), (20, 8)])
def test_gaps_that_chance_explains_in_a_small_batch_pass(n_rows, n_missing):
    assert warnings_on(table(missing=n_missing)[:n_rows]) == ""


def test_a_small_batch_that_chance_does_not_explain_is_named():
    assert "'age' has no value in 100% of the rows" in warnings_on(table(missing=3)[:3])
    assert "'town' has a category that the model has not seen in 50%" in warnings_on(table(unseen=1)[:2])


def warnings_on_values(training, new):
    return warnings_on(pd.DataFrame({"x": new}), training=pd.DataFrame({"x": training}))


RATES = np.linspace(5, 25, 200)
DAYS = pd.date_range("2024-01-01", periods=30, unit="s")


@pytest.mark.parametrize(
    ("training", "new", "example"),
    [
        (RATES, [10] * 95 + [-999] * 5, "5% of the rows, such as -999"),
        (RATES, 100 * RATES, "100% of the rows, such as 500"),
        (RATES, RATES / 100, "100% of the rows, such as 0.05"),
        (1000 * RATES - 5000, [-1], "such as -1"),
        (DAYS, [pd.Timestamp("9999-12-31")], "such as 9999-12-31"),
    ],
)
def test_values_far_outside_the_training_range_are_named(training, new, example):
    assert example in warnings_on_values(training, new)


@pytest.mark.parametrize(
    ("training", "new"),
    [
        (RATES, [1, 50]),
        (RATES - 4.9, [0]),
        (RATES, [10] * 199 + [1e6]),
        ([7.0] * 10, [1e6]),
        (DAYS, DAYS + pd.Timedelta(days=700)),
        tuple(np.random.default_rng(0).lognormal(0, 2, (2, 1000))),
    ],
    ids=["near", "zero", "one outlier", "a constant", "later dates", "a heavy tail"],
)
def test_ordinary_new_values_pass(training, new):
    assert warnings_on_values(training, new) == ""


def test_a_single_row_that_is_far_out_is_named():
    model = make_classifier("constant").fit(pd.DataFrame({"x": RATES}), RATES > 10)
    with pytest.warns(MisclassWarning, match="'x' is far outside its training range"):
        model.predict(pd.DataFrame({"x": [-999]}))
