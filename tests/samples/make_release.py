"""Store what a release writes: `python -m tests.samples.make_release tests/samples/released/COMMIT.tar.xz`.

Run it in a checkout of that release, and never over an old sample. `tests/persistence/test_released_files.py` holds
later code to these files.
"""

import contextlib
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from misclass import Limit, MinimumRiskClassifier, save
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.estimators.registry import METHODS
from misclass.persistence.storage import pack_folds, types_to_trust
from tests.helpers import COSTS, MISCLASS, light, payments, run
from tests.samples.make import ACTION_COSTS, fitted_models, orders

ACTION_FILE = "actual,pass,review\nlegit,0,10\nfraud,amount,10\n"
QUICK = ["--folds", 3, "--repeats", 1, "--jobs", 1]


def models_of_each_kind():
    """Those of the format's own sample, and those whose stored parts depend on the data or the options."""
    X, y = payments(60)
    rng = np.random.default_rng(0)
    waves = X.sample(300, replace=True, random_state=0).assign(risk=rng.normal(size=300))[["risk", "age"]]
    crests = np.where(np.sin(3 * waves.risk) + 0.3 * rng.normal(size=300) > 0, "fraud", "legit")
    budget = Limit("review", budget=300, spend="0.1 * amount", per=10)
    return [
        *fitted_models(),
        light("auto", COSTS, learners="kernel").fit(waves, crests),
        light("min-risk-gbdt", ACTION_COSTS, limits=[budget], effort="low").fit(X, y, time="day"),
        light("adac2", COSTS, tree="c45", n_estimators=3).fit(X, y),
    ]


def models_in_skops_archives():
    """Users' estimators that hold ours, whose classes skops then names by their modules."""
    X, y = payments(40)
    one_of_each_class = {method.estimator: name for name, method in METHODS.items()}.values()
    names = [name for name in one_of_each_class if name != "bagged-ensemble"]
    pipelines = [Pipeline([("model", light(name, COSTS))]) for name in names]
    frozen = FrozenEstimator(light("min-risk-logistic", ACTION_COSTS, limits="review=20%").fit(X, y))
    return [
        *(ForeignClassifier(pipeline).fit(X, y) for pipeline in pipelines),
        MinimumRiskClassifier(CalibratedClassifierCV(light("min-risk-logistic"), cv=2), costs=COSTS).fit(X, y),
        ForeignClassifier(frozen, costs=ACTION_COSTS).fit(X, y),
    ]


def write_models():
    rows = payments(8, seed=1)[0].join(orders(8, seed=1)[0])
    rows.to_csv("rows.csv", index=False)
    expected = {}
    for name, models in [("models", models_of_each_kind()), ("skops", models_in_skops_archives())]:
        Path(f"{name}.zip").write_bytes(pack_folds(models))
        expected[name] = [(list(model.predict(rows)), model.predict_proba(rows).round(7).tolist()) for model in models]

    trusted = set()
    for model in models:
        save(model, "scratch")
        trusted.update(types_to_trust("scratch"))
    shutil.rmtree("scratch")
    Path("expected.json").write_text(json.dumps(expected | {"trust": sorted(trusted)}))


def write_comparison():
    """A registered winner that knows its ids and times, its answers, and its evaluation."""
    X, y = payments(500, signal=3)
    table = X.assign(key=[f"K{row}" for row in X.index], label=y).sort_values("day")
    table[:300].to_csv("table.csv", index=False)
    table.to_csv("later.csv", index=False)
    Path("costs.csv").write_text(ACTION_FILE)

    roles = ["--target", "label", "--id", "key", "--time", "day"]
    decision = ["--costs", "costs.csv", "--limit", "review=40%", "--methods", "min-risk-logistic"]
    run(*MISCLASS, "compare", "table.csv", *roles, *decision, *QUICK, "--register", "loans", "--out", "out")
    run(*MISCLASS, "predict", "models:/loans@champion", "later.csv", "--reasons", 1, "--out", "answers.csv")
    run(*MISCLASS, "evaluate", "out", "later.csv", *roles, "--out", "check", "--track-as", "loans")


def write_study():
    study = ["boosting", "--datasets", "hepatitis", "--methods", "adac2", "--rounds", 2]
    run(*MISCLASS, "study", *study, *QUICK, "--no-track", "--out", "study")
    for path in Path("study").iterdir():
        if path.is_dir() and path.name != "results":
            shutil.rmtree(path)


def write_sample(archive_path):
    with tempfile.TemporaryDirectory(prefix="sample-") as folder, contextlib.chdir(folder):
        write_models()
        write_comparison()
        write_study()
        for path in [*Path().rglob("report.html"), *Path().rglob("*.whl")]:
            path.unlink()  # misclass never reads them back, and they are large
        with tarfile.open(archive_path, "x:xz") as archive:
            for entry in sorted(Path().iterdir()):
                archive.add(entry)


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]).absolute())
