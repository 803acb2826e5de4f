"""Cells as sparse rows of terms: a whole value, or its words and character n-grams.

A term is known by its CRC-32, so a model keeps no word of the table, and reads the same in every version of Python.
"""

import re
import unicodedata
from array import array
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from misclass._utils.arrays import Array
from misclass._utils.names import loose
from misclass._utils.storable import storable
from misclass.data.features.kinds.categorical import distinct_texts

_WORD = re.compile(r"\w+|[^\w\s]")
_LONGEST_TEXT = 5_000  # characters; the rest is not read
_NGRAM_LENGTHS = (2, 3, 4)
_MOST_WORDS_TO_SPELL = 12  # on average; in longer texts character n-grams add much time and little else


class Bags(NamedTuple):
    """The terms of some cells, as bags of words.

    Attributes
    ----------
    matrix : sparse array of shape (n_distinct_values, n_terms)
        The weight of each term in each value.
    value_of_row : ndarray of shape (n_rows,)
        Each row's value, as a row of `matrix`.
    """

    matrix: sparse.csr_array
    value_of_row: Array

    def take(self, index: Array) -> "Bags":
        """Select rows by number."""
        return Bags(self.matrix, self.value_of_row[index])


@storable("known values")
@dataclass
class Values:
    """Each cell is one term. A gap is a value like any other.

    Attributes
    ----------
    hashes : ndarray of shape (n_terms,)
        Of the known values, sorted.
    """

    hashes: Array

    @classmethod
    def learn(cls, cells: pd.Series, most_terms: int) -> tuple[Self, Bags]:
        """Keep the commonest values, and give the cells' bags."""
        hashes = value_hashes(cells)
        distinct, counts = np.unique(hashes, return_counts=True)
        values = cls(distinct[_commonest(counts, most_terms)])
        return values, values._bags_of(hashes)

    def bags(self, cells: pd.Series) -> Bags:
        """Give each cell its term, or none if it is new."""
        return self._bags_of(value_hashes(cells))

    def _bags_of(self, hashes: Array) -> Bags:
        n_terms = len(self.hashes)
        value_of_row, terms = pd.factorize(_places(hashes, self.hashes))
        known = terms >= 0
        starts = np.append(0, np.cumsum(known))
        return Bags(sparse.csr_array((np.ones(starts[-1]), terms[known], starts), (len(terms), n_terms)), value_of_row)


@storable("known words")
@dataclass
class Words:
    """A cell's terms are its words and pairs of words, weighted by TF-IDF.

    Attributes
    ----------
    hashes : ndarray of shape (n_terms,)
        Of the known terms, sorted.
    rarities : ndarray of shape (n_terms,)
        Their inverse document frequencies.
    spelled : bool
        Whether character n-grams are terms too, so that misspellings, endings and prefixes of codes are alike.
    """

    hashes: Array
    rarities: Array
    spelled: bool

    @classmethod
    def learn(cls, cells: pd.Series, most_terms: int) -> tuple[Self, Bags]:
        """Keep the commonest of the terms that several rows share, and give the cells' bags."""
        texts, value_of_row = _texts(cells)
        spelled = bool(np.mean([len(text.split()) for text in texts]) <= _MOST_WORDS_TO_SPELL)
        found = _Found.among(texts, spelled)

        term_of_find, distinct = pd.factorize(found.hashes, sort=True)
        rows_of_value = np.bincount(value_of_row, minlength=len(texts))
        n_rows_with = np.bincount(term_of_find, rows_of_value[found.values], len(distinct))
        kept = _commonest(n_rows_with, most_terms)
        kept = kept[n_rows_with[kept] > 1]

        rarities = 1 + np.log(len(cells) / n_rows_with[kept])
        words = cls(distinct[kept], rarities.astype(np.float32), spelled)
        return words, Bags(words._weigh(found, len(texts)), value_of_row)

    def bags(self, cells: pd.Series) -> Bags:
        """Give each cell its known terms, as a vector whose length is 1 if it has no others."""
        texts, value_of_row = _texts(cells)
        return Bags(self._weigh(_Found.among(texts, self.spelled), len(texts)), value_of_row)

    @cached_property
    def _rarities_then_unknown(self) -> Array:
        return np.append(self.rarities, self.rarities.max(initial=1))

    def _weigh(self, found: "_Found", n_values: int) -> sparse.csr_array:
        terms = _places(found.hashes, self.hashes)
        # Unknown terms count in the length, or a few stray letters would speak for a whole text of new words.
        weights = self._rarities_then_unknown[terms]
        weights = weights / np.sqrt(np.bincount(found.values, weights**2, n_values))[found.values]
        known = terms >= 0
        return sparse.csr_array((weights[known], (found.values[known], terms[known])), (n_values, len(self.hashes)))


class _Found(NamedTuple):
    """Each distinct term of each text, with the number of its text."""

    hashes: Array
    values: Array

    @classmethod
    def among(cls, texts: list[str], spelled: bool) -> "_Found":
        hashes_of_word = cache(_spelling) if spelled else cache(lambda word: [_hash(word)])
        hashes = array("I")
        sizes = []
        for text in texts:
            words = _WORD.findall(unicodedata.normalize("NFKC", text[:_LONGEST_TEXT]).casefold())
            terms = {_hash(f"{first} {second}") for first, second in pairwise(words)}
            terms.update(*map(hashes_of_word, words))
            hashes.extend(terms)
            sizes.append(len(terms))
        return cls(np.asarray(hashes, np.uint32), np.repeat(np.arange(len(texts)), sizes))


def value_hashes(cells: pd.Series) -> Array:
    """Hash each cell, whatever its letter case, its spacing and its way of writing a number."""
    texts, value_of_row = _texts(cells)
    return np.array([_hash(loose(text)) for text in texts], np.uint32)[value_of_row]


def _places(hashes: Array, known: Array) -> Array:
    """Find hashes among sorted ones, with -1 for those that are not there."""
    if 100 * len(hashes) >= len(known):  # else a hash table takes longer to build than to use
        return pd.Index(known).get_indexer(hashes)
    places = np.searchsorted(known[:-1], hashes)
    return np.where(known[places] == hashes, places, -1)


def _spelling(word: str) -> list[int]:
    """Hash a word and each of its character n-grams, with its two ends marked."""
    marked = f"<{word}>"
    runs = [marked[start : start + length] for length in _NGRAM_LENGTHS for start in range(len(marked) - length + 1)]
    return [_hash(term) for term in (marked, *runs)]


def _hash(term: str) -> int:
    return crc32(term.encode(errors="replace"))


def _texts(cells: pd.Series) -> tuple[list[str], Array]:
    """Give the distinct values as text, with an empty one for gaps, and each row's number among them."""
    codes, texts = distinct_texts(cells)
    return ["", *texts], codes + 1


def _commonest(counts: Array, most: int) -> Array:
    """Give the indices of the largest counts, sorted."""
    return np.sort(np.argsort(-counts, kind="stable")[:most])
