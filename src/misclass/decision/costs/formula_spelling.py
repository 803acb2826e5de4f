"""Formulas as people type them: what their commas mean, and where the arithmetic may not be what was meant.

These functions see a formula whose column names have been replaced, so that no name can pass for a number.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_ANY_SPACE = re.compile(r"[^\S\n]")  # pasted text has no-break ones, which Python refuses
_PYTHON_SYMBOLS = str.maketrans(
    {
        "^": "**",
        "\N{MULTIPLICATION SIGN}": "*",
        "\N{DIVISION SIGN}": "/",
        "\N{MINUS SIGN}": "-",
        "\N{EN DASH}": "-",
    }
)
_CURRENCY_BESIDE_NUMBER = re.compile(r"[$€£¥]\s*(?=\d)|(?<=\d)\s*[$€£¥]")
_PERCENTAGE = re.compile(
    rf"""
    (?<![\w.]) (?P<number> {_NUMBER} ) \s* %
    (?! \s*[\w(] )              # before an operand, % would mean a remainder
    """,
    re.VERBOSE,
)

_BRACKET_OR_SEPARATOR = re.compile(r"(?P<call> \b(?:min|max) \s* \( ) | [(),;]", re.IGNORECASE | re.VERBOSE)
_COMMA_IN_NUMBER = re.compile(r"(?<![\w.])(?P<before>\d+),(?=(?P<after>\d+))")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T].*)?|\d\d?([-/.])\d\d?\1\d{4}")
_RANGE_IN_WORDS = re.compile(r"\d[^\w()]{0,3}(?:to|bis|and|or|\.\.+|~|±|\+/?-|\N{EM DASH})[^\w()]{0,3}\d")
_TWO_NUMBERS_AND_A_DASH = re.compile(
    rf"""
    (?<![\w.]) (?P<low> {_NUMBER} ) (?P<low_percent> \s*% )?
    (?P<dash> \s*[-\N{{EN DASH}}]\s* )
    (?= (?P<high> {_NUMBER} ) (?![\w.]) (?P<high_percent> \s*% )? (?P<rest> .* ) )
    """,
    re.VERBOSE | re.DOTALL,
)
_RANGE_ADVICE = (
    "It looks like a range. Give one number, such as its mean. To subtract, put brackets around the second term, as in "
    "50 - (80% * amount)."
)
_PERCENTAGE_ADDED = re.compile(
    rf"""
    (?<![\w.]) (?P<term> [\w.]+ ) \s* [-+] \s* (?P<percentage> {_NUMBER} \s* % )
    \s* (?: $ | [-+),;] )       # and not multiplied by anything
    """,
    re.VERBOSE,
)


class SpellingError(SyntaxError):
    """A formula is refused for a cause that can be named. The message is a sentence for the user."""


def to_python_notation(arithmetic: str) -> str:
    """Rewrite the operators and numbers of everyday notation: `$0,5 × c0^2` becomes `0.5 * c0**2`."""
    expression = _resolve_commas(_replace_symbols(arithmetic))
    return _PERCENTAGE.sub(r"(\g<number>/100)", expression)


def require_arithmetic(text: str) -> None:
    """Refuse a date, a range or half a formula as what it is. This alone sees the text as it was typed."""
    if _DATE.fullmatch(text):
        raise SpellingError("It is a date. A spreadsheet turns a range such as 1-5 into one. Give one number.")
    if _RANGE_IN_WORDS.search(re.sub(r"`[^`]*`|\[[^\]]*\]|\b[^\W\d]\w*\d", "x", text)):  # not within a column's name
        raise SpellingError("It is a range. Give one number, such as its mean.")
    if text.count("(") > text.count(")") and not re.search(r"[`\[]", text):
        raise SpellingError("A bracket is not closed. In CSV and YAML, put quotes around a formula that has a comma.")


def require_no_range(arithmetic: str) -> None:
    """Refuse `50-80% * c0` and the like, which would be computed as a subtraction."""
    expression = _resolve_commas(_tidy(arithmetic))
    for pair in _TWO_NUMBERS_AND_A_DASH.finditer(expression):
        if _is_range(pair, before=expression[: pair.start()]):
            raise SpellingError(_RANGE_ADVICE)


def _is_range(pair: re.Match[str], before: str) -> bool:
    """Tell a range from a subtraction, given two numbers with a dash between them and the text before them."""
    low, high = float(pair["low"]), float(pair["high"])
    is_tight = len(pair["dash"]) == 1
    starts_term = not before.rstrip() or before.rstrip()[-1] in "(,"
    ends_term = not pair["rest"].strip() or pair["rest"].strip()[0] in "),"

    if is_tight and pair["dash"] != "-":  # a typeset dash between digits
        return True
    if low >= high:
        return False
    if low == 1 and not pair["low_percent"] and (pair["high_percent"] or not ends_term):
        return is_tight and starts_term and "(" not in before  # `1 - 20%` and `(1-20%)` are what is left of a whole
    if pair["high_percent"] or high < 1:  # two shares
        return is_tight or (low > 0 and not before.rstrip().endswith(("*", "/", "^"))) or bool(pair["low_percent"])
    if starts_term:
        return is_tight or ends_term
    return is_tight and before.endswith(" ")  # `amount * 2-5`, but not `amount*2-5`


def find_doubts(arithmetic: str) -> Iterator[str]:
    """Say what else valid arithmetic may have been meant as. Each doubt continues a sentence about the formula."""
    expression = _replace_symbols(arithmetic)
    with_points = _resolve_commas(expression)

    for addition in _PERCENTAGE_ADDED.finditer(with_points):
        if addition["term"] != "1":
            yield f"takes {addition['percentage']} as a plain fraction. For a share of something, multiply by that."

    decimal_commas = {number.end() - 1 for number in _COMMA_IN_NUMBER.finditer(expression)}
    for separators in _find_separators(expression):
        if len(separators) > 1 and decimal_commas.intersection(separators):
            yield "has a comma between digits that is read as separating arguments. Write decimals with a point."


def space_arguments(formula: str) -> str:
    """Put a space after a comma that is the only one in `min` or `max`, where it cannot be a decimal comma."""
    lone_commas = [separators[0] for separators in _find_separators(formula) if len(separators) == 1]
    for position in sorted(lone_commas, reverse=True):
        if formula[position + 1 : position + 2].isdigit():
            formula = f"{formula[: position + 1]} {formula[position + 1 :]}"
    return formula


def _tidy(arithmetic: str) -> str:
    return _CURRENCY_BESIDE_NUMBER.sub("", _ANY_SPACE.sub(" ", arithmetic))


def _replace_symbols(arithmetic: str) -> str:
    return _tidy(arithmetic).translate(_PYTHON_SYMBOLS)


def _find_separators(expression: str) -> list[list[int]]:
    """Find what separates the arguments of each `min` and `max`: its semicolons if it has any, or else its commas."""
    marks_by_call: dict[int, list[int]] = defaultdict(list)
    open_calls: list[int | None] = [None]  # None stands for any other bracket
    for mark in _BRACKET_OR_SEPARATOR.finditer(expression):
        if mark[0].endswith("("):
            open_calls.append(mark.start() if mark["call"] else None)
        elif mark[0] == ")":
            open_calls = open_calls[:-1] or [None]
        elif open_calls[-1] is not None:
            marks_by_call[open_calls[-1]].append(mark.start())

    return [[mark for mark in marks if expression[mark] == ";"] or marks for marks in marks_by_call.values()]


def _resolve_commas(expression: str) -> str:
    """Leave commas only between arguments. Any other is a decimal comma, unless it could stand between thousands."""
    argument_count = {mark: len(marks) + 1 for marks in _find_separators(expression) for mark in marks}

    def rewrite(number: re.Match[str]) -> str:
        arguments = argument_count.get(number.end() - 1)
        digits = f"{number['before']},{number['after']}"
        # With two arguments, the comma is needed between them. But nobody writes a second argument as 000.
        is_needed = arguments == 2 and not number["after"].startswith("0")
        if _THOUSANDS.fullmatch(digits) and not is_needed:
            raise SpellingError(
                f"The comma in {digits} has several meanings. Write {digits.replace(',', '')} for a whole number, a "
                "point for decimals, and a space after a comma between arguments."
            )
        return number[0] if arguments else f"{number['before']}."

    return _COMMA_IN_NUMBER.sub(rewrite, expression).replace(";", ",")
