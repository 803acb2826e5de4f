import numpy as np
import scipy.special

from misclass._utils.arrays import distinct_rows, in_blocks, normalise, softmax, stratified_bootstrap


def test_a_row_of_zeros_is_normalised_to_uniform():
    assert normalise(np.array([[1, 3], [0, 0]])).tolist() == [[0.25, 0.75], [0.5, 0.5]]


def test_softmax_equals_scipys_even_for_huge_scores():
    scores = np.array([[1.0, 2.0], [1000.0, 1001.0]])
    np.testing.assert_allclose(softmax(scores), scipy.special.softmax(scores, axis=1))


def test_blocks_change_no_result():
    rows = np.arange(7)
    assert in_blocks(np.square, rows, size=3).tolist() == np.square(rows).tolist()


def test_distinct_rows_are_numbered_in_order_of_appearance():
    distinct = distinct_rows(np.array([[2, 0], [3, 0], [2, 0], [1, 0]]))
    assert distinct.first_indices.tolist() == [0, 1, 3]
    assert distinct.inverse.tolist() == [0, 1, 0, 2]


def test_a_bootstrap_keeps_each_class_at_its_size_and_repeats_rows():
    labels = np.array([0] * 49 + [1])
    drawn_rows = stratified_bootstrap(labels, np.random.default_rng(0))
    assert np.bincount(labels[drawn_rows]).tolist() == [49, 1]
    assert len(set(drawn_rows)) < len(labels)
