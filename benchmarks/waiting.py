"""What a user waits for, in CPU time, against version 0.1.0 and against pandas with a bare LightGBM model.

    python -m benchmarks.waiting

It needs a clone with its history, from which it takes the old version.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import pandas as pd

from benchmarks.docs import BENCHMARKS_PAGE, ROOT, fill, markdown, provenance
from benchmarks.loans import COST_FILE, TRAINING_ROWS, loans
from misclass import load_dataset

_RELEASE = "a840569"
_MANY_ROWS = 500_000
_TURNS = 5
_TURNS_OF_COMMANDS = 3
_PROGRAMS = str(Path(__file__).with_name("waiting_programs.py"))

COMPARE = "`compare` on german, 1,000 rows"
PREDICT = f"`predict` with `auto`, {_MANY_ROWS:,} rows"
ONE_ROW = "one row through `auto`, its date as text"
WIDE = "reading and checking 500 rows × 2,000 columns"


class Figure(NamedTuple):
    """CPU seconds, and the cost per row of what was decided in them."""

    seconds: float
    cost: float | None = None

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds > 0.1 else f"{1000 * self.seconds:.3g} ms"
        return time if self.cost is None else f"{time}, cost {self.cost:.4f}"


class Version(NamedTuple):
    """A source tree, run on one thread in a folder that has the tables."""

    name: str
    source: Path
    folder: Path

    def model(self, effort: str) -> str:
        """Name the folder of this version's saved model."""
        return f"{self.name}-{effort}"

    def run(self, *arguments: str) -> tuple[float, str]:
        """Run Python, and give its CPU time and its output."""
        environment = os.environ | {"PYTHONPATH": str(self.source), "OMP_NUM_THREADS": "1"}
        before = _cpu_time_of_children()
        output = subprocess.check_output([sys.executable, *arguments], cwd=self.folder, env=environment, text=True)
        return _cpu_time_of_children() - before, output

    def program(self, *arguments: str) -> Figure:
        """Run one of `waiting_programs`."""
        _, output = self.run(_PROGRAMS, *arguments)
        return Figure(json.loads(output)["seconds"])


def _cpu_time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_tables(folder: Path) -> None:
    """Write the files that the programs read."""
    (folder / "costs.csv").write_text(COST_FILE)
    X, y = load_dataset("german", "symbolic")
    X.assign(**{"class": y}).to_csv(folder / "german.csv", index=False)
    loans(TRAINING_ROWS).to_csv(folder / "train.csv", index=False)
    loans(_MANY_ROWS, seed=1).to_csv(folder / "many.csv", index=False)
    loans(500, n_numbers=1997).to_csv(folder / "wide.csv", index=False)


def measure_compare(version: Version, effort: str) -> Figure:
    """Run `compare` once."""
    compare = ["-m", "misclass", "compare", "german.csv", "--target", "class", "--costs", "costs.csv", "--no-track"]
    compare += ["--jobs", "1", "--effort", effort, "--out"]
    with tempfile.TemporaryDirectory() as out:
        seconds, _ = version.run(*compare, out)
        return Figure(seconds, json.loads(Path(out, "summary.json").read_text())["winner_cost"])


def measure_predict(version: Version, effort: str) -> Figure:
    """Run `predict` once."""
    seconds, _ = version.run("-m", "misclass", "predict", version.model(effort), "many.csv", "--out", "decisions.csv")
    return Figure(seconds, _cost_paid(version.folder))


def medians_in_turns(*measurements: Callable[[], Figure], n_turns: int = _TURNS) -> list[Figure]:
    """Measure in turns, so that a slow minute of the machine falls on all."""
    turns = [[measure() for measure in measurements] for _ in range(n_turns)]
    return [median_low(figures) for figures in zip(*turns, strict=True)]


def _cost_paid(folder: Path) -> float:
    is_bad = pd.read_csv(folder / "many.csv", usecols=["class"])["class"] == "bad"
    is_called_bad = pd.read_csv(folder / "decisions.csv", usecols=["prediction"]).prediction == "bad"
    return float((5 * (is_bad & ~is_called_bad) + (is_called_bad & ~is_bad)).mean())


def main() -> None:
    """Measure all, and write the table into the docs."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        archive = subprocess.check_output(["git", "archive", _RELEASE, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        write_tables(folder)

        today = Version("today", ROOT / "src", folder)
        released = Version("released", folder / "src", folder)
        for version in (released, today):
            version.run("-m", "compileall", "-q", str(version.source))
            version.run(_PROGRAMS, "compile_kernels")
        old, new, low, bare = {}, {}, {}, {}
        old[COMPARE], new[COMPARE], low[COMPARE] = medians_in_turns(
            lambda: measure_compare(released, "normal"),
            lambda: measure_compare(today, "normal"),
            lambda: measure_compare(today, "low"),
            n_turns=_TURNS_OF_COMMANDS,
        )
        for version, effort in [(released, "normal"), (today, "normal"), (today, "low")]:
            version.program("fit", effort, version.model(effort))
        old[PREDICT], new[PREDICT], low[PREDICT] = medians_in_turns(
            lambda: measure_predict(released, "normal"),
            lambda: measure_predict(today, "normal"),
            lambda: measure_predict(today, "low"),
            n_turns=_TURNS_OF_COMMANDS,
        )
        bare[PREDICT] = Figure(today.program("bare_lightgbm", "file").seconds, _cost_paid(folder))
        old[ONE_ROW], new[ONE_ROW], low[ONE_ROW], bare[ONE_ROW] = medians_in_turns(
            lambda: released.program("one_row", released.model("normal")),
            lambda: today.program("one_row", today.model("normal")),
            lambda: today.program("one_row", today.model("low")),
            lambda: today.program("bare_lightgbm", "one row"),
        )
        old[WIDE], new[WIDE], bare[WIDE] = medians_in_turns(
            lambda: released.program("intake"),
            lambda: today.program("intake"),
            lambda: today.program("bare_reading"),
        )

    rows = [
        {
            "work": work,
            "now": str(new[work]),
            "version 0.1.0": str(old[work]),
            "× as fast": old[work].seconds / new[work].seconds,
            "now, at low effort": str(low.get(work, "–")),
            "pandas and LightGBM": str(bare.get(work, "–")),
        }
        for work in new
    ]
    fill(BENCHMARKS_PAGE, "waiting", f"{markdown(pd.DataFrame(rows), '.1f')}\n\n{provenance()}")


if __name__ == "__main__":
    main()
