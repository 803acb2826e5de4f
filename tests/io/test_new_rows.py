"""New rows that are written otherwise than the training rows were."""

import warnings

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, MisclassWarning, make_classifier
from misclass.estimators.query import query_for
from tests.io.examples import file_of, notes_on, read

pytestmark = pytest.mark.filterwarnings("ignore:.*holds numbers as text", "ignore:Percentages in")

NOON = pd.Timestamp("2024-03-01 12:00")


def trained_on(*values):
    return make_classifier("constant").fit(pd.DataFrame({"x": values * 2}), np.arange(2 * len(values)) % 2)


def encode(model, *values):
    """The features of new rows, and the warnings about them."""
    with warnings.catch_warnings(record=True, action="always", category=MisclassWarning) as said:
        features = query_for(model, pd.DataFrame({"x": values})).x[:, 0].tolist()
    return features, " ".join(str(warning.message) for warning in said)


@pytest.mark.parametrize(("training", "value"), [((5.5, 25.0), 13.5), ((0.05, 0.25), 0.135)])
def test_a_percent_sign_that_training_lacked_is_read_on_the_scale_of_training(training, value):
    features, said = encode(trained_on(*training), "13.5%")
    assert features == pytest.approx([value])
    assert "'x' has percent signs, which it lacked in training" in said


@pytest.mark.parametrize("values", [[13.5], ["13.5"], [0.5, 13.5, 20]])
def test_percentages_that_lost_their_sign_are_refused(values):
    with pytest.raises(MisclassError, match="'x' had percent signs in training"):
        encode(trained_on("5%", "25%"), *values)


@pytest.mark.parametrize("value", [0.135, "0.135", "13.5%"])
def test_a_percentage_may_come_as_a_fraction(value):
    assert encode(trained_on("5%", "25%"), value) == (pytest.approx([0.135]), "")


def test_a_training_column_in_which_some_percentages_lack_their_sign_is_refused():
    with pytest.raises(MisclassError, match="without a percent sign"):
        read(file_of("12%", "13.5", "14%"))


@pytest.mark.parametrize("training", [NOON, str(NOON)])
@pytest.mark.parametrize("new", ["2024-03-01T12:00:00+09:00", NOON.tz_localize("Asia/Tokyo")])
def test_a_zone_that_training_lacked_is_ignored_with_a_warning(training, new):
    model = trained_on(training)
    features, said = encode(model, new)
    assert features == encode(model, training)[0]
    assert "'x' has times with a time zone" in said


@pytest.mark.parametrize("training", ["2024-03-01T12:00:00+09:00", NOON.tz_localize("Asia/Tokyo")])
@pytest.mark.parametrize("new", [NOON, str(NOON)])
def test_times_without_a_zone_get_that_of_training_with_a_warning(training, new):
    model = trained_on(training)
    features, said = encode(model, new)
    assert features == encode(model, training)[0]
    assert "taken to be in UTC+09:00" in said


@pytest.mark.parametrize("n_rows", [1, 2])
def test_with_zones_on_both_sides_the_moment_counts(n_rows):
    model = trained_on("2024-03-01T12:00:00+09:00")
    assert encode(model, *["2024-03-01T03:00:00Z"] * n_rows) == encode(model, *["2024-03-01 12:00 JST"] * n_rows)


def test_rows_that_were_read_once_are_not_shifted_again():
    model = trained_on("2024-03-01T12:00:00+09:00")
    typed = query_for(model, pd.DataFrame({"x": ["2024-03-01T12:00:00+09:00"] * 2}))
    assert encode(model, *typed.frame.x) == (typed.x[:, 0].tolist(), "")


def test_a_training_time_without_a_zone_gets_that_of_the_others():
    content = file_of("2024-03-01 12:00+01:00", "2024-03-01 12:00")
    assert read(content).frame.x.tolist() == [pd.Timestamp("2024-03-01 11:00Z")] * 2
    assert "Times without a time zone in column 'x'" in notes_on(content)


@pytest.mark.parametrize("empty", [None, np.nan, pd.NaT, "", "NA"])
@pytest.mark.parametrize("new", ["web", 7, NOON])
def test_a_column_that_was_empty_in_training_may_hold_anything(empty, new):
    X = pd.DataFrame({"age": np.arange(40.0), "x": empty})
    model = make_classifier("cost-blind", random_state=0).fit(X, X.age > 20)
    with warnings.catch_warnings(action="ignore"):  # a category of blanks is one that new rows do not have
        np.testing.assert_array_equal(model.predict(X.assign(x=new)), model.predict(X))
