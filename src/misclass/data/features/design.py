"""The matrix that networks and linear models read: scaled numbers, one-hot categories, nothing missing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass._utils.storable import storable
from misclass.data.features.privacy import averaged_quantiles
from misclass.data.rows import Rows

MOST_ONE_HOT = 100  # of one feature; rarer categories are all zeros, like unseen ones
_FEW_ONE_HOT = 20  # past these, the robust design leaves out the rare ones too
_COMMON_SHARE = 0.005  # of the rows
SCALINGS = ("unit", "standard", "none")

# These keep 32-bit arithmetic finite.
_LARGEST_SCALED = 1e4
_LARGEST_UNSCALED = 1e12

# Of a special code, such as -9999.
_FAR = 5  # interquartile ranges of the distinct values
_LEAST_CODE_SHARE = 0.01
_FEWEST_CODED = 5  # rows

_QUANTILE_ROWS = 50_000
_ROWS_IN_THE_CACHE = 1024


@storable("design")
@dataclass
class Design:
    """Scaling and one-hot coding, learned from training rows.

    The plain design is Zhou & Liu's: a missing value takes the mean or the commonest category. The robust design
    compresses long tails with asinh, adds missing-value indicators, and gives rare categories no column. It treats a
    far-off special code as missing, with an indicator of its own. A monotone feature has no such codes, so its
    column never falls as it rises.

    Attributes
    ----------
    numeric : ndarray of shape (n_numeric,)
        The indices of the features that are numbers.
    tails : ndarray of shape (2, n_numeric)
        The median and the spread of each; the plain design has no rows here.
    scaling : ndarray of shape (2, n_numeric)
        What is subtracted from each, and what it is then divided by.
    means : ndarray of shape (n_numeric,)
        The mean of each, which a missing value takes.
    limit : float
        Scaled numbers are clipped to plus or minus this.
    nominal : ndarray of shape (n_nominal, 3)
        For each feature that is a category: its index, its one-hot columns, and the code of a missing value.
    flagged : ndarray of shape (n_flagged,)
        The indices of the features whose missing values are marked.
    cutoffs : list of tuple
        For each special code: its feature, and the least and the greatest value that count as the code.
    """

    numeric: Array
    tails: Array
    scaling: Array
    means: Array
    limit: float
    nominal: Array
    flagged: Array
    cutoffs: list[tuple[int, float, float]]

    @classmethod
    def of(cls, rows: Rows, robust: bool = False, scaling: str = "standard") -> Self:
        """Give the design of these rows, which is computed once.

        Parameters
        ----------
        rows : Rows
            The training rows.
        robust : bool, default=False
            Whether to pull in long tails and mark missing values.
        scaling : {"standard", "unit", "none"}, default="standard"
            Numbers get a mean of 0 and a deviation of 1, or a range from 0 to 1, or stay as they are.

        Returns
        -------
        Design
            For these and later rows.
        """
        return rows.remember(("design", robust, scaling), lambda: cls._learn(rows, robust, scaling))

    @classmethod
    def _learn(cls, rows: Rows, robust: bool, scaling: str) -> Self:
        numeric = np.flatnonzero(rows.levels == 0)
        tails = np.ones((2 if robust else 0, len(numeric)))
        origins = np.zeros(len(numeric))
        units = np.ones(len(numeric))
        means = np.zeros(len(numeric))
        cutoffs = []
        for column, feature in enumerate(numeric):
            known = ~np.isnan(rows.x[:, feature])
            may_have_codes = robust and feature not in rows.monotone
            for low, high in _special_ranges(rows.x[known, feature]) if may_have_codes else ():
                cutoffs.append((int(feature), low, high))
                known &= (rows.x[:, feature] < low) | (rows.x[:, feature] > high)
            values = rows.x[known, feature]
            if not known.any() or values.min() == values.max():
                units[column] = np.inf  # a constant says nothing, whatever comes later
                continue
            if robust:
                median, spread = _median_and_spread(values)
                tails[:, column] = median, spread
                values = np.arcsinh((values - median) / spread)

            means[column], deviation = _mean_and_deviation(values, rows.weight[known])
            if scaling == "standard":
                origins[column] = means[column]
                units[column] = deviation
            elif scaling == "unit":
                origins[column] = values.min()
                units[column] = values.max() - values.min()

        nominal = np.flatnonzero(rows.levels)
        widths = np.minimum(rows.levels[nominal] - 1, MOST_ONE_HOT)
        if robust:
            widths = _without_rare(rows.x[:, nominal], widths)
            missing_codes = widths  # past the last column, and so all zeros
            flagged = np.flatnonzero(np.isnan(rows.x).any(axis=0))
        else:
            missing_codes = np.zeros_like(widths)  # the commonest category
            flagged = np.empty(0, np.int64)

        return cls(
            numeric=numeric,
            tails=tails,
            scaling=np.stack([origins, units]),
            means=means,
            limit=_LARGEST_UNSCALED if scaling == "none" else _LARGEST_SCALED,
            nominal=np.column_stack([nominal, widths, missing_codes]),
            flagged=flagged,
            cutoffs=cutoffs,
        )

    @cached_property
    def width(self) -> int:
        """The number of columns of the matrix."""
        _, one_hot_widths, _ = self.nominal.T
        return max(1, len(self.numeric) + int(one_hot_widths.sum()) + len(self.flagged) + len(self.cutoffs))

    def matrix(self, x: Array, rows_above: int = 0) -> Array:
        """Turn encoded rows into 32-bit floats: first the numbers, then the categories, then the marks.

        The matrix starts with `rows_above` rows of zeros, which the caller can fill without copying it.
        """
        matrix = np.zeros((rows_above + len(x), self.width), np.float32)
        for start in range(0, len(x), _ROWS_IN_THE_CACHE):
            block = slice(start, start + _ROWS_IN_THE_CACHE)
            self._write(np.array(x[block].T, float, order="C"), matrix[rows_above:][block])
        return matrix

    def _write(self, features: Array, matrix: Array) -> None:
        """Fill a matrix of zeros from `features[feature, row]`."""
        if len(self.flagged):
            matrix[:, -len(self.flagged) :] = np.isnan(features[self.flagged]).T
        for number, (feature, low, high) in enumerate(self.cutoffs, start=1):
            is_code = (features[feature] >= low) & (features[feature] <= high)
            matrix[:, -len(self.flagged) - number] = is_code
            features[feature, is_code] = np.nan

        numbers = features[self.numeric]
        if len(self.tails):
            medians, spreads = self.tails[:, :, None]
            numbers = np.arcsinh((numbers - medians) / spreads)
        _write_scaled(numbers, self.scaling, self.means, self.limit, matrix)
        _write_one_hot(features, self.nominal, len(self.numeric), matrix)


@kernel(error_model="numpy", boundscheck=True)
def _write_scaled(numbers: Array, scaling: Array, means: Array, limit: float, matrix: Array) -> None:
    for column in range(len(numbers)):
        origin, unit = scaling[:, column]
        scaled_mean = (means[column] - origin) / unit
        for row, value in enumerate(numbers[column]):
            scaled = (value - origin) / unit
            matrix[row, column] = min(max(scaled_mean if np.isnan(scaled) else scaled, -limit), limit)


@kernel(boundscheck=True)
def _write_one_hot(features: Array, nominal: Array, first_column: int, matrix: Array) -> None:
    for feature, width, missing_code in nominal:
        for row, value in enumerate(features[feature]):
            code = missing_code if np.isnan(value) else int(value)
            if code < width:
                matrix[row, first_column + code] = 1
        first_column += width


def design_matrix(rows: Rows, robust: bool, scaling: str = "standard") -> Array:
    """Give the rows in their own design, which is computed once."""
    return rows.remember(("matrix", robust, scaling), lambda: Design.of(rows, robust, scaling).matrix(rows.x))


def _without_rare(codes: Array, widths: Array) -> Array:
    """End the one-hot columns of each feature that has many at its last common category."""
    widths = widths.copy()
    for column in np.flatnonzero(widths > _FEW_ONE_HOT):
        sizes = np.bincount(np.nan_to_num(codes[:, column], nan=MOST_ONE_HOT).astype(np.int64))
        [common] = np.nonzero(sizes[: widths[column]] >= _COMMON_SHARE * len(codes))
        widths[column] = max([_FEW_ONE_HOT, *(common + 1)])
    return widths


@np.errstate(over="ignore", invalid="ignore")
def _special_ranges(values: Array) -> list[tuple[float, float]]:
    """Find, at either end, a tight and common cluster that a wide empty stretch parts from the other values."""
    sample = values[:: 1 + len(values) // _QUANTILE_ROWS]
    distinct = np.unique(sample)
    if len(distinct) < 4:
        return []
    steps = np.diff(distinct)
    quarter = (len(distinct) + 1) // 4
    [wide] = np.nonzero(steps > _FAR * (distinct[-1 - quarter] - distinct[quarter]))

    ranges = []
    for step in wide[wide < quarter][-1:]:
        ranges.append((distinct[0], distinct[step], steps[step]))
    for step in wide[wide >= quarter][:1]:
        ranges.append((distinct[step + 1], distinct[-1], steps[step]))
    fewest = max(_FEWEST_CODED, _LEAST_CODE_SHARE * len(sample))
    return [
        (float(low - step / 2), float(high + step / 2))
        for low, high, step in ranges
        if high - low < step and np.count_nonzero((sample >= low) & (sample <= high)) >= fewest
    ]


def _median_and_spread(values: Array) -> tuple[float, float]:
    sample = values[:: 1 + len(values) // _QUANTILE_ROWS]
    low, median, high = averaged_quantiles(sample, np.array([0.1, 0.5, 0.9]))
    if high > low:
        return median, high - low
    # Most values are the median, so the spread is that of the others.
    return median, np.abs(values - median).sum() / (values != median).sum()


def _mean_and_deviation(values: Array, weight: Array) -> tuple[float, float]:
    size = np.abs(values).max()
    shrunk = values / size  # so that no square overflows
    mean = shrunk @ weight / weight.sum()
    variance = (shrunk - mean) ** 2 @ weight / weight.sum()
    return mean * size, np.sqrt(variance) * size
