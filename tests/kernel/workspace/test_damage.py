"""A damaged journal costs as little as it can, and whatever it costs is reported."""

import contextlib
import shutil
import sqlite3
from math import pi
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.document.log import Log
from modello.kernel.tools.dispatch import run
from modello.kernel.workspace.journal import Change, Journal
from modello.kernel.workspace.workspace import Workspace
from tests.support import Part, block, exactly, param


@pytest.fixture
def restart(workspace, tmp_path, monkeypatch):
    """Gives a new program on the same journal. They share the tests' worker, which is slow to start."""
    monkeypatch.setenv("MODELLO_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("modello.kernel.workspace.workspace.Worker", lambda _: workspace.worker)
    programs = []

    def start():
        for earlier in programs:
            earlier.presence.close()
            earlier.journal.database.close()
        programs[:] = [Workspace([tmp_path])]
        return programs[0]

    return start


def edited(workspace, *widths):
    part = Part(workspace, param("w", 1), block("w", 10, 10))
    for width in widths:
        part.run(param("w", width))
    return part


def tamper(tmp_path, statement, *values):
    with contextlib.closing(sqlite3.connect(tmp_path / "home/journal.sqlite")) as connection, connection:
        connection.execute(statement, values)


def state_at(revision):
    return f"(SELECT state FROM revisions WHERE handle = ? AND revision = {revision})"


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE states SET delta = '{' WHERE id =",
        "UPDATE states SET delta = CAST(x'ff00fe' AS TEXT) WHERE id =",
        "UPDATE states SET delta = replace(delta, 'features', 'notes') WHERE id =",
        "UPDATE states SET delta = replace(delta, ': 3', ': 8') WHERE id =",
        "UPDATE states SET parent = id WHERE id =",
        "DELETE FROM states WHERE id =",
    ],
)
def test_a_bad_record_costs_only_its_own_and_later_edits(restart, tmp_path, damage):
    workspace = restart()
    hurt, other = edited(workspace, 2, 3, 4), edited(workspace, 7)
    tamper(tmp_path, f"{damage} {state_at(3)}", hurt.handle)
    hurt.workspace = other.workspace = restart()
    assert other.volume == exactly(700) and "notices" not in other.call("get_document")
    first = hurt.call("measure")
    assert first["volume"] == exactly(200) and "revision 2" in first["notices"][0] and first["revision"] == 5
    assert "notices" not in hurt.call("undo") and hurt.volume == exactly(100)


def test_the_saved_file_stands_in_for_a_bad_record(restart, tmp_path):
    part = edited(restart(), 2, 3)
    part.call("save", path="part.modello")
    tamper(tmp_path, f"UPDATE states SET delta = '' WHERE id = {state_at(2)}", part.handle)
    reply = run(restart(), "open_document", {"path": "part.modello"})
    assert reply["volume"] == exactly(300) and reply["saved"] and "damaged" in reply["notices"][0]


def test_a_bad_page_costs_no_document_that_is_not_on_it(restart, tmp_path):
    workspace = restart()
    part = edited(workspace, 5)
    part.run(param("w", 6), request_id="last")
    with workspace.journal.transaction() as sql:
        (page,) = sql.execute("SELECT rootpage FROM sqlite_master WHERE name = 'requests'").fetchone()
    part.workspace = restart()
    with (tmp_path / "home/journal.sqlite").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\x55" * 4096)
    reply = part.run(param("w", 7), request_id="next")
    assert reply["volume"] == exactly(700) and "set aside" in reply["notices"][0]
    part.call("undo")
    assert part.volume == exactly(600)


def test_the_loss_of_the_whole_journal_is_reported(restart, tmp_path):
    part = edited(restart())
    part.workspace = restart()
    (tmp_path / "home/journal.sqlite").write_bytes(b"\x55" * 9000)
    with pytest.raises(ModelloError) as caught:
        part.call("measure")
    assert caught.value.code == "unknown_document" and "unsaved edits" in caught.value.details["notices"][0]


@given(st.lists(st.dictionaries(st.sampled_from("ab"), st.sampled_from([10, 10.0, "10", 0.0, -0.0, 0])), max_size=6))
def test_any_spelling_of_a_number_comes_back(series):
    journal, change = Journal(None), Change("ai", "")
    handle = journal.create("part", Path(), Log(), change)
    states = [journal.commit(journal.find(handle), Log(parameters), change) for parameters in series]
    for state, parameters in zip(states, series, strict=True):
        journal._logs.clear()
        assert sorted(map(repr, journal.log(state).parameters.items())) == sorted(map(repr, parameters.items()))


def test_a_journal_of_the_first_release_opens_whole(restart, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(Path(__file__).parents[2] / "stored/format1/journal.sqlite", tmp_path / "home")
    workspace = restart()
    parts = {record.name: Part(workspace, handle=record.handle) for record in workspace.records()}
    plate, wedge = parts["plate"], parts["wedge"]
    assert parts["respelt"].volume == exactly(1000 - 10 * pi)
    assert [hole["center"][:2] for hole in parts["imported"].find(kind="hole", diameter=8)] == [[50, 30]]
    assert plate.volume == exactly(3000 - 20 * pi)
    plate.call("redo")
    assert plate.volume == exactly(4000 - 20 * pi)
    wedge.run(param("rise", 0.1))
    wedge.workspace = restart()
    assert wedge.find(kind="hole")[0]["center"][:2] == pytest.approx([20, 5], abs=0.1)
    wedge.call("undo")
    assert wedge.volume == exactly(36000 - 40 * pi)


@pytest.mark.parametrize(("system", "mode"), [("ext4", "wal"), ("nfs4", "delete")])
def test_a_network_folder_gets_no_wal(tmp_path, monkeypatch, system, mode):
    mounts = [SimpleNamespace(mountpoint=str(p), fstype=s, opts="rw") for p, s in ((tmp_path, system), ("/", "ext4"))]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    with Journal(tmp_path).transaction() as sql:
        assert sql.execute("PRAGMA journal_mode").fetchone()[0] == mode
