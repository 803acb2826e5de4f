import sys
from pathlib import Path

import pytest

from misclass import MisclassError
from misclass.files import locked, publishing, replacing, write_bytes
from tests.helpers import run


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def crash_while_writing(context, name=""):
    with context as draft:
        (draft / name).write_text("half")
        raise KeyboardInterrupt


def test_a_failed_write_leaves_the_old_file_and_no_draft():
    write_bytes(Path("scores"), b"old")
    with pytest.raises(KeyboardInterrupt):
        crash_while_writing(replacing(Path("scores")))

    assert Path("scores").read_text() == "old"
    assert names_in(".") == ["scores"]


def test_a_folder_is_replaced_as_a_whole():
    write_bytes(Path("model/old"), b"")
    with replacing(Path("model")) as draft:
        write_bytes(draft / "new", b"")

    assert names_in("model") == ["new"]
    assert names_in(".") == ["model"]


def test_publishing_replaces_its_own_entries_and_keeps_the_others():
    write_bytes(Path("out/model/old"), b"")
    write_bytes(Path("out/notes"), b"")
    with publishing(Path("out")) as draft:
        write_bytes(draft / "model/new", b"")

    assert names_in("out") == ["model", "notes"]
    assert names_in("out/model") == ["new"]


def test_a_failed_publication_changes_nothing():
    write_bytes(Path("out/report"), b"old")
    with pytest.raises(KeyboardInterrupt):
        crash_while_writing(publishing(Path("out")), "report")
    assert Path("out/report").read_text() == "old"


def test_locking_clears_away_a_killed_commands_draft_and_nothing_else():
    write_bytes(Path("out/.model.0123abcd.draft"), b"")
    write_bytes(Path("out/.my.draft"), b"")
    with locked(Path("out")):
        assert names_in("out") == [".lock", ".my.draft"]


KILLED_WHILE_WRITING = """
import os, pathlib, misclass.files
with misclass.files.replacing(pathlib.Path("out/scores.csv")) as draft:
    draft.write_text("half")
    os._exit(0)
"""


def test_the_next_write_clears_away_a_dead_writers_draft_but_not_a_living_ones():
    run(sys.executable, "-c", KILLED_WHILE_WRITING)
    [abandoned] = names_in("out")
    with replacing(Path("out/ours")) as draft:
        draft.write_text("whole")
        assert names_in("out") == [draft.name]
        run(sys.executable, "-c", KILLED_WHILE_WRITING)
    assert abandoned.endswith(".draft")
    assert Path("out/ours").read_text() == "whole"


def test_a_folder_has_one_writer_at_a_time():
    with locked(Path("out")), pytest.raises(MisclassError, match="Another misclass command"), locked(Path("out")):
        pass
    with locked(Path("out")):
        pass


def test_a_path_that_cannot_be_written_is_named():
    Path("file").touch()
    with pytest.raises(MisclassError, match="Cannot write file/inside"):
        write_bytes(Path("file/inside"), b"")


def test_the_old_folder_comes_back_if_the_new_one_cannot_take_its_place(monkeypatch):
    write_bytes(Path("model/old"), b"")
    real_rename = Path.rename

    def rename_all_but_drafts(path, target):
        if path.suffix == ".draft":
            raise PermissionError("It is in use")
        return real_rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_all_but_drafts)
    with pytest.raises(MisclassError, match="in use"), replacing(Path("model")) as draft:
        draft.mkdir()

    assert names_in("model") == ["old"]
