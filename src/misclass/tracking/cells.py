"""A plan's cells (a data set, a method and a cost setting) as MLflow runs."""

import json
from functools import partial

import pandas as pd

from misclass.methods.storage import load_folds
from misclass.methods.training_data import numbered
from misclass.runner.fingerprints import code_hash, digest
from misclass.runner.results import Store
from misclass.runner.units import Entry, Unit, cells
from misclass.runner.worker import build
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.store import TrackingError
from misclass.writing import csv_text

_SHOWN_ROWS = 100  # of the first test fold, logged with the model's predictions
_NOT_PARAMETERS = ("costs", "class_costs", "random_state")


def cell_key(entries: list[Entry]) -> str:
    """What identifies a cell's run: the hashes of its results."""
    return digest(entries[0].task.setting, [entry.key for entry in entries])


def cell_run(entries: list[Entry], store: Store, seed: int) -> Run:
    """A cell's parameters, scores, costs and any models that were kept."""
    (unit, task, _), results = entries[0], [store[entry.key] for entry in entries]
    scores = pd.DataFrame(
        {"repeat": entry.unit.repeat} | row
        for entry, result in zip(entries, results, strict=True)
        for row in result.scores
    )
    scores.insert(1, "fold", scores.groupby("repeat").cumcount())
    own = build(task, 0, unit.work.drop).get_params(deep=False)
    params = {name: value for name, value in own.items() if name not in _NOT_PARAMETERS and value is not None}
    params |= {"dataset": unit.data.name, "method": task.method, "setting": task.setting, "seed": seed}
    params |= {"repeats": scores.repeat.nunique(), "folds": scores.fold.nunique(), "code_hash": code_hash()}
    tables = list(dict.fromkeys(entry.unit.data.key for entry in entries))
    params["data_hash"] = tables[0] if len(tables) == 1 else digest(tables)
    metrics = scores.drop(columns=["repeat", "fold", "rows"]).mean(numeric_only=True).to_dict()
    costs = {
        entry.unit.repeat: {
            "costs": entry.task.costs.to_dict(),
            "class_costs": entry.task.params.get("class_costs"),
        }
        for entry in entries
    }
    files = {"scores.csv": csv_text(scores).encode(), "costs.json": json.dumps(costs, indent=1).encode()}
    for entry, result in zip(entries, results, strict=True):
        if "models" in result.arrays:
            files[f"folds/repeat-{entry.unit.repeat}.zip"] = result.arrays["models"].tobytes()
    metrics["cost_per_row"] = scores.cost.sum() / scores.rows.sum()
    run = Run(f"{unit.data.name} {task.method} {task.setting}", params, metrics, list(scores.cost), files)
    if task.kept_models:
        rows = unit.work.splits[0].test[:_SHOWN_ROWS]
        answers = numbered(unit.data.y)[1][results[0].arrays["answers"][: len(rows)]]
        shown = unit.data.X.iloc[rows].assign(actual=unit.data.y[rows], prediction=answers)
        run.files["predictions.csv"] = csv_text(shown).encode()
        run.model = load_folds(files[f"folds/repeat-{unit.repeat}.zip"])[0]
    return run


class CellLog:
    """Logs each cell of a study when all its repeats are in. Training goes on if MLflow goes away."""

    def __init__(self, tracker: Tracker, units: list[Unit], store: Store, seed: int) -> None:
        self._tracker, self._store, self._seed = tracker, store, seed
        self._cells, self._failed = cells(units), False
        self.run_ids: dict[tuple[str, str, str], str] = {}

    def after(self, unit: Unit) -> None:
        """Log the cells that this unit has completed."""
        for cell, entries in self._cells.items():
            due = not self._failed and cell[0] == unit.data.name
            if due and all(entry.key in self._store for entry in reversed(entries)):
                try:
                    self._log(cell)
                except TrackingError:
                    self._failed = True

    def finish(self) -> None:
        """Log all that are left."""
        for cell in self._cells:
            self._log(cell)

    def _log(self, cell: tuple[str, str, str]) -> None:
        if cell not in self.run_ids:
            entries = self._cells[cell]
            self.run_ids[cell] = self._tracker.log(
                cell_key(entries), partial(cell_run, entries, self._store, self._seed)
            )
