import pytest

from misclass import MisclassError
from misclass._utils.options import Count, Names, Options


class Recipe(Options):
    portions: Count
    minutes: Count = 10
    spices: Names = ()


def test_none_stands_for_the_default():
    assert Recipe.checked(portions=2, minutes=None).minutes == 10


@pytest.mark.parametrize("spices", ["salt, mace,,salt", ["salt", " mace", "salt"]])
def test_names_are_trimmed_and_listed_once(spices):
    assert Recipe.checked(portions=2, spices=spices).spices == ["salt", "mace"]


def test_all_mistakes_come_in_one_error():
    with pytest.raises(MisclassError) as refusal:
        Recipe.checked("the card", minutes=0, spicse="salt")

    message = str(refusal.value)
    assert message.startswith("Mistakes in the card: portions is missing; minutes is 0")
    assert "spicse is not a setting (did you mean 'spices'?)" in message
