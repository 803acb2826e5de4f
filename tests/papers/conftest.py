"""One small run of each study, which many tests read."""

import pytest

from tests.papers.helpers import run_study_command


@pytest.fixture(scope="session")
def network_study(tmp_path_factory):
    options = ["--datasets", "hepatitis,glass,german", "--repeats", 3, "--curve-points", 3]
    return run_study_command("networks", tmp_path_factory.mktemp("networks"), *options)


@pytest.fixture(scope="session")
def boosting_study(tmp_path_factory):
    options = ["--datasets", "vehicle,hepatitis,hypothyroid", "--repeats", 1, "--folds", 4, "--rounds", 5]
    return run_study_command("boosting", tmp_path_factory.mktemp("boosting"), *options)
