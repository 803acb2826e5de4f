"""Writing files and folders so that a crash leaves the old version or the new, never half of one.

Everything is first written as a draft, in a hidden folder beside its target that only the writer can open. The draft
then gets the permissions of what it replaces, and is renamed, which is atomic.
"""

import glob
import hashlib
import os
import platform
import re
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import filelock
import psutil

from misclass._utils.paths import FilePath, require_local
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError

# The draft of `model` lies in `.model.HOST-PID.3f9a61c0.draft`, named after the writing process and random digits.
_DRAFT_DIGITS = 8
_ANY_DRAFT = ".*." + "[0-9a-f]" * _DRAFT_DIGITS + ".draft"
_WRITER = re.compile(r"\.(?P<host>[0-9a-f]{8})-(?P<pid>\d+)\.\w+\.draft$")
_LETTERS_OF_THE_TARGET = 40  # keeps the name of a draft's folder within the file system's limit
_FINISHED_FOLDER = ".finished"  # holds entries that are complete, but not yet in their places
_LOCK_FILE = ".lock"
# On Windows, a file that is moved out of a private folder would stay private.
_PRIVATE_FOLDER_MODE = 0o700 if os.name == "posix" else 0o777


def cache_folder() -> Path:
    """Say where this user's files are kept between commands, such as downloaded data sets."""
    chosen_folder = os.environ.get("MISCLASS_CACHE")
    if chosen_folder:
        return Path(chosen_folder)

    user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(user_cache) / "misclass"


def sha256(path: FilePath) -> str:
    """Hash a file's bytes, or the names and bytes of all that a folder holds."""
    if path.is_dir():
        children: list[FilePath] = list(path.iterdir())
        entries = sorted((child.name, sha256(child)) for child in children)
        return hashlib.sha256(repr(entries).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def starts_with(path: Path, start: bytes) -> bool:
    """Say whether a path is a file that starts with these bytes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def remove(path: Path) -> None:
    """Delete a file or a folder if it is there. Of a link, only the link goes."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn a failure to write under `path` into an error that says what to do."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has had enough, as `head` does: nothing needs putting right
    except OSError as error:
        raise MisclassError(
            f"Cannot write {path}: {error.strerror or error}. Check the path, its permissions and the "
            "free space, then run the same command again."
        ) from error


def write_bytes(path: Path, content: bytes) -> None:
    """Write a whole file or nothing."""
    with replace_atomically(path) as draft:
        draft.write_bytes(content)


def create_file(path: FilePath, content: bytes) -> bool:
    """Write a new file, here or in an object store. Say whether that was done; it is not if the file exists."""
    if isinstance(path, StoredObject):
        return path.create(content)

    with explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
            return True
    return False


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Write a file or a folder in place of `path`, or leave `path` as it is if that fails.

    Parameters
    ----------
    path : Path
        What to write. It need not exist, and neither need its parents. If it exists, its permissions are kept. If it
        is a symbolic link, the link stays and its target is replaced.

    Yields
    ------
    Path
        A draft that does not exist yet. Make it a file or a folder.
    """
    require_local(path)
    target = path.resolve()
    random_digits = uuid.uuid4().hex[:_DRAFT_DIGITS]
    writer = f"{_host_hash()}-{os.getpid()}"
    private_folder = target.with_name(f".{target.name[:_LETTERS_OF_THE_TARGET]}.{writer}.{random_digits}.draft")
    draft = private_folder / "draft"

    with explain_write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(target.parent)
        private_folder.mkdir(_PRIVATE_FOLDER_MODE)
        try:
            yield draft
            _flush_to_disk(draft)
            _copy_permissions(target, draft)
            _move_into_place(draft, target)
        finally:
            remove(private_folder)


@contextmanager
def publish_entries(folder: Path) -> Iterator[Path]:
    """Write several entries of a folder together: all of them, or none.

    The finished draft is first renamed as a whole. If the process is then killed while it moves the entries,
    `lock_folder` completes the move the next time.

    Parameters
    ----------
    folder : Path
        Where the entries go. Each replaces the entry of the same name, as in `replace_atomically`. Others stay.

    Yields
    ------
    Path
        An empty folder to write the entries in.
    """
    with replace_atomically(folder / _FINISHED_FOLDER) as draft:
        draft.mkdir(_PRIVATE_FOLDER_MODE)
        yield draft
    _finish_publishing(folder)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Hold `folder` for this command alone, and clear away what a killed command left in it."""
    lock = _acquire_lock(folder)
    try:
        for abandoned_draft in glob.glob(_ANY_DRAFT, root_dir=folder):
            remove(folder / abandoned_draft)
        _finish_publishing(folder)
        yield
    finally:
        lock.release()


def is_half_published(folder: Path) -> bool:
    """Say whether a killed `publish_entries` left a mix of old and new entries, which `lock_folder` will mend."""
    return (folder / _FINISHED_FOLDER).is_dir()


def _acquire_lock(folder: Path) -> filelock.BaseFileLock:
    require_local(folder)
    with explain_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / _LOCK_FILE)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise MisclassError(
                f"Another misclass command is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    return lock


def _host_hash() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:8]


@cache  # once for each folder, which may have many thousands of files
def _remove_abandoned_drafts(folder: Path) -> None:
    """Clear away what killed processes of this machine left in a folder."""
    for name in glob.glob(_ANY_DRAFT, root_dir=folder):
        writer = _WRITER.search(name)
        if writer and writer["host"] == _host_hash() and not psutil.pid_exists(int(writer["pid"])):
            with suppress(OSError):  # it is another user's, or another command is clearing it away
                remove(folder / name)


def _flush_to_disk(draft: Path) -> None:
    """Make sure that the content is stored before its new name is, or a power cut could leave an empty file."""
    paths = draft.rglob("*") if draft.is_dir() else [draft]
    for path in paths:
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the owner, mode and access control list of `old`. In folders, do so for entries of the same name."""
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    if new.is_dir():
        for entry in new.iterdir():
            _copy_permissions(old / entry.name, entry)

    old_status = old.stat()
    if hasattr(os, "chown"):  # not on Windows
        with suppress(OSError):  # only a member may give a file to a group, and only root to another user
            os.chown(new, -1, old_status.st_gid)
            os.chown(new, old_status.st_uid, -1)
    with suppress(PermissionError):  # some file systems have no permissions
        shutil.copystat(old, new)
        os.utime(new)  # `copystat` also copies the times
        if new.stat().st_gid != old_status.st_gid:  # another group gets only what everyone has
            mode = stat.S_IMODE(old_status.st_mode)
            new.chmod(mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)


def _move_into_place(draft: Path, target: Path) -> None:
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
        return

    # A folder cannot be renamed over another that has content, so the old one steps aside first.
    old_folder = draft.parent.with_suffix(".old")
    target.rename(old_folder)
    try:
        draft.rename(target)
    except BaseException:
        old_folder.rename(target)
        raise
    remove(old_folder)


def _finish_publishing(folder: Path) -> None:
    """Move the entries that `publish_entries` has finished, if there are any, to their places in `folder`."""
    finished = folder / _FINISHED_FOLDER
    if not finished.is_dir():
        return

    with explain_write_errors(folder):
        for entry in sorted(finished.iterdir()):
            target = folder / entry.name
            if target.is_symlink():  # it may lead to another disk, to which nothing can be renamed
                with replace_atomically(target) as draft:
                    (shutil.copytree if entry.is_dir() else shutil.copyfile)(entry, draft)
                remove(entry)
                continue

            _copy_permissions(target, entry)
            if entry.is_dir():
                remove(target)
            entry.replace(target)
        finished.rmdir()
