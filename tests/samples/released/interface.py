"""Describe the interface of whichever misclass is on the path, as JSON.

`a840569.json` is this script's description of that release, and `tests/test_released.py` holds today's code to it.
To record another release, check it out in a folder RELEASE, and never write over an old record:

    PYTHONPATH=RELEASE/src:RELEASE python tests/samples/released/interface.py tests/samples/released/COMMIT.json

Names of sections after the file's name limit the record to those. The script must run on every release, so it uses
only what users can, and the release's own `tests.helpers`.
"""

import contextlib
import importlib
import inspect
import io
import json
import os
import sys
import tempfile
import typing
from pathlib import Path

import pandas as pd
import pydantic
import typer.main
import yaml
from sklearn.base import BaseEstimator

import misclass
from misclass.cli import app
from tests.helpers import COSTS, payments, run, succeeds, write_problem

REQUIRED = "(required)"
FLOW_MODULES = ["flows.compare", "flows.evaluate", "flows.fetch", "flows.prepare", "flows.study", "flows.train"]

QUICK_PARAMETERS = {"effort": "low", "n_estimators": 2, "epochs": 2, "column": "risk"}
QUICK_OPTIONS = ["--folds", 2, "--repeats", 1, "--jobs", 1, "--no-track"]
QUICK_STUDIES = {
    "networks": ["--datasets", "hepatitis", "--methods", "bp", "--curve-points", 0],
    "boosting": ["--datasets", "hepatitis", "--methods", "adac2", "--rounds", 2],
}


def signature_text(function):
    """Write the parameters as in a definition, without their annotations: `X, costs=None`."""
    parameters = inspect.signature(function).parameters.values()
    bare_parameters = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    return str(inspect.Signature(bare_parameters)).removeprefix("(").removesuffix(")")


def public_names():
    return sorted(misclass.__all__)


def signatures():
    """The parameters of each public function and class, and of each class's public methods."""
    texts = {}
    for name in public_names():
        public_object = getattr(misclass, name)
        if inspect.isclass(public_object) and issubclass(public_object, Exception):
            continue

        if name != "Comparison":  # only `compare` can build one
            texts[name] = signature_text(public_object)
        if inspect.isclass(public_object):
            for method_name, method in inspect.getmembers(public_object, inspect.isroutine):
                if is_public_method(method_name):
                    texts[f"{name}.{method_name}"] = signature_text(method)
    return texts


def is_public_method(name):
    is_generated_by_scikit_learn = name.endswith(("_request", "_routing"))
    return not name.startswith("_") and not is_generated_by_scikit_learn


def attributes():
    """The public attributes of a cost matrix, of a comparison, and of each estimator once it is fitted."""
    X, y = payments(40)
    comparison = misclass.compare(X, y, COSTS, methods=["constant"], folds=2, repeats=1, jobs=1)
    names = {"CostMatrix": data_attributes(misclass.CostMatrix(COSTS)), "Comparison": data_attributes(comparison)}

    for name in public_names():
        public_object = getattr(misclass, name)
        if inspect.isclass(public_object) and issubclass(public_object, BaseEstimator):
            estimator = quickly_fitted(public_object(costs=COSTS, random_state=0), X, y)
            names[name] = [attribute for attribute in data_attributes(estimator) if attribute.endswith("_")]
    return names


def quickly_fitted(estimator, X, y):
    accepted = QUICK_PARAMETERS.keys() & estimator.get_params().keys()
    estimator.set_params(**{name: QUICK_PARAMETERS[name] for name in accepted})

    if hasattr(estimator, "fit_resample"):
        estimator.fit_resample(X, y)
    else:
        estimator.fit(X, y)
    return estimator


def data_attributes(instance):
    names = [name for name in dir(instance) if not name.startswith("_") and hasattr(instance, name)]
    return [name for name in names if not inspect.isroutine(getattr(instance, name))]


def methods():
    """The names that `make_classifier` and `--methods` take."""
    return [line.split()[0] for line in succeeds("methods").out.splitlines()]


def commands(command=None, name="misclass"):
    """Each command's arguments in order, and its flags, with their defaults."""
    command = command or typer.main.get_command(app)

    description = {"arguments": [], "flags": {}}
    for parameter in command.params:
        default = REQUIRED if parameter.required else parameter.default
        if parameter.param_type_name == "argument":
            description["arguments"].append(default)
        else:
            description["flags"] |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], default)

    descriptions = {name: description}
    for subcommand_name, subcommand in getattr(command, "commands", {}).items():
        descriptions |= commands(subcommand, f"{name} {subcommand_name}")
    return descriptions


def outputs():
    """The columns of each CSV file that the commands write, and the keys of `summary.json`."""
    write_problem(rows=60)
    problem = ["table.csv", "--target", "label", "--costs", "costs.csv"]
    succeeds("compare", *problem, "--methods", "min-risk-logistic", "--out", "comparison", *QUICK_OPTIONS)
    predictions = succeeds("predict", "comparison/model", "table.csv", "--keep", "amount").out

    columns = {"leaderboard.csv": header("comparison/leaderboard.csv"), "predict": header(io.StringIO(predictions))}
    for study, options in QUICK_STUDIES.items():
        succeeds("study", study, "--out", study, *options, *QUICK_OPTIONS)
        columns[f"{study}/scores.csv"] = header(f"{study}/scores.csv")

    return {"columns": columns, "summary.json": json_keys("comparison/summary.json")}


def header(csv_file):
    return list(pd.read_csv(csv_file).columns)


def json_keys(path):
    return list(json.loads(Path(path).read_text(encoding="utf-8")))


def flows():
    """The parameters of the flows in each module, by the names under which Prefect shows them."""
    from prefect import Flow

    texts = {}
    for module_name in FLOW_MODULES:
        module = importlib.import_module(module_name)
        for attribute, flow in inspect.getmembers(module, lambda value: isinstance(value, Flow)):
            texts[f"{module_name}:{attribute} as {flow.name}"] = signature_text(flow.fn)
    return texts


def params():
    """The keys that `params.yaml` takes, such as `run.jobs`, with their defaults."""
    from flows.train import train

    return setting_defaults(typing.get_type_hints(train.fn)["params"])


def setting_defaults(section, prefix=""):
    defaults = {}
    for name, field in section.model_fields.items():
        subsection = section_in(field.annotation)
        if subsection:
            defaults |= setting_defaults(subsection, f"{prefix}{name}.")
        elif field.is_required():
            defaults[prefix + name] = REQUIRED
        else:
            defaults[prefix + name] = field.get_default(call_default_factory=True)
    return defaults


def section_in(annotation):
    """Find `Section` in the annotation `Section` or `Section | None`."""
    for candidate in typing.get_args(annotation) or [annotation]:
        if inspect.isclass(candidate) and issubclass(candidate, pydantic.BaseModel):
            return candidate
    return None


def compare_metrics():
    """The keys of `outputs/compare.json`. The stage that writes it starts a temporary Prefect server."""
    write_problem(rows=60)
    problem = {"table": "table.csv", "target": "label", "costs": "costs.csv"}
    settings = {
        "run": {"jobs": 1, "track": False},
        "compare": problem | {"methods": ["min-risk-logistic"], "folds": 2, "repeats": 1},
    }
    Path("params.yaml").write_text(yaml.safe_dump(settings))

    run(sys.executable, "-m", "flows.compare")
    return json_keys("outputs/compare.json")


SECTIONS = [public_names, signatures, attributes, methods, commands, outputs, compare_metrics, flows, params]


def main(record_path, *section_names):
    os.environ["MISCLASS_OFFLINE"] = "1"
    sections = [section for section in SECTIONS if not section_names or section.__name__ in section_names]

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        record = {section.__name__: section() for section in sections}
    Path(record_path).write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
