import numpy as np
import pytest

from misclass.data.checks.hidden_outcomes import actions_that_hide, find_hidden_outcomes
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.roles import Roles
from tests.helpers import payments

X, y = payments(3000)
DRAW = np.random.default_rng(5).random(3000)


def doubts_where_blank(is_blank):
    return find_hidden_outcomes(Dataset.of(X, Roles(y.mask(is_blank)), vocabulary=Vocabulary()), explained=[])


@pytest.mark.parametrize(
    ("is_blank", "column"),
    [
        (X.risk > X.risk.quantile(0.99), "risk"),
        ((X.channel == "web") & (DRAW < 0.5), "channel"),
        (X.age.isna(), "age"),
    ],
)
def test_the_column_on_which_having_an_outcome_depends_is_named(is_blank, column):
    [doubt] = doubts_where_blank(is_blank)
    assert (doubt.kind, doubt.column) == ("hidden_outcomes", column)


@pytest.mark.parametrize("share", [0, 0.002, 0.05, 0.6])
def test_outcomes_that_are_missing_at_random_raise_none(share):
    assert doubts_where_blank(share > DRAW) == []


@pytest.mark.parametrize(("seen_share", "hiding"), [(0, [1]), (0.1, [1]), (0.6, [1]), (0.9, [])])
def test_an_action_hides_outcomes_if_it_has_clearly_fewer_than_another(seen_share, hiding):
    actions = np.arange(3000) % 2
    assert actions_that_hide(actions, np.where(actions == 1, seen_share, 0.9) > DRAW) == hiding
