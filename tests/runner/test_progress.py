from types import SimpleNamespace

from misclass.runner import progress
from misclass.runner.progress import progress_bar


def test_without_a_terminal_a_line_now_and_then_gives_the_time_left_by_the_units_sizes(monkeypatch):
    lines = []
    clock = iter([100, 160, 161, 180, 181])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(progress.log, "info", lambda text, *values: lines.append(text % values))

    with progress_bar({"a": 6, "b": 1, "c": 1, "d": 2}, total=6) as advance:
        for name in "abcd":
            advance(name)

    assert lines == [
        "2 of 6 units are done already.",
        "3/6 units, 0:01:00 spent, about 0:00:40 left",
        "5/6 units, 0:01:20 spent, about 0:00:20 left",
        "6/6 units, 0:01:21 spent, about 0:00:00 left",
    ]
