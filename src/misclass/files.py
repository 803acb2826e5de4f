"""Writing files and folders so that a crash leaves the old version or the new, never half of one."""

import glob
import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from misclass.errors import MisclassError


def cache_folder() -> Path:
    """Where downloaded data sets and lock files are kept."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "misclass"
    return Path(os.environ.get("MISCLASS_CACHE") or default)


def sha256(path: Path) -> str:
    """The hash of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    """Delete a file or a folder if it is there."""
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
        raise
    except OSError as error:
        raise MisclassError(
            f"Cannot write {path}: {error.strerror or error}. Check the path, its permissions and the "
            "free space, then run the same command again."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path to fill with a file or a folder; on success it takes the place of `path`."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.draft")
    with explained(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            _swap(draft, target)
        finally:
            remove(draft)


def _swap(draft: Path, target: Path) -> None:
    for file in [draft, *draft.glob("**/*")] if draft.is_dir() else [draft]:
        if file.is_file():
            with file.open("rb+") as written:
                os.fsync(written.fileno())
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
        return
    old = draft.with_suffix(".old")
    target.rename(old)
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise
    remove(old)


def write_bytes(path: Path, content: bytes) -> None:
    """Write a whole file or nothing."""
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Yield a draft folder whose entries replace their namesakes in `folder` once all are written.

    Other entries of `folder` stay. The finished draft is first renamed, so that if the process is
    killed while moving entries, `locked` completes the move the next time.
    """
    with replacing(folder / ".finished") as draft:
        draft.mkdir()
        yield draft
    _complete(folder)


def _complete(folder: Path) -> None:
    finished = folder / ".finished"
    if finished.is_dir():
        with explained(folder):
            for entry in sorted(finished.iterdir()):
                if entry.is_dir():
                    remove(folder / entry.name)
                entry.replace(folder / entry.name)
            finished.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` for this command alone, and clear away what a killed command left in it."""
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise MisclassError(
                f"Another misclass command is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    try:
        for draft in glob.glob(f".*.{'[0-9a-f]' * 8}.draft", root_dir=folder):
            remove(folder / draft)
        _complete(folder)
        yield
    finally:
        lock.release()
