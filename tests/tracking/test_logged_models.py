import io
import json
import re
import sys
import zipfile
from functools import partial
from importlib import metadata
from pathlib import Path

import grimp
import pandas as pd
import pytest
import yaml
from sklearn.frozen import FrozenEstimator

from misclass import MinimumRiskClassifier, load, save
from misclass.tracking.environment import SERVING_LIBRARIES, declare_environment, wheel
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.signature import declare_signature
from tests.helpers import COSTS, ROOT, light, payments, run
from tests.trials import OFFER_COSTS, trial


def logged(tracker, model):
    run_id = tracker.log("key", lambda: Run("winner", {}, {}, []))
    return tracker.model_uri(run_id, model)


def test_each_model_has_its_runs_name_and_only_one_that_is_to_be_deployed_has_its_own_wheel(store):
    tracker = Tracker(store, "trials")
    model = light("constant", COSTS).fit(*payments())
    for name in ("it's adac2 0.1", "it's adac2 0.2"):
        tracker.log(name[-3:], partial(Run, name, {}, {}, [], model=model))

    names = {model.name for model in store.client.search_logged_models([tracker.experiment])}
    assert names == {"it_s adac2 0_1", "it_s adac2 0_2"}
    assert len(list(Path("mlruns").rglob("*.whl"))) == 1

    folder = store.download(logged(tracker, model), Path("copy"))
    pins = (folder / "requirements.txt").read_text().splitlines()
    wheel_path = wheel().path
    assert f"numpy=={metadata.version('numpy')}" in pins
    with zipfile.ZipFile(folder / wheel_path) as archive:
        for name in ("misclass/tracking/loader.py", "misclass/__init__.pyi", "misclass/datasets/catalogue.yaml"):
            assert archive.read(name) == (ROOT / "src" / name).read_bytes()

    (folder / wheel_path).write_text("Loading must not open it.")
    assert load(folder).costs_ == model.costs_


@pytest.mark.system
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_an_installer_finds_a_models_wheel_from_another_folder(installer):
    """As in the image of `mlflow models build-docker`. The other libraries are left out, since they need an index."""
    save(light("constant", COSTS).fit(*payments()), "model")
    declare_environment(Path("model"))
    requirements = Path("model/requirements.txt")
    requirements.write_text(requirements.read_text().splitlines()[-1])

    install = ["pip", "install", "--no-compile"] if installer == "pip" else ["uv", "pip", "install", "--no-cache"]
    run(sys.executable, "-m", *install, "--no-index", "--target", "installed", "-r", requirements.absolute())
    assert Path("installed/misclass/tracking/loader.py").exists()


@pytest.mark.parametrize("labels", [{"legit": "legit", "fraud": "fraud"}, {"legit": 0, "fraud": 1}])
def test_a_models_schema_has_its_answers_columns_and_enforces_nothing_on_its_rows(store, labels):
    import mlflow

    X, y = payments()
    model = light("min-risk-logistic", effort="low").fit(X, y.map(labels))
    served = mlflow.pyfunc.load_model(store.download(logged(Tracker(store, "trials"), model), Path("copy")))

    answers = served.predict(X.rename(columns=str.upper))
    outputs = served.metadata.get_output_schema()
    assert outputs.input_names() == list(answers)
    assert outputs.input_types() == mlflow.models.infer_signature(answers).inputs.input_types()


def test_an_uplift_models_schema_has_the_probabilities_under_each_action():
    log = trial(300)
    model = light("uplift-linear", OFFER_COSTS, effort="low")
    model.fit(log.table.drop(columns="outcome"), log.table.outcome, taken="sent")
    save(model, "model")
    declare_signature(Path("model"), model)

    outputs = json.loads(yaml.safe_load(Path("model/MLmodel").read_text())["signature"]["outputs"])
    assert [column["name"] for column in outputs] == list(model.decide(log.X))


def test_the_declared_libraries_are_those_that_the_loader_can_import():
    graph = grimp.build_graph(
        "misclass", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    packages = {module.partition(".")[0] for module in graph.find_upstream_modules("misclass.tracking.loader")}
    packages -= {"misclass", "torch", *sys.stdlib_module_names}
    libraries_of = metadata.packages_distributions()
    libraries = {min(libraries_of[package]).lower().replace("_", "-") for package in packages}
    assert libraries == set(SERVING_LIBRARIES)


def test_the_library_of_a_users_estimator_is_declared():
    from imblearn.ensemble import BalancedBaggingClassifier

    X, y = payments()
    estimator = BalancedBaggingClassifier(n_estimators=1, random_state=0).fit(X[["risk"]], y)
    save(MinimumRiskClassifier(FrozenEstimator(estimator), costs=COSTS).fit(X[["risk"]], y), "model")
    declare_environment(Path("model"), "https://example.invalid/misclass.whl")

    requirements = Path("model/requirements.txt").read_text().splitlines()
    assert f"imbalanced-learn=={metadata.version('imbalanced-learn')}" in requirements
    assert requirements[-1] == "https://example.invalid/misclass.whl"
    assert not Path("model", wheel().path).exists()


@pytest.mark.slow
@pytest.mark.system
def test_mlflow_scores_a_model_in_a_new_environment_built_from_what_it_declares(store, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    X, y = payments()
    X = X.drop(columns="day")
    model = light("min-risk-gbdt", COSTS, effort="low").fit(X, y)
    folder = store.download(logged(Tracker(store, "trials"), model), Path("model").absolute())
    X.to_csv("rows.csv", index=False)

    options = ["--env-manager", "uv", "--content-type", "csv", "--input-path", "rows.csv", "--output-path", "out.json"]
    printed = run("mlflow", "models", "predict", "--model-uri", folder, *options)

    assert re.search(rf"\+ misclass==.*\+{Path(wheel().path).parent.name}", printed), (
        "uv did not install the model's wheel"
    )
    answers = pd.read_json(io.StringIO(Path("out.json").read_text())).predictions
    assert [answer["prediction"] for answer in answers] == list(model.predict(X))
