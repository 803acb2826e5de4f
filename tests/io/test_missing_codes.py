import warnings
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, MisclassWarning, evaluate, load, make_classifier, save
from misclass.io.missing_codes import as_missing_codes, mask_codes, warn_of_codes
from misclass.io.parsing.notation import Notation
from misclass.io.tables import read_table
from misclass.io.typed_frames import typed_frame
from tests.helpers import succeeds
from tests.io.examples import file_of, saved, stream

AGES = np.arange(18, 88).tolist()
DAYS = pd.date_range("2020-01-01", periods=70, unit="s").tolist()


def said_of(values):
    return " ".join(warn_of_codes(pd.DataFrame({"x": values})))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES + [-9999] * 2, "-9999"),
        (AGES + [999] * 5 + [998] * 5, "999,998"),
        (AGES + [-9999] * 5 + [9999] * 5, "-9999,9999"),
        (AGES + [7777] * 5, "7777"),
        ([1, 2, 3, 4, 5, 99] * 5, "99"),
        ([1000 * age for age in AGES] + [-999] * 5, "-999"),
        (DAYS + [pd.Timestamp("9999-12-31")] * 5, "9999-12-31"),
        (DAYS + [pd.Timestamp("1970-01-01")] * 5, "1970-01-01"),
    ],
)
def test_a_repeated_value_far_from_the_others_is_named_with_the_option(values, codes):
    assert said_of(values).endswith(f"give --missing x={codes}.")


@pytest.mark.parametrize(
    "values",
    [
        AGES + [99] * 5,
        AGES + [0] * 50,
        [*AGES, 5000],
        [0, 1, 100] * 20,
        np.random.default_rng(0).lognormal(0, 3, 1000).round(),
        np.random.default_rng(0).normal(0, 4, 1000).round(),
    ],
)
def test_ordinary_extremes_are_no_codes(values):
    assert said_of(values) == ""


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([-999, 5], "-999"),
        ([-999.0, 5.5], "-999"),
        (["-999,00", "5,5"], "-999"),
        (["-999%", "5%"], "-999"),
        (["$-999", "$5"], "-999"),
        ([" Unknown", "web"], "unknown"),
        (pd.Categorical(["XX", "web"]), "xx"),
        (["31/12/9999", "31/01/2024"], "9999-12-31"),
        ([pd.Timestamp("9999-12-31 23:59:59"), DAYS[0]], "9999-12-31"),
    ],
)
def test_a_code_is_found_however_it_is_written(values, code):
    assert mask_codes(pd.Series(values), [code]).isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("delimiter", "code", "real", "value"),
    [
        (",", "999.000", '"999,000"', 999_000),
        (";", "999,000", "999.000", 999_000),
        (",", "999.000 visits", '"999,000 visits"', 999_000),
        (",", "999.000%", '"999,000%"', 9990),
    ],
)
def test_a_number_with_two_readings_is_a_code_only_as_its_column_reads_it(delimiter, code, real, value):
    content = f"x{delimiter}label\n{code}{delimiter}a\n{real}{delimiter}b\n"
    notation = Notation("," if delimiter == ";" else None)
    table = read_table(saved(content), notation=notation, missing=["x=999"])
    np.testing.assert_array_equal(table.frame.x, [np.nan, value])
    np.testing.assert_array_equal(stream(table.schema, content).x, [np.nan, value])


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (["99", "I99"], "99"),
        (["99", "99A"], "99"),
        (["9999999999999", "9999999999998"], "9999999999999"),
        ([Decimal("-999.000"), Decimal("-0.999")], "-999"),
        ([Decimal(9999), Decimal("9.999")], "9999"),
    ],
)
def test_a_value_that_only_has_the_digits_of_a_code_is_kept(values, code):
    assert mask_codes(pd.Series(values), [code]).isna().tolist() == [True, False]


def test_a_column_that_only_formulas_use_stays_text_and_loses_its_codes():
    frame = pd.DataFrame({"x": ["999.000", "999,000", "999", None]})
    assert typed_frame(frame, unused=["x"], missing={"x": 999}).frame.x.dropna().tolist() == ["999,000"]


def test_the_codes_of_a_file_are_saved_in_its_schema_and_hold_for_new_rows():
    table = read_table(saved(file_of("1", "-999", "refused", "refused")), missing=["X=-999,refused"])
    np.testing.assert_array_equal(table.frame.x, [1, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(stream(table.schema, file_of("-999.0", "2")).x, [np.nan, 2])


@pytest.mark.parametrize("missing", [["age"], ["age="], {"age": []}, 3])
def test_codes_without_a_column_or_a_value_are_refused(missing):
    with pytest.raises(MisclassError, match="need a column and at least one code"):
        as_missing_codes(missing)


@pytest.mark.parametrize("n_rows", [1, 2])
@pytest.mark.parametrize(("values", "code"), [(AGES, -999), (DAYS, "9999-12-31")])
def test_a_saved_model_takes_its_codes_for_missing_values(values, code, n_rows):
    gaps = pd.DataFrame({"x": values + [None] * 10})
    coded = pd.DataFrame({"x": values + [code if code == -999 else pd.Timestamp(code)] * 10})
    y = np.arange(80) > 40
    with warnings.catch_warnings(action="error", category=MisclassWarning):
        save(make_classifier("min-risk-logistic", missing={"x": code}, random_state=0).fit(coded, y), "model")
    expected = make_classifier("min-risk-logistic", random_state=0).fit(gaps, y)

    with warnings.catch_warnings(action="ignore"):  # of the many missing values
        found = load("model").predict_proba(coded.tail(n_rows))
        np.testing.assert_allclose(found, expected.predict_proba(gaps.tail(n_rows)))


@pytest.fixture
def coded_loans():
    """A file in which -999 stands for an unknown age, and the same file with empty cells."""
    loans = pd.DataFrame({"age": AGES + [-999] * 20, "y": ["good"] * 40 + ["bad"] * 30 + ["good", "bad"] * 10})
    loans.to_csv("coded.csv", index=False)
    loans.replace(-999, np.nan).to_csv("gaps.csv", index=False)
    Path("costs.csv").write_text("actual,good,bad\ngood,0,1\nbad,5,0\n")
    return loans


def compare_file(name, *options):
    quick = ["--methods", "min-risk-logistic", "--jobs", "1", "--no-track", "--folds", "2", "--repeats", "1"]
    return succeeds("compare", f"{name}.csv", "--target", "y", "--costs", "costs.csv", "--out", name, *quick, *options)


@pytest.mark.usefixtures("coded_loans")
def test_compare_names_the_option():
    assert "--missing age=-999" in compare_file("coded").err


@pytest.mark.usefixtures("coded_loans")
def test_with_the_option_codes_give_the_same_decisions_as_empty_cells():
    compare_file("coded", "--missing", "age=-999,-1")
    compare_file("gaps")
    assert succeeds("predict", "coded/model", "coded.csv").out == succeeds("predict", "gaps/model", "gaps.csv").out


def test_evaluate_warns_of_a_code_that_training_did_not_have(coded_loans):
    model = make_classifier("constant").fit(coded_loans[["age"]][:70], coded_loans.y[:70])
    said = evaluate(model, coded_loans[["age"]], coded_loans.y).summary["warnings"]
    assert "'age' is far outside its training range" in " ".join(said)
