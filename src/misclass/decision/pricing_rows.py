"""The rows on which the prices of limits and requirements are found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, is_among, positions
from misclass._utils.spelling import option
from misclass._utils.storable import storable
from misclass.decision.base_rates import reweighted
from misclass.decision.costs.formula import formula_columns
from misclass.decision.rules.enforcement import binding_rules
from misclass.decision.rules.hard_rule import HardRule
from misclass.errors import MisclassError, listing


@storable("pricing rows")
@dataclass
class PricingRows:
    """What a model says about rows that it was not trained on.

    A model keeps them to find its prices again for new costs. For privacy, each row that it keeps is a mean of several.

    Attributes
    ----------
    scores : ndarray of shape (n_rows, n_classes)
        Its out-of-fold probabilities or outputs. With uplift they have a third axis, for the action.
    actual : ndarray of shape (n_rows,)
        The rows' classes.
    weight : ndarray of shape (n_rows,)
        Their weights.
    columns : dict of str to ndarray
        Their values in the columns that the formulas use, and in no others.
    binds : ndarray of bool of shape (n_rows, n_rules), optional
        Given if the rows are such means: where each hard rule forbids its action. The rules' columns are not kept.
    """

    scores: Array
    actual: Array
    weight: Array
    columns: dict[str, Array]
    binds: Array | None = None

    _table = None  # of real rows; it is not a field, so it is never stored

    @classmethod
    def of(cls, scores: Array, actual: Array, weight: Array, frame: pd.DataFrame, columns: list[str]) -> Self:
        """Keep the named columns of real rows. Their table stays at hand for `binding`, and is never saved."""
        rows = cls(scores, actual, weight, formula_columns(columns, frame, "by the costs and the limits"))
        rows._table = frame
        return rows

    def binding(self, rules: Sequence[HardRule]) -> Array:
        """Tell, as `[row, rule]`, where a policy's hard rules bind."""
        if not rules:
            return np.zeros((len(self.actual), 0), bool)
        return binding_rules(rules, self._table) if self.binds is None else self.binds

    def has(self, columns: list[str]) -> bool:
        """Tell whether these columns were all kept."""
        return NOT_FOUND not in positions(columns, self.columns)

    def true_weight(self, base_rates: Array | None) -> Array:
        """Give weights under which each class has its true share."""
        return reweighted(self.weight, self.actual, base_rates)

    def frame(self, needed: list[str]) -> pd.DataFrame:
        """Give the kept columns as a table, which must have the `needed` ones."""
        if absent := [name for name in needed if not is_among(name, self.columns)]:
            raise MisclassError(
                f"The model's limits were priced without {listing(absent)}, which these costs use. Give the limits "
                f"again with the costs ({option('limits')}), or fit the model again."
            )
        return pd.DataFrame(self.columns, index=np.arange(len(self.actual)))
