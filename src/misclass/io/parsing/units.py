"""What stands before and after a number: its sign, a multiple such as `k`, and a currency or another unit.

Each unit has one name here, however it is spelled: `€` and `euros` are `EUR`. A word that is not listed is a unit too,
but an unknown one, since it may as well be a part of a code such as `12B`.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

PERCENT = "%"
DAYS = "d"
CODE_MARK = "…"  # ends the name of unknown letters before a number, so that the h in h5 is not taken for hours
# The units of texts that have several numbers, whose values are in days. See `durations`.
DURATION = "duration"
HOURS_AND_MINUTES = "h:mm"
MINUTES_AND_SECONDS = "mm:ss"  # of a column in which such texts are not hours and minutes

_ISO_4217 = """
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTC BTN BWP BYN BZD CAD CDF CHF CLP
CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD GBP GEL GHS GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR
IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR
MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SLE
SOS SRD SSP SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW
"""
_CURRENCY_SPELLINGS = {
    "USD": "$ US$ usd dollar dollars",
    "EUR": "€ eur euro euros Euro",
    "GBP": "£ Ł gbp",  # the second is the first, in a Western file that was taken for Central European
    "JPY": "円",
    "CNY": "元 RMB CN¥",
    "INR": "₹ Rs",
    "AUD": "A$ AU$",
    "CAD": "C$ CA$",
    "BRL": "R$",
    "HKD": "HK$",
    "KRW": "₩ 원",
    "RUB": "₽ руб",
    "TRY": "₺ TL",
    "PLN": "zł",
    "CZK": "Kč",
    "HUF": "Ft",
    "IDR": "Rp",
    "CHF": "Fr",
    "kr": "kr Kr",
}
SHARED_SIGNS = {"kr": ("SEK", "NOK", "DKK", "ISK"), "¥": ("JPY", "CNY")}
_CURRENCIES = {code: code for code in _ISO_4217.split()}
_CURRENCIES |= {spelling: name for name, spellings in _CURRENCY_SPELLINGS.items() for spelling in spellings.split()}
_CURRENCY_SIGNS = "$¢£¤¥฿" + "".join(map(chr, range(0x20A0, 0x20C1)))  # the last are Unicode's block of them
_SIGNED_CURRENCY = f"[A-Z]{{0,3}}[{_CURRENCY_SIGNS}]"
_LOCAL_CURRENCIES = "|".join(re.escape(word) for words in _CURRENCY_SPELLINGS.values() for word in words.split())
# For Arrow's RE2, which compiles a pattern at every call and would be slow with all the codes.
MAY_BE_CURRENCY = f"(?:{_SIGNED_CURRENCY}|[A-Z]{{3}}|{_LOCAL_CURRENCIES})"

# For each dimension, each unit's spellings in the singular, with its name first, and its size.
_MEASURES = {
    "time": {
        "ms msec millisecond": 1 / 86_400_000,
        "s sec second": 1 / 86_400,
        "min minute": 1 / 1440,
        "h hr hour": 1 / 24,
        "d day": 1,
        "week w wk": 7,
        "month mo mon mth": 365.25 / 12,
        "year y yr": 365.25,
    },
    "length": {"mm": 0.001, "cm": 0.01, "m metre meter": 1, "km": 1000}
    | {"in inch inches": 0.0254, "ft foot feet": 0.3048, "mi mile": 1609.344},
    "mass": {"mg": 0.001, "g gram": 1, "kg kilo": 1000, "t tonne": 1e6, "oz": 28.349523125, "lb": 453.59237},
    "volume": {"ml": 0.001, "cl": 0.01, "l litre liter": 1},
}
_MEASURE_NAMES = {word: words.split()[0] for units in _MEASURES.values() for words in units for word in words.split()}
_SIZES = {words.split()[0]: (kind, size) for kind, units in _MEASURES.items() for words, size in units.items()}
_SIZES |= dict.fromkeys([DURATION, HOURS_AND_MINUTES, MINUTES_AND_SECONDS], ("time", 1))

_MULTIPLES = {"k": 1e3, "K": 1e3, "thousand": 1e3, "万": 1e4, "M": 1e6, "mn": 1e6, "Mio": 1e6, "million": 1e6}
_MULTIPLES |= {"bn": 1e9, "billion": 1e9}
_MULTIPLES_OF_MONEY = _MULTIPLES | {"m": 1e6, "B": 1e9}  # elsewhere these are metres and bytes

_BEFORE = re.compile(rf"([-+(]?) ?(%|(?:[^\W\d_][./]{{0,2}}){{0,4}} ?[{_CURRENCY_SIGNS}]?) ?([-+(]?) ?")
_AFTER = re.compile(rf"([-)]?) ?((?:[^\W\d_]|[{_CURRENCY_SIGNS}%‰°/])[^-+()*^,:;=<>]*?)? ?(\)?)")
_LONGEST_AFFIX = 30  # characters
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}  # an accountant's (12) is -12


class Affix(NamedTuple):
    """The meaning of the text around a number. The factor is NaN if that text makes it no number."""

    factor: float
    unit: str = ""


@lru_cache(maxsize=10_000)
def parse_affix(before: str, after: str) -> Affix:
    """Interpret the text before and after a number's digits.

    Examples
    --------
    >>> parse_affix("($", "k)"), parse_affix("", " Months")
    (Affix(factor=-1000.0, unit='USD'), Affix(factor=1, unit='month'))
    """
    if len(before) + len(after) > _LONGEST_AFFIX or any(sign in after for sign in "¼½¾"):
        return Affix(math.nan)
    start, end = _BEFORE.fullmatch(" ".join(before.split())), _AFTER.fullmatch(" ".join(after.split()))
    sign = start and end and _SIGNS.get(start[1] + start[3] + end[1] + end[3])
    if not (start and end and sign):
        return Affix(math.nan)

    prefix = start[2].replace(" ", "").removesuffix(".")
    words = [word.removesuffix(".") for word in (end[2] or "").split()]
    multiples = _MULTIPLES_OF_MONEY if any(map(is_currency, [prefix, *words[1:]])) else _MULTIPLES
    factor = sign * multiples[words.pop(0)] if words and words[0] in multiples else sign
    suffix = " ".join(words)

    if {prefix, suffix} == {"", PERCENT}:
        return Affix(factor, PERCENT)
    if is_currency(suffix) and (not prefix or is_currency(prefix)):  # $5 CAD
        return Affix(factor, _CURRENCIES.get(suffix, suffix))
    if prefix and not is_currency(prefix):
        prefix += CODE_MARK
    return Affix(factor, f"{_CURRENCIES.get(prefix, prefix)} {name_unit(suffix)}".strip())


def name_unit(spelling: str) -> str:
    """Give the one name of a unit that follows a number."""
    word = spelling.casefold()
    singular = word.removesuffix("s") if len(word) > 2 else word
    return _MEASURE_NAMES.get(word) or _MEASURE_NAMES.get(singular) or singular


def is_currency(unit: str) -> bool:
    """Tell whether a name or a spelling is that of a currency."""
    return unit in _CURRENCIES or re.fullmatch(_SIGNED_CURRENCY, unit) is not None


def is_known(unit: str) -> bool:
    """Tell whether a name is surely that of a unit."""
    return unit == PERCENT or unit in _SIZES or is_currency(unit)


def is_time(unit: str) -> bool:
    """Tell whether a unit measures time."""
    return unit in _SIZES and _SIZES[unit][0] == "time"


def is_long_time(unit: str) -> bool:
    """Tell whether a unit measures time, and is longer than a day. Beside such a unit, m is not for minutes."""
    return is_time(unit) and _SIZES[unit][1] > 1


def conversion_factor(unit: str, column_unit: str) -> float:
    """Give what turns a number in one unit into the unit of its column; NaN if nothing does.

    A bare number is in its column's unit. A column without a unit takes any currency.
    """
    if unit == HOURS_AND_MINUTES and column_unit == MINUTES_AND_SECONDS:
        return 1 / 60
    if unit in ("", PERCENT, column_unit) or (not column_unit and is_currency(unit)):
        return 1
    if unit in SHARED_SIGNS.get(column_unit, ()) or column_unit in SHARED_SIGNS.get(unit, ()):
        return 1
    if unit == "m" and is_time(column_unit):
        unit = "month" if is_long_time(column_unit) else "min"
    if unit in _SIZES and column_unit in _SIZES and _SIZES[unit][0] == _SIZES[column_unit][0]:
        return _SIZES[unit][1] / _SIZES[column_unit][1]
    return math.nan
