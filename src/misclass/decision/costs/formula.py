"""Arithmetic on a table's columns. A formula is parsed and walked, never run as code.

`formula_spelling` first rewrites the user's text as a Python expression. Python's parser makes a syntax tree of that,
and each node that is plain arithmetic becomes a small function of the columns. Any other node is refused.
"""

import ast
import re
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.spelling import option_name
from misclass.decision.costs import formula_spelling
from misclass.errors import MisclassError, listing, row_count
from misclass.io.frames import as_numbers

# A value for each row, or a single number for all of them.
_Values: TypeAlias = Array | np.float64
# A formula or a piece of one: it computes values from the columns, which it is given by name.
_Computation: TypeAlias = Callable[[Mapping[str, Array]], _Values]

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS_OF_ONE: dict[str, np.ufunc] = {"abs": np.abs, "sqrt": np.sqrt, "log": np.log, "exp": np.exp}
_FUNCTIONS_OF_SEVERAL: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}

# Column names need not be Python names, so they are replaced by c0, c1, ... before the formula is parsed.
_PLACEHOLDER_PREFIX = "c"
_COLUMN_NAME = re.compile(
    r"""
    `(?P<in_backticks> [^`]+ )`
    | \[(?P<in_brackets> [^\]]+ )\]
    | (?<![\w.])                # not the end of a word or a number, as in 1e5
      (?P<bare> [^\W\d]\w* )    # a word that starts with no digit
      (?! \w | \s*\( )          # all of it, and not a function's name
    """,
    re.VERBOSE,
)

_MINUS_SIGNS = "-\N{MINUS SIGN}\N{EN DASH}"
_CHARACTERS_QUOTED = 80
_RULES = (
    "A cost is a number, or arithmetic on columns with + - * / ^ ( ), min, max, abs, sqrt, log and exp. "
    "Write 1500, not 1,500, and put a column name that has spaces in `backticks`."
)


class Formula:
    """The arithmetic in one cell of a cost matrix.

    Parameters
    ----------
    text : str
        The formula as the user wrote it.

    Attributes
    ----------
    text : str
        The same, without the space around it.
    columns : list of str
        The names of the columns that it uses, in order of appearance.
    doubts : list of str
        What else it may have been meant as. Each continues a sentence about the formula.

    Examples
    --------
    >>> formula = Formula("max(10, 50% * `loan amount`)")
    >>> formula.columns
    ['loan amount']
    >>> formula({"loan amount": np.array([8, 100])})
    array([10., 50.])
    """

    def __init__(self, text: str) -> None:
        size_limits.require_at_most(
            len(text), size_limits.FORMULA, "characters in a formula", "Compute it as a column."
        )
        self.text = text.strip()

        arithmetic = self.text.removeprefix("=").strip()  # a spreadsheet's formulas start with =
        self.columns = _find_column_names(arithmetic)
        with_placeholders = _insert_placeholders(arithmetic, self.columns)

        try:
            formula_spelling.require_arithmetic(arithmetic)
            formula_spelling.require_no_range(with_placeholders)
            self._compute = _compile(_parse(formula_spelling.to_python_notation(with_placeholders)), self.columns)
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError, OverflowError) as error:
            advice = error.msg if isinstance(error, formula_spelling.SpellingError) else _RULES
            raise MisclassError(f"Cannot read the cost {self.text[:_CHARACTERS_QUOTED]!r}. {advice}") from None
        self.doubts = list(dict.fromkeys(formula_spelling.find_doubts(with_placeholders)))

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Pickle the text alone, since the compiled functions cannot be pickled."""
        return Formula, (self.text,)

    def negate(self) -> "Formula":
        """Give the formula with the opposite sign, as a person would write it.

        Examples
        --------
        >>> [Formula(text).negate().text for text in ["0.1 * amount", "-0.7 * amount", "amount - 5"]]
        ['-0.1 * amount', '0.7 * amount', '-(amount - 5)']
        """
        text = self.text.removeprefix("=").strip()
        if re.search(f"[{_MINUS_SIGNS}+]", text[1:]):
            return Formula(f"-({text})")
        return Formula(text[1:] if text[0] in _MINUS_SIGNS else f"-{text.removeprefix('+')}")

    def __call__(self, values: Mapping[str, Array]) -> Array:
        """Compute the cost of each row.

        Parameters
        ----------
        values : mapping of str to ndarray
            The values of each of `columns`.

        Returns
        -------
        ndarray of float
            A cost for each row, or a single one if the formula uses no column. Where the arithmetic fails, as in a
            division by zero, the cost is NaN or infinite.
        """
        with np.errstate(all="ignore"):
            return np.asarray(self._compute(values), dtype=float)

    def trace(self, stand_ins: Mapping[str, Any]) -> Any:
        """Apply the formula's NumPy functions to objects that stand for its columns, and have `__array_ufunc__`."""
        with np.errstate(all="ignore"):
            return self._compute(stand_ins)


def formula_columns(names: list[str], X: pd.DataFrame, purpose: str) -> dict[str, Array]:
    """Find the named columns in a table, as numbers. `purpose` says in an error who needs them."""
    indices = find_columns(names, X.columns, purpose)
    return {name: as_numbers(X.iloc[:, index]) for name, index in zip(names, indices, strict=True)}


def evaluate(formula: Formula, X: pd.DataFrame, what: str, columns: Mapping[str, Array] | None = None) -> Array:
    """Compute a formula for each row of a table, and refuse rows for which it is not a number.

    Parameters
    ----------
    formula : Formula
        The arithmetic.
    X : DataFrame
        The rows.
    what : str
        What the formula gives, such as "cost", for errors.
    columns : mapping of str to ndarray, optional
        The result of `formula_columns`, where several formulas share it.

    Returns
    -------
    ndarray of shape (n_rows,)
        Finite numbers.
    """
    if columns is None:
        columns = formula_columns(formula.columns, X, f"by the {what} {formula.text!r}")
    values = np.broadcast_to(formula(columns), len(X))
    not_finite = ~np.isfinite(values)
    if not_finite.any():
        is_a_ban = what == "cost" and np.isposinf(values).any()
        advice = f" To forbid an action in some rows, use {option_name('never')}." if is_a_ban else ""
        raise MisclassError(
            f"The {what} {formula.text!r} is not a number in {row_count(not_finite.sum())}, first in row "
            f"{X.index[not_finite.argmax()]}. Fill in {listing(formula.columns)} there, or remove those rows."
            f"{advice}"
        )
    return values


def _matched_name(match: re.Match[str]) -> str:
    name = match["in_backticks"] or match["in_brackets"] or match["bare"]
    return name.strip()


def _find_column_names(arithmetic: str) -> list[str]:
    names = [_matched_name(match) for match in _COLUMN_NAME.finditer(arithmetic)]
    return list(dict.fromkeys(names))


def _insert_placeholders(arithmetic: str, columns: list[str]) -> str:
    def placeholder(match: re.Match[str]) -> str:
        return f"{_PLACEHOLDER_PREFIX}{columns.index(_matched_name(match))}"

    return _COLUMN_NAME.sub(placeholder, arithmetic)


def _parse(expression: str) -> ast.expr:
    """Parse an expression, unless Python would silently take it for something that the user did not mean."""
    if "#" in expression:
        raise SyntaxError("The rest would be dropped as a comment.")
    return ast.parse(expression, mode="eval").body


def _compile(node: ast.expr, columns: list[str]) -> _Computation:
    """Turn a syntax tree into a function of the columns, or raise a `SyntaxError` if it is not plain arithmetic."""
    match node:
        case ast.Constant(value=int() | float() as value):
            number = np.float64(value)  # a Python integer would let 9 ** 9 ** 9 run for hours
            return lambda _: number

        case ast.Name(id=placeholder):
            column = columns[int(placeholder[len(_PLACEHOLDER_PREFIX) :])]
            return lambda values: values[column]

        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return _compile_call(_OPERATORS[type(operator)], [left, right], columns)

        case ast.UnaryOp(op=operator, operand=operand) if type(operator) in _OPERATORS:
            return _compile_call(_OPERATORS[type(operator)], [operand], columns)

        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _compile_call(_look_up_function(name.lower(), len(arguments)), arguments, columns)

    raise SyntaxError("It is not arithmetic.")


def _compile_call(function: Callable[..., _Values], arguments: list[ast.expr], columns: list[str]) -> _Computation:
    computations = [_compile(argument, columns) for argument in arguments]
    return lambda values: function(*[compute(values) for compute in computations])


def _look_up_function(name: str, argument_count: int) -> Callable[..., _Values]:
    if name in _FUNCTIONS_OF_ONE and argument_count == 1:
        return _FUNCTIONS_OF_ONE[name]
    if name in _FUNCTIONS_OF_SEVERAL and argument_count > 1:
        return partial(_apply_pair_by_pair, _FUNCTIONS_OF_SEVERAL[name])
    raise SyntaxError("There is no such function.")


def _apply_pair_by_pair(function: np.ufunc, *arguments: _Values) -> _Values:
    return reduce(function, arguments)
