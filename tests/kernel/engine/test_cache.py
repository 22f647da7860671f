"""A new worker takes a model from the disk, and builds it again if the entry is damaged."""

from math import pi

import pytest

from modello.kernel.engine.regeneration.cache import Cache
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import OverviewQuery
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace
from tests.support import PATIENCE, block, circle, cmd, exactly, sketch

FEATURES = ["base", "s", "boss", "bore"]
VOLUME = 40 * 30 * 10 + pi * 5**2 * 4 - pi * 2**2 * 14


@pytest.fixture(scope="module")
def log(new):
    boss = sketch("top", circle(5, 20, 15)), cmd("extrude", "boss", sketch="s", distance=4)
    return new(block(40, 30, 10), *boss, cmd("hole", "bore", face="boss.end", at=[[20, 15]], radius=2)).log


def started(folder, log):
    """A build with nothing in memory, which is written as a worker would. Also the features that had to be built."""
    built = []
    evaluator = Evaluator(Cache(folder), lambda entry, *_: entry and built.append(entry.id))
    build = evaluator.build(log)
    evaluator.cache.keep(build.key, build.model)
    assert evaluator.cache.write_one() and build.model.volume == exactly(VOLUME)
    return build, built


def names(model):
    return sorted(model.catalog.name(entity) for kind in ("face", "edge") for entity in model.catalog.all(kind))


def test_a_model_on_disk_is_not_built_again(tmp_path, log):
    (first, built), (second, built_again) = started(tmp_path, log), started(tmp_path, log)
    assert (built, built_again) == (FEATURES, [])
    assert names(second.model) == names(first.model) and second.model.uses() == first.model.uses()
    assert second.model.sketches == first.model.sketches


def test_a_worker_leaves_its_model_for_the_next(tmp_path, monkeypatch, log):
    monkeypatch.setenv("MODELLO_HOME", str(tmp_path))
    with Workspace([tmp_path], shared=False, timeout=PATIENCE) as workspace:
        workspace.ask(OverviewQuery(log), Watch())
        workspace.worker.close(grace=PATIENCE)
    assert started(tmp_path / "cache", log)[1] == []


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]],
    ids=["empty", "cut off", "one bit"],
)
def test_a_damaged_entry_is_built_again_and_replaced(tmp_path, log, damage):
    entry = tmp_path / started(tmp_path, log)[0].key
    entry.write_bytes(damage(entry.read_bytes()))
    assert started(tmp_path, log)[1] == FEATURES
    assert started(tmp_path, log)[1] == []


def test_an_entry_under_another_key_is_not_believed(tmp_path, new, log):
    key, other = started(tmp_path, log)[0].key, Evaluator(Cache(tmp_path)).build(new(block(1, 1, 1)).log)
    other.evaluator.cache.write(other.key, other.model)
    (tmp_path / other.key).replace(tmp_path / key)
    assert started(tmp_path, log)[1] == FEATURES
