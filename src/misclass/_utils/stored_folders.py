"""Output folders in an object store: the work is done in a copy on this machine, which is then uploaded.

A store has no rename, and only a single object is written atomically. So files that belong together are first uploaded
as one zip archive, their *journal*. They are then put in their places one by one, and the journal is deleted. Whoever
finds a journal reads its files in place of those beside it, and the next upload completes what was cut short.
"""

import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from misclass._utils.files import cache_folder, explain_write_errors, lock_folder, remove, sha256
from misclass._utils.hashes import digest
from misclass._utils.object_stores import StoreError, explain_store_errors, is_object_store, locate_object, make_parent
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import require_local
from misclass.errors import MisclassError, listing

_JOURNAL = ".finished.zip"
RESULT_FILES = f"results/{'[0-9a-f]' * 16}*.npz"  # each is named by a hash

_REMOVED = ".removed.json"  # in a journal, the names of the files that are to go
_PROBE = ".misclass-probe"
LEFTOVERS = (_JOURNAL, _PROBE)  # what an upload that was cut short may leave in a folder
_DOWNLOAD_ATTEMPTS = 5
_RESULTS = "results"
# These have journals of their own, and go first: a model is kept before it is replaced, and a report comes last.
_SEPARATE_FOLDERS = (_RESULTS, "earlier", "model")


@contextmanager
def output_folder(
    out: str | os.PathLike[str], patterns: Collection[str], require_replaceable: Callable[[Path], None]
) -> Iterator[Path]:
    """Give the folder to write in: `out` itself, or a copy of an address that is uploaded when the block ends.

    Parameters
    ----------
    out : str or path
        A folder, or the address of one.
    patterns : collection of str
        The files that the work reads or writes there, such as ``model/*``. No others are fetched or touched.
    require_replaceable : callable
        Refuses a folder in which a file of the user's would be replaced.
    """
    if not is_object_store(out):
        require_local(out)
        require_replaceable(Path(out))
        yield Path(out)
        return

    stored = StoredFolder(str(out), patterns)
    workplace = cache_folder() / "uploads" / digest(str(stored))
    copy = workplace / "copy"
    with explain_write_errors(workplace):
        workplace.mkdir(0o700, parents=True, exist_ok=True)

    with lock_folder(workplace):
        stored.require_writable()
        for entry in copy.iterdir() if copy.is_dir() else []:
            if entry.name != _RESULTS:  # from which a command that was cut short resumes
                remove(entry)
        stored.download(copy)
        try:
            require_replaceable(copy)
        except MisclassError as error:
            remove(copy)
            raise MisclassError(str(error).replace(str(copy), str(stored))) from None

        try:
            yield copy
        except Exception:
            with suppress(StoreError):  # what is written is true, also if MLflow failed afterwards
                stored.upload(copy)
            raise
        try:
            stored.upload(copy)
        except StoreError as error:
            raise StoreError(f"{error} Nothing is lost: the files are in {copy}. Then do the same again.") from None
        remove(copy)


class StoredFolder:
    """Some of the files under an address.

    Parameters
    ----------
    address : str
        Of a folder in an object store. It need not hold anything.
    patterns : collection of str
        The files' names within it, as `fnmatch` reads them. Each starts with a whole name.
    """

    def __init__(self, address: str, patterns: Collection[str]) -> None:
        self._address = address
        self._patterns = [*patterns, _JOURNAL, *(f"{folder}/{_JOURNAL}" for folder in _SEPARATE_FOLDERS)]
        self._top_names = {pattern.partition("/")[0] for pattern in [*patterns, _JOURNAL]}
        with explain_store_errors(address, "reach"):
            self._filesystem, root = locate_object(address)
        self._root = root.rstrip("/")
        # Of each file when it was downloaded: what the store said of it, and the hash of its content.
        self._details: dict[str, Any] = {}
        self._hashes: dict[str, str] = {}

    def __str__(self) -> str:
        return without_passwords(self._address).rstrip("/")

    def require_writable(self) -> None:
        """Refuse a missing bucket or a missing permission before any work is done."""
        with explain_store_errors(self._address, "write"):
            if self._filesystem.isfile(self._root):
                raise MisclassError(f"{self} is a file. Choose another folder.")
            make_parent(self._filesystem, self._path(_PROBE))
            self._filesystem.pipe_file(self._path(_PROBE), b"")
            with suppress(FileNotFoundError):  # another command has made the same probe
                self._filesystem.rm_file(self._path(_PROBE))

    def download(self, copy: Path) -> None:
        """Fetch the files as they are at one moment, with each journal's in their places."""
        with explain_write_errors(copy), explain_store_errors(self._address, "read"):
            copy.mkdir(parents=True, exist_ok=True)
            self._details = self._fetch_unchanged(copy)
            self._hashes = {name: sha256(copy / name) for name in self._details if not _is_journal(name)}
            for name in filter(_is_journal, self._details):
                _apply_journal(copy / name)

    def _fetch_unchanged(self, copy: Path) -> dict[str, Any]:
        details = self._list()
        for _ in range(_DOWNLOAD_ATTEMPTS):
            try:
                if details:
                    self._filesystem.get(list(map(self._path, details)), [str(copy / name) for name in details])
            except FileNotFoundError:  # a writer has just deleted its journal
                details_before, details = None, self._list()
            else:
                details_before, details = details, self._list()
            if details == details_before:
                return details
            for name in self._names_in(copy):
                if not name.startswith(f"{_RESULTS}/"):
                    remove(copy / name)
        raise StoreError(f"Cannot read {self}. Another program keeps writing to it. Wait for that to end.")

    def upload(self, copy: Path) -> None:
        """Make the store hold what the downloaded copy holds now."""
        names = [name for name in self._names_in(copy) if not _is_journal(name)]
        changed = [name for name in names if self._hashes.get(name) != sha256(copy / name)]
        removed = [name for name in self._hashes if name not in names]
        journals = list(filter(_is_journal, self._details))

        with explain_store_errors(self._address, "write"):
            self._require_untouched([*changed, *removed])
            for folder in [*_SEPARATE_FOLDERS, ""]:
                files, gone, journal = (_within(folder, group) for group in (changed, removed, journals))
                if files or gone or journal:
                    self._replace_together(folder, copy, files, gone)

    def _require_untouched(self, names: list[str]) -> None:
        details = self._list()
        if touched := [name for name in names if details.get(name) != self._details.get(name)]:
            raise StoreError(f"Another program has meanwhile written {listing(touched)} in {self}. Look at that.")

    def _replace_together(self, folder: str, copy: Path, names: list[str], removed: list[str]) -> None:
        journal_name = PurePosixPath(folder, _JOURNAL).as_posix()
        with tempfile.TemporaryDirectory(dir=copy.parent) as temporary_folder:
            journal = Path(temporary_folder, _JOURNAL)
            with zipfile.ZipFile(journal, "w", strict_timestamps=False) as archive:
                archive.writestr(_REMOVED, json.dumps([name.removeprefix(f"{folder}/") for name in removed]))
                for name in names:
                    archive.write(copy / name, name.removeprefix(f"{folder}/"))
            self._put({journal_name: journal})

        self._put({name: copy / name for name in names})
        for name in [*removed, journal_name]:
            self._filesystem.rm_file(self._path(name))

    def _put(self, files: dict[str, Path]) -> None:
        for name, file in files.items():  # one by one, so that none is still under way after a failure
            make_parent(self._filesystem, self._path(name))
            self._filesystem.put_file(str(file), self._path(name))

    def _list(self) -> dict[str, Any]:
        self._filesystem.invalidate_cache()
        try:
            entries = self._filesystem.ls(self._root, detail=True)
        except FileNotFoundError:
            return {}

        details: dict[str, Any] = {}
        for entry in entries:
            if self._name(entry["name"]) in self._top_names:
                is_folder = entry["type"] == "directory"
                details |= self._filesystem.find(entry["name"], detail=True) if is_folder else {entry["name"]: entry}
        files = {self._name(path): detail for path, detail in details.items() if not path.endswith("/")}
        return {name: _version(detail) for name, detail in files.items() if self._is_wanted(name)}

    def _names_in(self, copy: Path) -> list[str]:
        names = (path.relative_to(copy).as_posix() for path in sorted(copy.rglob("*")) if path.is_file())
        return list(filter(self._is_wanted, names))

    def _is_wanted(self, name: str) -> bool:
        stays_inside = ".." not in name.replace("\\", "/").split("/")  # a key may be any text
        return stays_inside and any(fnmatchcase(name, pattern) for pattern in self._patterns)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _name(self, path: str) -> str:
        return path.lstrip("/").removeprefix(self._root.lstrip("/")).strip("/")


def _version(detail: dict[str, Any]) -> dict[str, Any]:
    """What a listing says of a file, without the time of the last reading, which SFTP adds."""
    return {key: value for key, value in detail.items() if key != "time"}


def _is_journal(name: str) -> bool:
    return PurePosixPath(name).name == _JOURNAL


def _within(folder: str, names: list[str]) -> list[str]:
    """Pick the names that share the journal of a folder. That of "" has all the rest."""
    tops = {name: name.partition("/")[0] for name in names}
    return [name for name, top in tops.items() if (top if top in _SEPARATE_FOLDERS else "") == folder]


def _apply_journal(journal: Path) -> None:
    # Where a file is not written atomically, as over SFTP, a journal may be cut short. Nothing was replaced then.
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(journal) as archive:
        removed = set(json.loads(archive.read(_REMOVED)))
        for path in list(journal.parent.rglob("*")):
            if path.relative_to(journal.parent).as_posix() in removed:
                remove(path)
        archive.extractall(journal.parent, [name for name in archive.namelist() if name != _REMOVED])
    journal.unlink()
