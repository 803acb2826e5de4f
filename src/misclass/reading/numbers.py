"""Numbers as people write them: `1,234.5`, `1.234,5`, `€ 12`, `(3)`, `12%`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from misclass.arrays import Array

_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺]|EUR|USD|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|zł|kr\.?"
_GAP = "[ \u00a0\u202f\u2009]"
_TIDYING = [
    ("[\u2212\u2013]", "-"),
    (f"^([-+(]?){_GAP}*(?:{_CURRENCY}){_GAP}*", r"\1"),
    (f"{_GAP}*(?:{_CURRENCY}|%)(\\)?)$", r"\1"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (f"(?:{_GAP}|['\u2019])(\\d{{3}})", r"\1"),
]


def _pattern(mark: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{2,3}})*[{thousands}][0-9]{{3}})"
    return rf"[-+]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


@dataclass
class Readings:
    """Some texts read with a decimal point and with a decimal comma; NaN where a reading fails."""

    point: Array
    comma: Array

    def by(self, mark: str) -> Array:
        """The values under one decimal mark."""
        return self.point if mark == "." else self.comma

    def only(self, mark: str) -> Array:
        """Which texts are numbers under this mark and not under the other."""
        return ~np.isnan(self.by(mark)) & np.isnan(self.by("," if mark == "." else "."))

    def readable(self) -> Array:
        """Which texts are numbers under either mark."""
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    def ambiguous(self) -> Array:
        """Which texts are different numbers under the two marks."""
        return np.abs(self.point - self.comma) > 0

    def marks(self) -> set[str]:
        """The decimal marks for which there is evidence."""
        return {mark for mark in ".," if self.only(mark).any()}


def read_numbers(texts: pd.Series) -> Readings:
    """Both readings of each text. A percentage becomes a fraction."""
    if (plain := _plain(texts)) is not None:
        return plain
    if texts.str.contains("[\uff01-\uff5e]").any():  # full-width digits and signs
        texts = texts.str.normalize("NFKC")
    scale = np.where(texts.str.contains("%", regex=False), 100.0, 1.0)
    for pattern, replacement in _TIDYING:
        texts = texts.str.replace(pattern, replacement, regex=True)
    return Readings(_read(texts, ".", ",") / scale, _read(texts, ",", ".") / scale)


def _read(texts: pd.Series, mark: str, thousands: str) -> Array:
    valid = texts.where(texts.str.fullmatch(_pattern(mark, thousands)))
    return _floats(valid.str.replace(thousands, "").str.replace(mark, ".").str.removeprefix("+"))


def _floats(texts: pd.Series) -> Array:
    values = pa.array(texts, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def _plain(texts: pd.Series) -> Readings | None:
    """A short cut for columns that a program wrote."""
    try:
        values = _floats(texts)
    except pa.ArrowInvalid:
        return None
    dotted = texts.str.contains(".", regex=False).to_numpy()
    if not dotted.any():
        return Readings(values, values)
    if np.isnan(_read(texts[dotted].head(100), ",", ".")).any():
        return Readings(values, np.where(dotted, np.nan, values))
    return None
