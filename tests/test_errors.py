import math

import pytest

from misclass import MisclassError
from misclass.errors import require_between, require_count, require_known


def test_one_error_names_every_unknown_name_and_the_choices():
    with pytest.raises(MisclassError) as refusal:
        require_known("method", ["smoet", "bp", "xyz"], ["bp", "smote"])
    assert str(refusal.value) == "Unknown method: 'smoet' (did you mean 'smote'?), 'xyz'. Choose from 'bp', 'smote'."


@pytest.mark.parametrize("value", [0, 1.0, True, "1", None])
def test_a_count_is_a_whole_number(value):
    require_count("epochs", 1)
    with pytest.raises(MisclassError, match="epochs must be a whole number of at least 1"):
        require_count("epochs", value)


@pytest.mark.parametrize("value", [-0.1, 1.1, math.nan, "0.5"])
def test_a_range_includes_its_ends_and_nothing_beyond(value):
    require_between("share", 0, low=0, high=1)
    require_between("share", 1, low=0, high=1)
    with pytest.raises(MisclassError, match="share must be a number from 0 to 1"):
        require_between("share", value, low=0, high=1)
