import numpy as np
import pytest

from misclass.decision.action_log import ActionLog, find_tried
from misclass.decision.ledger import Ledger
from misclass.decision.uplift_ledger import AS_TAKEN, UpliftLedger

TABLE = np.array([[[0.0, 10], [100, 110]]])


def ledger_of(taken, actual, second_chance, second_class, is_recorded=False, table=TABLE):
    """Two actions and two classes, given by the chance of the second action and the probability of the second class."""
    chances = np.column_stack([1 - second_chance, second_chance])
    propensity = chances[np.arange(len(taken)), taken] if is_recorded else None
    log = ActionLog.of(taken, chances, propensity, np.stack([1 - second_class, second_class], axis=1))
    return UpliftLedger.of_log(log, Ledger.of_outcomes(table, actual))


def confounded(n_rows, rng):
    """The riskier rows get the offer more often, and it takes 0.2 off every risk."""
    risk = rng.uniform(0.25, 0.9, n_rows)
    taken, truth = (rng.random(n_rows) < risk).astype(int), np.column_stack([risk, risk - 0.2])
    return taken, (rng.random(n_rows) < truth[np.arange(n_rows), taken]).astype(int), risk, truth


def test_the_costs_are_those_of_the_formula():
    rng = np.random.default_rng(0)
    taken, actual, chance, modelled = confounded(30, rng)
    table = rng.uniform(0, 100, (30, 2, 2))
    ledger = ledger_of(taken, actual, chance, modelled, table=table)
    for row, action in np.ndindex(30, 2):
        mean = (1 - modelled[row, action]) * table[row, 0, action] + modelled[row, action] * table[row, 1, action]
        error = table[row, actual[row], action] - mean if action == taken[row] else 0
        assert ledger.costs[row, action] == pytest.approx(mean + error / (chance[row] if action else 1 - chance[row]))


def test_what_was_done_costs_what_was_paid():
    taken, actual, chance, truth = confounded(200, np.random.default_rng(0))
    ledger, as_taken = ledger_of(taken, actual, chance, truth).take(np.arange(100)), np.full(100, AS_TAKEN)
    assert ledger.cost(as_taken).value == pytest.approx(np.mean(100 * actual[:100] + 10 * taken[:100]))
    assert ledger.action_shares(as_taken)[1] == pytest.approx(taken[:100].mean())


@pytest.mark.parametrize("wrong", ["chances", "model"])
def test_the_interval_holds_the_saving_if_either_the_chances_or_the_model_are_right(wrong):
    rng, held = np.random.default_rng(0), []
    for _ in range(25):
        taken, actual, chance, truth = confounded(3000, rng)
        chance, truth = (np.full(3000, 0.5), truth) if wrong == "chances" else (chance, np.full((3000, 2), 0.5))
        saving = ledger_of(taken, actual, chance, truth).saving(np.ones(3000, int), np.zeros(3000, int))
        held.append(saving.low < 20 - 10 < saving.high and saving.high - saving.low < 12)
    assert np.mean(held) >= 0.88


@pytest.mark.parametrize(("chance", "is_recorded"), [(0.0, False), (0.01, True)])
def test_a_model_alone_proves_no_saving(chance, is_recorded):
    """No row got the offer, of which the model expects much."""
    nothing, modelled = np.zeros(200, int), np.tile([0.5, 0.1], (200, 1))
    ledger = ledger_of(nothing, np.arange(200) % 2, np.full(200, chance), modelled, is_recorded)
    saving = ledger.saving(nothing + 1, nothing)
    assert saving.low <= 0 < saving.value


def test_a_rare_action_that_no_row_of_a_segment_happened_to_get_proves_no_saving_there():
    taken, segment = (np.arange(2000) % 100 == 99).astype(int), (np.arange(2000) < 90).astype(int)
    ledger = ledger_of(taken, np.arange(2000) % 2, np.full(2000, 0.01), np.tile([0.5, 0.1], (2000, 1)), True)
    assert ledger.untried_share(segment) == 0
    assert ledger.saving(segment, 0 * segment).low < 0


def test_a_small_chance_is_evidence_only_if_it_was_recorded():
    taken, estimated = (np.arange(1000) % 100 == 0).astype(int), np.tile([0.99, 0.01], (1000, 1))
    assert not find_tried(taken, estimated, None)[:, 1].any()
    assert find_tried(taken, estimated, np.where(taken, 0.01, 0.99)).all()


def test_a_row_that_was_certain_of_its_action_has_tried_no_other():
    is_tried = find_tried(np.array([0, 0, 1]), np.full((3, 2), 0.5), np.array([1, 0.5, 0.5]))
    assert is_tried.tolist() == [[True, False], [True, True], [True, True]]


def test_the_estimated_confusion_adds_up_to_the_rows_and_the_money():
    ledger, answers = ledger_of(*confounded(500, np.random.default_rng(0))), np.arange(500) % 5 // 4
    rows, money = ledger.confusion(answers)
    assert rows.sum(axis=0).tolist() == [400, 100]
    assert money.sum() == pytest.approx(500 * ledger.mean(answers))


def test_a_mix_costs_the_mean_of_its_actions_and_a_certain_one_is_an_ordinary_rival():
    taken, actual, chance, truth = confounded(200, np.random.default_rng(0))
    ledger, answers, first = ledger_of(taken, actual, chance, truth), (chance > 0.6).astype(int), np.zeros(200, int)
    assert ledger.saving_against_mix(answers, np.eye(2)[first]) == pytest.approx(ledger.saving(answers, first))
    saving = ledger.saving_against_mix(answers, np.tile([0.7, 0.3], (200, 1))).value
    assert saving == pytest.approx(0.7 * ledger.mean(first) + 0.3 * ledger.mean(first + 1) - ledger.mean(answers))
