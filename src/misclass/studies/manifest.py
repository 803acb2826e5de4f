"""`plan.json`: what a study consists of. Evaluation reads it and the results that it names, and nothing else."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from misclass.datasets.catalogue import entry
from misclass.errors import MisclassError
from misclass.files import write_bytes
from misclass.params import Params
from misclass.runner.results import Result, Store
from misclass.runner.units import Unit, cells

VERSION = 1
KEY_COLUMNS = ["dataset", "method", "setting", "repeat", "fold"]
_SEVERE_IMBALANCE = 4


@dataclass
class Manifest:
    """A study's plan."""

    study: str
    settings: dict[str, Any]
    datasets: dict[str, dict[str, Any]]  # group, overlap (test rows over training rows) and size of each
    absent: dict[str, str]  # why
    results: dict[str, list[list[Any]]]  # by purpose: data set, method, setting, repeat, key

    @classmethod
    def of(cls, study: str, params: Params, units: list[Unit], absent: dict[str, str]) -> "Manifest":
        """Describe a plan."""
        settings = params.model_dump(include={"profile", "seed"}) | params.study(study).model_dump()
        settings["repeats"] = 1 + max(unit.repeat for unit in units)
        results = {
            purpose: [[*cell, e.unit.repeat, e.key] for cell, own in cells(units, purpose).items() for e in own]
            for purpose in ("scores", "curves")
        }
        return cls(study, settings, {u.data.name: _facts(study, u) for u in units if u.repeat == 0}, absent, results)

    def write(self, folder: Path) -> None:
        """Put it beside the results."""
        write_bytes(folder / "plan.json", json.dumps({"version": VERSION} | asdict(self)).encode())

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read it back."""
        try:
            fields = json.loads((folder / "plan.json").read_bytes())
        except (OSError, ValueError) as error:
            raise MisclassError(f"There is no finished study in {folder}. Train it first.") from error
        if fields.pop("version") > VERSION:
            raise MisclassError(f"The study in {folder} is from a newer release. Upgrade misclass.")
        return cls(**fields)

    def each(self, store: Store, purpose: str = "scores") -> Iterator[tuple[dict[str, Any], Result]]:
        """Each result, with its data set, method, setting and repeat."""
        for *labels, key in self.results[purpose]:
            yield dict(zip(KEY_COLUMNS, labels, strict=False)), store[key]

    def scores(self, store: Store, purpose: str = "scores") -> pd.DataFrame:
        """A row for each data set, method, setting, repeat and fold."""
        return pd.DataFrame(
            labels | {"fold": fold} | scores
            for labels, result in self.each(store, purpose)
            for fold, scores in enumerate(result.scores)
        )


def _facts(study: str, unit: Unit) -> dict[str, Any]:
    found, counts = entry(unit.data.name), pd.Series(unit.data.y).value_counts()
    usual = {
        "networks": "two-class" if len(counts) == 2 else "multi-class",
        "boosting": "severe" if counts.max() > _SEVERE_IMBALANCE * counts.min() else "low",
    }
    train, test = np.mean([[len(part) for part in split] for split in unit.work.splits], axis=0)
    return {
        "group": found.studies.get(study, usual[study]),
        "rows": round(train + test),
        "attributes": unit.data.X.shape[1],
        "classes": len(counts),
        "imbalance": float(counts.max() / counts.min()),
        # Generated trials share no rows, so their scores are independent.
        "overlap": 0.0 if found.source == "waveform" else test / train,
        "credit": found.credit,
    }
