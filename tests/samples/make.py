"""Write a sample of the saved model's present format: `python -m tests.samples.make`.

Run it once for each new version. It never writes over an old one.
"""

import json

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from misclass import ScoresClassifier, SingleActionClassifier, save
from misclass.decision.todays_rule import TodaysRule
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.estimators.promise import Promise
from misclass.estimators.registry import METHODS
from misclass.persistence.migrations import VERSION
from misclass.persistence.storage import pack_folds
from tests.helpers import ROOT, complaints, light, payments

PER_ROW_COSTS = {"legit": {"fraud": 100}, "fraud": {"legit": "0.75 * amount", "fraud": 10}}
ACTION_COSTS = {"legit": {"pass": 0, "review": 10}, "fraud": {"pass": "amount", "review": 10}}
THREE_CLASS_COSTS = {"a": {"b": 1, "c": 2}, "b": {"a": 9, "c": 3}, "c": {"a": 1, "b": 4}}


def orders(rows, seed=0):
    """A table from which every sort of feature is derived, with a class that its note and its numbers give away."""
    rng = np.random.default_rng(seed)
    X, complaint = complaints(rows, seed)
    customer, product = rng.integers(25, size=(2, rows))
    effects = np.random.default_rng(0).normal(size=(27, 25))
    usual = effects[-1, customer] + effects[-2, product] + 2 * effects[customer, product]
    paid = X.day + pd.to_timedelta(rng.integers(30, size=rows), unit="D")
    X = pd.DataFrame({"note": X.note, "customer": customer, "product": product, "sent": X.day, "paid": paid})
    return X, np.where(usual + 2 * (complaint == "refund") + 2 * (X.sent.dt.day_of_week > 4) > 1, "fraud", "legit")


def fitted_models():
    """One model of each class, and others until every storable part occurs."""
    X, y = payments(40)
    name_by_class = {method.estimator: name for name, method in METHODS.items()}
    models = [light("min-risk-logistic", calibration="isotonic", drop="tier").fit(X, y)]
    models += [light(name, PER_ROW_COSTS).fit(X, y) for name in name_by_class.values()]
    terms = {"never": "pass if age < 25", "require": "recall(fraud:review)>=90%"}
    models.append(light("min-risk-logistic", ACTION_COSTS, drop="age", **terms).fit(X, y))
    models.append(light("min-risk-logistic", ACTION_COSTS, limits="review=20%", base_rates={"fraud": 0.1}).fit(X, y))
    models.append(ScoresClassifier("risk", "fraud", random_state=0).fit(X, y))
    models.append(light("min-risk-gbdt", estimator=GaussianNB()).fit(X, y))
    models.append(light("rescale", THREE_CLASS_COSTS).fit(X, np.resize(["a", "b", "c"], 40)))
    models.append(light("threshold-moving", THREE_CLASS_COSTS, multiclass="pairwise").fit(X, np.resize([*"abc"], 40)))
    models.append(light("csb2", PER_ROW_COSTS, max_depth=1, vote="min-cost").fit(X, y))
    models.append(light("metacost", estimator=GaussianNB()).fit(X, y))
    models.append(light("constant", types={"channel": "text"}).fit(X, y))
    models.append(ForeignClassifier(DummyClassifier()).fit(X, y))
    models.append(light("min-risk-logistic").fit(*orders(2000)))
    known, labels = payments(8, seed=1)  # the rows that the sample is asked about
    known = pd.concat([known, X] * 3, ignore_index=True)
    models.append(light("auto", learners="logistic").fit(known, np.tile([*labels, *y], 3)))
    models.append(light("min-risk-logistic").fit(*payments(300)))  # enough rows for fingerprints
    models[-1].todays_rule_ = TodaysRule(("legit",), {"fraud": 0.2}, imitation=models[1])
    models += uplift_models()
    models.append(light("scorecard", PER_ROW_COSTS, monotone="risk:fraud").fit(*payments(600)))  # both kinds of bands
    models[0].promise_ = Promise(0.3, 0.2, 0.45, expected_cost=0.28, actions={"fraud": 0.4, "legit": 0.6})
    return models


def uplift_models():
    """A review stops the fraud among the riskier payments, and does nothing for the others."""
    X, y = payments(1500)
    taken = np.resize(["pass", "review"], len(X))
    y = y.mask((taken == "review") & (X.risk > 1), "legit")
    blend = light("uplift", ACTION_COSTS, effort="low", limits="review=20%")
    return [
        model.fit(X, y, taken=taken) for model in (blend, SingleActionClassifier(costs=ACTION_COSTS, random_state=0))
    ]


def main():
    folder = ROOT / "tests" / "samples" / f"v{VERSION}"
    folder.mkdir()
    models = fitted_models()
    save(models[0], folder / "model")
    (folder / "models.zip").write_bytes(pack_folds(models))

    rows = payments(8, seed=1)[0].join(orders(8, seed=1)[0])
    rows.to_csv(folder / "rows.csv", index=False)
    expected = [(list(model.predict(rows)), model.predict_proba(rows).round(7).tolist()) for model in models]
    expected.insert(0, expected[0])  # the folder, and then the archive
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main()
