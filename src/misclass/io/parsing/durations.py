"""Durations and times of day that have several numbers: `1:30:00`, `2h 5m`, `PT90M`, `1:45 PM`.

They are counted in days, as pandas' durations are and as a spreadsheet keeps them. A time of day is the time since
midnight. A duration with one number, such as `36 months`, is a number with a unit.
"""

import math
import re

from misclass.io.parsing.units import DAYS, DURATION, HOURS_AND_MINUTES, conversion_factor, name_unit

# For Arrow's RE2, to pick the texts that are worth a closer look.
MAY_BE_DURATION = r"(?i)^[-+]?(?:[0-9. ]+:[0-9]|P[T0-9]|[0-9.,]+ ?(?:[ap]\.?m|[a-z]+\.?,? ?(?:and )?\+?[0-9]))"

_LONGEST_DURATION = 80  # characters
_NUMBER = r"\d+(?:[.,]\d+)?"
_CLOCK = re.compile(
    r"""
    (?:
        (?P<days> -\d+(?=[ ]day) | \d+ )                # only in Python's form is the sign that of the days alone
        (?: [ ]days?,?[ ]\+? | [ .:] (?=\d\d:\d\d:\d\d) )  # Python's, or SPSS's and .NET's
    )?
    (?P<hours>\d+) : (?P<minutes>[0-5]\d) (?: : (?P<seconds>[0-5]\d) )? (?P<fraction>[.,]\d+)?
    (?: z | [-+]\d\d (?::?\d\d)? | [ ]?(?:h|hrs|uhr) )?
    """,
    re.VERBOSE,
)
_TWELVE_HOURS = re.compile(r"(0?\d|1[0-2])(?:[:.]([0-5]\d))?(?::([0-5]\d))? ?([ap])\.?m\.?")
_ISO_8601 = re.compile(rf"p((?:{_NUMBER}[ymwd])*)(?:t((?:{_NUMBER}[hms])+))?")
_PART = re.compile(rf"({_NUMBER}) ?([a-z]+)\.?,? ?(?:and )?")
_MINUTES_AFTER_HOURS = re.compile(r"(?<=\dh)([0-5]\d)$")  # 1h30


def parse_duration(text: str) -> tuple[float, str]:
    """Give a text's length in days, or NaN, and the unit that tells how it was written.

    Examples
    --------
    >>> [parse_duration(text)[0] for text in ["36:00:00", "1d 12h", "PT36H", "6 PM"]]
    [1.5, 1.5, 1.5, 0.75]
    """
    text = text.lower() if len(text) <= _LONGEST_DURATION else ""
    if clock := _CLOCK.fullmatch(text):
        return _clock_days(clock)
    if text.startswith("-") and not text.startswith("--"):
        days, unit = parse_duration(text[1:])
        return -days, unit

    if match := _TWELVE_HOURS.fullmatch(text):
        hours = int(match[1]) % 12 + (12 if match[4] == "p" else 0)
        return (3600 * hours + 60 * int(match[2] or 0) + int(match[3] or 0)) / 86_400, DURATION
    if match := _ISO_8601.fullmatch(text):
        text = match[1].replace("m", "mo") + (match[2] or "")
        text = re.sub(r"m(?!o)", "min", text)
    return _sum_of_parts(_MINUTES_AFTER_HOURS.sub(r"\1m", text)), DURATION


def _clock_days(clock: re.Match[str]) -> tuple[float, str]:
    fraction = float((clock["fraction"] or "0").replace(",", "."))
    if clock["seconds"] is None and clock["fraction"]:  # a stopwatch's 12:34.5
        return (60 * float(clock["hours"]) + int(clock["minutes"]) + fraction) / 86_400, DURATION

    seconds = 3600 * float(clock["hours"]) + 60 * int(clock["minutes"]) + int(clock["seconds"] or 0) + fraction
    is_short = clock["seconds"] is None and clock["days"] is None
    return float(clock["days"] or 0) + seconds / 86_400, HOURS_AND_MINUTES if is_short else DURATION


def _sum_of_parts(text: str) -> float:
    if not text or _PART.sub("", text):
        return math.nan
    parts = [(float(number.replace(",", ".")), name_unit(word)) for number, word in _PART.findall(text)]
    if {"year", "m"} <= {unit for _, unit in parts} <= {"year", "m", "week", DAYS}:  # 1y 6m
        parts = [(number, "month" if unit == "m" else unit) for number, unit in parts]
    return sum(number * conversion_factor(unit, DAYS) for number, unit in parts)
