import io
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from misclass import MisclassError, load, load_folds, make_classifier
from misclass.estimators.literature.zhou_liu.base import NetworkClassifier
from misclass.estimators.registry import METHODS
from tests.helpers import COSTS, ROOT, light, mlflow_runs, payments, three_classes

NETWORK_METHODS = [name for name, method in METHODS.items() if issubclass(method.estimator, NetworkClassifier)]
RELEASED_SAMPLES = ROOT / "tests" / "samples" / "v1"


def assert_module_equals(model, X):
    module = model.to_torch()
    np.testing.assert_allclose(module(module.encode(X)).detach(), model.predict_proba(X), atol=1e-10)


def awkward_payments():
    """New rows with an unseen category, and a number far outside the training range."""
    X, _ = payments(60, seed=1)
    X.loc[0, "channel"] = "post"
    X.loc[2, "risk"] = 1e30
    return X


@pytest.mark.parametrize("method", NETWORK_METHODS)
def test_the_module_gives_the_estimators_probabilities(method):
    assert_module_equals(light(method, COSTS).fit(*payments()), awkward_payments())


@pytest.mark.parametrize(
    "params",
    [
        {"scaling": "none"},
        {"scaling": "standard", "drop": "amount"},
        {"hidden_units": [6, 4], "activation": "relu", "loss": "cross-entropy"},
    ],
)
def test_the_module_follows_the_estimators_parameters(params):
    assert_module_equals(make_classifier("bp", random_state=0, **params).fit(*payments()), awkward_payments())


def test_gaps_that_training_had_are_filled_alike():
    X, y = payments()
    X.loc[::5, ["channel", "risk"]] = None
    assert_module_equals(make_classifier("bp", random_state=0).fit(X, y), X)


def test_a_table_without_information_still_gives_a_module():
    X = pd.DataFrame({"same": [7.0] * 6, "kind": "one"})
    assert_module_equals(make_classifier("bp", random_state=0).fit(X, [0, 0, 0, 0, 1, 1]), X)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_a_table_of_numbers_is_the_input_as_it_is(dtype):
    X, y = three_classes()
    X = X * 100
    X[::7, 1] = np.nan
    model = make_classifier("bp", random_state=0, epochs=20).fit(X, y)

    module = model.to_torch().to(dtype)

    np.testing.assert_allclose(module(torch.tensor(X)).detach(), model.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("method", ["bp", "soft-ensemble"])
def test_training_goes_on_in_torch_and_leaves_the_estimator_alone(method):
    X, y = payments()
    model = make_classifier(method, COSTS, random_state=0, epochs=5).fit(X, y)
    probabilities_before = model.predict_proba(X)
    module = model.to_torch()
    features = module.encode(X)
    labels = torch.tensor(np.searchsorted(model.classes_, y))

    optimiser = torch.optim.Adam(module.parameters(), lr=0.05)
    losses = []
    for _ in range(40):
        optimiser.zero_grad()
        loss = torch.nn.functional.nll_loss(module(features).log(), labels)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())

    assert losses[-1] < 0.8 * losses[0]
    assert np.array_equal(model.predict_proba(X), probabilities_before)


def test_torch_can_store_the_module():
    X, y = payments()
    module = light("hard-ensemble", COSTS).fit(X, y).to_torch()
    file = io.BytesIO()
    torch.save(module, file)
    file.seek(0)

    again = torch.load(file, weights_only=False)

    assert torch.equal(again(again.encode(X)), module(module.encode(X)))


def test_networks_of_the_first_format_read_as_standardised_and_give_modules():
    models = [model for model in load_folds(RELEASED_SAMPLES / "models.zip") if isinstance(model, NetworkClassifier)]

    assert {model.scaling for model in models} == {"standard"}
    for model in models:
        assert_module_equals(model, pd.read_csv(RELEASED_SAMPLES / "rows.csv"))


def test_a_network_from_an_mlflow_run_gives_a_module():
    from misclass.tracking.store import TrackingStore

    shutil.unpack_archive(RELEASED_SAMPLES / "mlruns.tar.xz", filter="data")
    [run] = mlflow_runs("networks")
    rows = pd.read_csv(TrackingStore().download(f"runs:/{run.info.run_id}/predictions.csv", Path("file")), dtype=str)
    assert_module_equals(load(TrackingStore().download(run.data.tags["misclass.model_uri"], Path("model"))), rows)


def test_an_input_of_another_shape_points_to_encode():
    module = light("bp").fit(*three_classes()).to_torch()
    with pytest.raises(MisclassError, match=r"\(n_rows, 3\).*encode"):
        module(torch.zeros(5, 4))


def test_an_unfitted_model_or_a_missing_torch_is_named(monkeypatch):
    with pytest.raises(MisclassError, match="not fitted"):
        light("bp").to_torch()

    model = light("bp").fit(*three_classes())
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MisclassError, match="needs PyTorch"):
        model.to_torch()
