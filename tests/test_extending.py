"""A kind of column, a learner or a method takes one file and one entry, as `docs/architecture.md` says."""

import io
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from misclass import CostSMOTE, load, save
from misclass._utils.storable import PARTS, storable
from misclass.data.features.kinds import registry
from misclass.data.features.kinds.base import Column, Feature
from misclass.decision.choosing import Rule
from misclass.estimators.base import CostClassifier
from misclass.estimators.registry import METHODS, RELATED, Method
from misclass.learners.base import Learner
from misclass.learners.registry import LEARNERS
from tests.helpers import COSTS, light, payments, succeeds, write_problem


@pytest.fixture(autouse=True)
def _forget_new_parts():
    with mock.patch.dict(PARTS):
        yield


@dataclass
class EmailColumn(Column):
    """The length of an address, and whether it has the commonest domain."""

    domain: str

    kind = "email"
    value_type = "categorical"

    @classmethod
    def accepts(cls, values):
        return values.astype(str).str.contains("@").all()

    @classmethod
    def learn(cls, values):
        return cls(str(values.name), values.astype(str).str.partition("@")[2].mode()[0])

    @property
    def features(self):
        return [Feature(f"{self.name} length", self.name), Feature(f"{self.name} domain", self.name, levels=3)]

    def encode(self, values):
        texts = values.astype(str)
        return np.column_stack([texts.str.len(), texts.str.endswith(self.domain)])


@dataclass
class NearestMean:
    means: np.ndarray

    @classmethod
    def of(cls, rows):
        return cls(np.array([rows.x[rows.y == label, 0].mean() for label in range(rows.n_classes)]))

    def probabilities(self, x):
        return softmax(-((x[:, :1] - self.means) ** 2) / 2, axis=1)


class NearestMeanLearner(Learner):
    def fit(self, validation):
        return validation.search(lambda fold, _: NearestMean.of(fold.train), [None])


class NearestMeanClassifier(CostClassifier):
    _rule = Rule.MINIMUM_RISK

    def _learn(self, problem):
        return NearestMean.of(problem.rows)


def test_a_new_kind_of_column_is_learned_from_saved_read_from_files_and_resampled(monkeypatch):
    storable("email column")(EmailColumn)
    monkeypatch.setattr(registry, "KINDS", [EmailColumn, *registry.KINDS])
    X, y = payments(signal=0)

    def with_addresses(prefix):
        return X.assign(address=[f"{prefix}{row}@{label}.example" for row, label in enumerate(y)])

    save(light("min-risk-logistic").fit(with_addresses("a"), y), "model")
    with_addresses("b").to_csv("new.csv", index=False)
    predicted = pd.read_csv(io.StringIO(succeeds("predict", "model", "new.csv").out))
    assert list(predicted.prediction) == list(y)
    resampled, _ = CostSMOTE(costs=COSTS).fit_resample(with_addresses("a"), y)
    assert set(resampled.address) == set(with_addresses("a").address)


def test_a_new_learner_joins_auto_and_is_saved(monkeypatch):
    storable("nearest mean")(NearestMean)
    monkeypatch.setitem(LEARNERS, "nearest mean", NearestMeanLearner())
    X, y = payments()
    model = light("auto").fit(X, y)
    save(model, "model")
    assert model.weights_["nearest mean"] > 0.05
    assert (load("model").predict_proba(X) == model.predict_proba(X)).all()


def test_a_new_method_is_listed_compared_and_saved(monkeypatch):
    storable("nearest mean")(NearestMean)
    monkeypatch.setitem(METHODS, "nearest-mean", Method(RELATED, NearestMeanClassifier, "the nearer class mean"))
    write_problem()
    assert "the nearer class mean" in succeeds("methods").out
    options = ["--target", "label", "--costs", "costs.csv", "--jobs", 1, "--no-track", "--out", "out"]
    succeeds("compare", "table.csv", *options, "--methods", "nearest-mean")
    assert isinstance(load("out"), NearestMeanClassifier)
