import itertools

import numpy as np
import pandas as pd
import pytest

from misclass.data.features.encoder import Encoder
from misclass.data.fingerprints import Fingerprints, hash_rows
from tests.helpers import payments

NUMBERS = np.arange(6000)
PAYMENTS = payments(6000)[0]
CATEGORIES = PAYMENTS[["channel", "abroad", "tier"]]
INDICATORS = pd.get_dummies(PAYMENTS[["age"]].fillna(0).astype(str))


class Trained:
    def __init__(self, table):
        self.encoder = Encoder.learn(table)
        classes = table.index.to_numpy() * 7919 // 13 % 2
        self.fingerprints = Fingerprints.learn(self.encoder, self.encoder.encode(table), table, classes)

    def hashes(self, table):
        return hash_rows(self.encoder, self.encoder.encode(table), table)

    def known_in(self, table):
        return self.fingerprints.match(self.hashes(table), np.zeros(len(table), bool))


def test_shuffled_training_rows_are_all_found_with_about_one_new_row_in_64():
    later = PAYMENTS.sample(frac=1, random_state=0)
    is_known = Trained(PAYMENTS[:1024]).known_in(later)
    assert is_known[later.index < 1024].all()
    assert is_known[later.index >= 1024].mean() == pytest.approx(1 / 64, rel=0.35)


@pytest.mark.parametrize("n_rows", [1, 30, 5000])
def test_chance_matches_alone_mark_no_row(n_rows):
    assert not Trained(PAYMENTS[:1000]).known_in(PAYMENTS[1000:][:n_rows]).any()


@pytest.mark.parametrize("table", [PAYMENTS, CATEGORIES, INDICATORS], ids=["varied", "categories", "indicators"])
@pytest.mark.parametrize("later", [slice(200, 400), slice(0, 600), slice(200, 3000), slice(400, 6000)])
def test_the_training_table_is_found_exactly_between_other_rows_however_little_they_vary(table, later):
    is_known = Trained(table[200:400]).known_in(table[later])
    np.testing.assert_array_equal(is_known, np.isin(NUMBERS[later], range(200, 400)))


def test_a_table_of_equal_rows_is_not_found_everywhere():
    table = pd.DataFrame({"flag": [0] * 600})
    assert not Trained(table[:100]).known_in(table).any()


def test_copies_among_the_training_rows_are_not_taken_for_little_variety():
    assert Trained(PAYMENTS.iloc[NUMBERS[:300].repeat(3)]).known_in(PAYMENTS[100:200]).all()


def test_rows_are_told_apart_by_texts_that_the_model_does_not_keep():
    table = pd.DataFrame({"note": [f"call number {number} was short" for number in range(600)]})
    np.testing.assert_array_equal(Trained(table[:300]).known_in(table), table.index < 300)


@pytest.mark.parametrize("n_values", [20, 70])
def test_trying_all_values_gives_mostly_rows_that_were_never_there(n_values):
    candidates = pd.DataFrame(itertools.product(range(n_values), repeat=3), columns=list("abc"))
    trained = Trained(candidates.sample(500, random_state=0))
    matches = np.isin(trained.hashes(candidates) % np.uint64(2**15), trained.fingerprints.of_rows)
    assert matches.sum() > 5 * 500 if n_values == 70 else not matches.any()  # among 8,000 a match would tell


def test_rows_of_small_whole_numbers_match_by_chance_no_more_often_than_others():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.geometric(0.5, (40_000, 14))).add_prefix("x").assign(balance=rng.integers(0, 3000, 40_000))
    trained = Trained(table[:32_768])
    matches = np.isin(trained.hashes(table[32_768:]) % np.uint64(2**21), trained.fingerprints.of_rows)
    assert matches.mean() == pytest.approx(1 / 64, rel=0.3)
