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


def installing():
    links = os.environ.get("UV_FIND_LINKS") or os.environ.get("PIP_FIND_LINKS")
    return activated(**{"UV_FIND_LINKS": links} if links else {})


def test_a_wheel_and_a_git_url_each_work_in_an_empty_folder(project, monkeypatch):
    venv, wheels = project.parent / "venv", project.parent / "wheels"
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels)
    run("uv", "venv", "--python", sys.executable, venv)
    install = [
        "uv",
        "pip",
        "install",
        "--python",
        venv,
        "-c",
        project / "requirements.txt",
        "--reinstall-package",
        "misclass",
    ]
    for place, source in enumerate([next(wheels.glob("*.whl")), f"git+{project.as_uri()}"]):
        run(*install, source, env=installing())
        (project.parent / str(place)).mkdir()
        monkeypatch.chdir(project.parent / str(place))
        write_problem()
        command, quick = (
            venv / "bin/misclass",
            ["--methods", "bp", "--repeats", 1, "--jobs", 1, *["--no-track"] * place],
        )
        run(command, "study", "networks", "--datasets", "hepatitis", *quick, "--out", "study")
        run(command, "compare", "table.csv", "--target", "label", "--costs", "costs.csv", *quick, "--out", "compared")
        assert len(pd.read_csv("study/scores.csv")) == 10
        assert Path("compared/report.html").exists()
    assert not list(venv.glob("lib/*/site-packages/torch"))


def test_the_dockerfiles_steps_give_a_working_pipeline():
    """There may be no Docker engine, so the steps after the system packages are replayed in this folder."""
    steps = re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE)
    env = installing()
    env["TORCH_OPTIONS"] = "--quiet" if "UV_FIND_LINKS" in env else dict(steps)["ARG"].split("=", 1)[1]
    assert (dict(steps)["USER"], dict(steps)["CMD"]) == ("1000", '["dvc", "repro"]')
    for verb, rest in steps[[verb for verb, _ in steps].index("USER") :]:
        if verb == "COPY":
            *sources, target = (word for word in shlex.split(rest) if not word.startswith("--"))
            Path(target).parent.mkdir(exist_ok=True)
            for source in sources:
                (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(ROOT / source, target)
        elif verb == "RUN":  # with the installer's cache, and without compiling, to save time
            run("sh", "-c", rest.replace("--no-cache --compile-bytecode", ""), env=env)
    env["PATH"] = f"{Path('.venv/bin').absolute()}{os.pathsep}{env['PATH']}"
    run("dvc", "repro", "fetch@uci", env=env)
    assert "german" in Path("outputs/raw/uci/available.json").read_text()
