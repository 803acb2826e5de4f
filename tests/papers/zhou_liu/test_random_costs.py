import numpy as np
import pytest
from scipy.stats import chisquare

from misclass.papers.zhou_liu.random_costs import random_costs

N_CLASSES = 4
IS_MISTAKE = ~np.eye(N_CLASSES, dtype=bool)


def draws(cost_type):
    return [random_costs(cost_type, N_CLASSES, np.random.default_rng(seed)) for seed in range(60)]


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


@pytest.mark.parametrize("cost_type", ["b", "c"])
def test_two_classes_have_the_distribution_of_rounded_real_costs(cost_type):
    rng = np.random.default_rng(0)
    pairs = np.array([random_costs(cost_type, 2, rng).class_costs for _ in range(20_000)]).astype(int)

    # Of the real numbers from 1 to 10, an eighteenth round to 1 and as many to 10, and a ninth to each other cost.
    chances = np.array([1, 2, 2, 2, 2, 2, 2, 2, 2, 1]) / 18
    chance_of_one = chances[0]
    # The dearer cost is c if the pair came out as c and 1, or as c and another that was then set to 1.
    expected = chances * (2 * chance_of_one + (1 - chance_of_one))
    expected[0] = chance_of_one**2

    counts = np.bincount(pairs.max(axis=1))[1:]
    assert chisquare(counts, expected * len(pairs)).pvalue > 0.001
    assert np.mean(pairs[:, 0] > pairs[:, 1]) == pytest.approx(0.5, abs=0.015)


def test_in_type_a_the_lowest_and_highest_costs_come_half_as_often():
    class_costs = random_costs("a", 2000, np.random.default_rng(0)).class_costs.astype(int)
    counts = np.bincount(class_costs)[2:]
    assert chisquare(counts, np.array([1, 2, 2, 2, 2, 2, 2, 2, 1]) / 16 * counts.sum()).pvalue > 0.001
