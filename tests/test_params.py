import sys
from pathlib import Path

import pytest
import yaml

from misclass import MisclassError
from misclass.params import Params
from tests.helpers import ROOT, nested_aliases, run


def read(text):
    Path("params.yaml").write_text(text)
    return Params.read(Path("params.yaml"))


def test_a_request_has_its_studys_section_and_the_shared_settings():
    params = read("profile: paper\nseed: 7\nrun: {jobs: 3}\nnetworks: {folds: 4}\nboosting: {folds: 5}")

    for study, folds in [("networks", 4), ("boosting", 5)]:
        request = params.request(study)
        assert request.study == study
        assert request.settings.folds == folds
        assert (request.profile, request.seed, request.run.jobs) == ("paper", 7, 3)


def test_an_unknown_study_gets_a_suggestion():
    with pytest.raises(MisclassError, match="did you mean 'networks'"):
        Params().request("network")


def test_the_projects_file_names_every_option():
    sections = yaml.safe_load((ROOT / "params.yaml").read_text())
    for title, section in Params.read(ROOT / "params.yaml"):
        if isinstance(sections[title], dict):
            assert set(sections[title]) == set(type(section).model_fields)


def test_the_projects_file_spells_out_the_studies_defaults():
    from_file = Params.read(ROOT / "params.yaml")
    defaults = read("")
    assert from_file.networks == defaults.networks
    assert from_file.boosting == defaults.boosting


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: [", "Cannot read"),
        ("- seed", "must hold settings"),
        ("version: 2\nnew_setting: 1", "Upgrade misclass"),
        ("predict: {model: m, table: t.csv}", "predict: out is missing"),
        ("predict: {model: m, table: t.csv, out: 'sqlite:///a.db', out_table: done}", "same rows .* Add log"),
        ("boosting: {round: 3}", "did you mean 'rounds'"),
        ("boosting: {negative_costs: [0]}", "boosting.negative_costs.0 is 0"),
    ],
)
def test_a_bad_file_is_explained(text, message):
    with pytest.raises(MisclassError, match=message):
        read(text)


def test_reading_the_settings_loads_nothing_heavy():
    modules = run(sys.executable, "-c", "import sys, misclass.params; print(*sys.modules)").split()
    assert not {"pandas", "matplotlib", "misclass.estimators"} & set(modules)


def test_aliases_are_read_until_they_multiply_past_the_limit():
    assert read("networks: &both {folds: 4}\nboosting: {<<: *both}").boosting.folds == 4

    with pytest.raises(MisclassError, match=r"Too many values.*alias"):
        read(nested_aliases() + "seed: *level9")


def test_a_value_that_yaml_takes_for_an_impossible_date_is_explained():
    with pytest.raises(MisclassError, match=r"Cannot read.*month"):
        read("seed: 2024-13-45")


@pytest.mark.parametrize("volume", ["50000", "50,000", "50.000", "50 000", "5e4"])
def test_a_volume_may_have_separators_between_thousands(volume):
    params = read(f"compare: {{table: t.csv, target: y, costs: c.csv, volume: '{volume}'}}")
    assert params.compare.volume == 50_000


def test_the_high_effort_of_earlier_releases_is_read_as_normal():
    assert read("compare: {table: t.csv, target: y, costs: c.csv, effort: high}").compare.effort == "normal"


def test_null_leaves_a_list_of_names_empty():
    params = read("compare: {table: t.csv, target: y, costs: c.csv, drop: null, audit: null, unknown: null}")
    assert params.compare.drop == params.compare.audit == params.compare.unknown == []


@pytest.mark.parametrize("name", ["params.yaml", "sweep/params.yaml"])
def test_dvcs_stricter_parser_reads_the_projects_files_as_ours_does(name):
    from dvc.utils.serialize import load_yaml

    assert load_yaml(ROOT / name) == yaml.safe_load((ROOT / name).read_text())
