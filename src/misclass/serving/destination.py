"""Where `predict` writes: standard output, a file, an object in a store, or a table in a database.

With a decision log, each first completes its output where nobody can see it, then commits the log, and only then
releases the output.
"""

import codecs
import gzip
import io
import os
import posixpath
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, Protocol, Self

import pandas as pd

from misclass._utils.files import explain_write_errors, replace_atomically
from misclass._utils.object_stores import StoreError, explain_store_errors, is_object_store, locate_object, make_parent
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import FilePath, require_local
from misclass._utils.spelling import option
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError
from misclass.io.databases import is_database
from misclass.io.writing import CsvWriter, ParquetWriter
from misclass.serving.overwriting import is_stream, require_apart, require_replaceable

if TYPE_CHECKING:
    from misclass.serving.pending_log import PendingLog

_PARQUET_ENDINGS = (".parquet", ".pq")
_DELIMITERS = {".tsv": "\t", ".tab": "\t"} | dict.fromkeys(["", ".csv", ".txt", ".dat", ".out", ".tmp"], ",")
_GZIP_LEVEL = 6  # as the gzip command's; Python's 9 is much slower
# An ending that may name a format. A date does not, and neither does the random ending of a temporary file.
_FORMAT_ENDING = re.compile(r"\.(?:[a-z][a-z0-9]{0,8}|7z)")


class Writer(Protocol):
    """Takes one table, a chunk at a time."""

    def write(self, frame: pd.DataFrame) -> None:
        """Append some rows."""

    def notes(self) -> list[str]:
        """Say what is not written exactly as it is."""


class Destination(Protocol):
    """A place that may be written."""

    @property
    def keeps_types(self) -> bool:
        """Whether its columns have types."""

    def open(self, raw: bool, log: "PendingLog | None") -> AbstractContextManager[Writer]:
        """Give a writer, and commit the log when the block ends. `raw` is as for `csv_text`.

        If anything fails, an earlier output stays as it was.
        """


def choose_destination(
    out: str | None, table: str | None, inputs: Sequence[FilePath], is_of_the_input: Callable[[list[str]], bool]
) -> Destination:
    """Find the place that the options `out` and `out_table` name, and refuse to touch any file of the user.

    Parameters
    ----------
    out, table : str or None
        The options.
    inputs : sequence of path
        The files and folders that are read.
    is_of_the_input : callable
        As for `require_replaceable`.
    """
    if table is not None:
        if not out or not is_database(out):
            raise MisclassError(
                f"{option('out_table')} is for a database. Give {option('out')} its address, such as sqlite:///FILE or "
                "postgresql://user@host/database."
            )
        from misclass.serving.table_destination import TableDestination

        return TableDestination(out, table, inputs)
    if not out or out == "-":
        return StandardOutput()
    if is_database(out):
        raise MisclassError(
            f"Cannot write to an address like {without_passwords(out)} as to a file. If it is a database, "
            f"name a table: {option('out_table', 'predictions')}."
        )

    path = on_disk_if_local(StoredObject(out)) if is_object_store(out) else _local_path(out)
    with _explain_failure(path):
        if out.endswith(("/", os.sep)) or path.is_dir():
            raise MisclassError(f"{path} is a folder. Give {option('out')} the name of a file.")
        if isinstance(path, Path) and is_stream(path):
            return Pipe(_Format.of(path), path)
        require_apart(path, inputs, "out")
        file_format = _Format.of(path)
        require_replaceable(path, is_of_the_input)
    return LocalFile(file_format, path) if isinstance(path, Path) else StoredFile(file_format, path)


def _local_path(name: str) -> Path:
    require_local(name)
    return Path(name)


@contextmanager
def _explain_failure(path: FilePath) -> Iterator[None]:
    """Name the output in the error of a store that is asked about it."""
    try:
        yield
    except StoreError as error:
        raise StoreError(str(error) if str(path) in str(error) else f"Cannot write {path}. {error}") from None


def on_disk_if_local(path: FilePath) -> FilePath:
    """Give the path that an address such as ``file:///data/new.csv`` stands for, so that the two can be compared."""
    if isinstance(path, Path) or not path.address.startswith(("file://", "local://")):
        return path
    return Path(locate_object(path.address)[1])


@dataclass(frozen=True)
class _Format:
    """How a file is written. Its `delimiter` is None for Parquet, and it `is_compressed` with gzip."""

    name: str
    delimiter: str | None
    is_compressed: bool = False

    @classmethod
    def of(cls, path: FilePath) -> Self:
        name = path.name.lower()
        if name.endswith(_PARQUET_ENDINGS):
            return cls(path.name, None)
        ending = PurePosixPath(name.removesuffix(".gz")).suffix
        if ending not in _DELIMITERS and _FORMAT_ENDING.fullmatch(ending):
            raise MisclassError(
                f"Cannot write {path}: predict does not write the format {name[name.rindex(ending) :]}. End the name "
                "with .csv, .tsv, .csv.gz, .tsv.gz or .parquet."
            )
        return cls(path.name, _DELIMITERS.get(ending, ","), name.endswith(".gz"))

    @contextmanager
    def write(self, file: Any, raw: bool) -> Iterator[Writer]:
        """Give a writer into a binary file, which has it all when the block ends, and stays open."""
        with ExitStack() as stack:
            if self.delimiter is None:
                yield stack.enter_context(closing(ParquetWriter(file)))
                return
            if self.is_compressed:
                file = stack.enter_context(gzip.GzipFile(self.name, "wb", _GZIP_LEVEL, file))
            yield CsvWriter(codecs.getwriter("utf-8")(file), self.delimiter, raw)  # type: ignore[arg-type]


class StandardOutput:
    """CSV for the next program. Without a log it flows as the rows are decided."""

    keeps_types = False

    @contextmanager
    def open(self, raw: bool, log: "PendingLog | None") -> Iterator[Writer]:
        """Do as `Destination` says."""
        if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale or the code page
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        with _held_for(log, sys.stdout, mode="w+", encoding="utf-8", newline="") as file:
            yield CsvWriter(file, raw=raw)


@dataclass(frozen=True)
class _File:
    format: _Format

    @property
    def keeps_types(self) -> bool:
        return self.format.delimiter is None


@dataclass(frozen=True)
class Pipe(_File):
    """A named pipe or a terminal."""

    path: Path

    @contextmanager
    def open(self, raw: bool, log: "PendingLog | None") -> Iterator[Writer]:
        """Do as `Destination` says."""
        with self.path.open("wb") as pipe, _held_for(log, pipe) as file, self.format.write(file, raw) as writer:
            yield writer


@contextmanager
def _held_for(log: "PendingLog | None", stream: IO[Any], **how_to_open: Any) -> Iterator[IO[Any]]:
    """What is written to a stream cannot be taken back. So it waits in a temporary file until it is logged."""
    if log is None:
        yield stream
        return
    with tempfile.TemporaryFile(**how_to_open) as held:
        yield held
        held.seek(0)
        log.commit()
        shutil.copyfileobj(held, stream)


@dataclass(frozen=True)
class LocalFile(_File):
    """A file on this machine."""

    path: Path

    @contextmanager
    def open(self, raw: bool, log: "PendingLog | None") -> Iterator[Writer]:
        """Do as `Destination` says."""
        with replace_atomically(self.path) as draft:
            with draft.open("wb") as file, self.format.write(file, raw) as writer:
                yield writer
            if log:
                log.commit()


@dataclass(frozen=True)
class StoredFile(_File):
    """An object in a store. It is written on this machine, and uploaded when it is complete."""

    path: StoredObject

    @contextmanager
    def open(self, raw: bool, log: "PendingLog | None") -> Iterator[Writer]:
        """Do as `Destination` says."""
        with self._explain_errors():
            filesystem, key = locate_object(self.path.address)
            draft = posixpath.join(posixpath.dirname(key), f".misclass-{uuid.uuid4().hex}.draft")
            # A missing bucket or permission must show before the work.
            make_parent(filesystem, draft)
            filesystem.pipe_file(draft, b"")
            filesystem.rm_file(draft)

        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "output")
            with explain_write_errors(copy), copy.open("wb") as file, self.format.write(file, raw) as writer:
                yield writer

            with self._explain_errors():
                if filesystem.async_impl and not log:  # S3 and its like show an object only once it is whole
                    filesystem.put_file(str(copy), key)
                    return
                try:
                    filesystem.put_file(str(copy), draft)
                    if log:
                        log.commit()
                    # The stores' `mv` is a copy too, and would take the names for patterns.
                    (filesystem.cp_file if filesystem.async_impl else filesystem.mv)(draft, key)
                finally:
                    with suppress(Exception):  # it has been moved, or the store is away
                        filesystem.rm_file(draft)

    def _explain_errors(self) -> AbstractContextManager[None]:
        return explain_store_errors(self.path.address, "write")
