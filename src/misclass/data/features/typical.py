"""What is typical of each column, and rows in which some cells are replaced by that."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.hashes import is_hidden
from misclass._utils.names import find_columns, is_among, positions
from misclass._utils.storable import storable
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.base import Column
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.kinds.text import TextColumn
from misclass.data.features.privacy import round_rare
from misclass.data.rows import Rows
from misclass.io.frames import as_numbers

N_TYPICAL = 8
KEEP = -1  # in place of the number of a typical value: the row keeps its own

_SAMPLE_ROWS = 511  # sorting all rows would show in the time of a study
_SECONDS_A_DAY = 86_400


@storable("typical values")
@dataclass
class TypicalValues:
    """Eight quantiles of each column in training: 1/16, 3/16, ..., 15/16. They are not rows of the table.

    A number that few rows have is rounded.

    Attributes
    ----------
    learned : ndarray of shape (8, n_used_columns)
        Of the first feature of each column that is learned from. Gaps count as a value, and come last.
        If it has no columns, no typical values are known.
    in_formulas : dict of str to ndarray of shape (8,)
        Of the other columns that the costs use.
    """

    learned: Array
    in_formulas: dict[str, Array]

    @classmethod
    def learn(cls, encoder: Encoder, rows: Rows, frame: pd.DataFrame, formula_columns: Sequence[str]) -> Self:
        """Sum up the training rows, which are given both encoded and as an aligned frame."""
        sample = rows.remember("typical sample", lambda: evenly_by_weight(rows.weight))
        learned = rows.remember("typical values", lambda: _of_features(encoder, rows, sample))

        in_formulas = {}
        for name in formula_columns:
            if not is_among(name, [column.name for column in encoder.used]):
                [position] = find_columns([name], frame.columns, "by the cost formulas")
                in_formulas[name] = _rounded_eighths(as_numbers(frame.iloc[sample, position])[:, None], sample)[:, 0]
        return cls(learned, in_formulas)


def evenly_by_weight(weight: Array, size: int = _SAMPLE_ROWS) -> Array:
    """Draw a systematic sample of a few hundred rows, in proportion to their weights and without random numbers."""
    running_weight = np.cumsum(weight)
    return np.searchsorted(running_weight, _middles(size) * running_weight[-1])


def _of_features(encoder: Encoder, rows: Rows, sample: Array) -> Array:
    values = encoder.first_features(rows.x[sample])
    are_codes = [column.features[0].levels > 0 for column in encoder.used]
    return np.where(are_codes, _eighths(values), _rounded_eighths(values, sample))


def _rounded_eighths(values: Array, sample: Array) -> Array:
    _, each_row_once = np.unique(sample, return_index=True)
    return round_rare(_eighths(values), values[each_row_once])


def _eighths(values: Array) -> Array:
    return np.sort(values, axis=0)[(_middles(N_TYPICAL) * len(values)).astype(int)]


def _middles(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


class Replaceable(NamedTuple):
    """A column of some rows that has typical values.

    Attributes
    ----------
    name : str
        As the model knows it.
    position : int
        In the rows' frame.
    cells : Series
        The rows' own values, followed by the typical ones.
    """

    name: str
    position: int
    cells: pd.Series


class Replacer:
    """Makes variants of rows, with typical values in some cells.

    The variants are frames like the rows', so that cost formulas and a user's estimator can read them.

    Parameters
    ----------
    frame : DataFrame
        The rows, aligned.
    encoder : Encoder
        The model's.
    typical : TypicalValues
        The model's.
    formula_columns : sequence of str
        The columns that the costs use. One that the model knows nothing of is never replaced.
    needs_names : bool, default=False
        Whether a user's estimator reads the variants. It knows no hidden category, so it gets a named one instead,
        and a column that has none is never replaced.

    Attributes
    ----------
    columns : list of Replaceable
        The columns that can be replaced.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        encoder: Encoder,
        typical: TypicalValues,
        formula_columns: Sequence[str],
        needs_names: bool = False,
    ) -> None:
        self._frame = frame
        self.columns: list[Replaceable] = []

        formula_positions = find_columns(formula_columns, frame.columns, "by the cost formulas")
        learned_positions = find_columns([column.name for column in encoder.used], frame.columns, "by the model")
        for column, position, values in zip(encoder.used, learned_positions, typical.learned.T, strict=False):
            if position in formula_positions:
                if np.isnan(values).all():
                    continue
                values = np.where(np.isnan(values), np.nanmedian(values), values)  # a formula takes no gaps
            if needs_names and type(column) is CategoricalColumn:
                named = [code for code, name in enumerate(column.categories) if not is_hidden(name)]
                if not named:
                    continue
                values = np.where(np.isin(values, named) | np.isnan(values), values, named[-1])
            self._add(column.name, position, _as_cells(column, values, frame.iloc[:, position]))

        for name, position in zip(typical.in_formulas, positions(typical.in_formulas, frame.columns), strict=True):
            if position in formula_positions:
                self._add(name, position, _as_numeric_cells(typical.in_formulas[name], frame.iloc[:, position]))

    def _add(self, name: str, position: int, typical_cells: pd.Series) -> None:
        cells = self._frame.iloc[:, position]
        if isinstance(cells.dtype, pd.CategoricalDtype):
            unseen = pd.Index(typical_cells.dropna().unique()).difference(cells.cat.categories)
            cells = cells.cat.add_categories(unseen)
            typical_cells = typical_cells.astype(cells.dtype)
        self.columns.append(Replaceable(name, position, pd.concat([cells, typical_cells], ignore_index=True)))

    def variants(self, rows: Array, replacements: Mapping[int, Array]) -> pd.DataFrame:
        """Make variants of the rows.

        Parameters
        ----------
        rows : ndarray of shape (n_variants,)
            The row that each variant is of.
        replacements : mapping of int to ndarray of shape (n_variants,)
            For some indices into `columns`, which of the typical values each variant has there, or `KEEP`.

        Returns
        -------
        DataFrame
            With the rows' index.
        """
        values = [cells.array.take(rows) for _, cells in self._frame.items()]
        for column_index, choices in replacements.items():
            column = self.columns[column_index]
            values[column.position] = column.cells.array.take(
                np.where(choices == KEEP, rows, len(self._frame) + choices)
            )
        variants = pd.DataFrame(dict(enumerate(values)), index=self._frame.index[rows])
        return variants.set_axis(self._frame.columns, axis=1)


def _as_cells(column: Column, values: Array, like: pd.Series) -> pd.Series:
    """Turn values of a column's first feature back into cells, of the type that `like` has."""
    if isinstance(column, CategoricalColumn) and not isinstance(column, TextColumn):
        return _as_category_cells(column.categories, values, like)
    if column.value_type == "date":
        return _as_date_cells(values, like)
    if column.value_type == "numeric":
        return _as_numeric_cells(values, like)
    return pd.Series("", index=range(len(values)))  # free text has no typical value, so compare it with none


def _as_numeric_cells(values: Array, like: pd.Series) -> pd.Series:
    if like.dtype.kind == "m":
        return pd.Series(pd.to_timedelta(values, unit="D").round("us"))
    if like.dtype.kind == "b":
        return pd.Series(values > 0)
    return pd.Series(values)


def _as_date_cells(days: Array, like: pd.Series) -> pd.Series:
    dates = pd.Series(pd.to_datetime(np.round(days * _SECONDS_A_DAY), unit="s"))
    if isinstance(like.dtype, pd.DatetimeTZDtype):
        return dates.dt.tz_localize("UTC").dt.tz_convert(like.dt.tz)
    if isinstance(like.dtype, pd.PeriodDtype):
        return dates.dt.to_period(like.dt.freq)
    if pd.api.types.infer_dtype(like) == "string":
        return dates.astype("str")
    return dates


def _as_category_cells(categories: list[str], codes: Array, like: pd.Series) -> pd.Series:
    # The code of all the rare categories has no name. The rarest that is listed stands in for it.
    named_codes = np.minimum(codes, len(categories) - 1)
    texts = pd.Series(named_codes).map(dict(enumerate(categories))).astype("str")

    held = pd.api.types.infer_dtype(like.cat.categories if isinstance(like.dtype, pd.CategoricalDtype) else like)
    if held == "boolean" and set(categories) <= {"True", "False"}:
        return texts.map({"True": True, "False": False})
    if held in ("integer", "floating"):
        with suppress(ValueError):  # some of the categories may be hidden, or be no numbers
            return pd.to_numeric(texts)
    return texts
