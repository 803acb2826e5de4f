import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, MisclassWarning, compare, evaluate
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.roles import Roles
from tests.helpers import light, payments

X, y = payments(60)


def test_each_role_follows_its_row():
    table = X.assign(label=y, key=[f"K{row}" for row in X.index], w=X.index + 1.0, today=y)
    data = Dataset.of(table, Roles("LABEL", id="key", time="day", weight="w", baseline="today")).take(np.array([7, 3]))
    assert list(data.y) == list(data.baseline) == list(y[[7, 3]])
    assert (list(data.ids), list(data.weight)) == (["k7", "k3"], [8, 4])
    assert list(data.time) == list((X.day[[7, 3]] - pd.Timestamp(0)).dt.days)


def test_no_column_with_a_role_is_learned_from():
    data = Dataset.of(X.assign(label=y), Roles("label", group="channel", time="day", drop=["Tier"]))
    assert list(data.learned_from) == ["risk", "amount", "age", "abroad"]


def test_gaps_markers_and_unknown_labels_are_no_outcomes_unless_the_costs_name_them():
    labels = ["bad", None, "?", "NA", "current", "good"]
    data = Dataset.of(X[:6], Roles(labels), vocabulary=Vocabulary(["bad", "good", "NA"], unknown=["Current"]))
    assert list(data.labelled().y) == ["bad", "NA", "good"]


def test_a_row_without_an_outcome_may_lack_its_id_and_time():
    table = X.assign(key=X.index.astype(str), label=y)
    table.loc[0, ["key", "day", "label"]] = None
    assert len(Dataset.of(table, Roles("label", id="key", time="day"), vocabulary=Vocabulary()).labelled()) == 59


@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: light("constant").fit(X, y),
        lambda X, y: light("constant").fit(X, y.to_numpy(), sample_weight=(y == "fraud") + 1),
        lambda X, y: compare(X, y, methods="constant", jobs=1),
        lambda X, y: evaluate(light("constant").fit(X, y.to_numpy()), X, y),
    ],
    ids=["fit", "weights", "compare", "evaluate"],
)
def test_labels_in_another_order_than_their_rows_are_refused(use):
    with pytest.raises(MisclassError, match="same index in another order"):
        use(X, y.sample(frac=1, random_state=0))


def test_labels_with_another_index_are_paired_by_position_with_a_warning():
    with pytest.warns(MisclassWarning, match="paired by position"):
        light("constant").fit(X[:50], y[10:])
