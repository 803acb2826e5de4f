from datetime import timedelta
from types import SimpleNamespace

import pytest

from misclass.runner import progress
from misclass.runner.progress import Load, order_units, progress_bar


@pytest.fixture
def lines(monkeypatch):
    lines = []
    monkeypatch.setattr(progress.log, "info", lambda text, *values: lines.append(text % values))
    return lines


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def test_without_a_terminal_a_line_now_and_then_gives_the_time_left_by_the_units_sizes(lines, clock):
    loads = {name: Load(size, kind=name) for name, size in {"a": 6, "b": 1, "c": 1, "d": 2}.items()}
    with progress_bar(loads, total=6) as tally:
        for name, seconds in zip("abcd", (60, 1, 19, 1), strict=True):
            clock.now += seconds
            tally.advance({name: seconds})

    assert lines == [
        "2 of 6 units are done already.",
        "3/6 units, 0:01:00 spent, about 0:00:40 left",
        "5/6 units, 0:01:20 spent, about 0:00:20 left",
        "6/6 units, 0:01:21 spent, about 0:00:00 left",
    ]


def test_after_one_unit_of_each_kind_comes_the_smaller_half_and_in_each_part_the_largest_first():
    loads = {f"size {size}": Load(size, "one kind") for size in range(1, 7)}
    assert [loads[name].size for name in order_units(loads)] == [6, 3, 2, 1, 5, 4]


@pytest.mark.parametrize("workers", [1, 2])
def test_the_time_left_is_right_after_one_unit_of_each_kind_although_the_sizes_mislead(lines, clock, workers):
    sizes = {"wide": 50, "small": 1, "long": 10}
    seconds = {"wide": 40, "small": 100, "long": 60}
    loads = {f"{kind} {repeat}": Load(size, kind) for kind, size in sizes.items() for repeat in range(5)}
    order = order_units(loads)
    assert order[:3] == ["wide 0", "long 0", "small 0"]

    truly_left = []
    end = clock.now + 5 * sum(seconds.values()) / workers
    with progress_bar(loads, total=len(loads)) as tally:
        for name in order:
            clock.now += seconds[loads[name].kind] / workers
            tally.advance({name: seconds[loads[name].kind]})
            truly_left.append(f"{timedelta(seconds=end - clock.now)} left")

    assert [line.partition("about ")[2] for line in lines[2:]] == truly_left[2:]


def test_units_that_are_reported_together_give_one_line_and_count_once(lines, clock):
    with progress_bar({name: Load(1, "one kind") for name in "abcd"}, total=4) as tally:
        clock.now += 60
        tally.advance({"a": 20, "b": 20, "c": 20})
        clock.now += 20
        tally.advance({"a": 20, "b": 20, "c": 20})
    assert lines == ["3/4 units, 0:01:00 spent, about 0:00:20 left"]


def test_under_a_time_limit_the_time_left_is_only_the_most(lines, clock):
    with progress_bar({name: Load(1, "one kind") for name in "ab"}, total=2, has_time_limit=True) as tally:
        clock.now += 20
        tally.advance({"a": 20})
    assert lines == ["1/2 units, 0:00:20 spent, about 0:00:20 left, or less by the time limit"]


def test_units_that_are_no_longer_needed_leave_the_count_and_the_time_left(lines, clock):
    with progress_bar({name: Load(1, "one kind") for name in "abc"}, total=3) as tally:
        clock.now += 5
        tally.advance({"a": 5})
        tally.replan({})
    assert lines == ["The results so far spare 2 of the 3 units.", "1/1 units, 0:00:05 spent, about 0:00:00 left"]
