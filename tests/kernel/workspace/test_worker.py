"""A worker that dies, hangs or is cancelled changes nothing, and the next call works."""

import threading

import psutil
import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.tools.dispatch import run
from modello.kernel.workspace import transactions, worker
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace
from tests.support import PATIENCE, Part, block, cmd, exactly

# Each overlaps the last, so each needs a boolean of its own.
SLOW = [cmd("sphere", radius=1, origin=[1 + 0.12 * i, 12, 20]) for i in range(300)]


@pytest.fixture(scope="module")
def part(tmp_path_factory):
    with Workspace([tmp_path_factory.mktemp("worker")], shared=False, timeout=PATIENCE) as workspace:
        yield Part(workspace, block(40, 24, 20))


def interrupted(part, watch):
    with pytest.raises(ModelloError) as caught:
        run(part.workspace, "execute", {"document": part.handle, "commands": SLOW}, watch)
    assert len(part.log.features) == 1
    return caught.value


def when_building(action):
    """A progress callback that passes over the reports from before the first sphere, which a busy machine sends."""
    return lambda *report: report[2].startswith("Building sphere") and action(report)


def test_a_crash_names_the_feature(part):
    error = interrupted(part, Watch(when_building(lambda _: psutil.Process(part.workspace.worker.pid).kill())))
    assert error.code == "kernel_crashed" and error.details["feature"] == f"sphere{error.details['step'] + 1}"
    assert part.volume == exactly(19200)


def test_a_cancelled_call_reports_progress_and_then_stops(part):
    cancel, reports = threading.Event(), []
    watch = Watch(when_building(lambda report: (reports.append(report), cancel.set())), cancel)
    assert interrupted(part, watch).code == "cancelled"
    assert len(reports) == 1 and 0 < reports[0][0] < reports[0][1] == 301
    assert part.volume == exactly(19200)


def test_a_time_out(part, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(part.workspace.worker, "timeout", 0.3)
        assert interrupted(part, Watch()).code == "timeout"
    assert part.volume == exactly(19200)


def test_a_worker_that_no_longer_reads_still_times_out(part):
    psutil.Process(part.workspace.worker.pid).suspend()
    with pytest.raises(ModelloError, match="timeout"):
        transactions.evaluate(part.workspace, part.log, SLOW * 10, Watch(), timeout=0.3)
    assert part.volume == exactly(19200)


def test_the_memory_limit(part, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker, "MAX_WORKER_BYTES", 2**20)
        assert interrupted(part, Watch()).code == "limit_exceeded"
    assert part.volume == exactly(19200)


def test_a_worker_that_died_while_idle_is_replaced(part):
    process = psutil.Process(part.workspace.worker.pid)
    process.kill()
    assert part.volume == exactly(19200)


def test_the_time_limit_takes_in_the_wait_for_another_call(part, monkeypatch):
    with monkeypatch.context() as patch, part.workspace.worker._lock:
        patch.setattr(part.workspace.worker, "timeout", 0.2)
        assert "waiting for another call" in part.refuses(SLOW[0], code="timeout")["message"]
