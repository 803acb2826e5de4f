"""ARFF, the format of Weka."""

import re
from collections.abc import Iterator
from typing import TextIO

import arff
import pandas as pd

from misclass.reading.grid import in_chunks
from misclass.reading.source import Source
from misclass.reading.text import lines

_DATE_ATTRIBUTE = re.compile(
    r"""
    ^(?P<declaration> \s* @attribute \s .* \s)  # up to and including the attribute's name
    date \b .*                                  # its type, and perhaps a format
    """,
    re.IGNORECASE | re.VERBOSE,
)


def read_arff(text: TextIO) -> Source:
    """Read an ARFF file. Numeric and nominal attributes come typed; strings and dates come as text."""
    return Source("ARFF", _chunks(text))


def _chunks(text: TextIO) -> Iterator[pd.DataFrame]:
    # liac-arff refuses date attributes, so it is told that they are strings.
    dateless_lines = (_DATE_ATTRIBUTE.sub(r"\g<declaration>string", line) for line in lines(text))
    content = arff.load(dateless_lines, return_type=arff.DENSE_GEN)

    dtypes = {name: _dtype(attribute_type) for name, attribute_type in content["attributes"]}
    for rows in in_chunks(content["data"], column_count=len(dtypes)):
        yield pd.DataFrame(rows, columns=list(dtypes)).astype(dtypes)


def _dtype(attribute_type: str | list[str]) -> str:
    """Translate a type as liac-arff gives it: a name in capitals, or the list of a nominal attribute's values."""
    if isinstance(attribute_type, list):
        return "category"
    if attribute_type == "STRING":
        return "str"
    return "float64"
