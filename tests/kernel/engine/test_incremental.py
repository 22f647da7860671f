"""Whatever the edits that led to a log, its model is the one that an empty cache gives."""

import contextlib
import random
from math import pi

from hypothesis import given, settings
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.engine.regeneration.cache import Cache
from modello.kernel.engine.regeneration.evaluator import Evaluator
from tests.support import CORNER, block, circle, cmd, edit, exactly, param, sketch, tries


def random_feature(name, rng, part):
    x, y = rng.randrange(0, 40, 2), rng.randrange(0, 30, 2)
    earlier = [entry.id for entry in part.log.features[1:]] or ["base"]
    choices = [
        lambda: cmd("hole", name, face="base.top", at=[[x, y]], diameter=3, depth=rng.choice([None, 4])),
        lambda: block(6, rng.choice([6, 30]), 5, name, origin=[x, rng.choice([0, y]), "h"]),
        lambda: block(3, 40, 9, name, origin=[x, -1, "h - 4"], operation="cut"),
        lambda: cmd("cylinder", name, radius=2.5, height=4, origin=[x, y, "h"]),
        lambda: cmd("linear_pattern", name, features=[rng.choice(earlier)], direction="X", count=2, spacing=9),
        lambda: cmd("fillet", name, edges=[rng.choice(part.names("edge"))], radius=0.7),
        lambda: cmd("chamfer", name, edges=[rng.choice(part.names("edge"))], distance=0.6),
    ]
    return rng.choice(choices)()


def random_edit(name, rng, part):
    feature = rng.choice(part.log.features).id
    return rng.choice(
        [
            param("h", rng.randrange(6, 30)),
            edit("base", length=rng.randrange(30, 60), width=rng.randrange(26, 50)),
            random_feature(name, rng, part) | {"before": feature},
            cmd("history.suppress", feature=feature, suppressed=rng.random() < 0.7),
            cmd("history.delete", feature=feature),
            cmd("history.reorder", feature=feature),
        ]
    )


def blended_edges(part):
    """For each blend, how many edges each of its references means."""
    blends = [e for e in part.log.features if "edges" in e.input and not e.suppressed]
    return {e.id: [part.call("find", select=name, before=e.id)["count"] for name in e.input["edges"]] for e in blends}


def test_an_edit_to_one_body_leaves_the_features_of_another_unbuilt(new):
    lid = [
        block(40, 30, 2, "lid", origin=[0, 0, 50], operation="new"),
        cmd("hole", "h", face="lid.top", at=[[5, 5]], diameter="d"),
        cmd("linear_pattern", features=["h"], direction="X", count=3, spacing=9),
        cmd("fillet", edges=["lid.front|lid.left"], radius=2),
    ]
    part, evaluator = new(param("h", 12), param("d", 2), block(40, 30, "h"), *lid), Evaluator(Cache(None))
    first = evaluator.build(part.log).model
    part.run(param("h", 20))
    second = evaluator.build(part.log).model
    assert second.bodies["lid"].solid is first.bodies["lid"].solid
    assert second.bodies["base"].solid.volume == exactly(24000)
    part.run(param("d", 4))
    assert evaluator.build(part.log).model.bodies["lid"].solid.volume == exactly(2 * (1200 - 12 * pi - 4 * CORNER))


def test_a_new_body_follows_the_face_that_it_is_sketched_on_or_reaches_to(new):
    pin = cmd("extrude", "pin", sketch="s", to="next", operation="new")
    part = new(param("h", 12), block(40, 30, "h"), sketch("XY", circle(1, 5, 5), offset=30), pin)
    part.run(
        sketch("base.top", circle(2, 20, 20), id="t"), cmd("extrude", "peg", sketch="t", distance=1, operation="new")
    )
    part.run(param("h", 20))
    assert part.call("measure", of="pin")["volume"] == exactly(10 * pi)
    assert part.call("measure", of="peg")["bbox"]["min"][2] == exactly(20)


@settings(max_examples=tries(5, 48))
@given(st.integers(0, 10**6))
def test_incremental_results_equal_a_fresh_build(new, seed):
    rng = random.Random(seed)
    part = new(param("h", 12), block(44, 30, "h"))
    for step in range(14):
        stored = {entry.id: entry.input.get("edges") for entry in part.log.features}
        command = (random_feature if step < 7 else random_edit)(f"f{step}", rng, part)
        with contextlib.suppress(ModelloError):
            if part.call("preview", commands=[command])["bodies"]:  # an empty model would leave nothing to compare
                part.run(command)
        # No edit rewrites another feature's references, and each still means one edge.
        assert all(
            entry.input.get("edges") == stored.get(entry.id, entry.input.get("edges")) for entry in part.log.features
        )
    assert part.call("get_document")["revision"] > 4 and part.volume > 0
    assert all(counts == [1] for counts in blended_edges(part).values())
    fresh = Evaluator(Cache(None)).build(part.log)
    assert fresh.failure is None and part.volume == exactly(fresh.model.volume)
    catalog = fresh.model.catalog
    for kind in ("face", "edge", "vertex"):
        expected = {catalog.name(entity): entity.extent.center for entity in catalog.all(kind)}
        found = {match["name"]: match["center"] for match in part.find(kind=kind)}
        assert found.keys() == expected.keys() and len(found) == len(catalog.all(kind))
        assert all(found[name] == exactly(list(expected[name])) for name in found)
        for name in rng.sample(sorted(found), min(5, len(found))):
            assert [match["center"] for match in part.find(name)] == [found[name]]
