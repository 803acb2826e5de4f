import io
import json

import numpy as np
import pandas as pd
import pytest

from misclass.estimators.external.inputs import RawTable
from tests.helpers import training_data

TABLE = pd.DataFrame(
    {
        "risk": [0.5, np.nan, 2.0],
        "channel": ["web", None, "shop"],
        "code": ["30", "7", "30"],
        "abroad": [True, False, False],
        "checked": [True, np.nan, False],
        "tier": pd.Categorical(["gold", "basic", "gold"], ["gold", "silver", "basic"], ordered=True),
        "floor": pd.Categorical([3, 1, 3]),
        "day": pd.to_datetime(["2024-02-03 00:00:00", None, "2024-05-06 07:08:09"]),
        "sent": pd.date_range("2024-01-01", periods=3, tz="Europe/Paris"),
    }
)
RAW = RawTable.of_training(training_data(TABLE, ["a", "b", "a"]), slice(None))


@pytest.mark.parametrize(
    "arrived",
    [
        TABLE,
        pd.read_csv(io.StringIO(TABLE.to_csv(index=False))),
        pd.read_csv(io.StringIO(TABLE.to_csv(index=False)), dtype="category"),
        pd.DataFrame(json.loads(TABLE.to_json(orient="records", date_format="iso"))),
    ],
)
def test_rows_from_a_file_or_a_request_get_the_types_of_training(arrived):
    pd.testing.assert_frame_equal(RAW.of(arrived.iloc[:, ::-1]), TABLE)


def test_a_new_category_leaves_the_old_ones_their_codes():
    tier = RAW.of(TABLE.assign(tier=pd.Categorical(["basic", "a new one", None]))).tier
    assert list(tier.cat.codes) == [2, 3, -1]
    assert tier[1] == "a new one"
