from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from misclass import MisclassError, load_dataset
from misclass.papers.data import Prepared, prepare
from misclass.papers.sources import dataset_names, fetch_stage
from tests.papers.helpers import request_for


def test_the_quick_profile_has_some_of_the_papers_sets():
    quick = request_for("networks")
    paper = replace(quick, profile="paper")

    assert set(dataset_names(quick)) < set(dataset_names(paper))
    assert "kdd99" in dataset_names(paper)
    assert "kdd99" not in dataset_names(quick)
    assert "spambase" not in dataset_names(paper)


def test_kdd99_is_added_once_if_asked_for():
    assert dataset_names(request_for("networks", datasets=["glass"], kdd99=True)) == ["glass", "kdd99"]
    assert dataset_names(request_for("networks", datasets=["kdd99"], kdd99=True)) == ["kdd99"]


@pytest.mark.parametrize(("study", "n_classes"), [("networks", 6), ("boosting", 2)])
def test_each_study_takes_its_variant_of_a_set(study, n_classes):
    [satellite] = prepare(request_for(study, datasets=["satellite"])).datasets
    assert len(satellite.classes) == n_classes


def test_the_stages_hand_a_table_on_unchanged():
    request = request_for("networks", datasets=["hepatitis"])
    fetch_stage([request], "uci", Path("raw/uci"))
    prepare(request, Path("raw")).write(Path("data"))

    prepared = Prepared.read(Path("data"))
    [hepatitis] = prepared.datasets
    X, y = load_dataset("hepatitis")
    pd.testing.assert_frame_equal(hepatitis.data.X, X)
    assert list(hepatitis.data.y) == list(y)
    assert prepared.absent == {"coding": "No copy of it is known."}


def test_a_stage_drops_the_sets_that_are_no_longer_asked_for():
    of_glass = request_for("networks", datasets=["glass"])
    of_vehicle = request_for("boosting", datasets=["vehicle"])
    assert fetch_stage([of_glass, of_vehicle], "uci", Path("raw/uci")) == ["glass", "vehicle"]
    assert Path("raw/uci/glass").exists()

    assert fetch_stage([of_vehicle], "uci", Path("raw/uci")) == ["vehicle"]
    assert not Path("raw/uci/glass").exists()
    with pytest.raises(MisclassError, match="could be had: glass"):
        prepare(of_glass, Path("raw"))
