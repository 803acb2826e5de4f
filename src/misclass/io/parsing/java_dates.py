"""Dates in a format that is declared in the letters of Java's `SimpleDateFormat`, as ARFF does it."""

import re

import pandas as pd

_PIECE = re.compile(r"'(?P<quoted>(?:[^']|'')*+)'?|(?P<letters>([A-Za-z])\3*)|(?P<other>.)", re.DOTALL)
# A run of letters that is not listed means what its longest listed start does.
_DIRECTIVES = {
    "y": "%Y",
    "yy": "%y",
    "yyy": "%Y",
    "M": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "d": "%d",
    "D": "%j",
    "E": "%a",
    "EEEE": "%A",
    "a": "%p",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "SSS": "%f",
    "X": "%z",
    "Z": "%z",
    "z": "%Z",
}
_YEARS_AHEAD = 20  # Java puts a two-digit year at most this far in the future, and 80 years in the past


def parse_java_dates(texts: pd.Series, java_format: str, notes: list[str]) -> pd.Series | None:
    """Read a column of dates.

    Parameters
    ----------
    texts : Series of str
        The dates, under the column's name.
    java_format : str
        Such as ``yyyy-MM-dd'T'HH:mm``.
    notes : list of str
        Gains a sentence on the century, if that is assumed.

    Returns
    -------
    Series or None
        Times in UTC, missing where a text does not fit. None if the format has rare letters, or names no month of a
        year.
    """
    directives = _translate_format(java_format)
    if directives is None or not re.search("%[Yy]", directives) or not re.search("%[mbBj]", directives):
        return None
    if "%z" in directives:
        texts = texts.str.replace("(?:GMT|UTC)([-+])", r"\1", regex=True).str.replace("GMT|UTC", "Z", regex=True)
    try:
        # Java too reads as much of a text as the format describes.
        dates = pd.to_datetime(texts, format=directives, exact=False, errors="coerce", utc=True).dt.tz_localize(None)
    except (ValueError, re.error):  # such as a format that names the day twice
        return None
    if "%y" not in directives:
        return dates

    last_year = pd.Timestamp.now().year + _YEARS_AHEAD
    note = f"Two-digit years in column {texts.name!r} are read in the century from {last_year - 99} to {last_year}."
    if note not in notes:
        notes.append(note)
    return dates.mask(dates.dt.year > last_year, dates - pd.DateOffset(years=100))


def _translate_format(java_format: str) -> str | None:
    """Write a format for `strptime`."""
    pieces = []
    for piece in _PIECE.finditer(java_format):
        if piece["letters"]:
            starts = [letters for letters in _DIRECTIVES if piece["letters"].startswith(letters)]
            if not starts:
                return None
            pieces.append(_DIRECTIVES[max(starts, key=len)])
        else:
            literal = piece["other"] or piece["quoted"].replace("''", "'") or "'"
            pieces.append(literal.replace("%", "%%"))
    return "".join(pieces)
