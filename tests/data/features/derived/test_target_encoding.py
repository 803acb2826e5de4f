import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from misclass.data.features.derived import target_encoding as scores
from misclass.data.features.derived.evidence import code_evidence
from misclass.data.features.derived.target_encoding import centred_classes, encode_bags, fit_terms
from misclass.data.features.derived.terms import Values, Words
from tests.helpers import complaints, rows_of


def test_a_values_score_is_its_weighted_class_share_drawn_towards_that_of_all_rows():
    cells = pd.Series(["a", "a", "A ", "b", "b", None])
    rows = rows_of(np.zeros((6, 1)), [1, 1, 0, 0, 0, 1], weight=[2, 1, 1, 0.5, 0.5, 1])
    values, bags = Values.learn(cells, most_terms=10)
    asked = values.bags(pd.Series(["a", "b", None, "new"]))
    score, familiarity = encode_bags(asked, fit_terms(bags, rows, ridge=2)).T

    share = 4 / 6
    np.testing.assert_allclose(score, [(3 - 4 * share) / (4 + 2), -share / (1 + 2), (1 - share) / (1 + 2), 0])
    np.testing.assert_allclose(familiarity, np.log1p(np.array([4, 1, 1, 0]) / 6 * 10_000))


def test_the_scores_of_words_are_scikit_learns_weighted_ridge_regression(monkeypatch):
    monkeypatch.setattr(scores, "_TOLERANCE", 1e-14)
    monkeypatch.setattr(scores, "_MOST_STEPS", 500)
    notes = complaints(30)[0].note.repeat(2)
    rng = np.random.default_rng(0)
    rows = rows_of(np.zeros((60, 1)), rng.integers(3, size=60), weight=rng.uniform(0.1, 3, 60))
    _, bags = Words.learn(notes, most_terms=1000)

    table = bags.matrix.toarray()[bags.value_of_row]
    peer = Ridge(alpha=3, fit_intercept=False).fit(table, centred_classes(rows), rows.weight / rows.weight.mean())
    np.testing.assert_allclose(fit_terms(bags, rows, ridge=3)[:, :-1], peer.coef_.T, atol=1e-5)


def test_only_the_commonest_terms_are_kept():
    values, _ = Values.learn(pd.Series(list("abbccc")), most_terms=2)
    bags = values.bags(pd.Series(list("abc")))
    assert bags.matrix.sum(axis=1)[bags.value_of_row].tolist() == [0, 1, 1]


def test_a_number_is_a_code_if_it_says_more_than_its_size():
    rng = np.random.default_rng(0)
    numbers = rng.integers(100, size=3000)

    def evidence_for(shares):
        y = rng.random(3000) < shares[numbers]
        return code_evidence(numbers, (y - y.mean())[:, None], np.ones(3000))

    rising = np.linspace(0.1, 0.9, 100)
    assert evidence_for(rising) < 2
    assert evidence_for(rng.permutation(rising)) > 10


def test_a_text_of_new_words_weighs_little_whatever_letters_it_shares_with_old_ones():
    words, _ = Words.learn(pd.Series(["unacceptable delay", "thank you"] * 20), most_terms=1000)
    bags = words.bags(pd.Series(["unacceptable delay", "fabulous zorblax"]))
    known, new = bags.matrix.power(2).sum(axis=1)[bags.value_of_row]
    assert known == pytest.approx(1)
    assert 0 < new < 0.15
