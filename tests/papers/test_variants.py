"""From `vary` to the variants, and to the units that compute them."""

import numpy as np
import pytest

from misclass import MisclassError
from misclass._utils.options import RunOptions
from misclass.papers.data import prepare_variants, read_variants, write_variants
from misclass.papers.plan import plan_study
from misclass.papers.variants import main_variant, variants_of
from misclass.params import SweepParams
from tests.helpers import ROOT
from tests.papers.helpers import request_for


def varied(study="boosting", **settings):
    return [variant.varied for variant in variants_of(request_for(study, **settings))]


def planned(study, **settings):
    request = request_for(study, **{"datasets": ["hepatitis"], "repeats": 1, "folds": 2} | settings)
    return plan_study(request, prepare_variants(request))


@pytest.mark.parametrize(
    "vary",
    [
        ["rounds=10,50", "max_depth=1,none"],
        ["Rounds = 10, 50, 10,", "max-depth=1,None"],
        ["rounds=10", "max_depth=1,null", "rounds=50"],
        {"rounds": [10, 50], "max_depth": [1, None]},
        {"rounds": np.array([10, 50]), "max_depth": "1,none"},
        {"rounds": range(10, 90, 40), "max_depth": (1, "none")},
    ],
)
def test_every_combination_is_a_variant_however_it_is_written(vary):
    variants = variants_of(request_for("boosting", vary=vary, folds=4))
    settings = [variant.request.settings for variant in variants]

    assert [(each.rounds, each.max_depth) for each in settings] == [(10, 1), (10, None), (50, 1), (50, None)]
    assert {each.folds for each in settings} == {4}
    assert variants[1].varied == {"rounds": "10", "max_depth": "none"}


def test_the_seed_a_switch_and_a_setting_that_is_called_none_can_be_varied():
    assert [variant.request.seed for variant in variants_of(request_for("boosting", vary="seed=3,4"))] == [3, 4]
    assert varied(vary={"resample": [True, False]}) == [{"resample": "true"}, {"resample": "false"}]
    assert varied("networks", vary="scaling=unit,none") == [{"scaling": "unit"}, {"scaling": "none"}]


@pytest.mark.parametrize("vary", [{"methods": [["csb1", "csb2"], "adac2"]}, 'methods="csb1,csb2",adac2'])
def test_a_list_can_be_one_of_the_values(vary):
    variants = variants_of(request_for("boosting", vary=vary))
    assert [variant.request.settings.methods for variant in variants] == [["csb1", "csb2"], ["adac2"]]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("round=1,2", "did you mean 'rounds'"),
        ("epochs=1,2", "Unknown setting of the boosting study: 'epochs'"),
        ("rounds", "Write a setting and its values"),
        ({"rounds": []}, "Write a setting and its values"),
        ("rounds=10,none", "rounds is 'none'"),
        ("rounds=10,0", "rounds is '0'"),
        ("seed=1,x", "seed is 'x'"),
        ({"rounds": range(1, 1001), "seed": range(1000)}, "1,000,000 variants, and the most is 200"),
    ],
)
def test_a_mistake_is_named(vary, message):
    with pytest.raises(MisclassError, match=message):
        varied(vary=vary)


@pytest.mark.parametrize(("vary", "number"), [("rounds=10,20,50", 1), ("rounds=10,50", 0)])
def test_the_reading_that_changes_nothing_is_reported_in_full_or_else_the_first(vary, number):
    request = request_for("boosting", vary=vary)
    assert main_variant(request, variants_of(request)) == number


def test_variants_that_share_ensembles_are_one_unit_with_the_longest_first():
    vary = {"rounds": [2, 9], "max_depth": [1, 2], "vote": ["plain", "min-cost"]}
    units = planned("boosting", methods=["adac2"], negative_costs=[0.5], vary=vary).units

    assert [unit.name for unit in units] == ["hepatitis repeat 0 max_depth=1", "hepatitis repeat 0 max_depth=2"]
    assert [task.params["n_estimators"] for task in units[0].work.tasks] == [9, 9, 2, 2]


@pytest.mark.parametrize("vary", ["repeats=1,2", "multiclass=direct,pairwise", "bags=1,2", "seed=0,1"])
def test_the_units_give_every_variants_results_once(vary):
    plan = planned("networks", curve_points=1, vary=vary)
    needed = {key for variant in plan.variants for unit in variant.units for key in unit.keys}
    assert sorted(key for unit in plan.units for key in unit.keys) == sorted(needed)


def test_variants_with_other_data_get_their_own_through_the_pipelines_folder(tmp_path):
    request = request_for("networks", vary={"datasets": ["glass", "hepatitis"], "epochs": [1, 2]})
    write_variants(prepare_variants(request), tmp_path / "data")

    names = [[dataset.name for dataset in prepared.datasets] for prepared in read_variants(request, tmp_path / "data")]
    assert names == [["glass"], ["glass"], ["hepatitis"], ["hepatitis"]]


@pytest.mark.parametrize("study", ["networks", "boosting"])
def test_the_projects_sweep_has_our_default_among_its_readings(study):
    request = SweepParams.read(ROOT / "sweep/params.yaml").requests(RunOptions())[study]
    variants = variants_of(request)

    assert variants[main_variant(request, variants)].request.settings == request.settings
    assert not variants[-1].is_reading
