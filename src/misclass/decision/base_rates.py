"""The classes' true shares, where a table has them in other proportions."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass._utils.spelling import option
from misclass.errors import MisclassError, listing
from misclass.io.frames import typed_number

# `{"bad": 0.009}`, or as the command line writes it: `"bad=0.9%"`, one or several.
BaseRatesLike: TypeAlias = Mapping[Any, float | str] | pd.Series | str | Iterable[str]

_SUM_TOLERANCE = 0.002  # three times 33.3% is meant as all
_SEVERAL = re.compile(r"\w\s*=[\d.,% ]+[,;].*=")  # a=2%,b=8%, but not the label <=50,000


def as_base_rates(base_rates: BaseRatesLike | None) -> dict[str, float]:
    """Turn whatever was passed as `base_rates=` into shares by class name."""
    shares: dict[str, float] = {}
    for label, written in _split_pairs(base_rates):
        name = text_of(label).strip()
        share = typed_number(written) if isinstance(written, str) else written
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise MisclassError(
                f"The base rate of {name!r} is {written!r}. Give a share between 0 and 1, such as 0.009 or 0.9%."
            )
        if name in shares:
            raise MisclassError(f"{name!r} has two base rates. Keep one.")
        shares[name] = float(share)
    return shares


def _split_pairs(base_rates: BaseRatesLike | None) -> list[tuple[Any, Any]]:
    if base_rates is None:
        return []
    if isinstance(base_rates, Mapping | pd.Series):
        return list(base_rates.items())

    pairs = []
    for text in base_rates if isinstance(base_rates, list | tuple) else [base_rates]:
        if not isinstance(text, str) or "=" not in text:
            example = option("base_rates", {"bad": 0.009})
            raise MisclassError(f"Cannot read the base rate {text!r}. Name its class, as in {example}.")
        if _SEVERAL.search(text):
            raise MisclassError(
                f"{text!r} holds several base rates. Give each as its own value of {option('base_rates')}."
            )
        name, _, share = text.rpartition("=")
        pairs.append((name, share))
    return pairs


def true_shares(base_rates: Mapping[str, float], classes: Array, priors: Array, known: list[str]) -> Array:
    """Give every class's true share.

    Parameters
    ----------
    base_rates : mapping
        Some or all of the shares. The other classes divide the rest as they do in the table.
    classes : ndarray of shape (n_classes,)
        The table's labels.
    priors : ndarray of shape (n_classes,)
        Their shares of the table.
    known : list of str
        All the classes that there are. A fold's training rows may lack some, and their shares are then left out.

    Returns
    -------
    ndarray of shape (n_classes,)
        Shares that sum to 1.
    """
    indices = positions(base_rates, known)
    unknown = [name for name, index in zip(base_rates, indices, strict=True) if index == NOT_FOUND]
    if unknown:
        shown = listing(unknown, known=known)
        raise MisclassError(f"A base rate names the unknown class {shown}. Choose from {listing(known)}.")
    if len(set(indices)) < len(indices):
        raise MisclassError(f"The base rates name one class twice: {listing(base_rates)}. Keep one.")

    given = dict(zip(indices, base_rates.values(), strict=True))
    shares = np.array([given.get(index, np.nan) for index in positions(classes, known)])
    is_open = np.isnan(shares)
    rest = 1 - sum(base_rates.values())
    if len(given) == len(known) and abs(rest) > _SUM_TOLERANCE:
        raise MisclassError(
            f"The base rates add up to {1 - rest:.4g}, not to 1 (100%). Correct them, or leave one class out: it then "
            "gets the rest."
        )
    if is_open.any():
        if rest < 1e-12:
            raise MisclassError(
                f"The base rates add up to {1 - rest:.4g}, which leaves nothing of 1 (100%) for "
                f"{listing(classes[is_open])}. Lower them."
            )
        shares[is_open] = rest * priors[is_open] / priors[is_open].sum()
    return shares / shares.sum()


def reweighted(weight: Array, actual: Array, shares: Array | None) -> Array:
    """Scale each class's row weights so that it has its true share of their sum, which stays the same."""
    if shares is None:
        return weight
    class_weights = np.bincount(actual, weight, len(shares))
    return weight * shares[actual] / class_weights[actual] * weight.sum()
