import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from misclass import CostMatrix, MinimumRiskClassifier, MisclassError, MisclassWarning, load, load_folds, save
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.persistence.storage import first_fold_to_save, pack_folds
from misclass.runner.user_estimators import import_estimator
from misclass.tracking.loader import _load_pyfunc
from tests.helpers import COSTS, light, payments, snapshot
from tests.user_modules import forget_user_modules

X, y = payments(80)
NEW, _ = payments(30, seed=1)
XGBOOST_TYPES = ["xgboost.core.Booster", "xgboost.sklearn.XGBClassifier"]


class Forgetful(GaussianNB):
    def __getstate__(self):
        state = super().__getstate__()
        return state | {"theta_": -state["theta_"]} if "theta_" in state else state


class KeepsATable(GaussianNB):
    def fit(self, X, y):
        self.counts_ = pd.Series(y).value_counts()
        return super().fit(X, y)


def assert_same_answers(model, loaded):
    assert list(loaded.predict(NEW)) == list(model.predict(NEW))
    np.testing.assert_array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))


@pytest.fixture
def mine(mylab):
    """A model of the user's class, which is saved as `model`. This process has then forgotten the class."""
    _, estimator = import_estimator("mylab:MyModel")
    model = ForeignClassifier(estimator.set_params(costs=CostMatrix(COSTS))).fit(X, y)
    save(model, "model")
    forget_user_modules()
    return model


@pytest.mark.parametrize("method", ["min-risk-gbdt", "metacost", "rescale", "gbse", "adac2", "adamec"])
def test_each_method_around_a_plain_scikit_learn_model_loads_without_trust(method):
    model = light(method, COSTS, estimator=GaussianNB())
    if "n_estimators" in model.get_params():
        model.set_params(n_estimators=3)
    save(model.fit(X, y), "model")
    assert_same_answers(model, load("model"))


@pytest.mark.parametrize(
    "model",
    [
        MinimumRiskClassifier(FrozenEstimator(LogisticRegression().fit(X[["risk"]], y)), calibration="sigmoid"),
        MinimumRiskClassifier(light("bp")),
        ForeignClassifier(make_pipeline(StandardScaler(), light("min-risk-logistic", COSTS))),
    ],
)
def test_frozen_and_nested_models_load_and_can_be_saved_again(model):
    save(model.fit(X, y), "model")
    save(load("model"), "again")
    assert_same_answers(model, load("again"))


def test_the_refusal_lists_all_the_types_ready_to_paste():
    model = MinimumRiskClassifier(XGBClassifier(n_estimators=3)).fit(X, y)
    save(model, "model")
    with pytest.raises(MisclassError) as refusal:
        load("model", trust=[XGBClassifier])
    assert f"trust={json.dumps(XGBOOST_TYPES)}\n" in str(refusal.value)

    for trust in (XGBOOST_TYPES, ", ".join(XGBOOST_TYPES)):
        assert_same_answers(model, load("model", trust=trust))
    with pytest.raises(MisclassError, match="must name each type"):
        load("model", trust=True)


def test_a_users_module_is_not_imported_until_it_is_trusted(mine):
    with pytest.raises(MisclassError, match=r'trust=\["mylab\.MyModel"\]'):
        load("model")
    assert "mylab" not in sys.modules
    assert str(Path.cwd()) not in sys.path

    loaded = load("model", trust=["mylab.MyModel"])
    assert_same_answers(mine, loaded)
    assert loaded.estimator_.costs == CostMatrix(COSTS)


def test_mlflows_loader_trusts_what_the_variable_names(mine, monkeypatch):
    with pytest.raises(MisclassError, match=r"MISCLASS_TRUST=mylab\.MyModel"):
        _load_pyfunc("model")
    monkeypatch.setenv("MISCLASS_TRUST", "mylab.MyModel")
    assert list(_load_pyfunc("model").predict(NEW).prediction) == list(mine.predict(NEW))


def test_a_module_or_class_that_is_gone_is_named(mine, mylab):
    mylab.write_text("")
    with pytest.raises(MisclassError, match="has no attribute 'MyModel'"):
        load("model", trust="mylab:MyModel")
    forget_user_modules()
    mylab.unlink()
    with pytest.raises(MisclassError, match="needs the module 'mylab'"):
        load("model", trust="mylab:MyModel")


def test_folds_need_trust_but_the_first_can_be_passed_on_without():
    models = [MinimumRiskClassifier(DecisionTreeClassifier(max_depth=depth)).fit(X, y) for depth in (1, 2)]
    archive = pack_folds(models)
    with pytest.raises(MisclassError, match=r"sklearn\.tree\._tree\.Tree"):
        load_folds(archive)
    assert_same_answers(models[1], load_folds(archive, trust=["sklearn.tree._tree.Tree"])[1])

    save(first_fold_to_save(archive), "model")
    assert_same_answers(models[0], load("model", trust=["sklearn.tree._tree.Tree"]))


def test_the_checksum_covers_the_users_estimator():
    save(MinimumRiskClassifier(GaussianNB()).fit(X, y), "model")
    save(MinimumRiskClassifier(GaussianNB(var_smoothing=0.1)).fit(X, y), "other")
    Path("other/arrays.npz").replace("model/arrays.npz")
    with pytest.raises(MisclassError, match="checksum"):
        load("model")


def test_another_version_of_scikit_learn_is_pointed_out():
    save(MinimumRiskClassifier(GaussianNB()).fit(X, y), "model")
    document = json.loads(Path("model/model.json").read_text())
    document["libraries"]["sklearn"] = "1.0.2"
    Path("model/model.json").write_text(json.dumps(document))
    with pytest.warns(MisclassWarning, match=r"saved with scikit-learn 1\.0\.2, and this is"):
        load("model")


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (make_pipeline(FunctionTransformer(lambda table: table[["risk"]]), GaussianNB()), "<lambda>"),
        (Forgetful(), "other answers"),
        (KeepsATable(), "cannot write its KeepsATable"),
    ],
)
def test_what_cannot_be_stored_is_refused_and_the_old_model_stays(estimator, cause):
    save(light("constant").fit(X, y), "model")
    before = snapshot("model")
    with pytest.raises(MisclassError, match=cause):
        save(MinimumRiskClassifier(estimator).fit(X, y), "model")
    assert snapshot("model") == before


def test_a_class_of_a_notebook_is_saved_with_a_warning(monkeypatch):
    in_notebook = type("InNotebook", (GaussianNB,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "InNotebook", in_notebook, raising=False)
    with pytest.warns(MisclassWarning, match="no other program can load it"):
        save(MinimumRiskClassifier(in_notebook()).fit(X, y), "model")


def test_the_trial_rows_are_not_pickled():
    model = MinimumRiskClassifier(GaussianNB(), drop="name").fit(X.assign(name="A. Customer"), y)
    assert b"A. Customer" not in pickle.dumps(model)
