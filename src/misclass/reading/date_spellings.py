"""The ways in which people, spreadsheets, databases and statistics packages write a date."""

import re
from datetime import date
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

_LONGEST_DATE = 100  # characters
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), start=1) for spelling in (name, name[:3])
} | {"sept": 9}
# Hours east of UTC. Where an abbreviation has several meanings, this is the North American or the European one.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9}


class Style(IntEnum):
    """What a date's spelling leaves open."""

    PLAIN = 0  # nothing, except perhaps the century
    SLASHES = 1  # 01/02/2024: the order
    DASHES = 2  # 01-02-24: the order, and whether it is a code
    DOTS = 3  # 01.02.24: whether it is a code
    SHORT_DOTS = 4  # 1.2.24: likewise, and it may well be a version


class WrittenDate(NamedTuple):
    """The numbers in a date. Unless the style is plain, `day`, `month` and `year` are in the order of writing."""

    day: int
    month: int
    year: int
    has_century: bool = True
    style: Style = Style.PLAIN
    microseconds: int = 0  # from midnight in UTC, so perhaps negative


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.ASCII)


# All patterns are for text in lower case, with single spaces.
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun) (?:day)? \.? ,? [ ]"
_DAY = r"(?P<day>\d\d?) (?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>\d\d?)"
_NAME = rf"(?P<month>{'|'.join(_MONTHS)}) \.?"
_YEAR = r"'? (?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>\d{4})"
_GAP = r"[-/ ]"

_NUMBERS_WITH_YEAR_LAST = _compiled(
    r"(?P<day>\d\d?) (?P<separator>[-/.]) [ ]? (?P<month>\d\d?) [-/.] [ ]? (?P<year>\d{4}|\d\d)"
)
_DAYS = [
    _compiled(rf"{_FULL_YEAR} [-/.] [ ]? {_MONTH} [-/.] [ ]? (?P<day>\d\d?) \.?"),  # 2024-01-31, 2024. 1. 31.
    _compiled(rf"{_DAY} {_GAP}? (?:of[ ])? {_NAME} ,? {_GAP}? {_YEAR}"),  # 31 Jan 2024; Stata's and SAS's 31jan2024
    _compiled(rf"{_NAME} {_GAP} {_DAY} (?:,?{_GAP}|,) {_YEAR}"),  # January 31st, 2024
    _compiled(rf"{_FULL_YEAR} {_GAP}? {_NAME} {_GAP}? {_DAY}"),  # 2024-Jan-31
    _compiled(rf"{_FULL_YEAR} (?P<month>\d\d) (?P<day>\d\d)"),  # 20240131
    _compiled(rf"{_FULL_YEAR} 年 {_MONTH} 月 (?P<day>\d\d?) 日"),
]
# Each of these stands for its first day.
_PERIODS = [
    _compiled(rf"{_NAME} ,? {_GAP}? {_YEAR}"),  # Jan-2024, Jan-24; SAS's JAN2024
    _compiled(rf"{_FULL_YEAR} {_GAP}? {_NAME}"),  # 2024 Jan
    _compiled(rf"{_FULL_YEAR} [-/] (?P<month>\d\d)"),  # 2024-01
    _compiled(rf"{_FULL_YEAR} -? m {_MONTH}"),  # Stata's 2024m1
    _compiled(rf"{_MONTH} [-/] {_FULL_YEAR}"),  # 01/2024
    _compiled(rf"{_FULL_YEAR} {_GAP}? q (?P<quarter>[1-4])"),  # 2024Q1
    _compiled(rf"q (?P<quarter>[1-4]) {_GAP} {_FULL_YEAR}"),  # Q1 2024
    _compiled(rf"(?P<quarter>[1-4]) [ ]? q [ ]? {_FULL_YEAR}"),  # SPSS's 1 Q 2024
]
_WEEK = _compiled(rf"{_FULL_YEAR} -? w (?P<week>\d\d?) (?:-(?P<weekday>[1-7]))?")  # 2024-W05-3

_LEADING_WEEKDAY = _compiled(rf"^{_WEEKDAY}")
_YEAR_AFTER_TIME = _compiled(r"^([a-z]+[ ]\d\d?) ([ ]\d\d:\d\d:\d\d (?:[ ][-+a-z0-9]+)?) ([ ]\d{4})$")  # C and Java
_COMPACT_TIME = _compiled(r"^(\d{8}) [t ]? (\d\d) (\d\d) (\d\d) (z|[-+]\d{4})?$")  # 20240131T093015Z
_TIME = _compiled(
    rf"""
    (?: ,?[ ](?:at[ ]|t)? | t | : | -(?=\d\d\.\d\d\.\d\d) )  # SAS puts a colon first, and Db2 a dash
    (?P<hour>\d\d?) [:.] (?P<minute>[0-5]\d)                 # Oracle and Db2 write dots
    (?: [:.] (?P<second>[0-5]\d) (?: [.,:] (?P<fraction>\d+) )? )?
    (?: [ ]? (?P<half>[ap]) \.? m \.? )?
    (?: [ ]? (?P<zone>{"|".join(_ZONES)}) )?
    (?: [ ]? (?P<sign>[-+]) (?P<zone_hours>[01]?\d|2[0-3]) :? (?P<zone_minutes>[0-5]\d)? )?
    (?: [ ]? [(\[] [-+_/a-z ]+ [)\]] | [ ]utc )?             # the zone once more, by name
    $
    """
)


def written_date(text: str) -> WrittenDate | None:
    """Take the numbers out of a date, without asking whether there is such a day. None if it is not spelled like one.

    Examples
    --------
    >>> written_date("31JAN2024:00:00:01")[:3]
    (31, 1, 2024)
    """
    if len(text) > _LONGEST_DATE:
        return None
    text = _LEADING_WEEKDAY.sub("", " ".join(text.lower().split()))
    return _day_and_time(text) or _day(text) or _period(text) or _day_and_time(_in_usual_order(text))


def _in_usual_order(text: str) -> str:
    text = _YEAR_AFTER_TIME.sub(r"\1\3\2", text)
    return _COMPACT_TIME.sub(r"\1 \2:\3:\4\5", text)


def _day_and_time(text: str) -> WrittenDate | None:
    time = _TIME.search(text)
    if time is None:
        return None
    day = _day(text[: time.start()])
    microseconds = _microseconds(time)
    if day is None or microseconds is None:
        return None
    return day._replace(microseconds=microseconds)


@lru_cache(maxsize=10_000)  # a column's times are many, but its days are few
def _day(text: str) -> WrittenDate | None:
    if match := _NUMBERS_WITH_YEAR_LAST.fullmatch(text):
        return _numbers_in(match)._replace(style=_style_of(match))
    return _first_match(_DAYS, text)


def _period(text: str) -> WrittenDate | None:
    match = _WEEK.fullmatch(text)
    if match is None:
        return _first_match(_PERIODS, text)
    try:
        day = date.fromisocalendar(int(match["year"]), int(match["week"]), int(match["weekday"] or 1))
    except ValueError:
        return None
    return WrittenDate(day.day, day.month, day.year)


def _first_match(patterns: list[re.Pattern[str]], text: str) -> WrittenDate | None:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            return _numbers_in(match)
    return None


def _numbers_in(match: re.Match[str]) -> WrittenDate:
    parts = match.groupdict()
    if "quarter" in parts:
        return WrittenDate(1, 3 * int(parts["quarter"]) - 2, int(parts["year"]))
    month = _MONTHS.get(parts["month"]) or int(parts["month"])
    return WrittenDate(int(parts.get("day", 1)), month, int(parts["year"]), has_century=len(parts["year"]) == 4)


def _style_of(match: re.Match[str]) -> Style:
    if match["separator"] == "/":
        return Style.SLASHES
    if match["separator"] == "-":
        return Style.DASHES
    is_padded = len(match["day"]) == len(match["month"]) == 2
    return Style.DOTS if is_padded else Style.SHORT_DOTS


def _microseconds(time: re.Match[str]) -> int | None:
    """Count from midnight in UTC. None if no clock shows that hour."""
    hour = int(time["hour"])
    if hour > 24 or (hour > 12 and time["half"] == "a"):
        return None
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)

    if time["sign"]:
        minutes_ahead = 60 * int(time["zone_hours"]) + int(time["zone_minutes"] or 0)
        minutes_ahead *= -1 if time["sign"] == "-" else 1
    else:
        minutes_ahead = 60 * _ZONES.get(time["zone"], 0)

    minutes = 60 * hour + int(time["minute"]) - minutes_ahead
    seconds = 60 * minutes + int(time["second"] or 0)
    fraction = (time["fraction"] or "")[:6].ljust(6, "0")
    return 1_000_000 * seconds + int(fraction)
