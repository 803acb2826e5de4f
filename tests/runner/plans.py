"""Small plans for the tests of the runner and of tracking."""

import numpy as np

from misclass import CostMatrix
from misclass.data.dataset import Dataset
from misclass.data.rows import Split
from misclass.runner.units import Task, Unit, Work
from tests.helpers import COSTS, payments


def small_unit(methods=("constant",), repeat=0, rows=60, kept_models=0, **work_options):
    """A unit with two splits of unequal size: each of the first third and the rest is tested once."""
    X, y = payments(rows)
    shuffled = np.random.default_rng(repeat).permutation(rows)
    first_third, rest = np.split(shuffled, [rows // 3])
    splits = [Split(train=rest, test=first_third), Split(train=first_third, test=rest)]

    tasks = [Task(method, "usual", CostMatrix(COSTS), kept_models=kept_models) for method in methods]
    work = Work(splits, seeds=[0, 1], tasks=tasks, **work_options)
    return Unit(f"{rows} rows, repeat {repeat}", Dataset("payments", X, y.to_numpy()), repeat, work)
