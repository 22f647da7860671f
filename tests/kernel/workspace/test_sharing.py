"""Files, the journal, and several programs on one document."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.tools.dispatch import run
from modello.kernel.workspace.workspace import Workspace
from tests.support import Part, block, edit, exactly

BASE = block(40, 24, 20)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="module")
def first(root):
    with Workspace([root], confined=True, author="ai") as workspace:
        yield workspace


@pytest.fixture(scope="module")
def second(root):
    with Workspace([root], confined=True, author="person") as workspace:
        yield workspace


def opened(workspace, path):
    return Part(workspace, handle=run(workspace, "open_document", {"path": path})["document"])


def code(action, *arguments, **options):
    with pytest.raises(ModelloError) as caught:
        action(*arguments, **options)
    return caught.value.code


def test_two_programs_share_edits_and_one_undo_history(first, second):
    mine = Part(first, BASE)
    mine.call("save", path="shared.modello")
    theirs = opened(second, "shared.modello")
    assert theirs.handle == mine.handle
    with ThreadPoolExecutor(2) as pool:
        studs = [(part, block(1, 1, 1, None, origin=[2 + 2 * i, 5, 20])) for i, part in enumerate([mine, theirs] * 6)]
        revisions = [result["revision"] for result in pool.map(lambda job: job[0].run(job[1]), studs)]
    assert sorted(revisions) == list(range(2, 14))
    theirs.call("undo")
    assert mine.volume == exactly(19211)
    assert mine.call("close_document", discard=True)["still_open_for"] == ["person"]
    assert code(theirs.call, "close_document") == "unsaved_changes"
    theirs.call("close_document", discard=True)
    assert code(mine.call, "measure") == "unknown_document"


def test_saved_follows_the_content_through_undo(first):
    part = Part(first, BASE)
    part.call("save", path="content.modello")
    part.run(edit("base", height=5))
    assert not part.call("get_document")["saved"]
    part.call("undo")
    assert part.call("get_document")["saved"]


def test_a_changed_file_is_reloaded_unless_that_would_lose_work(first, root):
    part, path = Part(first, BASE), root / "changed.modello"
    part.call("save", path=path.name)
    path.write_text(path.read_text().replace("40", "41"))
    assert opened(first, path.name).volume == part.volume == exactly(41 * 480)
    part.run(edit("base", height=10))
    path.write_text(path.read_text().replace("41", "42"))
    assert code(opened, first, path.name) == "unsaved_changes"
    assert code(part.call, "save") == "file_error"
    part.call("save", overwrite=True)
    assert '"length": 41' in path.read_text()


def test_overwriting_another_documents_file_leaves_that_document_unsaved(first):
    one, other = Part(first, BASE), Part(first, block(1, 1, 1))
    one.call("save", path="contested.modello")
    assert code(other.call, "save", path="contested.modello") == "file_error"
    other.call("save", path="contested.modello", overwrite=True)
    assert opened(first, "contested.modello").handle == other.handle
    assert not one.call("get_document")["saved"] and one.volume == exactly(19200)


def test_a_full_disk_leaves_the_old_file_whole_and_the_document_unsaved(first, root, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    part = Part(first, BASE)
    part.call("save", path="full/part.modello")
    before = (root / "full/part.modello").read_bytes()
    part.run(edit("base", height=5))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(ModelloError, match="No space"):
            part.call("save")
    assert [path.read_bytes() for path in (root / "full").iterdir()] == [before]
    assert not part.call("get_document")["saved"]
    assert part.call("save")["saved"]


def test_nothing_outside_the_roots_is_read_written_or_seen(first, root, tmp_path):
    (root / "link").symlink_to(tmp_path)
    with Workspace([tmp_path], confined=True) as elsewhere:
        hidden = run(elsewhere, "new_document", {})["document"]
        run(elsewhere, "save", {"document": hidden, "path": "there.modello"})
    assert code(Part(first, handle=hidden).call, "get_document") == "unknown_document"
    assert hidden not in str(run(first, "get_document", {}))
    for folder in ("link", str(tmp_path), os.path.relpath(tmp_path, root)):
        assert code(opened, first, f"{folder}/there.modello") == "file_error"
        assert code(Part(first).call, "save", path=f"{folder}/new.modello") == "file_error"
    assert code(opened, first, "nul\0.modello") == code(opened, first, "x" * 9000 + ".modello") == "file_error"


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_journal_never_stops_a_saved_file_from_opening(tmp_path, monkeypatch, start):
    monkeypatch.setenv("MODELLO_HOME", str(tmp_path / "home"))
    with Workspace([tmp_path]) as workspace:
        Part(workspace, BASE).call("save", path="kept.modello")
    journal = tmp_path / "home/journal.sqlite"
    journal.write_bytes(journal.read_bytes()[:start].ljust(journal.stat().st_size, b"\x55"))
    for cached in (tmp_path / "home/cache").iterdir():
        cached.write_bytes(cached.read_bytes()[:-20])
    with Workspace([tmp_path]) as workspace:
        assert opened(workspace, "kept.modello").volume == exactly(19200)
    assert list((tmp_path / "home").glob("damaged-*"))


def test_a_copy_that_another_program_saved_is_not_overwritten(first, second, root):
    mine = Part(first, BASE)
    mine.call("save", path="mine.modello")
    theirs = opened(second, "mine.modello")
    theirs.call("save", path="backup.modello")
    backup = (root / "backup.modello").read_bytes()
    mine.run(edit("base", height=5))
    assert code(mine.call, "save") == "file_error" and (root / "backup.modello").read_bytes() == backup
    first.known_paths.clear()  # as after a restart
    assert code(mine.call, "save") == "file_error"
    mine.call("save", path="mine.modello", overwrite=True)
    assert mine.call("save")["path"] == str(root / "mine.modello") and code(theirs.call, "save") == "file_error"


def test_a_document_whose_file_has_gone_is_unsaved(first, root):
    part = Part(first, BASE)
    part.call("save", path="gone.modello")
    (root / "gone.modello").unlink()
    assert not part.call("get_document")["saved"] and code(part.call, "close_document") == "unsaved_changes"
    assert opened(first, "gone.modello").handle == part.handle
    part.call("save")
    (root / "gone.modello").write_text("")
    assert code(part.call, "close_document") == "unsaved_changes"
    assert part.call("save", overwrite=True)["saved"] and part.call("close_document")["closed"]
