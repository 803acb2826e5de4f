"""Arithmetic on a table's columns. A formula is parsed and walked, never run as code."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from misclass import size_limits
from misclass.arrays import Array
from misclass.errors import MisclassError

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_OF_ONE: dict[str, Callable[..., Any]] = {"abs": np.abs, "sqrt": np.sqrt, "log": np.log, "exp": np.exp}
_OF_MANY: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum}
_NAME = re.compile(r"`([^`]+)`|\[([^\]]+)\]|(?<![\w.])([^\W\d]\w*)(?!\w|\s*\()")
_RULES = (
    "A cost is a number, or arithmetic on columns with + - * / ^ ( ), min, max, abs, sqrt, log and exp. "
    "Write 1500, not 1,500, and put a column name that has spaces in `backticks`."
)
_Step = Callable[[Mapping[str, Array]], Any]


class Formula:
    """One cell's arithmetic. `columns` are the names that it uses."""

    def __init__(self, text: str) -> None:
        size_limits.require_at_most(
            len(text), size_limits.FORMULA, "characters in a formula", "Compute it as a column."
        )
        self.text = text.strip()
        self.columns: list[str] = []
        source = _NAME.sub(self._placeholder, self.text.removeprefix("=").strip())
        source = source.replace("^", "**").replace("\u00d7", "*").replace("\u2212", "-")
        source = re.sub(r"[$€£¥]\s*(?=\d)|(?<=\d)\s*[$€£¥]", "", source)
        if not re.search(r"(?i)min|max", source):  # elsewhere a comma can only be a decimal one
            source = re.sub(r"(?<![\w.,])(0,\d+|\d+,(?!\d{3}\b)\d+)", lambda m: m[0].replace(",", "."), source)
        source = re.sub(r"(?<![\w.])(\d+\.?\d*)\s*%(?!\s*[\w(])", r"(\1/100)", source)
        try:
            if re.search(r"#|(?<![\w.])\d+,\d{3}\b", source):  # or min(a, 1,500) would have three arguments
                raise SyntaxError
            self._step = self._compile(ast.parse(source, mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
            raise MisclassError(f"Cannot read the cost {self.text[:80]!r}. {_RULES}") from None

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Formula, (self.text,)

    def __call__(self, values: Mapping[str, Array]) -> Array:
        """The cost of each row, given the columns' values."""
        with np.errstate(all="ignore"):
            return np.asarray(self._step(values), dtype=float)

    def _placeholder(self, match: re.Match[str]) -> str:
        name = (match[1] or match[2] or match[3]).strip()
        if name not in self.columns:
            self.columns.append(name)
        return f"c{self.columns.index(name)}"

    def _compile(self, node: ast.expr) -> _Step:
        match node:
            case ast.Constant(value=int() | float() as value):
                number = np.float64(value)
                return lambda _: number
            case ast.Name(id=placeholder):
                name = self.columns[int(placeholder[1:])]
                return lambda values: values[name]
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._apply(_OPERATORS[type(op)], [left, right])
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return self._apply(_OPERATORS[type(op)], [operand])
            case ast.Call(ast.Name(id=name), [argument], []) if name.lower() in _OF_ONE:
                return self._apply(_OF_ONE[name.lower()], [argument])
            case ast.Call(ast.Name(id=name), [_, _, *_] as arguments, []) if name.lower() in _OF_MANY:
                return self._apply(lambda *parts: reduce(_OF_MANY[name.lower()], parts), arguments)
        raise SyntaxError

    def _apply(self, function: Callable[..., Any], nodes: list[ast.expr]) -> _Step:
        steps = [self._compile(node) for node in nodes]
        return lambda values: function(*[step(values) for step in steps])
