"""Stores other than `./mlruns`: a second server for the registry, a server of MLflow 2, and Databricks."""

import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from misclass import MisclassError, compare, load
from misclass.tracking import registry
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.servers import run_server
from misclass.tracking.store import TrackingError, TrackingStore, _default_registry
from tests.helpers import COSTS, free_port, light, payments


@contextmanager
def mlflow_server(folder, empty_mlruns):
    folder = Path(folder).absolute()
    folder.mkdir()
    database = shutil.copy(empty_mlruns / "mlflow.db", folder)
    arguments = ["--backend-store-uri", f"sqlite:///{database}", "--artifacts-destination", str(folder / "artifacts")]
    port = free_port()
    with run_server("mlflow", ["server", *arguments, "--workers", "1"], port, "/health"):
        yield f"http://127.0.0.1:{port}"


def assert_registers_once_and_loads(store):
    X, y = payments()
    model = light("constant", COSTS).fit(X, y)
    tracker = Tracker(store, "trials")
    run_id = tracker.log("key", lambda: Run("winner", {}, {}, []))
    assert [registry.register(store, "loans", run_id, tracker.model_uri(run_id, model)) for _ in range(2)] == ["1", "1"]
    registry.set_champion(store, "loans", "1")
    assert load(store.download("models:/loans@champion", Path("copy"))).costs_ == model.costs_


@pytest.mark.system
def test_a_registry_on_a_server_of_its_own_gets_a_copy_of_the_model(store, empty_mlruns, monkeypatch):
    with mlflow_server("registry", empty_mlruns) as address:
        monkeypatch.setenv("MLFLOW_REGISTRY_URI", address)
        assert_registers_once_and_loads(TrackingStore())
    assert len(list(Path("registry").rglob("model.json"))) == 1


@pytest.mark.slow
@pytest.mark.system
def test_a_version_on_a_second_server_links_to_its_run_on_the_first(empty_mlruns, monkeypatch):
    with mlflow_server("runs", empty_mlruns) as first, mlflow_server("registry", empty_mlruns) as second:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", first)
        monkeypatch.setenv("MLFLOW_REGISTRY_URI", second)
        store = TrackingStore()
        assert_registers_once_and_loads(store)
        assert registry.find_champion(store, "loans").run_link.startswith(f"{first}/#/experiments/")


class Mlflow2(BaseHTTPRequestHandler):
    """It tells its version and has experiments. To a route that it lacks it answers with a page, as Flask does."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        bodies = {
            "/version": "2.22.1",
            "/api/2.0/mlflow/experiments/search": "{}",
            "/api/2.0/mlflow/experiments/get-by-name": '{"experiment": {"lifecycle_stage": "active"}}',
        }
        body = bodies.get(self.path.partition("?")[0])
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write((body or "<!doctype html>\n<title>404 Not Found</title>").encode())

    do_GET = do_POST = answer


@pytest.fixture
def mlflow_2():
    with HTTPServer(("127.0.0.1", 0), Mlflow2) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://ann:secret@127.0.0.1:{server.server_port}"
        server.shutdown()


def compare_and_register(name="loans"):
    compare(*payments(), COSTS, methods="constant", jobs=1, out="out", register_as=name)


@pytest.mark.parametrize("variable", ["MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI"])
def test_a_server_of_mlflow_2_is_refused_before_any_training(store, mlflow_2, monkeypatch, variable):
    monkeypatch.setenv(variable, mlflow_2)
    with pytest.raises(TrackingError, match=r"runs MLflow 2\.22\.1, but logging models needs MLflow 3") as caught:
        compare_and_register()
    assert "secret" not in str(caught.value)
    assert not list(Path("out").rglob("*.npz"))


def test_a_web_page_is_not_quoted(mlflow_2, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{mlflow_2}/elsewhere")
    with pytest.raises(TrackingError, match="It answered with a web page") as caught:
        TrackingStore()
    assert "<" not in str(caught.value)


@pytest.mark.parametrize("uri", ["databricks", "databricks://team", "http://127.0.0.1/databricks"])
def test_the_default_registry_is_mlflows_own_choice(uri):
    from mlflow import MlflowClient

    assert _default_registry(uri) == MlflowClient(uri)._registry_uri


@pytest.mark.parametrize(
    ("registry_uri", "message"), [("databricks", "has no aliases"), ("databricks-uc", "CATALOG.SCHEMA.MODEL")]
)
def test_what_databricks_cannot_register_is_refused_before_any_training(store, monkeypatch, registry_uri, message):
    monkeypatch.setenv("MLFLOW_REGISTRY_URI", registry_uri)
    monkeypatch.setattr(type(store.client), "get_registered_model", None)  # so that nothing can ask Databricks
    with pytest.raises(MisclassError, match=message):
        compare_and_register()
    assert not list(Path("out").rglob("*.npz"))


@pytest.fixture
def unity_catalog(store, monkeypatch):
    """The local registry, made to refuse what Unity Catalog refuses."""
    client = store.client
    search, set_tag = client.search_model_versions, client.set_model_version_tag

    def search_by_name(filter_string):
        assert " and " not in filter_string
        return search(filter_string)

    def set_tag_without_dots(name, version, key, value):
        assert "." not in key
        set_tag(name, version, key, value)

    monkeypatch.setattr(client, "search_registered_models", None)
    monkeypatch.setattr(client, "search_model_versions", search_by_name)
    monkeypatch.setattr(client, "set_model_version_tag", set_tag_without_dots)
    store.registry_uri = "databricks-uc"
    return store


def test_unity_catalog_gets_only_searches_and_tags_that_it_takes_and_a_signature_with_inputs(unity_catalog):
    import mlflow

    X, y = payments()
    model = light("min-risk-logistic", COSTS, effort="low").fit(X, y)
    tracker = Tracker(unity_catalog, "trials")
    for key in ("first", "second"):
        run_id = tracker.log(key, lambda: Run("winner", {}, {}, []))
        version = registry.register(unity_catalog, "a.b.loans", run_id, tracker.model_uri(run_id, model))
    registry.describe(unity_catalog, "a.b.loans", version, {"method": "constant"}, "It won.")
    registry.set_tag(unity_catalog, "a.b.loans", version, "misclass.challenge.champion", "2")
    assert [int(version.version) for version in registry.list_versions(unity_catalog, "a.b.loans")] == [2, 1]

    served = mlflow.pyfunc.load_model(unity_catalog.download(tracker.model_uri(run_id, model), Path("copy")))
    assert set(served.metadata.get_input_schema().input_names()) == set(X)
    assert list(served.predict(X).prediction) == list(model.predict(X))
