import numpy as np
import pandas as pd
import pytest

from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.plan import plan_comparison
from misclass.workflows.options import CompareOptions


def units_for(n_rows, **stated):
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=n_rows)})
    options = CompareOptions.from_python(table=X, target=np.arange(n_rows) % 2, **stated)
    return plan_comparison(read_inputs(options), options).units()


@pytest.mark.parametrize(
    ("n_rows", "effort", "inner_effort"), [(2000, "normal", "low"), (2000, "high", "high"), (2001, "normal", "normal")]
)
def test_only_the_inner_splits_of_a_small_table_take_less_effort(n_rows, effort, inner_effort):
    units = units_for(n_rows, methods=["auto"], effort=effort)

    efforts = {(unit.purpose, task.params.get("effort")) for unit in units for task in unit.work.tasks}
    assert efforts - {("scores", None), ("inner", None)} == {("scores", effort), ("inner", inner_effort)}


@pytest.mark.parametrize(("n_rows", "n_units"), [(2000, 1), (2001, 4)])
def test_a_small_table_has_one_unit_for_each_split(n_rows, n_units):
    units = units_for(n_rows, methods=["auto", "min-risk-gbdt", "adac2"])
    assert sum(unit.name.endswith(", split 0") for unit in units) == n_units
