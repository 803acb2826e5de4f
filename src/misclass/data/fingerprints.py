"""Recognising a model's training rows by their values, without keeping the rows.

A fingerprint is a hash that is cut so short that about one new row in 64 matches by chance. Many matches show that a
table holds training rows. One match shows nothing, so the rows cannot be rebuilt by trying all values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import bdtrc as binomial_tail

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.seeds import derive, generator
from misclass._utils.storable import storable
from misclass.data.checks.duplicates import comparable_features, originals_of
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.text import TextColumn
from misclass.io.parsing.cells import as_text

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # the stored hashes depend on these two
_N_BLOCKS = 16
_VALUES_PER_ROW = 64  # that a fingerprint can take
_LEVEL = 1e-4  # for "more matches than chance gives"
_N_GUESSES = 4096
_MOST_GUESSED = 1 / 256  # of rows that are made up from the columns' values; a match is then mostly by chance
_MOST_REPEATED = 0.05  # of the training rows, duplicates aside
_LEAST_CHANGES = 32  # from one row to the next, for an order that chance does not repeat


@storable("fingerprints")
@dataclass
class Fingerprints:
    """What a model keeps to recognise its training rows.

    Attributes
    ----------
    n_rows : int
        The number of training rows.
    checksum : int or None
        A rolling hash of all of them in their order. None if nearly all neighbours are equal.
    of_rows : ndarray of uint32
        The rows' fingerprints, sorted. Empty if the rows vary so little that new ones would often equal them.
    repeated_share : float
        The share of the rows that equal another by nature. So many new rows will equal a training row too.
    """

    n_rows: int
    checksum: int | None
    of_rows: Array
    repeated_share: float

    @classmethod
    def learn(cls, encoder: Encoder, x: Array, frame: pd.DataFrame, y: Array | None) -> Self:
        """Take the fingerprints of training rows, which are given both encoded and as an aligned frame.

        With their classes `y`, duplicates are told from rows that are equal by nature. That is the slow part.
        """
        blocks = _hash_blocks(encoder, x, frame)
        hashes = blocks.sum(axis=0)
        rng = generator("guessed rows")
        guesses = np.sum([rng.choice(block, _N_GUESSES) for block in blocks], axis=0)
        if pd.Series(guesses).isin(hashes).mean() > _MOST_GUESSED:
            return cls.of_hashes(hashes, repeated_share=1.0)

        repeated_share = share_repeated(hashes)
        if repeated_share > _MOST_REPEATED and y is not None:
            originals = originals_of(comparable_features(x, encoder, frame), y)
            repeated_share = repeated_share if originals is None else share_repeated(hashes[np.unique(originals)])
        return cls.of_hashes(hashes, repeated_share)

    @classmethod
    def of_hashes(cls, hashes: Array, repeated_share: float) -> Self:
        """Cut the 64-bit hashes of the training rows short."""
        has_telling_order = np.count_nonzero(np.diff(hashes)) >= _LEAST_CHANGES
        checksum = int(_roll(hashes)[0][-1]) if has_telling_order else None
        of_rows = np.unique(_shorten(hashes[: len(hashes) * (repeated_share <= _MOST_REPEATED)], len(hashes)))
        return cls(len(hashes), checksum, of_rows, repeated_share)

    @property
    def knows_single_rows(self) -> bool:
        """Whether training rows are recognised in any order and in any selection."""
        return len(self.of_rows) > 0

    def match(self, hashes: Array, is_known: Array) -> Array:
        """Mark the training rows of a table.

        Parameters
        ----------
        hashes : ndarray of shape (n_rows,)
            From `hash_rows`.
        is_known : ndarray of bool of shape (n_rows,)
            The rows that are known to be training rows already, as by their ids.

        Returns
        -------
        ndarray of bool of shape (n_rows,)
            Those rows and the others that were found. Where fingerprints find some, they mark a few new rows too.
        """
        is_known = is_known | self.find_whole_table(hashes)
        if not self.knows_single_rows:
            return is_known

        is_known |= pd.Series(hashes).isin(hashes[is_known]).to_numpy()  # their duplicates
        return is_known | (self.has_fingerprint(hashes) & self.match_beyond_chance(pd.unique(hashes[~is_known])))

    def has_fingerprint(self, hashes: Array) -> Array:
        """Mark the rows whose fingerprint is that of a training row, as it is by chance for a few."""
        return np.isin(_shorten(hashes, self.n_rows), self.of_rows)

    def match_beyond_chance(self, distinct_hashes: Array) -> bool:
        """Say whether far more of some different rows have such a fingerprint than chance gives."""
        n_tried, n_matches = len(distinct_hashes), self.has_fingerprint(distinct_hashes).sum()
        chance = len(self.of_rows) / _count_values(self.n_rows) + self.repeated_share
        return bool(n_matches > 2 * chance * n_tried and binomial_tail(n_matches - 1, n_tried, chance) < _LEVEL)

    def find_whole_table(self, hashes: Array) -> Array:
        """Mark each run of rows that is the training table in its order, by Rabin and Karp's search."""
        is_in_run = np.zeros(len(hashes), bool)
        if self.checksum is not None and len(hashes) >= self.n_rows:
            sums, powers = _roll(hashes)
            of_runs = sums[self.n_rows :] - sums[: -self.n_rows]
            for start in np.flatnonzero(of_runs == np.uint32(self.checksum) * powers[: len(of_runs)]):
                is_in_run[start : start + self.n_rows] = True
        return is_in_run


def hash_rows(encoder: Encoder, x: Array, frame: pd.DataFrame) -> Array:
    """Give 64 bits for each row as the model reads it, whatever the file's format, spelling and other columns."""
    return _hash_blocks(encoder, x, frame).sum(axis=0)


def share_repeated(hashes: Array) -> float:
    """Give the share of the rows that equal another."""
    return float(pd.Series(hashes).duplicated(keep=False).mean())


def mix(hashes: Array, bits: Array) -> Array:
    """Add one more value to each row's hash."""
    hashes = (hashes ^ bits) * _MIXER
    return hashes ^ (hashes >> np.uint64(32))


def _hash_blocks(encoder: Encoder, x: Array, frame: pd.DataFrame) -> Array:
    """Hash the rows in a few blocks of columns, whose sum is the hash of the whole row.

    The salt comes from the columns' names. Versions of one model then share their chance matches, so that holding
    several versions does not help to rule those out.
    """
    names = [column.name for column in encoder.used]
    salts = np.array([derive("fingerprints", name) for name in names[:_N_BLOCKS]], np.uint64) << np.uint64(32)
    blocks = np.repeat(salts[:, None], len(x), axis=1)
    for index, (column, features) in enumerate(zip(encoder.used, encoder.blocks, strict=True)):
        if isinstance(column, TextColumn):  # whose rare texts share one code
            [position] = find_columns([column.name], frame.columns, "by the model")
            texts = as_text(frame.iloc[:, position]).fillna("").str.replace(r"\s+", "", regex=True)
            bits = pd.util.hash_array(texts.to_numpy(object))
        else:
            bits = _round_to_bits(x[:, features.start])
        block = mix(blocks[index % _N_BLOCKS], bits)
        # After one round, the hashes of small whole numbers are nearly linear, and their sums collide.
        blocks[index % _N_BLOCKS] = mix(mix(block, salts[0]), salts[0])
    return blocks


def _round_to_bits(numbers: Array) -> Array:
    """Round to single precision, which every format keeps, with one pattern of bits for gaps and one for zero."""
    with np.errstate(over="ignore"):
        rounded = numbers.astype(np.float32) + np.float32(0)
    rounded[np.isnan(rounded)] = np.inf
    return rounded.view(np.uint32)


def _count_values(n_rows: int) -> int:
    """Say how many values a fingerprint can take. It is a power of two, so a shorter one is part of a longer one."""
    return 2 ** min(round(np.log2(_VALUES_PER_ROW * n_rows)), 32)


def _shorten(hashes: Array, n_rows: int) -> Array:
    return (hashes % np.uint64(_count_values(n_rows))).astype(np.uint32)


def _roll(hashes: Array) -> tuple[Array, Array]:
    """Give the polynomial hash of the first 0, 1, 2, ... rows, and the powers of its base, all modulo 2³²."""
    factors = np.full(len(hashes) + 1, _MIXER).astype(np.uint32)
    factors[0] = 1
    powers = np.cumprod(factors, dtype=np.uint32)
    terms = (hashes >> np.uint64(32)).astype(np.uint32) * powers[:-1]
    return np.cumsum(np.append(np.uint32(0), terms), dtype=np.uint32), powers
