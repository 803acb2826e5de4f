"""The ways to install the project: a wheel, a Git URL and the image."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import ROOT, activated, run, write_problem

pytestmark = pytest.mark.system


@pytest.fixture(autouse=True)
def _only_what_is_installed(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each command compiles all libraries anew


def installing():
    """An environment in which uv finds the local wheels that pip would."""
    wheel_folder = os.environ.get("UV_FIND_LINKS") or os.environ.get("PIP_FIND_LINKS")
    return activated(UV_FIND_LINKS=wheel_folder) if wheel_folder else activated()


def assert_both_commands_work(program, method, *options):
    write_problem()
    quick = ["--methods", method, "--repeats", 1, "--jobs", 1, *options]
    run(program, "study", "networks", "--datasets", "hepatitis", *quick, "--out", "study")
    run(program, "compare", "table.csv", "--target", "label", "--costs", "costs.csv", *quick, "--out", "compared")
    assert len(pd.read_csv("study/scores.csv")) == 10
    assert Path("compared/report.html").exists()


@pytest.mark.slow
def test_a_wheel_and_a_git_url_each_work_in_an_empty_folder(project, tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    run("uv", "venv", "--python", sys.executable, venv)
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "wheels")
    [wheel] = (tmp_path / "wheels").glob("*.whl")

    def install_and_enter(source, folder):
        pinned = ["-c", project / "requirements.txt"]
        run("uv", "pip", "install", "--python", venv, *pinned, "--reinstall-package=misclass", source, env=installing())
        folder.mkdir()
        monkeypatch.chdir(folder)

    install_and_enter(wheel, tmp_path / "from-wheel")
    assert_both_commands_work(venv / "bin/misclass", "bp")

    install_and_enter(f"git+{project.as_uri()}", tmp_path / "from-git")
    assert_both_commands_work(venv / "bin/misclass", "constant", "--no-track")

    assert not list(venv.glob("lib/*/site-packages/torch"))


def replay_copy(arguments):
    *sources, target = (word for word in shlex.split(arguments) if not word.startswith("--"))
    Path(target).parent.mkdir(exist_ok=True)
    for source in sources:
        if (ROOT / source).is_dir():
            shutil.copytree(ROOT / source, target)
        else:
            shutil.copy(ROOT / source, target)


@pytest.mark.slow
def test_the_dockerfiles_steps_give_a_working_pipeline():
    """There may be no Docker engine, so the steps after the system packages are replayed in this folder."""
    dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    steps = re.findall(r"^([A-Z]+) (.*)", dockerfile, re.MULTILINE)
    last_arguments = dict(steps)
    assert last_arguments["USER"] == "1000"
    assert last_arguments["CMD"] == '["dvc", "repro"]'

    env = installing()
    _, _, default_torch_options = last_arguments["ARG"].partition("=")
    env["TORCH_OPTIONS"] = "--quiet" if "UV_FIND_LINKS" in env else default_torch_options

    steps_of_the_user = steps[steps.index(("USER", "1000")) :]
    for instruction, arguments in steps_of_the_user:
        if instruction == "COPY":
            replay_copy(arguments)
        elif instruction == "RUN":  # with the installer's cache, and without compiling, to save time
            run("sh", "-c", arguments.replace("--no-cache --compile-bytecode", ""), env=env)

    env["PATH"] = f"{Path('.venv/bin').absolute()}{os.pathsep}{env['PATH']}"
    run("dvc", "repro", "fetch@uci", env=env)
    assert "german" in Path("outputs/raw/uci/available.json").read_text()
