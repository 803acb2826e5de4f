"""What all the public samplers have in common."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression

from misclass import CostOverSampler, CostSMOTE, CostUnderSampler, MisclassError
from tests.engines.sampling.helpers import costs_by_class
from tests.helpers import COSTS, payments, three_classes

GROWING_SAMPLERS = [CostOverSampler, CostSMOTE]
SAMPLERS = [*GROWING_SAMPLERS, CostUnderSampler]


@pytest.mark.parametrize("sampler_class", GROWING_SAMPLERS)
def test_two_rare_classes_of_equal_cost_both_grow(sampler_class):
    X = np.random.default_rng(0).normal(size=(110, 2))
    y = ["a"] * 100 + ["b"] * 5 + ["c"] * 5
    _, labels = sampler_class(costs=costs_by_class(a=1, b=40, c=40)).fit_resample(X, y)
    assert Counter(labels) == {"a": 100, "b": 4000, "c": 4000}


@pytest.mark.parametrize("only_categories", [False, True])
@pytest.mark.parametrize("sampler_class", SAMPLERS)
def test_types_are_kept_and_no_category_is_invented(sampler_class, only_categories):
    X, y = payments()
    if only_categories:
        X = X[["channel", "tier"]]
    with_reversed_index = X.set_axis(X.index[::-1])
    sampler = sampler_class(costs=COSTS, random_state=0)

    resampled, labels = sampler.fit_resample(with_reversed_index, y.set_axis(with_reversed_index.index))

    assert (resampled.dtypes == X.dtypes).all()
    assert set(resampled.channel) <= set(X.channel)
    assert list(labels) == list(y[sampler.sample_indices_])
    assert (labels == "fraud").sum() // 5 == (labels == "legit").sum()


@pytest.mark.parametrize("sampler_class", SAMPLERS)
def test_samplers_work_in_an_imbalanced_learn_pipeline(sampler_class):
    X, y = three_classes()
    sampler = sampler_class(costs=costs_by_class(a=1, b=1, c=8), random_state=0)

    plain_answers = LogisticRegression().fit(X, y).predict(X)
    sampled_answers = make_pipeline(sampler, LogisticRegression()).fit(X, y).predict(X)

    assert (sampled_answers == "c").sum() > (plain_answers == "c").sum()


@pytest.mark.parametrize("sampler_class", GROWING_SAMPLERS)
def test_a_sample_too_large_to_hold_is_refused(sampler_class):
    with pytest.raises(MisclassError, match="too many to hold"):
        sampler_class(costs=costs_by_class(legit=1, fraud=1e6)).fit_resample(*payments())


def test_an_arrow_table_comes_back_as_one_with_its_names_and_types():
    X, y = payments(40)
    table = pa.table(X)
    resampled, _ = CostSMOTE(costs=COSTS, random_state=0).fit_resample(table, y)
    assert resampled.schema == table.schema
    pd.testing.assert_frame_equal(resampled.to_pandas(), CostSMOTE(costs=COSTS, random_state=0).fit_resample(X, y)[0])
