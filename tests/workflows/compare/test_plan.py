import numpy as np
import pandas as pd
import pytest

from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.plan import plan_comparison
from misclass.workflows.options import CompareOptions


def units_for(n_rows, one_in=2, **stated):
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=n_rows)})
    options = CompareOptions.from_python(table=X, target=np.arange(n_rows) % one_in == 0, **stated)
    return plan_comparison(read_inputs(options), options).units()


def test_only_the_inner_splits_take_less_effort():
    units = units_for(3000, methods=["auto"])

    efforts = {(unit.purpose, task.params.get("effort")) for unit in units for task in unit.work.tasks}
    assert efforts - {("scores", None), ("inner", None)} == {("scores", "normal"), ("inner", "low")}


@pytest.mark.parametrize(("n_rows", "one_in", "n_splits"), [(2000, 2, 10), (2500, 5, 3), (2500, 6, 10)])
def test_a_table_with_enough_rare_rows_has_fewer_inner_splits(n_rows, one_in, n_splits):
    units = units_for(n_rows, one_in, methods=["auto"])
    assert len({unit.name.partition(", ")[2] for unit in units if unit.purpose == "inner"}) == n_splits


@pytest.mark.parametrize(("n_rows", "n_units"), [(2000, 1), (2001, 4)])
def test_a_small_table_has_one_unit_for_each_split(n_rows, n_units):
    units = units_for(n_rows, methods=["auto", "min-risk-gbdt", "adac2"])
    assert sum(unit.name.endswith(", split 0") for unit in units) == n_units
