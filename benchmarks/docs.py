"""Putting measured figures into the docs, between `<!-- name -->` and `<!-- /name -->`."""

import os
import platform
import re
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def markdown(table: pd.DataFrame, form: str = ".2f") -> str:
    """A table without its index."""

    def cell(value: object) -> str:
        return "–" if pd.isna(value) else format(value, form) if isinstance(value, float) else str(value)

    rows = [list(table.columns), ["---"] * table.shape[1], *(map(cell, row) for row in table.astype(object).to_numpy())]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def fill(page: str, name: str, text: str) -> None:
    """Replace one marked block of a page, and print it."""
    path = ROOT / page
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    content, count = pattern.subn(lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text(encoding="utf-8"))
    assert count == 1, f"{page} has no block {name}"
    path.write_text(content, encoding="utf-8")
    print(text, end="\n\n", flush=True)


def machine() -> str:
    """The hardware, in words."""
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{os.cpu_count()} cores of {found[1] if found else platform.machine()}, Python {platform.python_version()}"
