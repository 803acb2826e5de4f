"""Files that are packed with gzip, bzip2, xz or zip."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from misclass.errors import MisclassError, listing
from misclass.io.formats.source import ReadOptions
from misclass.io.formats.workbook_xml import workbook_format

ZIP = re.compile(rb"PK\x03\x04")

_OPENER_BY_SIGNATURE: dict[re.Pattern[bytes], Callable[[IO[bytes]], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"BZh[1-9]1AY&SY"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
}
_SIGNATURE_BYTES = 256
_DOCUMENT = re.compile(r"(readme|licen[cs]e|index)(\.\w+)?|.*\.(names|info|md|pdf|docx?|html?)", re.IGNORECASE)
_ENCRYPTED = 0x1  # among the flags of a zip archive's member


def starts_with(file: IO[bytes], signature: re.Pattern[bytes]) -> bool:
    """Look at the first bytes, and leave the file at its start."""
    file.seek(0)
    first_bytes = file.read(_SIGNATURE_BYTES)
    file.seek(0)
    return signature.match(first_bytes) is not None


@contextmanager
def unpack(file: IO[bytes], options: ReadOptions, notes: list[str]) -> Iterator[IO[bytes]]:
    """Open the table inside a packed file, which unpacks as it is read. Any other file comes back as it is."""
    for signature, opener in _OPENER_BY_SIGNATURE.items():
        if starts_with(file, signature):
            with opener(file) as content:
                yield content
            return

    archive = zipfile.ZipFile(file) if starts_with(file, ZIP) else None
    if archive is None or workbook_format(archive):
        yield file
        return

    member = _only_table(archive, notes)
    options.require_bytes(member.file_size)
    with _open_member(archive, member) as content:
        yield content


def _only_table(archive: zipfile.ZipFile, notes: list[str]) -> zipfile.ZipInfo:
    files = [member for member in archive.infolist() if not member.is_dir() and not _is_hidden(member.filename)]
    tables = [member for member in files if not _DOCUMENT.fullmatch(PurePosixPath(member.filename).name)]
    if len(tables) != 1:
        names = listing(member.filename for member in tables or files) or "nothing"
        raise MisclassError(f"It is a zip archive that holds {names}, not one table. Unpack it, and name the table.")

    [table] = tables
    if len(files) > 1:
        notes.append(f"Of the {len(files)} files in the archive, only {table.filename!r} is read.")
    return table


def _is_hidden(name: str) -> bool:
    """Tell the files that an operating system or Spark adds: `__MACOSX/._loans.csv`, `.DS_Store`, `_SUCCESS`."""
    file_name = PurePosixPath(name).name
    return file_name.startswith(".") or file_name in ("_SUCCESS", "Thumbs.db")


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise MisclassError("It is protected by a password. Unpack it first.")
    return archive.open(member)
