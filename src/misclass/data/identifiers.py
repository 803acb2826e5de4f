"""The ids that name rows across exports, however a file spells them."""

import hashlib

import numpy as np
import pandas as pd

from misclass._utils.aliases import ColumnLike
from misclass._utils.arrays import Array
from misclass.errors import MisclassError
from misclass.io.parsing.cells import as_text

# What a program does to a whole number. A leading zero shows that the id was written as text.
_ZERO_FRACTION = r"^(-?(?:0|[1-9][\d,.' ]*?))[.,]0+$"
_IN_THOUSANDS = r"[1-9]\d{0,2}(?:[,.' ]\d{3})+"
_SEPARATOR = r"[,.' ]"
_ROUNDED = r"\d(?:[.,]\d+)?e\+\d+"


def as_ids(values: pd.Series) -> pd.Series:
    """Give each row's id as text, in one spelling.

    Saved models hold hashes of these texts, so a change of the spelling is a change of their format.

    Returns
    -------
    Series of str
        In lower case, and with whole numbers as bare digits. Leading zeros and all digits of a long number stay.
        A missing id is empty.

    Examples
    --------
    >>> as_ids(pd.Series([7, 7.0, "7.0", "007", " L7", "1,234"])).tolist()
    ['7', '7', '7', '007', 'l7', '1234']
    """
    texts = as_text(values).fillna("").str.normalize("NFKC").str.casefold()
    _require_all_digits(values, texts)

    # 7.000 is seven if every id has such a fraction, and else seven thousand.
    if texts[texts != ""].str.fullmatch(_ZERO_FRACTION).all():
        texts = texts.str.replace(_ZERO_FRACTION, r"\1", regex=True)
    texts = texts.mask(texts.str.fullmatch(_IN_THOUSANDS), texts.str.replace(_SEPARATOR, "", regex=True))
    return texts.str.replace(_ZERO_FRACTION, r"\1", regex=True)


def hash_ids(ids: ColumnLike) -> Array:
    """Give 64 bits for each id, which are the same for all its spellings, on every machine and in every release."""
    texts = as_ids(pd.Series(ids))
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts.tolist())
    return np.frombuffer(digests, "<u8")


def _require_all_digits(values: pd.Series, texts: pd.Series) -> None:
    """Refuse long numbers that went through a float, since different ids may have become one."""
    rounded = texts.str.fullmatch(_ROUNDED).to_numpy()
    if values.dtype.kind == "f":
        rounded = np.spacing(np.abs(values.to_numpy())) > 1
    if rounded.any():
        raise MisclassError(
            f"The id {values.name!r} holds numbers that have lost their last digits, such as "
            f"{values[rounded].iloc[0]}. Export or read that column as text."
        )
