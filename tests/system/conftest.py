import os
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.helpers import ROOT, free_port, lacking, run

PROJECT = ["src", "flows", "data", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore", "data.dvc", "dvc.yaml"]
PROJECT += ["params.yaml", "pyproject.toml", "README.md", "LICENSE", "requirements.txt"]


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
