import re

import pandas as pd
import pytest

from misclass import Limit, MisclassError


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("review=3%", Limit("review", share=0.03)),
        (" manual review = 2,5 % ", Limit("manual review", share=0.025)),
        ("review=1.125%", Limit("review", share=0.01125)),
        ("review=200", Limit("review", count=200)),
        ("review=0", Limit("review", count=0)),
        ("review=1,200 / 50,000", Limit("review", count=1200, per=50_000)),
        ("offer=10000:25 + 0.1 * value", Limit("offer", budget=10_000, spend="25 + 0.1 * value")),
        ("offer=€99.5/5000:value / 10", Limit("offer", budget=99.5, spend="value / 10", per=5000)),
        ("offer=1.2340:`a=b` / [c:d]", Limit("offer", budget=1.234, spend="`a=b` / [c:d]")),
        ("offer=9:=2 * value", Limit("offer", budget=9, spend="=2 * value")),
        ("<=50K=30%", Limit("<=50K", share=0.3)),
        ("<=50: low=30%", Limit("<=50: low", share=0.3)),
        ("a/b: c=20/100:value", Limit("a/b: c", budget=20, spend="value", per=100)),
        ('"a=1, b" = 3', Limit("a=1, b", count=3)),
    ],
)
def test_a_limit_is_read_as_people_type_it_and_written_back(text, limit):
    assert Limit.parse(text) == limit == Limit.parse(str(limit))


@pytest.mark.parametrize(
    ("limit", "n_rows", "capacity"),
    [
        (Limit("a", share=0.29), 100, 29),
        (Limit("a", share=0.03), 99, 2),
        (Limit("a", count=200), 10, 200),
        (Limit("a", count=200, per=5000), 1249, 49),
        (Limit("a", budget=100, spend=1, per=1000), 15, 1.5),
    ],
)
def test_a_batch_gets_its_part_of_the_room_in_whole_rows(limit, n_rows, capacity):
    assert limit.capacity(n_rows) == pytest.approx(capacity)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Limit.parse("review"), "Write review=3%"),
        (lambda: Limit.parse("review=many"), "Cannot read the limit"),
        (lambda: Limit.parse("review=200/week"), "Cannot read the limit"),
        (lambda: Limit.parse("review=0.03"), "For a share, write it as in 3%"),
        (lambda: Limit.parse("offer=10.000:25"), "decimal mark or stand between thousands"),
        (lambda: Limit.parse("review=200/5.000"), "decimal mark or stand between thousands"),
        (lambda: Limit.parse("review=3%,decline=5%"), "several limits"),
        (lambda: Limit.parse("review=130%"), "from 0 to 1"),
        (lambda: Limit.parse("review=-2"), "at least 0"),
        (lambda: Limit.parse("review=3%/100"), "Leave out per"),
        (lambda: Limit.parse("offer=100:25 +"), "Cannot read"),
        (lambda: Limit("review"), "exactly one of"),
        (lambda: Limit("review", share=0.1, count=3), "exactly one of"),
        (lambda: Limit("offer", budget=10), "a budget and a spend"),
        (lambda: Limit("offer", budget=10, spend=-1), "its spend"),
        (lambda: Limit("offer", budget=10, spend="v").use(pd.DataFrame({"v": [1, -1, -2]})), "negative in 2 rows"),
        (lambda: Limit("offer", budget=10, spend="v").use(pd.DataFrame({"v": [1, None]})), "not a number in 1 row"),
        (lambda: Limit("offer", budget=10, spend="valeu").use(pd.DataFrame({"value": [1]})), "did you mean 'value'"),
    ],
)
def test_a_bad_limit_names_its_cause(attempt, message):
    with pytest.raises(MisclassError, match=message):
        attempt()


@pytest.mark.parametrize("spend", ["25", "25 + 0.1 * value"])
@pytest.mark.parametrize("per", ["/5000", " / 5,000"])
def test_a_number_of_rows_after_the_spend_is_refused_with_the_right_form(spend, per):
    with pytest.raises(MisclassError, match=re.escape(f"offer=10000{per.replace(' ', '')}:{spend}.")):
        Limit.parse(f"offer=10000:{spend}{per}")


@pytest.mark.parametrize("text", ["offer=9:(value / 5000)", "offer=9/10:value / 5000", "offer=9:value / 50 / 100"])
def test_a_spend_can_still_be_divided(text):
    assert Limit.parse(text).use(pd.DataFrame({"value": [10_000]})) == 2


def test_a_divided_spend_is_written_so_that_it_reads_back():
    assert str(Limit("offer", budget=9, spend="value / 5000")) == "offer=9:(value / 5000)"
