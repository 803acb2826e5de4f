"""Writing a public data set as one table."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from misclass.datasets.loading import load_dataset
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.studies.data import LABEL_COLUMN
from misclass.writing import csv_text

_WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_text(csv_text(table), encoding="utf-8"),
    ".tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
    ".xlsx": lambda table, path: table.to_excel(path, index=False, engine="openpyxl"),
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
        The file, whose ending chooses between CSV, TSV, Parquet and xlsx.

    Returns
    -------
    int
        The number of rows.
    """
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise MisclassError(f"Cannot tell what to write to {path}. End its name with {', '.join(_WRITERS)}.")

    X, y = load_dataset(name, variant)
    with replacing(path) as draft:
        write(X.assign(**{LABEL_COLUMN: y}), draft)
    return len(y)
