import numpy as np
import pandas as pd
import pytest

from misclass.data.dataset import Dataset
from misclass.papers.dataset import StudyDataset


@pytest.mark.parametrize(
    ("labels", "named_positive", "positive"),
    [("aab", None, "b"), ("abb", None, "a"), ("aab", "a", "a"), ("abc", "a", None)],
)
def test_of_two_classes_the_named_or_else_the_smaller_is_positive(labels, named_positive, positive):
    data = Dataset("mine", pd.DataFrame({"x": [1, 2, 3]}), np.array(list(labels)))
    assert StudyDataset(data, named_positive=named_positive).positive == positive
