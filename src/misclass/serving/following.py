"""Following an alias or a folder to a new model, off the path of the requests.

The main process alone looks at the source, and puts a copy of each new model on a `Shelf`. The workers load from
there. So they change over together, and one that is restarted needs no registry.
"""

import json
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from misclass._utils.files import explain_write_errors, remove, write_bytes
from misclass._utils.passwords import without_passwords
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.persistence.storage import MODEL_FILES, load
from misclass.serving.answers import ServedModel, warm_up
from misclass.serving.metrics import Metrics
from misclass.serving.options import ServeOptions
from misclass.tracking.model_addresses import find_version
from misclass.tracking.model_versions import LocatedVersion, folder_version, is_by_content, locate_version

_MOST_SECONDS_BETWEEN_LOOKS = 1  # of a worker, at the shelf


class Shelf:
    """A private folder with the model that is to be served, and the one before it, which a worker may be loading."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pointer = folder / "latest.json"

    def latest(self) -> LocatedVersion | None:
        """Give the model that was put here last."""
        if not self._pointer.is_file():
            return None
        name, version = json.loads(self._pointer.read_bytes())
        return LocatedVersion(self._folder / name, version)

    def fetch(self, options: ServeOptions) -> CostClassifier | None:
        """Put the model that the options name now on the shelf, if it is new and can be served, and give it."""
        latest = self.latest()
        registered = find_version(options.model)
        if latest and registered and registered.address == latest.version:
            return None
        with locate_version(registered.address if registered else options.model) as found:
            if latest and found.version == latest.version:
                return None
            model = load(found.folder, options.trust)  # a damaged model fails here, in our words
            model.policy_.exploring(options.explore)  # and so does a share that is none
            self._put(found, latest)
        return model

    def _put(self, found: LocatedVersion, previous: LocatedVersion | None) -> None:
        with explain_write_errors(self._folder):
            for folder in self._folder.glob("model-*"):
                if not (previous and folder == previous.folder):
                    remove(folder)
            copy = Path(tempfile.mkdtemp(prefix="model-", dir=self._folder))
            for name in MODEL_FILES:
                shutil.copyfile(found.folder / name, copy / name)
        if is_by_content(found.version) and folder_version(copy) != found.version:
            raise MisclassError(f"The model in {found.folder} was replaced while it was read. Try again.")
        write_bytes(self._pointer, json.dumps([copy.name, found.version]).encode())


class CurrentModel:
    """The model that one worker serves. A request takes `served` once, and keeps to it."""

    def __init__(self, shelf: Shelf, options: ServeOptions, metrics: Metrics) -> None:
        self._shelf, self._options, self._metrics = shelf, options, metrics
        latest = shelf.latest()
        assert latest is not None
        self.served = self._prepare(latest)
        metrics.switch_model(None, self.served)

    def refresh(self) -> None:
        """Change to the shelf's model if that is another, once it is loaded and warm."""
        latest = self._shelf.latest()
        if latest and latest.version != self.served.version:
            old, self.served = self.served, self._prepare(latest)
            self._metrics.switch_model(old, self.served)

    def _prepare(self, found: LocatedVersion) -> ServedModel:
        served = ServedModel(
            load(found.folder, self._options.trust), found.version, self._options.explore, self._options.id
        )
        warm_up(served)
        return served


def follow_source(shelf: Shelf, options: ServeOptions, metrics: Metrics) -> AbstractContextManager[None]:
    """Keep the shelf up to date during the block."""

    def fetch() -> None:
        if shelf.fetch(options) is not None and (latest := shelf.latest()):
            _say(f"Changing to the model {latest.version}.")

    return _repeat(fetch, options.reload_seconds, metrics)


def follow_shelf(current: CurrentModel, options: ServeOptions, metrics: Metrics) -> AbstractContextManager[None]:
    """Keep a worker's model up to date during the block."""
    return _repeat(current.refresh, min(options.reload_seconds, _MOST_SECONDS_BETWEEN_LOOKS), metrics)


@contextmanager
def _repeat(step: Callable[[], None], seconds: float, metrics: Metrics) -> Iterator[None]:
    """Take a step in a thread every so many seconds, or never for 0. A failure is counted, and said when it is new."""
    is_over = threading.Event()

    def run() -> None:
        last_cause = None
        while not is_over.wait(seconds):
            try:
                step()
                if last_cause:
                    _say("Looking for a new model works again.")
                last_cause = None
            except Exception as error:  # whatever it is, the model in use can go on
                metrics.reload_failures.inc()
                if (cause := _describe(error)) != last_cause and not is_over.is_set():
                    _say(f"Warning: The model in use stays, since no other could be loaded. {cause}")
                last_cause = cause

    if seconds:
        threading.Thread(target=run, daemon=True).start()  # a registry that hangs must not hold up the exit
    try:
        yield
    finally:
        is_over.set()


def _describe(error: Exception) -> str:
    """Give the first line alone. The advice in the others is for a command that has ended."""
    text = str(error) if isinstance(error, MisclassError) else f"{type(error).__name__}: {error}"
    return without_passwords(text.partition("\n")[0])


def _say(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)
