"""Reading ``ACTION if CONDITION``, by recursive descent.

condition   = conjunction { "or" conjunction }
conjunction = factor { "and" factor }
factor      = "not" factor | "(" condition ")" | test
test        = column "is" ["not"] "missing"
            | operand ["not"] "in" "(" operand { "," operand } ")"
            | operand operator operand { operator operand }
operand     = column | quoted text | date | "true" | "false" | a formula, as in the costs
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from misclass._utils import size_limits
from misclass.decision.costs.formula import Formula
from misclass.decision.rules.conditions import (
    ISO_DATE,
    AllOf,
    AnyOf,
    ColumnName,
    Comparison,
    Condition,
    IsMissing,
    Not,
    Operand,
    Text,
)
from misclass.errors import MisclassError

_QUOTED = r"""' (?: [^'] | '' )*+ ' | " (?: [^"] | "" )*+ " | “ [^”]* ” | ‘ [^’]* ’"""
_RULE = re.compile(
    rf"(?: (?P<quoted> {_QUOTED} ) | (?P<action> .+? ) ) \s+ if \b (?P<condition> .* )", re.X | re.I | re.S
)
_TOKEN = re.compile(
    rf"""
    (?P<text> {_QUOTED} )
    | (?P<date> {ISO_DATE} ) (?!\w)
    | (?P<keyword> and | or | not | in | is ) (?!\w)
    | (?P<truth> true | false ) (?!\w)
    | (?P<name> `[^`]+` | \[[^\]]+\] | [^\W\d]\w* )
    | (?P<operator> <= | >= | <> | != | == | [<>=≤≥≠] )
    | (?P<other> [\w.]+ | \S )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_OPERATORS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">="}
_DEEPEST = 10  # brackets and nots within each other; SQLite's parser takes few more
_CHARACTERS_QUOTED = 80
_FORMS = "A condition is like age < 18, country in ('DE', 'FR'), bankrupt = true or income is missing."
_OPERAND_FORMS = (
    "Put text in 'quotes', and a column name that has spaces in `backticks`. Write 1500, not 1,500, and join "
    "conditions with and or or."
)


class ParsedRule(NamedTuple):
    """An action, and where it is forbidden."""

    action: str
    condition: Condition


class _Token(NamedTuple):
    kind: str  # a group of `_TOKEN`, or "end"
    text: str
    start: int


class _ParseError(Exception):
    """The message is a sentence for the user."""


@lru_cache(maxsize=256)
def parse_rule(text: str) -> ParsedRule:
    """Read a rule, or refuse it with the cause."""
    size_limits.require_at_most(len(text), size_limits.FORMULA, "characters in a rule", "Split it into several.")
    try:
        if not (parts := _RULE.fullmatch(text.strip())):
            raise _ParseError("Write ACTION if CONDITION, as in 'approve if age < 18'.")
        action = _unquote(parts["quoted"]) if parts["quoted"] else parts["action"].strip()
        return ParsedRule(action, _Parser(parts["condition"]).parse())
    except _ParseError as error:
        raise MisclassError(f"Cannot read the rule {text[:_CHARACTERS_QUOTED]!r}. {error}") from None


def _unquote(quoted: str) -> str:
    return quoted[1:-1].replace(quoted[0] * 2, quoted[0])


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [_Token(str(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(text)]
        self._tokens.append(_Token("end", "", len(text)))
        self._place = 0

    def parse(self) -> Condition:
        if any(token.kind == "other" and token.text in "'\"“‘`[" for token in self._tokens):
            raise _ParseError("A quote is not closed. Within quotes, write that quote twice.")
        condition = self._condition(depth=0)
        if self._next.kind != "end":
            raise self._unexpected("and, or or the end")
        return condition

    @property
    def _next(self) -> _Token:
        return self._tokens[self._place]

    def _takes(self, word: str) -> bool:
        """Move past the next token if it is this word or sign."""
        is_next = self._next.text.lower() == word
        self._place += is_next
        return is_next

    def _require(self, word: str) -> None:
        if not self._takes(word):
            raise self._unexpected(repr(word))

    def _unexpected(self, expected: str) -> _ParseError:
        rest = self._text[self._next.start :][:_CHARACTERS_QUOTED]
        advice = "Write 1500, not 1,500, and 0.5, not 0,5." if re.match(r",\d", rest) else _FORMS
        return _ParseError(f"Expected {expected} {f'at {rest!r}' if rest else 'at its end'}. {advice}")

    def _condition(self, depth: int) -> Condition:
        return self._joined("or", AnyOf, lambda: self._joined("and", AllOf, lambda: self._factor(depth)))

    def _joined(self, word: str, join: type[AllOf | AnyOf], read_part: Callable[[], Condition]) -> Condition:
        parts = [read_part()]
        while self._takes(word):
            parts.append(read_part())
        return join(tuple(parts)) if len(parts) > 1 else parts[0]

    def _factor(self, depth: int) -> Condition:
        if depth > _DEEPEST:
            raise _ParseError(f"It is nested more than {_DEEPEST} deep. Split it into several rules.")
        if self._takes("not"):
            return Not(self._factor(depth + 1))
        if not self._opens_a_condition():
            return self._test()
        self._require("(")
        condition = self._condition(depth + 1)
        self._require(")")
        return condition

    def _opens_a_condition(self) -> bool:
        """Tell the bracket of `(a < 1 or b < 1)` from that of `(a + b) < 1`."""
        depth = 0
        for token in self._tokens[self._place :]:
            depth += (token.text == "(") - (token.text == ")")
            if depth <= 0 or token.kind in ("operator", "keyword"):
                return depth > 0
        return False

    def _test(self) -> Condition:
        left = self._operand()
        if self._takes("is"):
            is_negated = self._takes("not")
            self._require("missing")
            if not isinstance(left, ColumnName):
                raise _ParseError("Only a column can be missing, as in income is missing.")
            return Not(IsMissing(left.name)) if is_negated else IsMissing(left.name)
        if self._takes("not"):
            self._require("in")
            return Not(self._listed(left))
        if self._takes("in"):
            return self._listed(left)

        comparisons = []
        while self._next.kind == "operator":  # several, in 18 <= age < 65
            operator = _OPERATORS.get(self._next.text, self._next.text)
            self._place += 1
            comparisons.append(_compare(left, operator, left := self._operand()))
        if not comparisons:
            raise self._unexpected("a comparison")
        return AllOf(tuple(comparisons)) if len(comparisons) > 1 else comparisons[0]

    def _listed(self, left: Operand) -> Condition:
        self._require("(")
        comparisons = [_compare(left, "=", self._operand())]
        while self._takes(","):
            comparisons.append(_compare(left, "=", self._operand()))
        self._require(")")
        return AnyOf(tuple(comparisons))

    def _operand(self) -> Operand:
        first, depth = self._place, 0
        while self._next.kind not in ("operator", "keyword", "end") and (depth or self._next.text not in (",", ")")):
            depth += (self._next.text == "(") - (self._next.text == ")")
            self._place += 1

        match self._tokens[first : self._place]:
            case []:
                raise self._unexpected("a column or a value")
            case [_Token("text", text)]:
                return Text(_unquote(text))
            case [_Token("date", text)]:
                return Text(text)
            case [_Token("truth", text)]:
                return text.casefold() == "true"
            case [_Token("name", text)]:
                return ColumnName(text[1:-1].strip() if text[0] in "`[" else text)
            case tokens:
                return _formula(self._text[tokens[0].start : self._next.start].strip(), tokens)


def _formula(text: str, tokens: list[_Token]) -> Formula:
    error = _ParseError(f"{text[:_CHARACTERS_QUOTED]!r} is no column, value or arithmetic. {_OPERAND_FORMS}")
    if any(token.kind in ("text", "date", "truth") for token in tokens):
        raise error
    try:
        formula = Formula(text)
    except MisclassError:
        raise error from None
    if not formula.columns and not np.isfinite(formula({})):
        raise error
    return formula


def _compare(left: Operand, operator: str, right: Operand) -> Comparison:
    comparison = Comparison(left, operator, right)
    if not comparison.columns:
        raise _ParseError("A comparison needs a column. Its name goes without quotes, or in `backticks`.")
    return comparison
