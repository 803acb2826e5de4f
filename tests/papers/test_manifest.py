from pathlib import Path

import pytest

from misclass import MisclassError
from misclass.papers.manifest import Manifest, ResultEntry
from tests.papers.helpers import made_up_facts


def test_a_manifest_is_read_as_it_was_written():
    results = {"scores": [ResultEntry("glass", "bp", "a", 2, "0123")], "curves": [], "tuning": []}
    manifest = Manifest("networks", {"seed": 1}, {"glass": made_up_facts("multi-class")}, {"coding": "Lost."}, results)
    manifest.write(Path("results"))

    read_back = Manifest.read(Path("results"))
    assert read_back == manifest
    assert read_back.results["scores"][0].key == "0123"


def test_a_folder_without_a_study_says_so():
    with pytest.raises(MisclassError, match="Train it first"):
        Manifest.read(Path())


def test_a_newer_study_asks_for_an_upgrade():
    Path("plan.json").write_text('{"version": 99}')
    with pytest.raises(MisclassError, match="Upgrade misclass"):
        Manifest.read(Path())
