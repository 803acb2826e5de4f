import io

import numpy as np
import pandas as pd

from misclass.monitoring.champion import new_rows, seen_rows
from tests.helpers import light, payments


def test_rows_are_known_in_any_order_and_of_equal_ones_only_as_many_as_were_seen():
    X, y = payments(50)
    model = light("constant").fit(X, y)
    seen = np.load(io.BytesIO(seen_rows(model, X)))
    later = pd.concat([X.iloc[::-1, ::-1], X.head(1), payments(3, seed=1)[0]])
    assert list(new_rows(model, later, seen)) == [False] * 50 + [True] * 4
