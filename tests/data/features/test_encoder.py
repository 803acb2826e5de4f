import numpy as np
import pandas as pd

from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.categorical import CategoricalColumn


def test_each_kind_of_column_gives_its_features_and_they_know_their_source():
    table = pd.DataFrame({"n": [1.5, None, 3], "id": 7, "c": ["b", "a", "b"], "d": pd.to_datetime(["1970-01-03"] * 3)})
    encoder = Encoder.learn(table, drop=["id"])
    assert [(feature.source, feature.levels) for feature in encoder.features] == [("n", 0), ("c", 3), ("d", 0)]
    new = table.assign(c=["A", "never seen", None])
    np.testing.assert_array_equal(encoder.encode(new), [[1.5, 1, 2], [np.nan, 2, 2], [3, np.nan, 2]])


def test_categories_that_were_written_as_bytes_are_known_as_bytes_and_as_text():
    column = CategoricalColumn("c", ["b'red'", "b'gr\\xc3\\xbcn'"])
    assert column.encode(pd.Series([b"red", "red", "grün", "blue"])).ravel().tolist() == [0, 0, 1, 2]
