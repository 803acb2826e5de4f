"""Where `predict` writes. The format follows the name, and only an earlier table of decisions is ever replaced."""

import csv
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from misclass._utils import size_limits
from misclass._utils.files import replace_atomically, starts_with
from misclass._utils.paths import require_local
from misclass._utils.spelling import option
from misclass.errors import MisclassError, listing
from misclass.io.formats import parquet
from misclass.io.writing import CsvWriter, ParquetWriter

_PARQUET_ENDINGS = (".parquet", ".pq")
_DELIMITERS = {".tsv": "\t", ".tab": "\t"} | dict.fromkeys(["", ".csv", ".txt", ".dat", ".out", ".tmp"], ",")
_GZIP_LEVEL = 6  # as the gzip command's; Python's 9 is much slower
_GZIP_SIGNATURE = b"\x1f\x8b"
# An ending that may name a format. A date does not, and neither does the random ending of a temporary file.
_FORMAT_ENDING = re.compile(r"\.(?:[a-z][a-z0-9]{0,8}|7z)")
# The last columns of a table of decisions, each followed by a NUL. The kept columns come before them.
_DECISION_COLUMNS = re.compile(
    r"(?:^|\0)prediction\0expected_cost\0(?:probability_[^\0]*\0)+(?:cost_[^\0]*\0)+gain\0"
    r"(?:probability_[^\0]*_if_[^\0]*\0)*(?:propensity\0)?(?:reason_\d+\0)*\Z"
)
_UNREADABLE = (OSError, ValueError, EOFError, csv.Error, zlib.error, pa.ArrowException)


@dataclass(frozen=True)
class Destination:
    """A file that may be written, or standard output.

    Attributes
    ----------
    path : Path or None
        None for standard output.
    delimiter : str or None
        None for Parquet.
    is_compressed : bool
        Whether the text is packed with gzip.
    """

    path: Path | None = None
    delimiter: str | None = ","
    is_compressed: bool = False

    @classmethod
    def checked(cls, name: str | None, inputs: Sequence[Path], is_of_the_input: Callable[[list[str]], bool]) -> Self:
        """Find the format for a name, and refuse to touch the files and folders in `inputs` or any file of the user.

        `is_of_the_input` tells whether the columns in front of an earlier table of decisions could have been kept.
        """
        if not name or name == "-":
            return cls()
        require_local(name)
        path = Path(name)
        if path.is_dir() or name.endswith(("/", os.sep)):
            raise MisclassError(f"{name} is a folder. Give {option('out')} the name of a file.")
        _require_apart(path, inputs)

        destination = cls(path, *_find_format(path))
        if path.exists() and not _is_stream(path):
            _require_replaceable(path, is_of_the_input)
        return destination

    @property
    def is_parquet(self) -> bool:
        """Whether the columns keep their types."""
        return self.delimiter is None

    @contextmanager
    def open(self, raw: bool) -> Iterator[CsvWriter | ParquetWriter]:
        """Give a writer. If anything fails, an earlier file stays as it was. `raw` is as for `csv_text`."""
        if self.path is None:
            if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale or the code page
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            yield CsvWriter(sys.stdout, raw=raw)
            return

        with ExitStack() as stack:
            path = self.path if _is_stream(self.path) else stack.enter_context(replace_atomically(self.path))
            file: Any = stack.enter_context(path.open("wb"))
            if self.delimiter is None:
                yield stack.enter_context(closing(ParquetWriter(file)))
                return
            if self.is_compressed:
                file = stack.enter_context(gzip.GzipFile(self.path.name, "wb", _GZIP_LEVEL, file))
            yield CsvWriter(stack.enter_context(io.TextIOWrapper(file, "utf-8", newline="")), self.delimiter, raw)


def _find_format(path: Path) -> tuple[str | None, bool]:
    """Give the `delimiter` and `is_compressed` of a `Destination`."""
    name = path.name.lower()
    if name.endswith(_PARQUET_ENDINGS):
        return None, False
    ending = Path(name.removesuffix(".gz")).suffix
    if ending not in _DELIMITERS and _FORMAT_ENDING.fullmatch(ending):
        raise MisclassError(
            f"Cannot write {path}: predict does not write the format {name[name.rindex(ending) :]}. End the name with "
            ".csv, .tsv, .csv.gz, .tsv.gz or .parquet."
        )
    return _DELIMITERS.get(ending, ","), name.endswith(".gz")


def _is_stream(path: Path) -> bool:
    """Tell whether this is a pipe or a terminal, which is written to and not replaced."""
    return path.is_fifo() or path.is_char_device()


def _require_apart(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse a path that is one of the inputs, or that lies in one of them or in any model's folder."""
    if _is_stream(path):
        return
    folders = [folder for folder in Path(os.path.realpath(path)).parents if folder.exists()]
    for folder in folders:
        if (folder / "MLmodel").is_file():
            raise MisclassError(f"{path} lies in the folder of a saved model. Choose a file outside {folder}.")

    for source in filter(Path.exists, inputs):
        if any(map(source.samefile, folders)):
            raise MisclassError(f"{path} lies in the input folder {source}. Choose a file outside it.")
        # A part of a folder may be a link to a file elsewhere.
        if path.exists() and any(file.exists() and file.samefile(path) for file in [source, *source.rglob("*")]):
            raise MisclassError(f"{option('out')} would overwrite the input {path}. Choose another file.")


def _require_replaceable(path: Path, is_of_the_input: Callable[[list[str]], bool]) -> None:
    kept = (_kept_columns(path) if path.stat().st_size else []) if path.is_file() else None
    if kept is None:
        raise MisclassError(
            f"{path} exists, and is not a table of decisions as predict writes it. Delete it, or choose another name."
        )
    if kept and not is_of_the_input(kept):
        raise MisclassError(
            f"{path} has the columns {listing(kept)}, and the input does not have them all. They would be lost. "
            "Delete the file, or choose another name."
        )
    if not os.access(path, os.W_OK):
        raise MisclassError(f"{path} is write-protected. Delete it, or choose another name.")


def _kept_columns(path: Path) -> list[str] | None:
    """List the columns in front of a table of decisions. None for another file, or one with a column appended."""
    try:
        if starts_with(path, parquet.SIGNATURE):
            from pyarrow.parquet import read_schema

            headers = [read_schema(path).names]
        else:
            opener = gzip.open if starts_with(path, _GZIP_SIGNATURE) else open
            with opener(path, "rt", encoding="utf-8", newline="") as file:
                start = file.read(size_limits.LINE)
            headers = [next(csv.reader(io.StringIO(start, newline=""), delimiter=mark), []) for mark in ",\t"]
    except _UNREADABLE:
        return None
    for header in headers:
        if decisions := _DECISION_COLUMNS.search("".join(f"{name}\0" for name in header)):
            return list(filter(None, decisions.string[: decisions.start()].split("\0")))
    return None
