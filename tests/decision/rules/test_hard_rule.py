import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from misclass import MisclassError
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.decision.rules.hard_rule import HardRule, as_hard_rules, require_rule_actions
from misclass.persistence.packing import Packer, unpack
from tests.decision.rules.examples import CONDITIONS, PEOPLE, TESTS, forbidden
from tests.fuzzing import fuzz, typed_from

PIECES = [
    *(" age ", " country ", " opened ", " bankrupt ", "`net income`", "[x]", " and ", " or ", " not ", " in ", " is "),
    *(" missing ", " if ", " true ", "'DE'", "2024-01-31", "2024-13-45", "18", "1e999", "9" * 400, "max(", "<=", "!="),
    *"()<>=,'\"`[.-*/%\n\0#²٣“",
]


def forbids(condition, table=PEOPLE):
    return HardRule(f"approve if {condition}").forbids(table).tolist()


def test_each_kind_of_test_agrees_with_plain_python():
    assert [text for text, truths in TESTS if forbids(text) != forbidden(truths)] == []


@fuzz(150)
@given(CONDITIONS)
def test_conditions_follow_three_valued_logic(condition):
    text, truths = condition
    assert forbids(text) == forbidden(truths)


@fuzz(150)
@given(typed_from(PIECES), typed_from(PIECES))
def test_whatever_is_typed_is_told_or_refused(before, after):
    for text in (before, f"approve if {before}", f"approve if age {before} < {after}", f"a if {before} = {after}"):
        with suppress(MisclassError):
            rule = HardRule(text)
            assert rule.forbids(PEOPLE).shape == (len(PEOPLE),)
            rule.warnings(PEOPLE)


def test_not_binds_tighter_than_and_and_that_tighter_than_or():
    plain = forbids("not age < 18 and country = 'FR' or bankrupt = true")
    assert plain == forbids("((not (age < 18)) and country = 'FR') or bankrupt = true")
    assert plain != forbids("not age < 18 and (country = 'FR' or bankrupt = true)")


@pytest.mark.parametrize("condition", ["age < 18", "not age < 18", "age = 'x'", "age > 2024-01-01"])
def test_a_row_alone_whose_value_is_missing_is_forbidden_whatever_the_dtype(condition):
    assert forbids(condition, pd.DataFrame({"age": [None]})) == [True]


def test_a_time_with_a_zone_counts_as_its_day_in_utc():
    table = pd.DataFrame({"opened": pd.to_datetime(["2024-02-01 00:30+01:00", "2024-02-01 01:30+01:00"])})
    assert forbids("opened < 2024-02-01", table) == [True, False]


@pytest.mark.parametrize(
    ("text", "action"),
    [("send a gift IF(age<18)", "send a gift"), ("'go if able' if age<18", "go if able"), ("<=50K if age<18", "<=50K")],
)
def test_an_action_may_have_any_name(text, action):
    assert HardRule(text).action == action


def test_a_rule_is_never_run():
    with pytest.raises(MisclassError, match="Cannot read the rule"):
        HardRule("approve if open('made', 'w') < age")
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age < 18", "Write ACTION if CONDITION"),
        ("approve if", "Expected a column or a value at its end"),
        ("approve if bankrupt", "Expected a comparison.*bankrupt = true"),
        ("approve if (age < 18", r"Expected '\)'"),
        ("approve if age is null", "Expected 'missing' at 'null'"),
        ("approve if country = 'DE", "A quote is not closed"),
        ("approve if age < 1,500", "Write 1500, not 1,500"),
        ("approve if net income < 5", "`backticks`"),
        ("approve if age < 18 && age > 3", "join conditions with and"),
        ("approve if 'age' < 18", "needs a column"),
        ("approve if age < 1/0", "is no column, value or arithmetic"),
        ("approve if " + "not " * 50 + "age < 18", "nested more than"),
        ("approve if agee < 18", r"no column 'agee' \(did you mean 'age'\?\), needed by the rule"),
        ("approve if country = DE", "Text goes in quotes"),
        ("approve if age < '18'", "In the rule .*'age' holds numbers, but is compared with '18'. Write a number"),
        ("approve if country = 5", "'country' holds text.* the number 5. Put text in quotes"),
        ("approve if country < 'DE'", "have no order"),
        ("approve if opened < 2024", "'opened' holds dates.* Write a date as in"),
        ("approve if opened < 2024-02-30", "Write a date as in"),
        ("approve if age < opened", "Compare columns of one type"),
        ("approve if 2 * country > 1", "Arithmetic needs numbers, but 'country'"),
        (18, "A rule is a text"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_rule_is_refused_with_its_cause(text, message):
    with pytest.raises(MisclassError, match=message):
        HardRule(text).forbids(PEOPLE)


def test_a_text_that_no_row_has_and_rows_that_cannot_be_told_get_warnings():
    misspelled, untold = HardRule("approve if country in ('FR', 'Geramny')").warnings(PEOPLE)
    assert "No row has 'Geramny' in 'country'" in misspelled
    assert "cannot be told in 1 row" in untold
    assert HardRule("approve if country is not missing and country = 'fr'").warnings(PEOPLE) == []


def test_a_column_whose_type_is_not_known_has_that_of_what_it_is_compared_with():
    rule = HardRule("a if age < 18 or country = 'DE' or home != Note or phone is missing or day < 2024-01-01")
    assert rule.column_types({"note": "text", "day": "date"}) == {
        "age": "numeric",
        "day": "date",
        **dict.fromkeys(["country", "home", "Note", "phone"], "categorical"),
    }


def test_rules_on_one_action_add_up():
    rules = as_hard_rules(["Approve if age < 18", HardRule("approve if age > 60"), "review if age = 18"])
    found = forbidden_actions(rules, pd.DataFrame({"age": [17, 18, 70]}), np.array(["decline", "approve", "review"]))
    assert found.tolist() == [[False, True, False], [False, False, True], [False, True, False]]


def test_an_unknown_action_gets_a_suggestion():
    with pytest.raises(MisclassError, match=r"unknown action 'aprove' \(did you mean 'approve'\?\)"):
        require_rule_actions(as_hard_rules("aprove if age < 18"), ["approve", "decline"])


def test_a_rule_is_stored_as_its_text():
    rule = HardRule("approve if `net income` < 2 * age or age < 18")
    packed = json.loads(json.dumps(Packer().pack(rule)))
    assert packed["fields"] == {"text": rule.text}
    assert unpack(packed, {}).columns == ["net income", "age"]
