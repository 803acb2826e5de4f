import importlib
import os
from unittest import mock

import pytest

from tests.tracking.conftest import empty_mlruns, store  # noqa: F401


@pytest.fixture
def import_flows():
    """Importing the flows sets Prefect's variables, which must not reach the other tests' processes."""
    with mock.patch.dict(os.environ):
        yield lambda name: importlib.import_module(f"flows.{name}")
