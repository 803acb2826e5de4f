"""A sample that keeps a rare class whole must give the signs that its table gives, and no others."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from misclass.data.checks.hidden_outcomes import actions_that_hide, find_hidden_outcomes
from misclass.data.checks.leakage import find_giveaways
from misclass.data.checks.unfamiliar import UnfamiliarShares
from misclass.data.checks.young_outcomes import find_young_outcomes
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.rows import Rows
from misclass.estimators.young_rows import find_young_rows

N_ROWS = 100_000
CHANCE, OTHER_CHANCE, DRAW = np.random.default_rng(0).random((3, N_ROWS))
TIME = np.linspace(0, 1, N_ROWS)
IS_BAD = CHANCE < 0.015


def sample_of(is_bad, has_outcome=True, **columns):
    """All the bad rows that have an outcome, and a hundredth of the others."""
    has_outcome = np.broadcast_to(has_outcome, N_ROWS)
    weight = np.where(is_bad & has_outcome, 1.0, 100.0)
    X = pd.DataFrame(columns, index=range(N_ROWS))
    table = Dataset("t", X, is_bad.astype(int), is_labelled=has_outcome, time=TIME, sampling_weight=weight)
    return table.take(np.arange(N_ROWS) % weight == 0)


def unweighted(sample):
    return replace(sample, sampling_weight=None)


def giveaways(data):
    return [giveaway.column for giveaway in find_giveaways(data.X, data.actual, data.sampling_weight)]


def test_a_good_predictor_is_no_leak_but_a_leak_is():
    is_bad = CHANCE < 0.003
    sample = sample_of(is_bad, flag=np.where(is_bad, 0.6, 0.012) > OTHER_CHANCE, fee=is_bad * 25)
    assert giveaways(sample) == ["fee"]
    assert giveaways(unweighted(sample)) == ["flag", "fee"]


def test_a_leak_is_found_although_its_class_is_the_commonest_in_the_sample():
    assert giveaways(sample_of(IS_BAD, fee=IS_BAD * DRAW * (OTHER_CHANCE < 0.7))) == ["fee"]


def test_outcomes_that_are_missing_at_random_are_not_hidden():
    sample = sample_of(IS_BAD, OTHER_CHANCE < 0.5, risk=IS_BAD + DRAW)
    assert find_hidden_outcomes(unweighted(sample), [])
    assert not find_hidden_outcomes(sample, [])


def test_hidden_outcomes_are_counted_for_the_table():
    [doubt] = find_hidden_outcomes(sample := sample_of(IS_BAD, OTHER_CHANCE < 0.5, score=OTHER_CHANCE), [])
    assert doubt.text.startswith(f"{100 * (~sample.has_outcome).sum():,} rows have no outcome")


def test_an_action_does_not_hide_outcomes_because_another_goes_with_the_rare_class():
    sample = sample_of(IS_BAD, OTHER_CHANCE < 0.5, action=(IS_BAD | (TIME < 0.3)).astype(int))
    actions = sample.X.action.to_numpy()
    assert actions_that_hide(actions, sample.has_outcome) == [0]
    assert actions_that_hide(actions, sample.has_outcome, sample.sampling_weight) == []


def test_a_class_that_fades_is_noticed():
    sample = sample_of(np.where(TIME > 0.8, 0.012, 0.03) > CHANCE)
    [doubt] = find_young_outcomes(sample, None)
    assert "1.2% are '1', against 2.9%" in doubt.text
    assert not find_young_outcomes(sample_of(IS_BAD), None)


def test_the_latest_rows_are_learned_from_although_the_rare_class_surges_in_them():
    sample = sample_of(np.where(TIME > 0.97, 0.3, 0.005) > CHANCE)
    rows = Rows.of_labels(sample.y, time=sample.time)
    assert find_young_rows(rows).any()
    assert not find_young_rows(rows, sample.sampling_weight).any()


def test_young_rows_are_still_left_out():
    sample = sample_of(IS_BAD & (TIME < 0.8))
    is_young = find_young_rows(Rows.of_labels(sample.y, time=sample.time), sample.sampling_weight)
    assert 0.6 < sample.time[is_young].min() < 0.81


def test_the_share_of_gaps_to_expect_is_the_tables():
    sample = sample_of(IS_BAD, claim=np.where(IS_BAD | (OTHER_CHANCE < 0.1), OTHER_CHANCE, np.nan))
    encoder = Encoder.learn(sample.X, (), {})
    shares = UnfamiliarShares.in_training(encoder, encoder.encode(sample.X), sample.sampling_weight)
    assert shares.missing == pytest.approx([0.985 * 0.9], abs=0.03)
