"""The option `vary`: settings with several values each, written as texts such as `rounds=10,50`."""

import csv
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator

from misclass._utils.options import Usage
from misclass._utils.spelling import option
from misclass.errors import MisclassError


def value_text(value: object) -> str:
    """Write a setting's value as a user would type it.

    Examples
    --------
    >>> value_text(None), value_text(True), value_text([0.5, 1.0])
    ('none', 'true', '0.5,1.0')
    """
    if isinstance(value, Mapping):
        return value_text([f"{name}={item}" for name, item in value.items()])
    if _is_several(value):
        return ",".join(_quoted(value_text(item)) for item in value)  # type: ignore[attr-defined]
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _as_texts(grid: object) -> object:
    """Let a grid be one text, a list of them, or a mapping such as `{rounds: [10, 50]}`."""
    if isinstance(grid, Mapping):
        return [f"{name}={value_text(values)}" for name, values in grid.items()]
    if grid is None:
        return []
    return [grid] if isinstance(grid, str) else grid


Grid = Annotated[list[str], BeforeValidator(_as_texts), Usage("SETTING=A,B", "dict")]


def parse_grid(texts: list[str]) -> dict[str, list[str]]:
    """Give the values of each setting. A value that is itself a list is written in double quotes.

    Examples
    --------
    >>> parse_grid(["max-depth = 1, none", 'methods="csb1,csb2",adac2'])
    {'max_depth': ['1', 'none'], 'methods': ['csb1,csb2', 'adac2']}
    """
    values_of_setting: dict[str, list[str]] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        cells = next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True))
        values = [value for cell in cells if (value := cell.strip())]
        if not values:
            raise MisclassError(f"{option('vary')} has {text!r}. Write a setting and its values, as in seed=0,1,2.")
        setting = name.strip().lstrip("-").replace("-", "_").lower()
        values_of_setting.setdefault(setting, []).extend(values)
    return values_of_setting
