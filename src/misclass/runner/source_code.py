"""A hash of what a module does, which ignores its comments, docstrings and layout."""

import ast
import hashlib
from functools import cache

from misclass._utils.imports import is_type_checking_block

# Fields of the syntax tree that say how code was spelled, or that follow from a node's position.
_IGNORED_FIELDS = frozenset({"kind", "type_comment", "ctx"})


@cache  # every estimator of a comparison asks for the same modules
def source_hash(source: bytes) -> str:
    """Hash a module's syntax tree."""
    words: list[str] = []
    _flatten(ast.parse(source), words)
    return hashlib.sha256("\n".join(words).encode()).hexdigest()


def _flatten(node: object, words: list[str]) -> None:
    """Append a syntax tree to a list of words.

    `ast.dump` and `ast.unparse` would do, but their text differs between versions of Python. Here a field that a
    newer version adds is left out for as long as it is empty.
    """
    if not isinstance(node, ast.AST):  # a name, or a constant's value
        words.append(ascii(node))
        return

    words.append(type(node).__name__)
    for field in node._fields:
        value = getattr(node, field, None)
        if value is None or field in _IGNORED_FIELDS:
            continue
        children = [child for child in value if _has_effect(child)] if isinstance(value, list) else [value]
        if children:
            words.append(f"{field}:")
            for child in children:
                _flatten(child, words)
    words.append("end")


def _has_effect(node: object) -> bool:
    """False for a docstring, `...`, `pass`, and a block that only a type checker reads."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    return not isinstance(node, ast.Pass) and not is_type_checking_block(node)
