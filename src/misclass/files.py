"""Writing files and folders so that a crash leaves the old version or the new, never half of one.

Everything is first written as a hidden draft beside its target, and then renamed, which is atomic.
"""

import glob
import hashlib
import os
import platform
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import filelock
import psutil

from misclass.errors import MisclassError

# A draft of `model` is called `.model.HOST-PID.3f9a61c0.draft`, after the process that writes it and random digits.
_DRAFT_DIGITS = 8
_ANY_DRAFT = ".*." + "[0-9a-f]" * _DRAFT_DIGITS + ".draft"
_WRITER = re.compile(r"\.(?P<host>[0-9a-f]{8})-(?P<pid>\d+)\.\w+\.draft$")
_LETTERS_OF_THE_TARGET = 40  # so that a name that just fits still has a draft that does
_FINISHED_FOLDER = ".finished"  # holds entries that are complete, but not yet in their places
_LOCK_FILE = ".lock"


def cache_folder() -> Path:
    """Say where downloaded data sets and lock files are kept."""
    chosen_folder = os.environ.get("MISCLASS_CACHE")
    if chosen_folder:
        return Path(chosen_folder)

    user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(user_cache) / "misclass"


def sha256(path: Path) -> str:
    """Hash a file's bytes, or the names and bytes of all that a folder holds."""
    if path.is_dir():
        entries = [(entry.name, sha256(entry)) for entry in sorted(path.iterdir())]
        return hashlib.sha256(repr(entries).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    """Delete a file or a folder if it is there. Of a link, only the link goes."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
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
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file or a folder in place of `path`, or leave `path` as it is if that fails.

    Parameters
    ----------
    path : Path
        What to write. It need not exist, and neither need its parents. A link is followed.

    Yields
    ------
    Path
        A draft that does not exist yet. Make it a file or a folder.
    """
    target = path.resolve()
    random_digits = uuid.uuid4().hex[:_DRAFT_DIGITS]
    draft = target.with_name(f".{target.name[:_LETTERS_OF_THE_TARGET]}.{_host()}-{os.getpid()}.{random_digits}.draft")

    with explained(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_drafts_of_the_dead(target.parent)
        try:
            yield draft
            _flush_to_disk(draft)
            _move_into_place(draft, target)
        finally:
            remove(draft)


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Write several entries of a folder together: all of them, or none.

    The finished draft is first renamed as a whole. If the process is then killed while it moves the entries, `locked`
    completes the move the next time.

    Parameters
    ----------
    folder : Path
        Where the entries go. They replace their namesakes there, and its other entries stay.

    Yields
    ------
    Path
        An empty folder to write the entries in.
    """
    with replacing(folder / _FINISHED_FOLDER) as draft:
        draft.mkdir()
        yield draft
    _complete(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` for this command alone, and clear away what a killed command left in it."""
    lock = _acquire_lock(folder)
    try:
        for abandoned_draft in glob.glob(_ANY_DRAFT, root_dir=folder):
            remove(folder / abandoned_draft)
        _complete(folder)
        yield
    finally:
        lock.release()


def _acquire_lock(folder: Path) -> filelock.BaseFileLock:
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / _LOCK_FILE)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise MisclassError(
                f"Another misclass command is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    return lock


def _host() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:8]


@cache  # once for each folder, which may have many thousands of files
def _remove_drafts_of_the_dead(folder: Path) -> None:
    """Clear away what killed processes of this machine left in a folder."""
    for name in glob.glob(_ANY_DRAFT, root_dir=folder):
        writer = _WRITER.search(name)
        if writer and writer["host"] == _host() and not psutil.pid_exists(int(writer["pid"])):
            with suppress(OSError):  # it is another user's, or another command is clearing it away
                remove(folder / name)


def _flush_to_disk(draft: Path) -> None:
    """Make sure that the content is stored before its new name is, or a power cut could leave an empty file."""
    paths = draft.rglob("*") if draft.is_dir() else [draft]
    for path in paths:
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _move_into_place(draft: Path, target: Path) -> None:
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
        return

    # A folder cannot be renamed over another that has content, so the old one steps aside first.
    old_folder = draft.with_suffix(".old")
    target.rename(old_folder)
    try:
        draft.rename(target)
    except BaseException:
        old_folder.rename(target)
        raise
    remove(old_folder)


def _complete(folder: Path) -> None:
    """Move the entries that `publishing` has finished, if there are any, to their places in `folder`."""
    finished = folder / _FINISHED_FOLDER
    if not finished.is_dir():
        return

    with explained(folder):
        for entry in sorted(finished.iterdir()):
            target = folder / entry.name
            if entry.is_dir():
                remove(target)
            entry.replace(target)
        finished.rmdir()
