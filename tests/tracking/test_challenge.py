import pytest

from misclass import compare
from misclass.tracking import registry
from misclass.workflows.champion.challenge import challenge
from misclass.workflows.champion.duel import Challenger
from tests.helpers import COSTS, payments

DOUBT = "The column 'recovered' may be filled in after the outcome."


@pytest.mark.parametrize("champion", [None, "1"])
def test_a_version_in_doubt_gets_no_alias(store, champion):
    store.client.create_registered_model("loans")
    for _ in range(2):
        store.client.create_model_version("loans", "elsewhere")
    if champion:
        registry.set_champion(store, "loans", champion)

    result = challenge(store, "loans", "2", Challenger(None, None, None, None, doubts=[DOUBT]))

    aliases = store.client.get_registered_model("loans").aliases
    assert (result.contest.outcome, result.champion) == ("doubted", champion)
    assert [str(version) for version in aliases.values()] == ([champion] if champion else [])
    assert result.in_words().endswith(DOUBT)


def test_a_first_version_that_loses_to_todays_rule_gets_no_alias(store):
    store.client.create_registered_model("loans")
    store.client.create_model_version("loans", "elsewhere")
    result = challenge(store, "loans", "1", Challenger(None, None, None, None, loses_to_todays_rule=True))
    assert (result.contest.outcome, store.client.get_registered_model("loans").aliases) == ("not_cheaper", {})


@pytest.mark.system
def test_an_old_table_does_not_take_the_alias_back_and_the_dethroned_version_says_so(store):
    def outcome(X, y, seed=0):
        options = {"methods": "min-risk-logistic", "effort": "low", "folds": 2, "repeats": 1, "jobs": 1}
        return compare(X, y, COSTS, register_as="pay", seed=seed, **options).summary["challenge"]["outcome"]

    old, (X, y) = payments(200, signal=3), payments(200, seed=1, signal=3)
    assert [outcome(*old), outcome(X.assign(risk=-X.risk), y)] == ["first", "won"]
    dethroned = store.client.get_model_version("pay", "1")
    assert "now the champion" not in dethroned.description
    assert "Version 2 has since taken its place" in dethroned.description
    assert not [file for file in store.client.list_artifacts(dethroned.run_id) if file.path.endswith(".npy")]

    assert outcome(*old, seed=1) == "too_few_new_rows"
    assert str(registry.find_champion(store, "pay").version) == "2"
