import os
import shutil

import pytest

from tests.helpers import lacking

os.environ["MISCLASS_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes share the cores
for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL", "PREFECT_HOME"):
    os.environ.pop(name, None)
if os.environ.get("MISCLASS_MIRROR") and "://" not in os.environ["MISCLASS_MIRROR"]:
    os.environ["MISCLASS_MIRROR"] = os.path.abspath(os.environ["MISCLASS_MIRROR"])


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("system"))  # the slow ones start first


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    from misclass.tracking.store import configure

    configure()
    os.environ["MISCLASS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def page():
    """A page of headless Chromium that may only reach this machine."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or lacking("Chromium")
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        context = browser.new_context(viewport={"width": 1500, "height": 1000}, locale="en-US")
        context.set_default_timeout(90_000)
        yield context.new_page()
        browser.close()
