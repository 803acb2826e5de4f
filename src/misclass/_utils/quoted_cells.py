"""Cells that a message quotes as examples. The terminal shows them, but reports are shared, and leave them out."""

import re
from collections.abc import Iterable

from misclass.errors import listing

CELLS_QUOTED = 3

_QUOTED_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_EXAMPLES = re.compile(rf" \(such as {_QUOTED_TEXT}(?:, {_QUOTED_TEXT})*\)")


def such_as(cells: Iterable[object]) -> str:
    """Quote the first few cells in brackets."""
    return f"(such as {listing(list(cells)[:CELLS_QUOTED])})"


def without_cells(messages: Iterable[str]) -> list[str]:
    """Take out of the messages what `such_as` put in.

    Examples
    --------
    >>> without_cells([f"Column 'age' has text {such_as(['ask (Ann)', 'n/k'])}."])
    ["Column 'age' has text."]
    """
    return [_EXAMPLES.sub("", message) for message in messages]
