import numpy as np
import pytest

from misclass.studies.networks.random_costs import random_costs

N_CLASSES = 4
IS_MISTAKE = ~np.eye(N_CLASSES, dtype=bool)


def draws(cost_type):
    return [random_costs(cost_type, N_CLASSES, np.random.default_rng(seed)) for seed in range(20)]


@pytest.mark.parametrize("cost_type", ["a", "b", "c"])
def test_mistakes_cost_from_1_to_10_and_the_cheapest_costs_1(cost_type):
    matrices = np.array([drawn.matrix for drawn in draws(cost_type)])

    assert set(matrices[:, IS_MISTAKE].ravel()) == set(range(1, 11))
    assert (matrices[:, IS_MISTAKE].min(axis=1) == 1).all()
    assert (matrices[:, ~IS_MISTAKE] == 0).all()


def test_in_type_a_only_one_answer_is_dear():
    for matrix, class_costs in draws("a"):
        [dear_answer] = np.flatnonzero((matrix > 1).any(axis=0))
        others = np.arange(N_CLASSES) != dear_answer

        assert (matrix[others, dear_answer] > 1).all()
        assert (class_costs[others] == matrix[others, dear_answer]).all()
        assert class_costs[dear_answer] == 1


def test_in_type_b_a_mistake_costs_what_the_actual_class_does():
    for matrix, class_costs in draws("b"):
        assert (matrix == class_costs[:, None] * IS_MISTAKE).all()


def test_in_type_c_a_class_costs_the_sum_of_its_mistakes():
    for matrix, class_costs in draws("c"):
        assert (class_costs == matrix.sum(axis=1)).all()
