"""How numbers are written in a report's sentences and cells."""

import pandas as pd

MISSING = "–"


def with_deviation(value: float, deviation: float, form: str = ".2f") -> str:
    """Write a value and its deviation, either of which may be unknown.

    Examples
    --------
    >>> with_deviation(0.5, 0.126), with_deviation(0.5, float("nan"))
    ('0.50 ± 0.13', '0.50')
    """
    value_text = MISSING if pd.isna(value) else format(value, form)
    if pd.isna(deviation):
        return value_text
    return f"{value_text} ± {deviation:{form}}"
