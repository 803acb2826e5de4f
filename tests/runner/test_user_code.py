import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from xgboost import XGBClassifier

from misclass import CostMatrix, MinimumRiskClassifier
from misclass.runner.units import Task
from misclass.runner.user_code import estimator_hash
from misclass.runner.user_estimators import import_estimator
from tests.helpers import COSTS, activated, run, three_classes
from tests.runner.test_fingerprints import append, install_version
from tests.user_modules import MYLAB, forget_user_modules, write_module


def hash_in_a_new_run(reference):
    forget_user_modules()
    _, estimator = import_estimator(reference)
    return estimator_hash(estimator)


def test_the_hash_follows_nested_parameters_and_arrays():
    def hash_with(priors):
        return estimator_hash(make_pipeline(MinimumRiskClassifier(GaussianNB(priors=np.array(priors)))))

    assert hash_with([0.5, 0.5]) == hash_with([0.5, 0.5]) != hash_with([0.4, 0.6])


def test_fitted_state_counts_only_when_it_is_frozen():
    first, second = (RandomForestClassifier(2, random_state=0).fit(*three_classes(seed=seed)) for seed in (0, 1))
    assert estimator_hash(first) == estimator_hash(second)
    assert estimator_hash(FrozenEstimator(first)) == estimator_hash(FrozenEstimator(first))
    assert estimator_hash(FrozenEstimator(first)) != estimator_hash(FrozenEstimator(second))


@pytest.mark.usefixtures("mylab")
@pytest.mark.parametrize(
    ("file", "addition", "counts"),
    [
        ("lab/Models.py", "SIZE = 2", True),
        ("lab/Models.py", "# a comment", False),
        ("lab/__init__.py", "SIZE = 2", True),
        ("lab/layers.py", "SIZE = 2", True),
        ("tools.py", "SIZE = 2", True),
        ("mylab.py", "SIZE = 2", True),
        ("lab/plots.py", "SIZE = 2", False),
    ],
)
def test_the_hash_follows_the_users_modules_that_are_imported(file, addition, counts):
    write_module("lab/Models.py", "from mylab import MyModel\nfrom . import layers\nclass Net(MyModel): pass\n")
    write_module("lab/layers.py", "def later():\n    import tools\n")
    for empty in ("lab/__init__.py", "lab/plots.py", "tools.py"):
        write_module(empty, "")
    before = hash_in_a_new_run("lab.Models:Net")

    append(Path(file), f"\n{addition}\n")
    after = hash_in_a_new_run("lab.Models:Net")
    assert None not in (before, after)
    assert (after != before) == counts


def test_an_installed_library_counts_by_its_version(monkeypatch):
    before = estimator_hash(XGBClassifier())
    [distribution] = set(metadata.packages_distributions()["xgboost"])  # its name differs on macOS
    install_version(distribution, "99.0", monkeypatch)
    assert estimator_hash(XGBClassifier()) not in (before, None)


def test_another_process_gets_the_same_hash(mylab):
    append(mylab, "\ntuned = MyModel(threshold={'a', 'b', 'c', 'd'})\n")
    program = (
        "from misclass.runner import user_code, user_estimators;"
        "print(user_code.estimator_hash(user_estimators.import_estimator('mylab:tuned')[1]))"
    )
    assert run(sys.executable, "-P", "-c", program, env=activated()).strip() == hash_in_a_new_run("mylab:tuned")


def test_a_file_that_is_newer_than_the_running_code_is_not_taken_for_it(mylab):
    _, estimator = import_estimator("mylab:MyModel")
    assert estimator_hash(estimator)
    mylab.write_text(MYLAB.replace("0.5", "0.6"))
    assert estimator_hash(estimator) is None


def test_results_are_never_reused_for_code_without_a_file(monkeypatch):
    class Local(GaussianNB):
        pass

    in_notebook = type("InNotebook", (GaussianNB,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "InNotebook", in_notebook, raising=False)
    with_lambda = make_pipeline(FunctionTransformer(lambda table: table), GaussianNB())

    for estimator in (Local(), in_notebook(), with_lambda):
        first, second = (Task("mine", "usual", CostMatrix(COSTS), estimator=estimator) for _ in range(2))
        assert first.estimator_key != second.estimator_key
