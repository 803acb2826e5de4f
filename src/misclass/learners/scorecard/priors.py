"""What a column's effect on the log odds is expected to look like, and how well some rows bear an effect out.

An effect has a value for each band. Its prior is normal, with a covariance that is known up to a factor, the
*variance*. That is set by the marginal likelihood (empirical Bayes), so a column of noise is shrunk to nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from misclass._utils.arrays import Array
from misclass.data.features.privacy import fewest_to_name
from misclass.learners.scorecard.bands import Bands, Ranges

_VARIANCES = 2.0 ** np.arange(-12, 5)
_BEND = 1.0  # the variance of a random walk along the ranges, beside 1 for a straight line
_LEAST_CURVATURE = 0.25  # or else one row of a rare class, in a small band, would pass for strong evidence


class Evidence(NamedTuple):
    """The log of the Bayes factor for an effect over none, at the variance that makes it largest."""

    log_factor: float
    variance: float


@dataclass(frozen=True, eq=False)
class Prior:
    """The prior of one column's effect.

    Attributes
    ----------
    shares : ndarray of shape (n_bands,)
        Each band's share of the rows.
    covariance : ndarray of shape (n_bands, n_bands)
        At a variance of 1. It allows only effects whose mean over the rows is 0.
    """

    shares: Array
    covariance: Array

    @classmethod
    def of(cls, bands: Bands, counts: Array) -> Self:
        """Expect neighbouring ranges to be alike, and all other bands to be independent.

        A band with few rows gets no effect, so that its points tell nothing of them.
        """
        covariance = np.eye(len(bands))
        if isinstance(bands, Ranges) and len(bands.edges):
            sizes = counts[:-1]
            place = ndtri((np.cumsum(sizes) - sizes / 2) / sizes.sum())
            walk = np.minimum.outer(place, place) - place[0]
            covariance[:-1, :-1] = _centred(np.outer(place, place) + _BEND * walk, sizes)

        is_large = counts >= fewest_to_name(counts.sum())
        covariance = _centred(covariance, counts * is_large) * np.outer(is_large, is_large)
        return cls(counts / counts.sum(), covariance)

    def merged(self, new_bands: Array) -> Self:
        """Give the prior of the mean effect in wider bands, given the new number of each band."""
        members = (new_bands == np.arange(new_bands.max() + 1)[:, None]) * self.shares
        shares = members.sum(axis=1)
        averaging = members / np.where(shares > 0, shares, 1)[:, None]
        return type(self)(shares, averaging @ self.covariance @ averaging.T)

    def evidence(self, gradient: Array, curvature: Array) -> Evidence:
        """Weigh the log likelihood's derivatives by the effect, both as `[score, band]`, at an effect of 0.

        The curvature is taken to be spread over the bands as the rows are, so one decomposition serves every step.
        """
        spreads, directions = self._decomposition
        squares = np.square((gradient / np.sqrt(curvature + _LEAST_CURVATURE)) @ directions)
        signal = _VARIANCES[:, None, None] * np.outer(curvature.sum(axis=1), spreads)
        log_factors = (squares * signal / (1 + signal) - np.log1p(signal)).sum(axis=(1, 2)) / 2
        best = log_factors.argmax()
        return Evidence(float(log_factors[best]), float(_VARIANCES[best]))

    @cached_property
    def _decomposition(self) -> tuple[Array, Array]:
        roots = np.sqrt(self.shares)
        spreads, directions = np.linalg.eigh(self.covariance * np.outer(roots, roots))
        return spreads.clip(0), directions


def _centred(covariance: Array, sizes: Array) -> Array:
    """Give the covariance of values from which their weighted mean is subtracted."""
    centring = np.eye(len(sizes)) - sizes / max(sizes.sum(), 1)
    return centring @ covariance @ centring.T
