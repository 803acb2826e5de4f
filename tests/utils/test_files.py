import os
import stat
import sys
from pathlib import Path
from unittest import mock

import pytest

from misclass import MisclassError
from misclass._utils.files import lock_folder, publish_entries, replace_atomically, write_bytes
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
        crash_while_writing(replace_atomically(Path("scores")))

    assert Path("scores").read_text() == "old"
    assert names_in(".") == ["scores"]


def test_a_folder_is_replaced_as_a_whole():
    write_bytes(Path("model/old"), b"")
    with replace_atomically(Path("model")) as draft:
        write_bytes(draft / "new", b"")

    assert names_in("model") == ["new"]
    assert names_in(".") == ["model"]


def test_publishing_replaces_its_own_entries_and_keeps_the_others():
    write_bytes(Path("out/model/old"), b"")
    write_bytes(Path("out/notes"), b"")
    with publish_entries(Path("out")) as draft:
        write_bytes(draft / "model/new", b"")

    assert names_in("out") == ["model", "notes"]
    assert names_in("out/model") == ["new"]


def test_a_failed_publication_changes_nothing():
    write_bytes(Path("out/report"), b"old")
    with pytest.raises(KeyboardInterrupt):
        crash_while_writing(publish_entries(Path("out")), "report")
    assert Path("out/report").read_text() == "old"


def test_locking_clears_away_a_killed_commands_draft_and_nothing_else():
    write_bytes(Path("out/.model.0123abcd.draft"), b"")
    write_bytes(Path("out/.my.draft"), b"")
    with lock_folder(Path("out")):
        assert names_in("out") == [".lock", ".my.draft"]


KILLED_WHILE_WRITING = """
import os, pathlib, misclass._utils.files
with misclass._utils.files.replace_atomically(pathlib.Path("out/scores.csv")) as draft:
    draft.write_text("half")
    os._exit(0)
"""


def test_the_next_write_clears_away_a_dead_writers_draft_but_not_a_living_ones():
    run(sys.executable, "-c", KILLED_WHILE_WRITING)
    [abandoned] = names_in("out")
    with replace_atomically(Path("out/ours")) as draft:
        draft.write_text("whole")
        assert names_in("out") == [draft.parent.name]
        run(sys.executable, "-c", KILLED_WHILE_WRITING)
    assert abandoned.endswith(".draft")
    assert Path("out/ours").read_text() == "whole"


def test_a_folder_has_one_writer_at_a_time():
    with (
        lock_folder(Path("out")),
        pytest.raises(MisclassError, match="Another misclass command"),
        lock_folder(Path("out")),
    ):
        pass
    with lock_folder(Path("out")):
        pass


def test_a_path_that_cannot_be_written_is_named():
    Path("file").touch()
    with pytest.raises(MisclassError, match="Cannot write file/inside"):
        write_bytes(Path("file/inside"), b"")


def test_the_old_folder_comes_back_if_the_new_one_cannot_take_its_place(monkeypatch):
    write_bytes(Path("model/old"), b"")
    real_rename = Path.rename

    def rename_all_but_drafts(path, target):
        if path.name == "draft":
            raise PermissionError("It is in use")
        return real_rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_all_but_drafts)
    with pytest.raises(MisclassError, match="in use"), replace_atomically(Path("model")) as draft:
        draft.mkdir()

    assert names_in("model") == ["old"]


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def replace_file(path):
    write_bytes(path, b"new")


def publish_file(path):
    with publish_entries(path.parent) as draft:
        (draft / path.name).write_bytes(b"new")


def replace_folder(path):
    with replace_atomically(path) as draft:
        write_bytes(draft / "arrays", b"new")


def publish_folder(path):
    with publish_entries(path.parent) as draft:
        write_bytes(draft / path.name / "arrays", b"new")


@pytest.mark.parametrize("write", [replace_file, publish_file])
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_a_file_keeps_its_mode(write, mode):
    Path("scores").touch()
    Path("scores").chmod(mode)
    write(Path("scores"))
    assert (Path("scores").read_bytes(), mode_of("scores")) == (b"new", mode)


@pytest.mark.parametrize("write", [replace_folder, publish_folder])
def test_a_folder_and_its_files_keep_their_modes(write):
    write_bytes(Path("model/arrays"), b"old")
    Path("model").chmod(0o750)
    Path("model/arrays").chmod(0o600)
    write(Path("model"))
    assert (mode_of("model"), mode_of("model/arrays")) == (0o750, 0o600)


@pytest.mark.parametrize("write", [replace_file, publish_file])
def test_a_new_file_gets_the_usual_mode(write):
    Path("usual").touch()
    write(Path("scores"))
    assert mode_of("scores") == mode_of("usual")


def test_a_replaced_file_gets_a_new_time():
    Path("scores").touch()
    os.utime("scores", (0, 0))
    replace_file(Path("scores"))
    assert Path("scores").stat().st_mtime > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner_and_group():
    Path("scores").touch()
    os.chown("scores", 1234, 5678)
    replace_file(Path("scores"))
    assert (Path("scores").stat().st_uid, Path("scores").stat().st_gid) == (1234, 5678)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_groups_rights_do_not_pass_to_another_group(monkeypatch):
    Path("scores").touch()
    Path("scores").chmod(0o640)
    os.chown("scores", -1, 5678)
    monkeypatch.setattr(os, "chown", mock.Mock(side_effect=PermissionError))
    replace_file(Path("scores"))
    assert mode_of("scores") == 0o600


def test_nobody_else_can_reach_a_draft():
    with replace_atomically(Path("scores")) as draft:
        draft.touch()
        assert mode_of(draft.parent) == 0o700


@pytest.mark.parametrize("write", [replace_file, publish_file, replace_folder, publish_folder])
def test_a_link_stays_and_its_target_is_written(write):
    real_file = Path("elsewhere/real/arrays" if "folder" in write.__name__ else "elsewhere/real")
    write_bytes(real_file, b"old")
    Path("link").symlink_to("elsewhere/real")
    write(Path("link"))
    assert Path("link").is_symlink()
    assert real_file.read_bytes() == b"new"
