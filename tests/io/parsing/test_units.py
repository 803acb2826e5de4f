from math import nan

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
from misclass.io.parsing.numbers import parse_numbers
from misclass.io.tables import read_table
from misclass.io.typed_frames import typed_frame
from tests.io.examples import column_of, file_of, notes_on, read, saved, stream

AMOUNTS = [57689.59, 1200.5, 900.25]
FORMS = [
    *["Rs. {:,.2f}", "Rs.{:,.2f}", "{:,.2f} Kč", "HK${:,.2f}", "BRL {:.2f}", "{:.2f}円", "₦{:,.2f}", "R {:,.2f}"],
    *["S/. {:.2f}", "RM{:,.2f}", "{:.2f} лв.", "US ${:.2f}", "${:.2f} USD", "{:,.2f} km", "{:.2f}kWh", "{:.2f} °C"],
    *["{:.2f} mg/dL", "{:.2f} m²", "{:.2f} m2", "{:.2f} sq ft", "${:.2f}/month", "{:.2f} widgets"],
]


@pytest.mark.parametrize("form", FORMS)
def test_a_unit_before_or_after_a_number_is_set_aside(form):
    assert column_of(*map(form.format, AMOUNTS)).tolist() == AMOUNTS


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("$-", 0), ("$ -??", 0), ("- €", 0), ("Kč -", 0), ("$.50", 0.5), ("12,- €", 12), ("Rs 500/-", 500)],
        *[("$(5.25)", -5.25), ("($5.25)", -5.25), ("-$5", -5), ("$-5", -5), ("(5 €)", -5), ("%12", 0.12)],
        *[("5k", 5000), ("$1.5M", 1.5e6), ("£2m", 2e6), ("3 bn EUR", 3e9), ("2 m", 2)],
        *[
            ("-", nan),
            ("(5", nan),
            ("--5", nan),
            ("<5", nan),
            ("5+", nan),
            ("x1", nan),
            ("1 ½", nan),
            ("2 amount", nan),
        ],
    ],
)
def test_signs_multiples_and_accounting_zeros(text, value):
    np.testing.assert_array_equal(parse_numbers(pd.Series([text])).preferring("."), [value])


def test_excels_padded_dash_is_zero_and_a_bare_one_is_missing():
    np.testing.assert_array_equal(column_of(" -   ", "-", " 12.50 "), [0, nan, 12.5])


@pytest.mark.parametrize(
    "texts",
    [
        ["K1", "K2", "K30"],
        ["Region 1", "Region 2"],
        ["v1.2", "v1.3"],
        ["E11.9", "I10.0"],
        ["12A", "12B", "14C"],
        ["1st", "2nd", "3rd"],
        ["PEN007", "PEN012"],
        ["12", "13", "14b"],
        ["h5", "h6"],
        ["500 ml", "1 kg"],
        ["E11.21", "E11.65"],
        ["S72.188", "S72.101"],
        ["1m", "3m", "1y"],
        *(5 * texts for texts in [["3G", "4G"], ["3M", "12M"], ["401k", "403b"], ["1H23", "2H23"], ["2XL", "3XL"]]),
        ["1 year", "2 years"] * 20 + ["10+ years"],
    ],
)
def test_the_letters_of_a_code_are_no_unit(texts):
    assert column_of(*texts).tolist() == texts


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["6 months", "18 Months", "1 year"], [6, 18, 12]),
        (["2 kg", "3 kg", "500 g"], [2, 3, 0.5]),
        (["45m", "30m", "2h"], [45, 30, 120]),
        (["1 visit", "2 visits", "0"], [1, 2, 0]),
        (["€5", "6 EUR", "7"], [5, 6, 7]),
        (["5 kr", "6 kr", "7 SEK"], [5, 6, 7]),
        (["¥5", "6元"], [5, 6]),
        (["24h", "48h"] * 5, [24, 48] * 5),
        (["1y 6m", "P1YT6M"], [1.5 * 365.25, 365.25 + 6 / 1440]),
        (["3:00"] * 5 + ["15:00", "1:06:00"], [3 / 1440] * 5 + [15 / 1440, 66 / 1440]),
    ],
)
def test_units_are_converted_to_the_commonest(texts, values):
    assert column_of(*texts).tolist() == pytest.approx(values)


def test_the_unit_is_said():
    assert "Column 'x' is read as numbers in the unit 'month'" in notes_on(file_of("36 months"))


@pytest.mark.parametrize("types", [None, {"x": "numeric"}])
def test_two_currencies_are_never_added_up(types):
    with pytest.raises(MisclassError, match=r"'x' mixes currencies \('USD', 'JPY'\)"):
        read_table(saved(file_of(*["$10"] * 99, "JPY 1000")), types=types)


def test_many_measurements_in_units_that_do_not_convert_are_refused():
    with pytest.raises(MisclassError, match=r"mixes units \('kg', 'l'\)"):
        read(file_of(*(f"{number} {'kg' if number % 3 else 'l'}" for number in range(1, 100))))


def test_unknown_units_that_are_mixed_are_named():
    content = file_of(*(f"{degrees} {'°C' if degrees % 3 else '°F'}" for degrees in range(1, 40)))
    assert "words beside them (such as '°c', '°f'), so it is read as categories" in notes_on(content)


def test_a_frame_with_two_currencies_keeps_them_as_categories_and_says_why():
    table = typed_frame(pd.DataFrame({"x": ["$10", "€5"]}))
    assert table.frame.x.tolist() == ["$10", "€5"]
    assert "mixes currencies" in table.warnings[0]


def test_new_rows_are_converted_to_the_unit_of_training():
    schema = read(file_of("36 months", "60 months")).schema
    assert stream(schema, file_of("3 years", "12")).x.tolist() == [36, 12]


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ("$5", ["€5"], r"not a number in 'USD' \(such as '€5'\)"),
        ("5", ["3 years"], r"not a number \(such as '3 years'\)"),
        ("5", ["$5", "€5"], "mixes currencies"),
    ],
)
def test_new_rows_in_a_unit_that_does_not_convert_are_refused(training, new, message):
    with pytest.raises(MisclassError, match=message):
        stream(read(file_of(training)).schema, file_of(*new))


def test_a_cost_file_has_currencies_and_accounting_zeros():
    path = saved("actual;good;bad\ngood; -   Kč ;120 Kč\nbad;2,5k Kč; -   Kč \n")
    assert CostMatrix.read(path).to_array(["good", "bad"]).tolist() == [[[0, 120], [2500, 0]]]
