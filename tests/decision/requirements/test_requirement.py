"""Reading requirements."""

from contextlib import suppress

import pytest
from hypothesis import given

from misclass import MisclassError
from misclass.decision.requirements.requirement import Requirement
from tests.fuzzing import fuzz, typed_from


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("share(approve)>=90%", ("share", None, "approve", 1, 0.9)),
        (" Recall ( bad : decline ) ≥ 0.8", ("recall", "bad", "decline", 1, 0.8)),
        ("recall(bad)>=80%", ("recall", "bad", "bad", 1, 0.8)),
        ("recall(good:decline)<=5%", ("recall", "good", "decline", -1, 0.05)),
        ("precision(<=50K:'a: b (c)')>=98%", ("precision", "<=50K", "a: b (c)", 1, 0.98)),
    ],
)
def test_a_requirement_is_read(text, parts):
    found = Requirement(text)
    assert (found.kind, found.label, found.action, found.sign, pytest.approx(found.level)) == parts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recal(bad)>=80%", "did you mean 'recall'"),
        ("share(approve)>=90", "from 0% to 100%"),
        ("share(approve)=90%", r"Write share\(approve\)>=90%"),
        ("recall(a:b:c)>=80%", "quotes around a name"),
        ("share(a)>=90%,recall(b)>=80%", "each as its own value"),
        (0.9, "is a text"),
    ],
)
def test_a_requirement_that_cannot_be_read_is_refused_with_the_cause(text, message):
    with pytest.raises(MisclassError, match=message):
        Requirement(text)


@fuzz(150)
@given(typed_from(["share(", "recall(", "precision(", "a", ":", "'", '"', ")>=", ")<=", "50%", "nan", "1e9", " "]))
def test_any_text_is_read_as_a_share_or_refused(text):
    with suppress(MisclassError):
        assert 0 <= Requirement(text).level <= 1
