from itertools import combinations_with_replacement, pairwise

import numpy as np
import pandas as pd
import pytest

from misclass.features.leakage import best_recall, repeated_identifiers, suspect_columns
from tests.helpers import payments


def test_identifiers_and_leaks_are_named_and_ordinary_columns_are_not():
    X, y = payments(300)
    fraud = (y == "fraud").to_numpy()
    assert suspect_columns(X, fraud) == []

    X = X.assign(row=range(300), ref=[f"r{i}" for i in range(300)], refund=np.where(fraud, X.amount, np.nan))
    first_sentences = [warning.split(".")[0] for warning in suspect_columns(X, fraud)]
    assert first_sentences == [
        "Column 'row' looks like an identifier",
        "Column 'ref' looks like an identifier",
        "Column 'refund' alone gives the label away",
    ]


def test_identifiers_that_repeat_are_known_by_their_name_or_their_shape():
    X, _ = payments(300)
    owner = np.arange(300) // 3
    X = X.assign(customer_id=owner, card=[f"C{i:04}" for i in owner], store_id=owner % 5, visits=owner, no=range(300))
    X["order_id"] = ["", "", *map(str, range(298))]
    ids = pd.Series(["a", *map(str, range(298)), "a"], name="loan")
    assert [warning.split(".")[0] for warning in repeated_identifiers(X, ids, in_time_order=False)] == [
        "The identifier 'loan' repeats: 300 rows have 299 values",
        "The identifier 'customer_id' repeats: 300 rows have 100 values",
        "The identifier 'card' repeats: 300 rows have 100 values",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_best_recall_is_that_of_the_best_of_all_cuts(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation([0] * 7 + [1] * 2 + [3] * 4)
    numbers = np.append(np.nan, np.arange(12))
    counts = np.bincount(y)

    def recall(cuts):
        ranges = [y[start:end] for start, end in pairwise([0, *cuts, len(y)])]
        return sum(max(np.sum(labels == label) / counts[label] for label in (0, 1, 3)) for labels in ranges) / 3

    shuffled = rng.permutation(len(y))
    expected = max(map(recall, combinations_with_replacement(range(len(y) + 1), 3)))
    assert best_recall(numbers[shuffled], y[shuffled], n_ranges=4) == pytest.approx(expected)


def test_ids_that_floats_cannot_tell_apart_are_still_noticed():
    sims = pd.DataFrame({"sim": 8944100000000000000 + np.arange(400)})
    [warning] = suspect_columns(sims, np.arange(400) % 2)
    assert "'sim' looks like an identifier" in warning
