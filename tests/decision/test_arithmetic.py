import numpy as np

from misclass.decision import arithmetic

TABLE = np.array([[[0, 1], [10, 0]], [[0, 2], [20, 0]], [[0, 3], [50, 1.0]]])


def test_expected_and_realised_costs_of_a_worked_example():
    probabilities = np.array([[0.9, 0.1]] * 3)
    np.testing.assert_allclose(arithmetic.expected(probabilities, TABLE), [[1, 0.9], [2, 1.8], [5, 2.8]])
    assert list(arithmetic.realised(TABLE, np.array([0, 1, 1]), np.array([1, 0, 1]))) == [1, 20, 1]


def test_class_means_weigh_the_rows_of_each_class():
    means = arithmetic.class_means(TABLE, np.array([0, 1, 1]), np.array([1.0, 3, 1]))
    assert means.tolist() == [[0, 1], [27.5, 0.25]]
