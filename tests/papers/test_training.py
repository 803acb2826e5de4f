import sys

from misclass import load_dataset, load_folds, make_classifier
from misclass.runner.results import Store
from misclass.runner.units import cells
from tests.helpers import run
from tests.papers.helpers import KEY, planned


def test_a_studys_estimator_is_the_one_that_users_get(network_study):
    repeat = 1
    fold = 4
    entry = cells(planned("networks", datasets=["glass"], repeats=2))["glass", "smote", "a"][repeat]
    split = entry.unit.work.splits[fold]
    X, y = load_dataset("glass")

    model = make_classifier("smote", entry.task.costs, entry.unit.work.seeds[fold], **entry.task.params)
    model.fit(X.iloc[split.train], y[split.train])

    answers = model.predict(X.iloc[split.test])
    cost = sum(entry.task.costs[actual][answer] for actual, answer in zip(y[split.test], answers, strict=True))
    assert network_study.scores.set_index(KEY).cost["glass", "smote", "a", repeat, fold] == cost

    result = Store(network_study.out / "results")[entry.key]
    stored_model = load_folds(result.arrays["models"].tobytes())[fold]
    assert (stored_model.predict_proba(X) == model.predict_proba(X)).all()


def test_training_imports_no_report():
    modules = run(sys.executable, "-c", "import sys, misclass.papers.training; print(*sys.modules)").split()
    assert "misclass.reports" not in modules
