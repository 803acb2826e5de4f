import shutil

import pytest

from misclass.tracking.store import TrackingStore


@pytest.fixture(scope="session")
def empty_mlruns(tmp_path_factory):
    """Creating a store takes seconds, and copying one does not."""
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        TrackingStore()
    return folder / "mlruns"


@pytest.fixture
def store(empty_mlruns):
    """An empty store in the working folder."""
    shutil.copytree(empty_mlruns, "mlruns")
    return TrackingStore()
