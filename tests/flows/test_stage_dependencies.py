"""Each stage of `dvc.yaml` lists the code that it imports, and no other. A failure says what to add or remove."""

import ast
import re
from pathlib import Path

import grimp
import pytest
import yaml

from tests.helpers import ROOT

CODE_FOLDERS = (Path("src/misclass"), Path("flows"))
# A folder may stand for its files if the stage imports more than the first share of them. From the second, it is
# suggested. The gap keeps one new file from turning the advice round.
SHARE_TO_ALLOW_FOLDER = 0.5
SHARE_TO_SUGGEST_FOLDER = 0.75


def read_stages():
    """The stages by name, except those that run every time, whatever has changed."""
    stages = {}
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items():
        definition = stage.get("do", stage)  # a `foreach` stage has it one level down
        if not definition.get("always_changed"):
            stages[name] = definition
    return stages


STAGES = read_stages()


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("misclass", "flows", exclude_type_checking_imports=True, cache_dir=None)


def listed_code(stage):
    paths = map(Path, STAGES[stage]["deps"])
    return {path for path in paths if any(path.is_relative_to(folder) for folder in CODE_FOLDERS)}


def imported_files(stage, graph):
    """The files of the modules that the stage's command imports, and the data files that they name."""
    pending = {re.search(r"python -m (\S+)", STAGES[stage]["cmd"]).group(1)}
    modules = set()
    while pending:
        module = pending.pop()
        modules.add(module)
        pending |= graph.find_modules_directly_imported_by(module)
        if "." in module:
            pending.add(module.rpartition(".")[0])  # its package's `__init__.py` runs too
        pending -= modules

    files = {file for file in map(file_of, modules) if has_code(file)}
    return files.union(*map(data_files_named_in, files))


def file_of(module):
    stem = Path("src" if module.startswith("misclass") else ".", *module.split("."))
    return stem / "__init__.py" if (ROOT / stem).is_dir() else stem.with_suffix(".py")


def has_code(file):
    """False for an `__init__.py` that is only a docstring."""
    if file.name != "__init__.py":
        return True
    return not all(isinstance(statement, ast.Expr) for statement in ast.parse((ROOT / file).read_bytes()).body)


def data_files_named_in(file):
    source = (ROOT / file).read_text(encoding="utf-8")
    neighbours = (path for path in (ROOT / file).parent.iterdir() if path.is_file() and path.suffix != ".py")
    return {path.relative_to(ROOT) for path in neighbours if f'"{path.name}"' in source}


def share_imported(folder, imported):
    """Of a folder's modules. The package and the flows as a whole count as 0, so that they are never listed."""
    modules = {path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.py") if has_code(path)}
    if not modules or folder in CODE_FOLDERS:
        return 0
    return len(modules & imported) / len(modules)


def suggested_entry(file, imported):
    """The widest folder around the file that is imported nearly whole, or else the file."""
    entry = file
    for folder in file.parents:
        if share_imported(folder, imported) < SHARE_TO_SUGGEST_FOLDER:
            break
        entry = folder
    return entry


def as_yaml_list(paths):
    return "".join(f"\n- {path.as_posix()}" for path in sorted(paths))


@pytest.mark.parametrize("stage", STAGES)
def test_all_that_a_stage_imports_is_listed(stage, graph):
    imported = imported_files(stage, graph)
    listed = listed_code(stage)
    unlisted = [file for file in imported if listed.isdisjoint([file, *file.parents])]
    if unlisted:
        entries = {suggested_entry(file, imported) for file in unlisted}
        pytest.fail(f"In dvc.yaml, add to the deps of {stage}:{as_yaml_list(entries)}", pytrace=False)


@pytest.mark.parametrize("stage", STAGES)
def test_all_that_a_stage_lists_is_imported(stage, graph):
    imported = imported_files(stage, graph)
    unused = [path for path in listed_code(stage) - imported if share_imported(path, imported) <= SHARE_TO_ALLOW_FOLDER]
    if unused:
        pytest.fail(f"In dvc.yaml, remove from the deps of {stage}:{as_yaml_list(unused)}", pytrace=False)


@pytest.mark.parametrize("stage", STAGES)
def test_an_upgrade_of_a_library_reruns_a_stage(stage):
    assert "requirements.txt" in STAGES[stage]["deps"], f"In dvc.yaml, add requirements.txt to the deps of {stage}."


@pytest.mark.parametrize(
    ("stage", "file"),
    [
        ("train", "src/misclass/reports/page.py"),
        ("train", "src/misclass/studies/networks/report.py"),
        ("train", "src/misclass/comparison/workflow.py"),
        ("compare", "src/misclass/studies/networks/plan.py"),
        ("prepare", "src/misclass/methods/base.py"),
    ],
)
def test_a_stage_is_not_rerun_for_code_that_plays_no_part_in_it(stage, file):
    assert (ROOT / file).exists()
    assert listed_code(stage).isdisjoint([Path(file), *Path(file).parents])
