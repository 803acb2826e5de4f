import numpy as np
import pytest

from misclass import CostMatrix, Limit
from misclass.decision.choosing import Rule
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows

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


def test_a_price_counts_the_rows_at_the_base_rates():
    """Half of the sample is worth flagging, but in truth only 2% are, so a limit of 5% does not bind."""
    classes = np.array(["bad", "good"])
    actual = np.arange(100) % 2
    matrix = np.array([[0, 10], [1, 0.0]])
    rows = PricingRows(np.eye(2)[actual], actual, np.ones(100), {})
    sampled = Policy(Rule.MINIMUM_RISK, CostMatrix(matrix, classes), classes, matrix, np.array([0.5, 0.5]))
    limits = [Limit("bad", share=0.05)]
    assert sampled.priced(limits, rows).prices == pytest.approx([10])
    assert sampled.with_base_rates({"bad": 0.02}).priced(limits, rows).prices == [0]


@pytest.mark.parametrize("rate", [1, 100, 0.01, 137.3, 0.07])
def test_gains_and_costs_that_cancel_are_a_tie_in_any_currency(rate):
    """Lending gains 0.1 * 7/8 and loses 0.7 * 1/8. The tie goes to the first action by name."""
    classes = np.array(["bad", "good"])
    for lend in ("a loan", "loan"):
        costs = CostMatrix({"bad": {lend: 0.7 * rate, "b": 0}, "good": {lend: -0.1 * rate, "b": 0}})
        lender = Policy(Rule.MINIMUM_RISK, costs, classes, costs.to_array(classes)[0], np.array([0.2, 0.8]))
        assert lender.actions[lender.choose(np.array([[1 / 8, 7 / 8]]))] == min(lend, "b")


def test_a_prohibitive_mistake_leaves_the_other_classes_their_costs_in_a_tie():
    matrix = np.array([[0, 1, 1], [2, 0, 2], [1e15, 1e15, 0]])
    assert policy(Rule.TRAINED, matrix).choose(np.array([[0.5, 0.5, 0]])) == [1]


def test_a_limit_on_an_action_that_new_costs_lack_is_dropped_with_its_price():
    costs = {name: dict(zip(CLASSES, row, strict=True)) for name, row in zip(CLASSES, MATRIX, strict=True)}
    with_review = CostMatrix({name: row | {"review": 0.1} for name, row in costs.items()})
    reviewing = Policy(Rule.MINIMUM_RISK, with_review, CLASSES, with_review.to_array(CLASSES)[0], np.full(3, 1 / 3))
    rows = PricingRows(PROBABILITIES, PROBABILITIES.argmax(axis=1), np.ones(300), {})
    adapted = reviewing.priced([Limit("review", share=0.1)], rows).adapted(costs)
    assert adapted.priced_losses(adapted.stakes(PROBABILITIES)) == pytest.approx(PROBABILITIES @ MATRIX)
