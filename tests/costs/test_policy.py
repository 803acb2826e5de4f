import numpy as np
import pytest

from misclass import CostMatrix
from misclass.costs.policy import Policy, Rule

CLASSES = np.array(["a", "b", "c"])
MATRIX = np.array([[0, 1, 2], [9, 0, 3], [1, 4, 0.0]])
PROBABILITIES = np.random.default_rng(0).dirichlet(np.ones(3), 300)


def policy(rule, matrix=MATRIX, priors=(0.2, 0.5, 0.3)):
    return Policy(rule, CostMatrix(matrix, CLASSES), CLASSES, matrix, np.array(priors))


def risks(probabilities):
    return [sum(probabilities[actual] * MATRIX[actual, answer] for actual in range(3)) for answer in range(3)]


@pytest.mark.parametrize(
    ("rule", "answer"),
    [
        (Rule.MINIMUM_RISK, lambda p: np.argmin(risks(p))),
        (Rule.MEAN_RISK, lambda p: np.argmin(risks(p))),
        (Rule.MOVED, lambda p: np.argmax(p * [3, 12, 5])),
        (Rule.BLIND, np.argmax),
        (Rule.TRAINED, np.argmax),
    ],
)
def test_each_rule_equals_its_formula(rule, answer):
    assert list(policy(rule).choose(PROBABILITIES)) == [answer(row) for row in PROBABILITIES]


def test_a_tie_goes_to_the_costliest_class_and_then_to_the_rarest():
    even = np.full((1, 3), 1 / 3)
    assert policy(Rule.TRAINED).choose(even) == [1]
    assert policy(Rule.TRAINED, 1 - np.eye(3), priors=(0.4, 0.5, 0.1)).choose(even) == [2]
