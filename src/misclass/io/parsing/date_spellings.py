"""The ways in which people, spreadsheets, databases and statistics packages write a date."""

import re
from datetime import date
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

NO_ZONE = 9999  # in place of an offset from UTC

_LONGEST_DATE = 100  # characters
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), start=1) for spelling in (name, name[:3])
} | {"sept": 9}
# Hours east of UTC. Where an abbreviation has several meanings, this is the North American or the European one.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9}


class DateStyle(IntEnum):
    """What a date's spelling leaves open."""

    PLAIN = 0  # nothing, except perhaps the century
    SLASHES = 1  # 01/02/2024: the order
    DASHES = 2  # 01-02-24: the order, and whether it is a code
    DOTS = 3  # 01.02.24: whether it is a code
    SHORT_DOTS = 4  # 1.2.24: likewise, and it may well be a version


class DateParts(NamedTuple):
    """The numbers in a date. Unless the style is plain, `day`, `month` and `year` are in the order of writing."""

    day: int
    month: int
    year: int
    has_century: bool = True
    style: DateStyle = DateStyle.PLAIN
    microseconds: int = 0  # from midnight in UTC, so perhaps negative
    utc_offset: int = NO_ZONE  # in minutes


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.ASCII)


# All patterns are for text in lower case, with single spaces.
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun) (?:day)? \.? ,? [ ]"
_DAY = r"(?P<day>\d\d?) (?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>\d\d?)"
_NAME = rf"(?P<month>{'|'.join(_MONTHS)}) \.?"
_YEAR = r"'? (?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>\d{4})"
_GAP = r"[-/ ]"
_WEEK = r"(?:w|wk|week|[ck]w) [ ]? (?P<week>\d\d?)"

_NUMBERS_WITH_YEAR_LAST = _compile(
    r"(?P<day>\d\d?) (?P<separator>[-/.]) [ ]? (?P<month>\d\d?) [-/.] [ ]? (?P<year>\d{4}|\d\d)"
)
_DAYS = [
    _compile(rf"{_FULL_YEAR} [-/.] [ ]? {_MONTH} [-/.] [ ]? (?P<day>\d\d?) \.?"),  # 2024-01-31, 2024. 1. 31.
    _compile(rf"{_DAY} {_GAP}? (?:of[ ])? {_NAME} ,? {_GAP}? {_YEAR}"),  # 31 Jan 2024; Stata's and SAS's 31jan2024
    _compile(rf"{_NAME} {_GAP} {_DAY} (?:,?{_GAP}|,) {_YEAR}"),  # January 31st, 2024
    _compile(rf"{_FULL_YEAR} {_GAP}? {_NAME} {_GAP}? {_DAY}"),  # 2024-Jan-31
    _compile(rf"{_FULL_YEAR} (?P<month>\d\d) (?P<day>\d\d)"),  # 20240131
    _compile(rf"{_FULL_YEAR} 年 {_MONTH} 月 (?P<day>\d\d?) 日"),
]
# Each of these stands for its first day.
_PERIODS = [
    _compile(rf"{_NAME} ,? {_GAP}? {_YEAR}"),  # Jan-2024, Jan-24; SAS's JAN2024
    _compile(rf"{_FULL_YEAR} {_GAP}? {_NAME}"),  # 2024 Jan
    _compile(rf"{_FULL_YEAR} [-/] (?P<month>\d\d)"),  # 2024-01
    _compile(rf"{_FULL_YEAR} -? m {_MONTH}"),  # Stata's 2024m1
    _compile(rf"{_MONTH} [-/] {_FULL_YEAR}"),  # 01/2024
    _compile(rf"{_FULL_YEAR} {_GAP}? q (?P<quarter>[1-4])"),  # 2024Q1
    _compile(rf"q (?P<quarter>[1-4]) {_GAP} (?:fy)? {_YEAR}"),  # Q1 2024, Q1-24
    _compile(rf"(?P<quarter>[1-4]) [ ]? q [ ]? {_YEAR}"),  # SPSS's 1 Q 2024; 1Q24
    _compile(rf"{_FULL_YEAR} {_GAP}? h (?P<half>[12])"),  # 2024H1
    _compile(rf"h (?P<half>[12]) {_GAP} {_FULL_YEAR}"),  # H1 2024
    _compile(rf"{_FULL_YEAR} 年 {_MONTH} 月"),
    _compile(rf"{_FULL_YEAR} - {_MONTH} - (?P<day>\d\d) / \d{{4}}-\d\d-\d\d"),  # pandas' week, 2024-01-29/2024-02-04
]
_WEEKS = [
    _compile(rf"{_FULL_YEAR} {_GAP}? {_WEEK} (?:-(?P<weekday>[1-7]))?"),  # 2024-W05-3
    _compile(rf"{_WEEK} ,? {_GAP} {_FULL_YEAR}"),  # Week 5, 2024
    _compile(rf"(?P<week>\d\d?) [ ]wk[ ] {_FULL_YEAR}"),  # SPSS's 5 WK 2024
]

_LEADING_WEEKDAY = _compile(rf"^{_WEEKDAY}")
_YEAR_AFTER_TIME = _compile(r"^([a-z]+[ ]\d\d?) ([ ]\d\d:\d\d:\d\d (?:[ ][-+a-z0-9]+)?) ([ ]\d{4})$")  # C and Java
_COMPACT_TIME = _compile(r"^(\d{8}) [t ]? (\d\d) (\d\d) (\d\d) (z|[-+]\d{4})?$")  # 20240131T093015Z
_TIME = _compile(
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


def split_date(text: str) -> DateParts | None:
    """Take the numbers out of a date, without asking whether there is such a day. None if it is not spelled like one.

    Examples
    --------
    >>> split_date("31JAN2024:00:00:01")[:3]
    (31, 1, 2024)
    """
    if len(text) > _LONGEST_DATE:
        return None
    text = _LEADING_WEEKDAY.sub("", " ".join(text.lower().split()))
    return _day_and_time(text) or _day(text) or _period(text) or _day_and_time(_in_usual_order(text))


def _in_usual_order(text: str) -> str:
    text = _YEAR_AFTER_TIME.sub(r"\1\3\2", text)
    return _COMPACT_TIME.sub(r"\1 \2:\3:\4\5", text)


def _day_and_time(text: str) -> DateParts | None:
    time = _TIME.search(text)
    if time is None:
        return None
    day = _day(text[: time.start()])
    utc_offset = _utc_offset(time)
    microseconds = _microseconds(time, 0 if utc_offset == NO_ZONE else utc_offset)
    if day is None or microseconds is None:
        return None
    return day._replace(microseconds=microseconds, utc_offset=utc_offset)


@lru_cache(maxsize=10_000)  # a column's times are many, but its days are few
def _day(text: str) -> DateParts | None:
    if match := _NUMBERS_WITH_YEAR_LAST.fullmatch(text):
        return _numbers_in(match)._replace(style=_style_of(match))
    return _first_match(_DAYS, text)


def _period(text: str) -> DateParts | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _WEEKS)), None)
    if match is None:
        return _first_match(_PERIODS, text)
    try:
        day = date.fromisocalendar(int(match["year"]), int(match["week"]), int(match.groupdict().get("weekday") or 1))
    except ValueError:
        return None
    return DateParts(day.day, day.month, day.year)


def _first_match(patterns: list[re.Pattern[str]], text: str) -> DateParts | None:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            return _numbers_in(match)
    return None


def _numbers_in(match: re.Match[str]) -> DateParts:
    parts = match.groupdict()
    if "quarter" in parts:
        month = 3 * int(parts["quarter"]) - 2
    elif "half" in parts:
        month = 6 * int(parts["half"]) - 5
    else:
        month = _MONTHS.get(parts["month"]) or int(parts["month"])
    return DateParts(int(parts.get("day", 1)), month, int(parts["year"]), has_century=len(parts["year"]) == 4)


def _style_of(match: re.Match[str]) -> DateStyle:
    if match["separator"] == "/":
        return DateStyle.SLASHES
    if match["separator"] == "-":
        return DateStyle.DASHES
    is_padded = len(match["day"]) == len(match["month"]) == 2
    return DateStyle.DOTS if is_padded else DateStyle.SHORT_DOTS


def _utc_offset(time: re.Match[str]) -> int:
    if time["sign"]:
        minutes = 60 * int(time["zone_hours"]) + int(time["zone_minutes"] or 0)
        return -minutes if time["sign"] == "-" else minutes
    return 60 * _ZONES[time["zone"]] if time["zone"] else NO_ZONE


def _microseconds(time: re.Match[str], minutes_ahead: int) -> int | None:
    """Count from midnight in UTC. None if no clock shows that hour."""
    hour = int(time["hour"])
    if hour > 24 or (hour > 12 and time["half"] == "a"):
        return None
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)

    minutes = 60 * hour + int(time["minute"]) - minutes_ahead
    seconds = 60 * minutes + int(time["second"] or 0)
    fraction = (time["fraction"] or "")[:6].ljust(6, "0")
    return 1_000_000 * seconds + int(fraction)
