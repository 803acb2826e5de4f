import os
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.helpers import ROOT, free_port, lacking, run

os.environ["MISCLASS_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes share the cores
for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL", "PREFECT_HOME"):
    os.environ.pop(name, None)
if os.environ.get("MISCLASS_MIRROR") and "://" not in os.environ["MISCLASS_MIRROR"]:
    os.environ["MISCLASS_MIRROR"] = os.path.abspath(os.environ["MISCLASS_MIRROR"])

PROJECT = ["src", "flows", "data", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore", "data.dvc", "dvc.yaml"]
PROJECT += ["params.yaml", "pyproject.toml", "README.md", "LICENSE", "requirements.txt"]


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


@pytest.fixture
def postgresql():
    """The address of a new database on loopback."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs, port = Path(found or lacking("PostgreSQL")).parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        who = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}  # it refuses to run as root
        if who:
            shutil.chown(folder, "postgres")
        run(programs / "initdb", "-D", folder, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync", **who)
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run(programs / "pg_ctl", "-D", folder, "-o", options, "-l", f"{folder}/log", "-w", "start", **who)
        yield f"postgresql+psycopg2://tester@127.0.0.1:{port}/postgres"
        run(programs / "pg_ctl", "-D", folder, "-m", "immediate", "stop", **who)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A Git repository with the project's files and tiny studies, as the working folder."""
    folder = tmp_path / "project"
    (folder / ".dvc").mkdir(parents=True)
    for name in PROJECT:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder / name)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MISCLASS_MIRROR", raising=False)
    params = yaml.safe_load((ROOT / "tests/samples/v1/params.yaml").read_text())
    params["run"]["jobs"] = 1
    params["networks"] |= {"datasets": ["hepatitis"], "methods": ["bp", "smote"], "repeats": 2, "curve_points": 0}
    params["boosting"] |= {"datasets": ["hepatitis"], "methods": ["adac2"], "repeats": 1, "negative_costs": [0.5, 1]}
    params["compare"] |= {"methods": ["min-risk-logistic"], "folds": 3, "repeats": 1, "register_as": "loans"}
    Path("params.yaml").write_text(yaml.safe_dump(params))
    run("git", "init", "--quiet")
    run("git", "config", "user.name", "test")
    run("git", "config", "user.email", "test@example.invalid")
    run("git", "add", ".")
    run("git", "commit", "--quiet", "-m", "Start")
    return folder
