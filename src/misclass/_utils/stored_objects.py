"""A file or a folder in an object store, with as much of `pathlib.Path` as reading a table needs."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, Any

from misclass._utils.object_stores import explain_store_errors, locate_object, make_parent
from misclass._utils.passwords import without_passwords

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

# Of one request. fsspec's default of reading 50 MB ahead would be wasted at each jump in a Parquet file.
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class StoredObject:
    """A file or a folder that fsspec reaches. Its text has no password, and its errors are `StoreError`.

    Attributes
    ----------
    address : str
        As the user gave it.
    parts : tuple of str
        The names that lead on from there.
    listed_type : {"file", "directory"}, optional
        What its folder's listing has said, which spares a request.
    """

    address: str = field(repr=False)
    parts: tuple[str, ...] = ()
    listed_type: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        shown = without_passwords(self.address)
        return "/".join([shown.rstrip("/"), *self.parts]) if self.parts else shown

    def __truediv__(self, name: str) -> "StoredObject":
        return StoredObject(self.address, (*self.parts, name))

    @property
    def name(self) -> str:
        """Its last part."""
        return self.parts[-1] if self.parts else PurePosixPath(str(self).partition("?")[0]).name

    @property
    def suffix(self) -> str:
        """The end of its name, such as ``.csv``."""
        return PurePosixPath(self.name).suffix

    def exists(self) -> bool:
        """Say whether it is there."""
        return self._type() is not None

    def is_dir(self) -> bool:
        """Say whether it is a folder: in most stores, whether any object's key starts with it and a slash."""
        return self._type() == "directory"

    def is_file(self) -> bool:
        """Say whether it is a file."""
        return self._type() not in (None, "directory")

    def iterdir(self) -> list["StoredObject"]:
        """List what the folder holds."""
        with self._locate() as (filesystem, path):
            entries = filesystem.ls(path, detail=True)
        return [
            StoredObject(self.address, (*self.parts, PurePosixPath(entry["name"]).name), entry["type"])
            for entry in entries
            if entry["name"].strip("/") != path.strip("/")  # some programs store an empty object for each folder
        ]

    def open(self, mode: str = "rb") -> io.BufferedReader:
        """Open it for reading. Only the blocks that are read are fetched."""
        with self._locate() as (filesystem, path):
            file = filesystem.open(path, mode, cache_type="none")
        return io.BufferedReader(_ExplainedFile(file, self.address), _BLOCK_BYTES)

    def create(self, content: bytes) -> bool:
        """Write the file in one request, unless it exists. Say whether it was written."""
        if self.exists():
            return False
        with self._locate("write") as (filesystem, path):
            make_parent(filesystem, path)
            filesystem.pipe_file(path, content)
        return True

    def _type(self) -> str | None:
        if self.listed_type:
            return self.listed_type
        with self._locate() as (filesystem, path):
            try:
                return filesystem.info(path)["type"]  # fsspec's `isdir` would hide a store that is away
            except FileNotFoundError:
                return None

    @contextmanager
    def _locate(self, attempt: str | None = None) -> Iterator[tuple["AbstractFileSystem", str]]:
        with explain_store_errors(self.address, attempt):
            filesystem, root = locate_object(self.address)
            yield filesystem, "/".join([root.rstrip("/"), *self.parts]) if self.parts else root


class _ExplainedFile(io.RawIOBase):
    """Keeps the readers of the formats from taking a store's failure for a damaged file."""

    def __init__(self, file: IO[bytes], address: str) -> None:
        self._file = file
        self._address = address

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._file.seek(0, whence) < -offset:
            raise OSError("it is too short")  # zipfile expects this kind of error
        with explain_store_errors(self._address):
            return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with explain_store_errors(self._address):
            content = self._file.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        self._file.close()
        super().close()
