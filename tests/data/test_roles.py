import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.data.roles import as_times, as_weights
from tests.helpers import light, payments

X, y = payments()


def test_a_named_group_or_time_is_used_and_not_learned_from():
    for role, column in (("groups", "amount"), ("time", "day")):
        by_name = light("min-risk-logistic").fit(X, y, **{role: column.upper()})
        by_value = light("min-risk-logistic", drop=column).fit(X, y, **{role: X[column].astype(str)})
        without = light("min-risk-logistic", drop=column).fit(X, y)
        new = X.drop(columns=column)
        assert (by_name.predict_proba(new) == by_value.predict_proba(new)).all()
        assert (by_name.predict_proba(new) != without.predict_proba(new)).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": "amount", "time": "day"}, "groups or time, not both"),
        ({"groups": [1, 2]}, "one value for each of the 200 rows"),
        ({"groups": "age"}, "'age' is missing in"),
        ({"groups": "chanel"}, "did you mean 'channel'"),
        ({"time": "channel"}, "must hold dates or numbers"),
        ({"sample_weight": -np.ones(200)}, "negative"),
    ],
)
def test_bad_groups_times_and_weights_name_their_cause(arguments, message):
    with pytest.raises(MisclassError, match=message):
        light("constant").fit(X, y, **arguments)


@pytest.mark.parametrize("n_texts", [1, 40])
def test_any_text_among_weights_is_named(n_texts):
    frame = pd.DataFrame({"w": ["2"] * (40 - n_texts) + ["heavy"] * n_texts})
    with pytest.raises(MisclassError, match=f"weight 'w' must be a number.*'heavy'.*first in row {40 - n_texts}"):
        as_weights(frame, "w")


def test_an_ambiguous_time_is_refused_by_its_own_name():
    with pytest.raises(MisclassError, match=r"'opened', '01/02/2024' could start with"):
        as_times(pd.Series(["01/02/2024", "03/04/2024"], name="opened"))
