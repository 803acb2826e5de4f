"""A plan's cells (a data set, a method and a cost setting) as MLflow runs."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import Any

import pandas as pd

from misclass._utils.hashes import digest
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.io.formats.detection import Location
from misclass.io.writing import csv_text
from misclass.persistence.storage import first_fold_to_save
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result, Store
from misclass.runner.units import Cell, Entry, Unit, cells
from misclass.runner.worker import build
from misclass.tracking.executions import ExecutionRun
from misclass.tracking.lineage import cost_parameters, dataset_input
from misclass.tracking.runs import Run
from misclass.tracking.store import TrackingError

VARIANT_PARAMETER = "variant"
_BASELINE = "bp"
_PREDICTION_ROWS = 100  # of the first test fold, logged with the model's answers
# They differ between a cell's repeats or folds. `costs.json` has the costs.
_VARYING_PARAMETERS = ("costs", "class_costs", "random_state")


def cell_key(entries: list[Entry]) -> str:
    """What identifies a cell's run: its setting and the keys of its results."""
    return digest(entries[0].task.setting, [entry.key for entry in entries])


def cell_run(
    entries: list[Entry], store: Store, seed: int, file: Location | None = None, is_public: bool = False
) -> Run:
    """Gather what is logged of a cell.

    Parameters
    ----------
    entries : list of Entry
        The cell's entries, in the order of the plan.
    store : Store
        Holds their results.
    seed : int
        The plan's seed.
    file : Location, optional
        Where the table was read from.
    is_public : bool, default=False
        Whether the table is a public data set. No row of any other is logged.

    Returns
    -------
    Run
        The parameters, scores and costs, and the models if the task keeps any. Of a public table, it also has the first
        fold's answers to some of its test rows.
    """
    first_entry = entries[0]
    results = [store[entry.key] for entry in entries]
    scores = _fold_scores(entries, [result.scores for result in results])

    protocol = _protocol_parameters(entries, scores, seed)
    # A user's estimator may have a `method` or a `seed` of its own.
    parameters = {
        f"estimator.{name}" if name in protocol else name: value
        for name, value in _method_parameters(first_entry).items()
    }

    run = Run(
        name=f"{first_entry.unit.data.name} {first_entry.task.method} {first_entry.task.setting}",
        params=parameters | protocol,
        metrics=_metrics(scores),
        fold_costs=list(scores["cost"]),
        files={"scores.csv": csv_text(scores).encode(), "costs.json": _costs_json(entries).encode()},
        datasets=[dataset_input(data, file) for data in dict.fromkeys(entry.unit.data for entry in entries)],
        seconds=sum(store.seconds.get(entry.key, 0) for entry in entries),
    )
    # A user's estimator may hold its training rows, as nearest neighbours and support vector machines do.
    if first_entry.task.estimator is not None and not is_public:
        return run

    for entry, result in zip(entries, results, strict=True):
        if "models" in result.arrays:
            run.files[f"folds/repeat-{entry.unit.repeat}.zip"] = result.arrays["models"].tobytes()

    if "models" in results[0].arrays:
        run.model = first_fold_to_save(results[0].arrays["models"].tobytes())
    if first_entry.task.kept_models and is_public:
        run.files["predictions.csv"] = csv_text(_first_predictions(first_entry.unit, results[0])).encode()
    return run


def _fold_scores(entries: list[Entry], scores_by_entry: list[list[dict[str, Any]]]) -> pd.DataFrame:
    """A row for each repeat and fold."""
    rows = []
    folds_of_repeat: dict[int, Iterator[int]] = defaultdict(count)  # a repeat's folds may be in several units
    for entry, split_scores in zip(entries, scores_by_entry, strict=True):
        repeat = entry.unit.repeat
        rows += [{"repeat": repeat, "fold": next(folds_of_repeat[repeat])} | scores for scores in split_scores]
    return pd.DataFrame(rows)


def _method_parameters(entry: Entry) -> dict[str, Any]:
    estimator: Any = build(entry.task, 0, entry.unit.data.not_learned)
    if isinstance(estimator, ForeignClassifier):
        estimator = estimator.estimator
    parameters = estimator.get_params(deep=False)
    return {name: value for name, value in parameters.items() if name not in _VARYING_PARAMETERS and value is not None}


def _protocol_parameters(entries: list[Entry], scores: pd.DataFrame, seed: int) -> dict[str, Any]:
    first_entry = entries[0]
    # A generated data set has another table in each repeat.
    table_hashes = list(dict.fromkeys(entry.unit.data.key for entry in entries))
    return {
        "dataset": first_entry.unit.data.name,
        "method": first_entry.task.method,
        "setting": first_entry.task.setting,
        "seed": seed,
        "repeats": scores["repeat"].nunique(),
        "folds": scores["fold"].nunique(),
        "code_hash": code_hash(),
        "data_hash": table_hashes[0] if len(table_hashes) == 1 else digest(table_hashes),
        **cost_parameters([entry.task.costs for entry in entries]),
    }


def _metrics(scores: pd.DataFrame) -> dict[str, float]:
    means = scores.drop(columns=["repeat", "fold", "rows"]).mean(numeric_only=True)
    return means.to_dict() | {"cost_per_row": scores["cost"].sum() / scores["rows"].sum()}


def _costs_json(entries: list[Entry]) -> str:
    costs_of_repeat = {
        entry.unit.repeat: {"costs": entry.task.costs.to_dict(), "class_costs": entry.task.params.get("class_costs")}
        for entry in entries
    }
    return json.dumps(costs_of_repeat, indent=1)


def _first_predictions(unit: Unit, result: Result) -> pd.DataFrame:
    """The first test rows of the unit's first split, with their classes and the model's answers."""
    rows = unit.work.splits[0].test[:_PREDICTION_ROWS]
    classes = unit.data.classes
    answers = result.arrays["answers"][: len(rows)]
    features = unit.data.X.iloc[rows]
    labels = pd.DataFrame({"actual": unit.data.y[rows], "prediction": classes[answers]}, index=features.index)
    return pd.concat([features, labels], axis="columns")


class CellLog:
    """Logs each cell of a plan as soon as all its repeats are in. Training goes on if MLflow goes away.

    Parameters
    ----------
    execution : ExecutionRun
        What the cells are part of.
    units : list of Unit
        The plan.
    store : Store
        Where the plan's results arrive.
    seed : int
        The plan's seed.
    public_datasets : collection of str, optional
        The names of the tables whose rows may be logged.
    setting_metric : str, optional
        If the cost settings are numbers: the metric that they are also logged as, to chart others against.
    variant : mapping of str to str, optional
        If the plan is one variant of a study: further parameters of each run, among them the variant's name.

    Attributes
    ----------
    run_ids : dict
        The run of each cell that is logged, by the names of its data set, method and setting.
    """

    def __init__(
        self,
        execution: ExecutionRun,
        units: list[Unit],
        store: Store,
        seed: int,
        public_datasets: Collection[str] = (),
        setting_metric: str | None = None,
        variant: Mapping[str, str] | None = None,
    ) -> None:
        self._variant = dict(variant or {})
        self._execution = execution
        self._public_datasets = public_datasets
        self._setting_metric = setting_metric
        self._store = store
        self._seed = seed
        self._entries_of_cell = cells(units)
        self._mlflow_failed = False
        self._repeat_costs_of_cell: dict[Cell, pd.Series] = {}
        self.run_ids: dict[Cell, str] = {}

    def name_of(self, cell: Cell) -> str:
        """Give the name of a cell's run."""
        return " ".join([*cell, self._variant.get(VARIANT_PARAMETER, "")]).rstrip()

    def after(self, unit: Unit) -> None:
        """Log the cells that this unit has completed. Once MLflow has failed, all is left to `finish`."""
        if self._mlflow_failed:
            return
        try:
            for cell, entries in self._entries_of_cell.items():
                is_due = cell.dataset == unit.data.name and cell not in self.run_ids
                if is_due and self._is_complete([*self._baseline_entries(cell), *entries]):
                    self._log(cell)
        except TrackingError:
            self._mlflow_failed = True

    def finish(self) -> None:
        """Log all the cells that are left, or raise `TrackingError`."""
        for cell in self._entries_of_cell:
            self._log(cell)

    def _is_complete(self, entries: list[Entry]) -> bool:
        # Each check opens a file, and the last repeat is the likeliest to be missing.
        if not all(entry.key in self._store for entry in reversed(entries)):
            return False
        may_have_failed = [entry for entry in entries if entry.unit.work.tolerate_failures]
        return not any(self._store[entry.key].failure for entry in may_have_failed)

    def _log(self, cell: Cell) -> None:
        if cell in self.run_ids:
            return
        entries = self._entries_of_cell[cell]

        def describe_run() -> Run:
            run = cell_run(entries, self._store, self._seed, is_public=cell.dataset in self._public_datasets)
            run.name = self.name_of(cell)
            run.params |= self._variant
            return run

        # Each variant has runs of its own, also where its settings do not touch a method.
        key = digest(cell_key(entries), self._variant) if self._variant else cell_key(entries)
        self.run_ids[cell] = self._execution.log(key, describe_run, self._plan_metrics(cell))

    def _baseline_entries(self, cell: Cell) -> list[Entry]:
        return self._entries_of_cell.get(cell._replace(method=_BASELINE), [])

    def _plan_metrics(self, cell: Cell) -> dict[str, float]:
        metrics = {self._setting_metric: float(cell.setting)} if self._setting_metric else {}
        if self._baseline_entries(cell):
            baseline_costs = self._repeat_costs(cell._replace(method=_BASELINE))
            ratios = self._repeat_costs(cell) / baseline_costs.where(baseline_costs != 0)
            metrics["cost_ratio_to_bp"] = ratios.mean()  # of the repeats' ratios, as in the report
        return metrics

    def _repeat_costs(self, cell: Cell) -> pd.Series:
        if cell not in self._repeat_costs_of_cell:
            entries = self._entries_of_cell[cell]
            scores = _fold_scores(entries, [self._store.scores(entry.key) for entry in entries])
            self._repeat_costs_of_cell[cell] = scores.groupby("repeat")["cost"].mean()
        return self._repeat_costs_of_cell[cell]
