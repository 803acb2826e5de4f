"""Numbers that a file stores as numbers, in a column that has to be read as text."""

import re

from misclass._utils.names import text_of

_COULD_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def unambiguous(number: float) -> str:
    """Write a number so that no notation can take its point for one between thousands.

    Examples
    --------
    >>> [unambiguous(number) for number in (1.125, 1.5, 1125.0)]
    ['1.1250', '1.5', '1125']
    """
    text = text_of(number)
    return f"{text}0" if _COULD_BE_THOUSANDS.fullmatch(text) else text
