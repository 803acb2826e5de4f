"""Telling duplicates of a row from rows that are equal by nature, and keeping the duplicates together.

A model that is tested on a duplicate of a training row looks far better than it is.
But in a table of a few categories, new rows will be equal to the old ones too.
Keeping such rows together would make a model look worse than it is.
So equal rows count as duplicates only if there are more of them than chance gives, and they share their class.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.seeds import generator
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.text import TextColumn
from misclass.data.rows import Rows

_MOST_BLOCKS = 20  # of neighbouring features, which are shuffled as one
_LEAST_VARIETY = 5  # effective number of values on each side of a cut through the features
_EXCESS = 1.25  # repeats, over those by chance
_MOST_MIXED = 0.25  # sets of equal rows with several classes, over those by chance
_LARGEST_SET = 0.05  # as a share of the rows; a commoner row is ordinary, such as one of zeros
_FEW_KINDS = 10  # a table with at most sqrt(this times its rows) distinct rows is one of categories
_TELLING_COUNTS = 16  # so many have no common divisor by chance
_LEAST_BLOCKS = 10  # groups or times that must be left to make folds of


class Duplicates(NamedTuple):
    """The duplicates among some rows.

    Attributes
    ----------
    originals : ndarray of shape (n_rows,)
        For each row, the number of the first that it is a duplicate of; its own if there is none.
    groups, time : ndarray of shape (n_rows,) or None
        In place of the rows' own, so that no split parts a row from its duplicates.
    kept_together : bool
        False if that would have left too few groups or times, which are then as they were.
    """

    originals: Array
    groups: Array | None
    time: Array | None
    kept_together: bool

    def in_words(self) -> str:
        """Say what was found, and what is done about it."""
        n_rows = len(self.originals)
        n_duplicates = n_rows - len(np.unique(self.originals))
        found = f"{n_duplicates:,} of the {n_rows:,} rows are duplicates of others in all that is learned from."
        if not self.kept_together:
            parts = "groups" if self.time is None else "times"
            return (
                f"{found} They link too many {parts} to be kept in one fold, so a model is tested on rows that it "
                "has learned, and looks better than it is. Remove the duplicates."
            )
        if self.time is not None:
            return f"{found} Each is kept in the period of the earliest, so that no model is tested on a row it knows."
        return f"{found} Each is kept in one fold with its original, so that no model is tested on a row it knows."

    def applied_to(self, rows: Rows) -> Rows:
        """Give the rows with the groups or times that keep their duplicates together."""
        return replace(rows, groups=self.groups, time=self.time)


def find_duplicates(rows: Rows, encoder: Encoder, frame: pd.DataFrame) -> Duplicates | None:
    """Find the rows that are duplicates of others. The weights play no part.

    Parameters
    ----------
    rows : Rows
        With the groups or times that the user gave.
    encoder : Encoder
        What gave their features.
    frame : DataFrame
        The same rows as they were given.

    Returns
    -------
    Duplicates or None
        None if there are no duplicates, or if the rows' groups or times keep them together already.
    """
    originals = originals_of(comparable_features(rows.x, encoder, frame), rows.y)
    if originals is None:
        return None
    if rows.time is not None:
        # A row of another class keeps its time, or its class would be known too early.
        earliest = pd.Series(rows.time).groupby([originals, rows.y]).transform("min").to_numpy()
        if np.array_equal(earliest, rows.time):
            return None
        enough = _enough_left(earliest, rows.time)
        return Duplicates(originals, None, earliest if enough else rows.time, enough)
    if rows.groups is None:
        return Duplicates(originals, originals, None, kept_together=True)

    if np.array_equal(rows.groups[originals], rows.groups):
        return None
    linked = _linked(rows.groups, originals)
    enough = _enough_left(linked, rows.groups)
    return Duplicates(originals, linked if enough else rows.groups, None, enough)


def comparable_features(x: Array, encoder: Encoder, frame: pd.DataFrame) -> list[Array]:
    """List the features, with a fraction for each free text in place of the code that all rare texts share."""
    features = list(x.T)
    for column, block in zip(encoder.used, encoder.blocks, strict=True):
        if isinstance(column, TextColumn):
            [column_index] = find_columns([column.name], frame.columns, "by the model")
            features[block.start] = pd.factorize(frame.iloc[:, column_index])[0] / len(frame)
    return features


def originals_of(features: list[Array], y: Array) -> Array | None:
    """Give each row the number of the first that it is a duplicate of, if there are duplicates."""
    compared = [feature for feature in features if not _numbers_the_rows(feature)]
    blocks = _block_hashes(compared)
    if not blocks or not _n_repeats(_joined(blocks)):
        return None
    is_one_category = len(compared) == 1 and not (compared[0] % 1 > 0).any()
    originals = None if is_one_category else _first_of_equals(blocks, y)
    return _first_in_repeated_table(_joined(blocks), y) if originals is None else originals


def _first_of_equals(blocks: list[Array], y: Array) -> Array | None:
    """Give each row the number of the first equal one, if equal rows are duplicates in this table."""
    _, first, kind_of_row, sizes = np.unique(
        _joined(blocks), return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) ** 2 <= _FEW_KINDS * len(y):
        return None

    is_ordinary = sizes[kind_of_row] > _LARGEST_SET * len(y)
    originals = np.where(is_ordinary, np.arange(len(y)), first[kind_of_row])
    if not _n_repeats(originals) or not _share_their_class(originals, y):
        return None
    return originals if _repeat_beyond_chance([block[~is_ordinary] for block in blocks]) else None


def _first_in_repeated_table(hashes: Array, y: Array) -> Array | None:
    """Find the duplicates in a table of categories that is there several times over, which all its counts then show."""
    numbers = pd.Series(np.arange(len(y)))
    kinds = numbers.groupby([hashes, y])
    sizes = kinds.size().to_numpy()
    times_over = np.gcd.reduce(sizes)
    is_balanced_design = sizes.min() == sizes.max()
    if times_over == 1 or len(sizes) < _TELLING_COUNTS or is_balanced_design:
        return None
    original_in_kind = kinds.cumcount() % (kinds.transform("size") // times_over)
    return numbers.groupby([kinds.ngroup(), original_in_kind]).transform("min").to_numpy()


def _block_hashes(features: list[Array]) -> list[Array]:
    """Hash the rows in each block of features, so that the sum over some blocks is a hash of them together."""
    n_blocks = min(len(features), _MOST_BLOCKS)
    blocks = [np.zeros(len(feature), np.uint64) for feature in features[:n_blocks]]
    for index, feature in enumerate(features):
        canonical = np.where(np.isnan(feature), np.inf, feature) + 0.0  # one pattern of bits for gaps, one for zero
        blocks[index * n_blocks // len(features)] += pd.util.hash_array(pd.util.hash_array(canonical) + index)
    return blocks


def _joined(blocks: list[Array]) -> Array:
    return np.sum(blocks, axis=0)


def _numbers_the_rows(feature: Array) -> bool:
    """Say whether a feature is a whole number that never repeats, as is an id that was not dropped."""
    return all((part % 1 == 0).all() and not _n_repeats(part) for part in (feature[:100], feature))


def _n_repeats(values: Array) -> int:
    return len(values) - len(pd.unique(values))


def _share_their_class(originals: Array, y: Array) -> bool:
    """Say whether far fewer sets of equal rows have several classes than if the classes were dealt at random."""
    firsts, sizes = np.unique(originals, return_counts=True)
    priors = np.bincount(y) / len(y)
    mixed_by_chance = np.sum(1 - priors[y[firsts]] ** (sizes - 1))
    mixed = len(np.unique(originals[y != y[originals]]))
    return bool(mixed <= _MOST_MIXED * mixed_by_chance)


def _repeat_beyond_chance(blocks: list[Array]) -> bool:
    """Say whether rows repeat far more often than when their parts are shuffled.

    Features that depend on each other, such as the indicators of one category, make rows repeat too. So besides
    shuffling every block, this tries each cut into a left and a right part, and lets chance have its best try.
    """
    rng = generator("copies")
    whole = _joined(blocks)
    shuffles = [_joined([rng.permutation(block) for block in blocks])] if len(blocks) > 1 else []
    for left in np.cumsum(blocks[:-1], axis=0):
        right = whole - left
        if min(_effective_number(left), _effective_number(right)) >= _LEAST_VARIETY:
            shuffles.append(left + rng.permutation(right))

    by_chance = max(map(_n_repeats, shuffles), default=0)
    return bool(_n_repeats(whole) > _EXCESS * by_chance + 3 * np.sqrt(by_chance + 1))


def _linked(groups: Array, originals: Array) -> Array:
    """Merge the groups that hold duplicates of one row."""
    n_groups = groups.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, groups[originals])), shape=(n_groups, n_groups))
    _, merged = connected_components(links, directed=False)
    return merged[groups].astype(np.int64)


def _enough_left(after: Array, before: Array) -> bool:
    """Say whether groups or times can still be shared out into folds, about as well as they could before."""
    return _effective_number(after) >= min(_LEAST_BLOCKS, 0.9 * _effective_number(before))


def _effective_number(values: Array) -> float:
    """Count the distinct values, with the rare ones counting for less."""
    _, sizes = np.unique(values, return_counts=True)
    return float(sizes.sum() ** 2 / (sizes**2).sum())
