"""Record the documented interface of a release as JSON. `tests/test_released.py` holds today's code to the record.

`b23bfb3.json` was made from a checkout of that release in the folder RELEASE. Never write over a record.

    PYTHONPATH=RELEASE/src:RELEASE python tests/samples/released/interface.py > tests/samples/released/b23bfb3.json

The script must run on every release, so it uses only what users can, and the release's own `tests.helpers`.
"""

import contextlib
import inspect
import json
import os
import re
import tempfile
from pathlib import Path

import pandas as pd
import typer.main
import yaml
from sklearn.base import BaseEstimator

import misclass
from misclass.cli import app
from tests.helpers import COSTS, ROOT, payments, succeeds, write_problem

REQUIRED = "(required)"
RESULT_CLASSES = ("Comparison", "Evaluation", "Study")  # users get them, and never construct them
QUICK_PARAMETERS = {"effort": "low", "n_estimators": 2, "epochs": 2, "column": "risk"}
QUICK_OPTIONS = ["--folds", 2, "--repeats", 1, "--jobs", 1, "--no-track"]


def signatures():
    """The parameters of the public functions and classes, and of the methods that the user docs show."""
    pages = [path for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if path.name != "architecture.md"]
    docs = "\n".join(page.read_text(encoding="utf-8") for page in pages)

    functions = {}
    for name in misclass.__all__:
        public = getattr(misclass, name)
        if inspect.isclass(public) and issubclass(public, Exception):
            continue
        if name not in RESULT_CLASSES:
            functions[name] = public
        for method_name, method in inspect.getmembers(public, inspect.isroutine):
            is_shown = re.search(rf"`{method_name}[`(]|\.{method_name}\(", docs + public.__doc__)
            if is_shown and not method_name.startswith("_"):
                functions[f"{name}.{method_name}"] = method
    return {name: signature_text(function) for name, function in functions.items()}


def signature_text(function):
    """Write the parameters as in a definition, without their annotations: `X, costs=None`."""
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))[1:-1]


def attributes():
    """The attributes that each class's docstring lists, or uses in an example."""
    listed = {}
    for name, instance in instances(misclass.__all__).items():
        docstring = inspect.getdoc(type(instance))
        if name not in RESULT_CLASSES:  # only their parameters are also attributes
            docstring = re.sub(r"(?s)Parameters\n-+\n.*?\n\n(?=\w+\n-)", "", docstring)
        words = re.findall(r"(?m)^(\w+) :|>>> .*\.(\w+)$", docstring)
        listed[name] = sorted({word for word in map("".join, words) if hasattr(instance, word)})
    return listed


def instances(names):
    """A cost matrix, a result of each kind, and each estimator among these names once it is fitted."""
    X, y = payments(40)
    comparison = misclass.compare(X, y, COSTS, methods=["constant"], folds=2, repeats=1, jobs=1)
    made = {
        "CostMatrix": misclass.CostMatrix(COSTS),
        "Comparison": comparison,
        "Evaluation": misclass.evaluate(comparison.model, X, y),
        "Study": misclass.study("boosting", "hepatitis", "adac2", folds=2, repeats=1, rounds=2, jobs=1),
    }
    for name in names:
        public = getattr(misclass, name)
        if inspect.isclass(public) and issubclass(public, BaseEstimator):
            made[name] = estimator = public(costs=COSTS, random_state=0)
            estimator.set_params(**{key: QUICK_PARAMETERS[key] for key in QUICK_PARAMETERS.keys() & vars(estimator)})
            getattr(estimator, "fit_resample", estimator.fit)(X, y)
    return made


def methods():
    """The names that `make_classifier` and `--methods` take."""
    return [line.split()[0] for line in succeeds("methods").out.splitlines()]


def commands(command=None, name="misclass"):
    """The defaults of each command's flags, and of its arguments, which are named by their positions."""
    command = command or typer.main.get_command(app)
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]

    defaults = {}
    for parameter in command.params:
        flags = [*parameter.opts, *parameter.secondary_opts]
        names = [f"argument {arguments.index(parameter) + 1}"] if parameter in arguments else flags
        is_shown = parameter.default is not False and parameter.default not in (None, "", [], ())  # by `--help`
        defaults |= dict.fromkeys(names, REQUIRED if parameter.required else parameter.default if is_shown else None)

    found = {name: defaults}
    for subcommand_name, subcommand in getattr(command, "commands", {}).items():
        found |= commands(subcommand, f"{name} {subcommand_name}")
    return found


def outputs():
    """The columns of each CSV file that the commands write, and the keys of each JSON file."""
    write_problem(rows=60)
    table = ["table.csv", "--target", "label"]
    succeeds(
        "compare", *table, "--costs", "costs.csv", "--methods", "min-risk-logistic", "--out", "compare", *QUICK_OPTIONS
    )
    succeeds("evaluate", "compare/model", *table, "--out", "evaluate")
    succeeds("predict", "compare/model", "table.csv", "--keep", "amount", "--out", "predictions.csv")
    study = ["--datasets", "hepatitis", *QUICK_OPTIONS]
    succeeds("study", "networks", "--out", "networks", "--methods", "bp", "--curve-points", 0, *study)
    succeeds("study", "boosting", "--out", "boosting", "--methods", "adac2", "--rounds", 2, *study)

    tables = ["compare/leaderboard.csv", "predictions.csv", "networks/scores.csv", "boosting/scores.csv"]
    summaries = ["compare/summary.json", "evaluate/summary.json"]
    return {
        "columns": {file: list(pd.read_csv(file)) for file in tables},
        "keys": {file: list(json.loads(Path(file).read_bytes())) for file in summaries},
    }


def params():
    """The release's `params.yaml`, which shows every setting."""
    return yaml.safe_load((ROOT / "params.yaml").read_bytes())


if __name__ == "__main__":
    os.environ["MISCLASS_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sections = {
            section.__name__: section() for section in (signatures, attributes, methods, commands, outputs, params)
        }
    print(json.dumps({"names": sorted(misclass.__all__)} | sections, indent=1))
