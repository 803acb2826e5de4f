"""Output folders and models in an object store. fsspec's store in memory is stopped between any two of its requests."""

import uuid
from itertools import count
from pathlib import Path

import fsspec
import pytest

from misclass import ConstantClassifier, MisclassError, load, save
from misclass._utils.stored_folders import StoredFolder, output_folder

PATTERNS = ["report.html", "summary.json", "tables/*"]
OLD = {"report.html": b"old", "summary.json": b"old", "tables/gone.csv": b"old"}
NEW = {"report.html": b"new", "summary.json": b"new", "tables/added.csv": b"new"}
MEMORY = fsspec.filesystem("memory")


class Objects(dict):
    """The content of the store in memory, which goes away after so many changes."""

    changes_left = -1

    def _change(self):
        if self.changes_left == 0:
            raise ConnectionError("it went away")
        self.changes_left -= 1

    def __setitem__(self, path, file):
        self._change()
        super().__setitem__(path, file)

    def __delitem__(self, path):
        self._change()
        super().__delitem__(path)


@pytest.fixture
def objects(monkeypatch):
    monkeypatch.setattr(MEMORY, "store", Objects())
    return MEMORY.store


def new_address():
    return f"memory://{uuid.uuid4().hex}/out"


def write(out, files, meanwhile=lambda: None):
    with output_folder(out, PATTERNS, lambda folder: None) as folder:
        for path in folder.glob("tables/*"):
            path.unlink()
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        meanwhile()


def stored(out):
    return {path.partition("/out/")[2]: MEMORY.cat_file(path) for path in MEMORY.find(out)}


def downloaded(out):
    copy = Path(uuid.uuid4().hex)
    StoredFolder(out, PATTERNS).download(copy)
    return {path.relative_to(copy).as_posix(): path.read_bytes() for path in copy.rglob("*") if path.is_file()}


def answering(label):
    return ConstantClassifier().fit([[1], [2], [3]], ["a", "b", label])


def test_wherever_an_upload_stops_the_folder_reads_as_old_or_new_and_the_next_completes_it(objects):
    seen = []
    for changes in count():
        out = new_address()
        write(out, OLD)
        try:
            write(out, NEW, meanwhile=lambda changes=changes: setattr(objects, "changes_left", changes))
            break
        except MisclassError as error:
            kept = Path(str(error).partition("the files are in ")[2].partition(". ")[0])
        finally:
            objects.changes_left = -1

        assert (kept / "report.html").read_bytes() == b"new"
        seen.append(downloaded(out))
        with output_folder(out, PATTERNS, lambda folder: None):
            pass
        assert stored(out) == seen[-1]
        assert not kept.exists()
    assert seen == [OLD] + [NEW] * 5


def test_wherever_saving_stops_the_old_model_or_the_new_one_loads(objects):
    old, new = answering("a"), answering("b")
    answers = ""
    for changes in range(9):
        address = new_address()
        save(old, address)
        objects.changes_left = changes
        try:
            save(new, address)
        except MisclassError as error:
            assert f"Cannot write {address}. The store failed: it went away." in str(error)  # noqa: PT017
        objects.changes_left = -1
        answers += load(address).predict([[2]])[0]

        save(new, address)
        assert set(stored(address)) == {"MLmodel", "arrays.npz", "model.json"}
    assert answers == "aaabbbbbb"


def test_a_download_that_an_upload_overtakes_starts_again(objects, monkeypatch):
    out = new_address()
    write(out, OLD)
    get_file = MEMORY.get_file

    def get_and_be_overtaken(*arguments, **options):
        get_file(*arguments, **options)
        monkeypatch.setattr(MEMORY, "get_file", get_file)
        write(out, NEW)

    monkeypatch.setattr(MEMORY, "get_file", get_and_be_overtaken)
    assert downloaded(out) == NEW


def test_a_file_that_appears_during_the_work_is_not_replaced(objects):
    out = new_address()
    with pytest.raises(MisclassError, match=r"meanwhile written 'summary\.json'"):
        write(out, NEW, meanwhile=lambda: MEMORY.pipe_file(f"{out}/summary.json", b"mine"))
    assert stored(out) == {"summary.json": b"mine"}


def test_other_files_are_neither_fetched_nor_touched(objects):
    out = new_address()
    others = {"notes.txt": b"mine", "tables/../../escaped": b"mine"}
    MEMORY.pipe({f"{out}/{name}": content for name, content in others.items()})
    write(out, NEW)
    assert stored(out) == NEW | others
    assert downloaded(out) == NEW
    assert not Path("escaped").exists()

    with pytest.raises(MisclassError, match=f"{out} holds other files than a saved model"):
        save(answering("a"), out)
    with pytest.raises(MisclassError, match=r"notes\.txt is a file"):
        write(f"{out}/notes.txt", NEW)
    with pytest.raises(MisclassError, match=f"There is no saved model at {out}:"):
        load(out)


def test_a_file_system_with_real_folders_is_written_too():
    write(f"file://{Path.cwd()}/new/out", NEW)
    assert Path("new/out/tables/added.csv").read_bytes() == b"new"
