import numpy as np

from misclass.features.leakage import suspect_columns
from tests.helpers import payments


def test_identifiers_and_leaks_are_named_and_ordinary_columns_are_not():
    X, y = payments(300)
    fraud = (y == "fraud").to_numpy()
    assert suspect_columns(X, fraud) == []

    X = X.assign(row=range(300), ref=[f"r{i}" for i in range(300)], refund=np.where(fraud, X.amount, np.nan))
    first_sentences = [warning.split(".")[0] for warning in suspect_columns(X, fraud)]
    assert first_sentences == [
        "Column 'row' looks like an identifier",
        "Column 'ref' looks like an identifier",
        "Column 'refund' alone gives the label away",
    ]
