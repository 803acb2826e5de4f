import numpy as np
import pytest

from misclass import MisclassError
from misclass.decision.base_rates import as_base_rates, reweighted, true_shares

CLASSES = ["a", "b", "c"]


def shares(base_rates):
    return true_shares(as_base_rates(base_rates), np.array(CLASSES), np.array([0.5, 0.2, 0.3]), CLASSES)


@pytest.mark.parametrize("base_rates", [{"a": 0.1}, {"A": "10%"}, "a=0.1", ["a = 10,0 %", "b=36%"]])
def test_the_other_classes_divide_the_rest_as_in_the_table(base_rates):
    assert shares(base_rates) == pytest.approx([0.1, 0.36, 0.54])


def test_a_label_may_hold_an_equals_sign_and_a_comma():
    assert as_base_rates("<=50,000=76%") == {"<=50,000": 0.76}


def test_rounded_shares_that_are_meant_as_all_are_taken_so():
    assert shares(dict.fromkeys(CLASSES, "33.3%")) == pytest.approx([1 / 3] * 3)


def test_reweighting_gives_each_class_its_share_and_keeps_the_proportions_within_it():
    weight = reweighted(np.array([1.0, 3, 4]), np.array([0, 0, 1]), np.array([0.9, 0.1]))
    assert weight == pytest.approx([1.8, 5.4, 0.8])


@pytest.mark.parametrize(
    ("base_rates", "message"),
    [
        ({"a": 0.5, "b": 0.2, "c": 0.2}, "add up to 0.9"),
        ({"a": 0.6, "b": 0.5}, "leaves nothing .* for 'c'"),
        ({"a": 9}, "between 0 and 1"),
        ({"a": 0}, "between 0 and 1"),
        ({"a": "few"}, "between 0 and 1"),
        ({"aa": 0.1}, "unknown class 'aa' .did you mean 'a'"),
        (["a=1%", "A=2%"], "one class twice"),
        ("a=2%,b=8%", "several base rates"),
        (0.1, "Name its class"),
    ],
)
def test_bad_base_rates_name_their_cause(base_rates, message):
    with pytest.raises(MisclassError, match=message):
        shares(base_rates)
