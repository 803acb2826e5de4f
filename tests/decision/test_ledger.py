import numpy as np
import pytest
from scipy import stats

from misclass.decision.ledger import Ledger

MISS_COSTS_200 = np.array([[[0, 1], [200, 0]]], float)
RNG = np.random.default_rng(0)
TABLE = RNG.lognormal(size=(300, 3, 4))
ACTUAL, ANSWERS, RIVALS = RNG.integers(3, size=300), RNG.integers(4, size=300), RNG.integers(4, size=300)


def width(estimate):
    return estimate.high - estimate.low


def test_cost_and_saving_equal_a_plain_loop():
    weight = np.arange(300) % 3
    ledger = Ledger.of_outcomes(TABLE, ACTUAL, weight)
    cost, rivals_cost = (
        sum(weight[row] * TABLE[row, ACTUAL[row], answers[row]] for row in range(300)) / weight.sum()
        for answers in (ANSWERS, RIVALS)
    )
    assert ledger.cost(ANSWERS).value == pytest.approx(cost)
    assert ledger.saving(ANSWERS, RIVALS).value == pytest.approx(rivals_cost - cost)


def test_a_dear_mistake_counts_although_none_was_made():
    actual = (np.arange(3000) < 10).astype(int)
    value, low, high = Ledger.of_outcomes(MISS_COSTS_200, actual).cost(actual)
    assert (value, low) == (0, 0)
    assert high == pytest.approx(200 * stats.binomtest(0, 3000).proportion_ci().high, rel=0.05)


def test_a_saving_is_in_doubt_where_a_mistake_of_its_own_could_undo_it():
    """Against flagging all, it saves 1 on each of 100 rows, and one miss would cost 200."""
    actual = (np.arange(110) < 10).astype(int)
    saving = Ledger.of_outcomes(MISS_COSTS_200, actual).saving(actual, np.ones_like(actual))
    assert saving.low < 0 < saving.value


@pytest.mark.parametrize("n_better", [1, 5, 6])
def test_where_few_answers_differ_it_is_the_sign_test(n_better):
    actual = np.arange(1000) % 2
    rivals = np.where(np.arange(1000) < n_better, 1 - actual, actual)
    saving = Ledger.of_outcomes(1 - np.eye(2)[None], actual).saving(actual, rivals)
    assert (saving.low > 0) == (stats.binomtest(n_better, n_better).pvalue < 0.05)


def test_the_same_answers_save_exactly_nothing():
    assert Ledger.of_outcomes(TABLE, ACTUAL).saving(ANSWERS, ANSWERS) == (0, 0, 0)


def test_a_saving_mirrors_the_rivals():
    ledger = Ledger.of_outcomes(TABLE, ACTUAL)
    value, low, high = ledger.saving(ANSWERS, RIVALS)
    assert ledger.saving(RIVALS, ANSWERS) == pytest.approx((-value, -high, -low), abs=0.05 * (high - low))


def test_answering_a_row_again_adds_no_evidence():
    once = Ledger.of_outcomes(TABLE, ACTUAL).cost(ANSWERS)
    twice = Ledger.of_outcomes(TABLE, ACTUAL).take(np.tile(np.arange(300), 2)).cost(np.tile(ANSWERS, 2))
    assert twice == pytest.approx(tuple(once), rel=0.001)


def test_copies_in_one_block_add_no_evidence():
    copies = np.repeat(np.arange(300), 9)
    once = Ledger.of_outcomes(TABLE, ACTUAL).cost(ANSWERS)
    apart, together = (
        Ledger.of_outcomes(TABLE[copies], ACTUAL[copies], blocks=b).cost(ANSWERS[copies]) for b in (None, copies)
    )
    assert width(together) == pytest.approx(width(once), rel=0.05)
    assert width(apart) == pytest.approx(width(once) / 3, rel=0.2)


def test_the_interval_stays_among_the_possible_costs_with_two_blocks():
    actual = np.array([0, 0, 0, 1])
    assert Ledger.of_outcomes(MISS_COSTS_200, actual, blocks=np.array([0, 0, 1, 1])).cost(np.zeros(4, int)) == (
        50,
        0,
        200,
    )


def test_long_tailed_costs_are_covered():
    """Every row is approved, and a fifth cost their lognormal amount."""
    rng, true_cost, n_covered = np.random.default_rng(0), 0.2 * np.exp(2), 0
    for _ in range(60):
        table = np.zeros((1000, 2, 1))
        table[:, 1, 0] = rng.lognormal(0, 2, 1000)
        estimate = Ledger.of_outcomes(table, (rng.random(1000) < 0.2).astype(int)).cost(np.zeros(1000, int))
        n_covered += estimate.low < true_cost < estimate.high
    assert n_covered >= 54
