"""How numbers are written in a report's sentences and cells."""

import pandas as pd

MISSING = "–"


def with_deviation(value: float, deviation: float, form: str = ".2f") -> str:
    """Write a value and its deviation, either of which may be unknown.

    Examples
    --------
    >>> with_deviation(0.5, 0.126), with_deviation(0.5, float("nan")), with_deviation(float("nan"), 0.126)
    ('0.50 ± 0.13', '0.50', '–')
    """
    if pd.isna(value):
        return MISSING
    return format(value, form) if pd.isna(deviation) else f"{value:{form}} ± {deviation:{form}}"
