import pytest

from misclass import MisclassError
from misclass._utils.names import NOT_FOUND, find_columns, positions


@pytest.mark.parametrize(("typed", "known"), [(" bad  LOAN", "Bad loan"), ("1.0", 1), (True, "1"), ("Ａ", "a")])
def test_a_name_is_found_however_it_was_typed(typed, known):
    assert positions([typed], ["other", known]) == [1]


def test_an_exact_match_wins_and_an_ambiguous_one_is_not_guessed():
    assert positions(["BAD", "bad", "Bad"], ["bad", "BAD"]) == [1, 0, NOT_FOUND]


@pytest.mark.parametrize(("typed", "known"), [("1_0", "10"), (str(2**53 + 1), str(2**53))])
def test_codes_that_python_reads_as_one_number_stay_apart(typed, known):
    assert positions([typed], [known]) == [NOT_FOUND]


def test_one_error_names_every_absent_column():
    with pytest.raises(MisclassError, match=r"no column 'amount' \(did you mean 'amonut'\?\), 'town', needed here"):
        find_columns(["age", "amount", "town"], ["age", "amonut"], "here")
