"""Putting measured figures into the docs, between `<!-- name -->` and `<!-- /name -->`."""

import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

from misclass import __version__

ROOT = Path(__file__).parents[1]
BENCHMARKS_PAGE = ROOT / "docs" / "benchmarks.md"
RESULTS = ROOT / "benchmarks" / "results"  # those that take hours to measure again


def markdown(table: pd.DataFrame, form: str = ".2f") -> str:
    """Write a table without its index, with its floats formatted by `form`."""
    lines = [_line(table.columns), _line("---" for _ in table.columns)]
    for row in table.astype(object).to_numpy():
        lines.append(_line(_cell(value, form) for value in row))
    return "\n".join(lines)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(value: object, form: str) -> str:
    if pd.isna(value):
        return "–"
    return format(value, form) if isinstance(value, float) else str(value)


def speed_table(rows: list[dict[str, str | float]]) -> str:
    """Write a row for each `set`, and under them the geometric mean of each ratio, whose title starts with ×."""
    ratios = pd.DataFrame(rows).filter(regex="^×")
    means = {"set": "**geometric mean**", **ratios.apply(gmean)}
    return markdown(pd.DataFrame([*rows, means]), ".3g")


def fill(page: Path, block: str, text: str) -> None:
    """Replace the contents of one marked block of a page, and print them."""
    opening = f"<!-- {block} -->\n"
    closing = f"<!-- /{block} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    if closing not in rest:
        raise LookupError(f"{page} has no block {block}.")

    _, _, after = rest.partition(closing)
    page.write_text(f"{before}{opening}{text}\n{closing}{after}", encoding="utf-8")
    print(text, end="\n\n", flush=True)


def provenance() -> str:
    """Say in a sentence which version was measured, and where."""
    return f"Version {__version__} on {machine()}."


def machine() -> str:
    """Describe the hardware."""
    return f"{os.cpu_count()} cores of {_processor()}, Python {platform.python_version()}"


def _processor() -> str:
    """Name the processor, and say whether it has AVX-512, which NumPy and our kernels use."""
    cpu_info = Path("/proc/cpuinfo")  # on Linux, `platform.processor` gives at most the architecture
    text = cpu_info.read_text() if cpu_info.exists() else ""
    if model := re.search(r"model name\s*: (?P<name>.*)", text):
        return f"{model['name']} {'with' if 'avx512f' in text else 'without'} AVX-512"
    return platform.machine()
