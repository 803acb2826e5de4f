"""Writing a public data set as one table."""

import filecmp
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from misclass._utils.files import replace_atomically
from misclass.datasets.recipes import load_dataset
from misclass.errors import MisclassError
from misclass.io.writing import csv_text
from misclass.papers.data import LABEL_COLUMN

_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_text(csv_text(table), encoding="utf-8"),
    ".tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
    ".xlsx": lambda table, path: table.to_excel(path, index=False, engine="openpyxl"),
}
# The bytes of these formats differ between two exports of one table.
_READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".parquet": pd.read_parquet,
    ".xlsx": lambda path: pd.concat(pd.read_excel(path, sheet_name=None, engine="calamine")),
}


def export_dataset(name: str, variant: str | None, path: Path) -> int:
    """Write a data set with its labels in the last column.

    Parameters
    ----------
    name : str
        The set's name in the catalogue.
    variant : str or None
        One of its variants, or None for the set as its paper used it.
    path : Path
        The file, whose ending chooses between CSV, TSV, Parquet and xlsx. If it exists, it must be empty or hold this
        same table.

    Returns
    -------
    int
        The number of rows.
    """
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise MisclassError(f"Cannot tell what to write to {path}. End its name with {', '.join(_WRITERS)}.")

    X, y = load_dataset(name, variant)
    with replace_atomically(path) as draft:
        write(X.assign(**{LABEL_COLUMN: y}), draft)
        if path.exists() and path.stat().st_size and not _holds_same_table(path, draft):
            raise MisclassError(f"{path} exists and holds something else. Delete it, or choose another name.")
    return len(y)


def _holds_same_table(path: Path, draft: Path) -> bool:
    read = _READERS.get(path.suffix.lower())
    if read is None:
        return filecmp.cmp(path, draft, shallow=False)
    try:
        return read(path).equals(read(draft))
    except Exception:  # each library has its own errors for a file that it cannot read
        return False
