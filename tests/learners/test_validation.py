from dataclasses import replace

import numpy as np
import pytest

from misclass.learners.models import Constant
from misclass.learners.validation import Validation
from tests.helpers import rows_of


def trained_on(rows):
    """The row numbers of each fit in a search, with those of its test rows."""
    fits = []

    def fit(fold, _):
        fits.append((set(fold.train.x[:, 0]), set() if fold.test is None else set(fold.test.x[:, 0])))
        return Constant(fold.train.priors())

    Validation(rows, effort=1.0, seed=0).search(fit, [None])
    return fits


def numbered_rows(count):
    return rows_of(np.arange(count)[:, None], np.arange(count) % 2)


def test_a_small_table_tests_every_row_once_and_needs_no_last_fit():
    fits = trained_on(numbered_rows(100))
    assert sorted(row for _, test in fits for row in test) == list(range(100))
    assert [len(train) for train, _ in fits] == [80] * 5


def test_a_large_table_uses_few_folds_and_then_all_rows():
    assert [len(train) for train, _ in trained_on(numbered_rows(15_000))] == [12_000, 12_000, 15_000]


def test_in_time_order_the_last_fit_has_the_latest_rows_too():
    *folds, (last, _) = trained_on(replace(numbered_rows(120), time=np.arange(120)))
    assert all(max(train) < min(test) for train, test in folds)
    assert len(last) == 120


def test_the_search_stops_at_the_first_option_that_does_not_help():
    tried = []

    def fit(fold, share):
        tried.append(share)
        return Constant(np.array([share, 1 - share]))

    candidate = Validation(numbered_rows(100), effort=1.0, seed=0).search(fit, [0.9, 0.6, 0.2, 0.5], refit=True)
    assert set(tried) == {0.9, 0.6, 0.2}
    assert candidate.model.priors[0] == 0.6


@pytest.mark.parametrize(("second_share", "n_fits"), [(0.9, 2), (0.502, 5)])
def test_an_option_that_is_clearly_behind_after_two_folds_is_spared_the_others(second_share, n_fits):
    tried = []

    def fit(fold, share):
        tried.append(share)
        return Constant(np.array([share, 1 - share]))

    candidate = Validation(numbered_rows(100), effort=1.0, seed=0).search(fit, [0.5, second_share])
    assert tried.count(second_share) == n_fits
    assert candidate.validated[0, 0] == 0.5


@pytest.mark.parametrize(
    ("n_rows", "share", "goes_on"), [(100, 0.9, False), (100, 0.502, True), (5000, 0.502, False), (5000, 0.5, True)]
)
def test_a_challenger_stops_after_two_folds_if_it_is_behind_and_on_few_rows_clearly_so(n_rows, share, goes_on):
    tried = []

    def fit(fold, share):
        tried.append(share)
        return Constant(np.array([share, 1 - share]))

    validation = Validation(numbered_rows(n_rows), effort=1.0, seed=0)
    rival = validation.search(fit, [0.5])
    tried.clear()
    challenger = validation.challenge(fit, share, rival)
    assert (challenger is not None, len(tried)) == ((True, 5) if goes_on else (False, 2))
