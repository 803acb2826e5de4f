import numpy as np
import pandas as pd

from misclass.data.checks.identifiers import find_identifiers, repeated_identifiers
from tests.helpers import payments


def test_identifiers_are_named_and_ordinary_columns_are_not():
    X, _ = payments(300)
    warnings = find_identifiers(X.assign(row=range(300), ref=[f"r{i}" for i in range(300)]))
    assert [warning.split(".")[0] for warning in warnings] == [
        "Column 'row' looks like an identifier",
        "Column 'ref' looks like an identifier",
    ]


def test_identifiers_that_repeat_are_known_by_their_name_or_their_shape():
    X, _ = payments(300)
    owner = np.arange(300) // 3
    X = X.assign(customer_id=owner, card=[f"C{i:04}" for i in owner], store_id=owner % 5, visits=owner, no=range(300))
    X["order_id"] = ["", "", *map(str, range(298))]
    ids = pd.Series(["a", *map(str, range(298)), "a"], name="loan")
    assert [warning.split(".")[0] for warning in repeated_identifiers(X, ids, in_time_order=False)] == [
        "The identifier 'loan' repeats: 300 rows have 299 values",
        "The identifier 'customer_id' repeats: 300 rows have 100 values",
        "The identifier 'card' repeats: 300 rows have 100 values",
    ]


def test_ids_that_floats_cannot_tell_apart_are_still_noticed():
    sims = pd.DataFrame({"sim": 8944100000000000000 + np.arange(400)})
    [warning] = find_identifiers(sims)
    assert "'sim' looks like an identifier" in warning
