import numpy as np
import pandas as pd
import pytest

from misclass.data.dataset import Dataset
from misclass.data.roles import Roles
from misclass.workflows.evaluate.periods import TimeSurvey, cut_into_blocks


@pytest.mark.parametrize(
    ("times", "first", "count"),
    [
        (pd.date_range("2025-03-01", periods=200, freq="h"), "2025-03-01", 9),
        (pd.date_range("2024-12-30", periods=70), "2025-W01", 10),
        (pd.date_range("2025-01-01", periods=365), "2025-01", 12),
        (pd.date_range("2023-01-01", "2025-12-31"), "2023Q1", 12),
        (["2025-02", "2025-01", "2025-02"], "2025-01", 2),
        ([2024, 2023, 2025], "2023", 3),
        (range(1, 121), "1 to 10", 12),
    ],
)
def test_periods_suit_the_span(times, first, count):
    data = Dataset.of(pd.DataFrame({"when": times}), Roles(np.zeros(len(times)), time="when"))
    survey = TimeSurvey(len(data), most_rows=2000)
    survey.add(data)
    periods = survey.periods()
    assert periods.add(data.time)[np.argmin(times)] == 0
    assert (periods.names[0], len(periods.names)) == (first, count)


def test_a_days_rows_are_resampled_together_but_not_a_whole_months():
    days = np.arange(3000) // 100
    np.testing.assert_array_equal(cut_into_blocks(days), days)
    assert cut_into_blocks(days // 3) is None
