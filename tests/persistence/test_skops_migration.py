"""Our own objects inside a user's estimator survive a move, a new name and a change of their fields."""

import shutil

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import misclass
from misclass import Limit, MisclassError, load, load_folds, save
from misclass._utils.storable import PARTS
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.persistence import migrations
from misclass.persistence.our_types import dotted_name, find_ours, harmless_types, present_name
from misclass.persistence.skops_archives import open_trusted, seal
from misclass.persistence.skops_migration import migrate_archive
from misclass.persistence.storage import first_fold_to_save
from tests.helpers import COSTS, ROOT, light, payments

RELEASED = ROOT / "tests/samples/released"
X, y = payments(60)


def after_step(step, estimator, monkeypatch):
    """Store an estimator, and open it as if a later format had this step."""
    monkeypatch.setitem(migrations._STEPS, migrations.VERSION, step)
    monkeypatch.setattr(migrations, "VERSION", migrations.VERSION + 1)
    [opened] = open_trusted([migrate_archive(seal(estimator), migrations.VERSION - 1)], [], {}, "here")
    return opened


def test_every_class_that_a_release_could_store_is_found():
    """If this fails, a class was renamed: enter it in `our_types._RENAMED`."""
    names = (RELEASED / "b23bfb3-types.txt").read_text().split()
    found = {name: find_ours(name) for name in names}
    assert [name for name in names if found[name] is None] == []
    assert len(set(found.values())) == len(names)


def test_no_two_stored_classes_share_a_name():
    assert set(PARTS.values()) <= set(harmless_types().values())


def test_a_users_class_is_not_taken_for_ours_of_the_same_name():
    assert present_name("misclass_extras.Limit") == "misclass_extras.Limit"


def test_our_helper_classes_in_a_released_archive_need_no_trust():
    shutil.unpack_archive(RELEASED / "b23bfb3.tar.xz", filter="data")
    with pytest.raises(MisclassError, match="MISCLASS_TRUST=sklearn") as refusal:
        load_folds("skops.zip")
    assert "misclass." not in str(refusal.value)


def test_a_released_archive_that_is_passed_on_sealed_opens():
    shutil.unpack_archive(RELEASED / "b23bfb3.tar.xz", filter="data")
    with open("skops.zip", "rb") as archive:
        save(first_fold_to_save(archive.read()), "model")
    assert type(load("model").estimator_[-1]) is misclass.AutoClassifier


def test_trust_may_name_one_of_our_classes_by_its_former_module():
    former = "misclass.methods.samplers.CostOverSampler"
    assert present_name(former) == dotted_name(misclass.CostOverSampler)
    [opened] = open_trusted([seal(misclass.CostOverSampler())], [former], {}, "here")
    assert type(opened) is misclass.CostOverSampler


def test_a_model_of_ours_inside_a_users_needs_no_trust():
    model = ForeignClassifier(make_pipeline(light("auto", COSTS))).fit(X, y)
    save(model, "model")
    np.testing.assert_array_equal(load("model").predict_proba(X), model.predict_proba(X))


def test_a_step_can_read_and_change_the_field_of_a_part(monkeypatch):
    def halve(stored):
        if stored.get("part") == "limit":
            stored["fields"]["share"] /= 2
        return stored

    pipeline = make_pipeline(light("bp", limits=[Limit("fraud", share=0.5)]))
    assert after_step(halve, pipeline, monkeypatch)[0].limits == [Limit("fraud", share=0.25)]


def test_a_step_can_rename_and_add_the_attributes_of_an_estimator(monkeypatch):
    def change(stored):
        if fitted := stored.get("fitted"):
            fitted["shares_"] = fitted.pop("priors_")
            fitted["notes_"] = {"tuple": ["new"]}
        return stored

    model = light("constant").fit(X, y)
    opened = after_step(change, FrozenEstimator(model), monkeypatch).estimator
    assert (list(opened.shares_), opened.notes_) == (list(model.priors_), ("new",))
    assert not hasattr(opened, "priors_")


def test_a_model_of_format_1_inside_an_archive_of_format_2_gets_what_it_lacks():
    model = light("bp").fit(X, y)
    answers = model.predict_proba(X)
    model.schema_ = model.typical_values_ = model.distributions_ = model.unfamiliar_shares_ = None
    [opened] = open_trusted([migrate_archive(seal(FrozenEstimator(model)), 2)], [], {}, "here")
    np.testing.assert_array_equal(opened.predict_proba(X), answers)
