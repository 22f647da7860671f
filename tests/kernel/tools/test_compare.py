import json
from math import pi, prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Vec
from modello.kernel.features.base import step
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.measure import differences
from modello.kernel.tools import dispatch
from tests.support import CORNER, Part, block, cmd, edit, exactly, param

HOLE = cmd("hole", "h", face="top", at=[[10, 12]], diameter=4)


def material(change):
    return change["volume_added"], change["volume_removed"]


def test_since_the_last_save(new, tmp_path):
    part = new(block(40, 24, 20), HOLE, cmd("fillet", "f", edges=["base.back|base.right"], radius=2))
    assert part.call("compare")["added"] == ["base", "h", "f"]
    part.call("save", path=str(tmp_path / "a.modello"))
    assert material(part.call("compare")) == (0, 0) and "revisions" not in part.call("compare")
    part.run(edit("h", at=[[30, 12]]), cmd("history.delete", feature="f"), block(2, 2, 2, "stud", origin=[1, 1, 20]))
    change = part.call("compare", draw=True)
    assert (change["added"], change["removed"], change["changed"]) == (["stud"], ["f"], ["h"])
    assert change["changes"] == [{"feature": "h", "field": "at", "old": [[10, 12]], "new": [[30, 12]]}]
    assert material(change) == (exactly(80 * pi + 8 + 80 * CORNER), exactly(80 * pi))
    assert [r["bbox"]["min"] for r in change["regions"] if r["change"] == "removed"] == [[28, 10, 0]]
    assert [(r["revision"], r["author"]) for r in change["revisions"]] == [(2, "script")]
    assert change["image"].startswith(b"\x89PNG")
    assert material(part.call("compare", path=str(tmp_path / "a.modello"))) == material(change)


def test_changes_through_a_parameter_requirements_and_questions(new):
    part = new(param("a", 10), param("b", "2 * a"), block(40, 24, "b"), HOLE)
    part.run(cmd("requirement.add", "low", quantity="size_z", max=30))
    part.run(param("a", 12), step("note.add", "q", kind="question", text="Tall enough?"))
    change = part.call("compare", revision=2)
    assert change["changes"] == [{"feature": "base", "field": "height", "old": 20, "new": 24, "through": "b"}]
    assert [(p["name"], p["old"]["value"], p["new"]["value"]) for p in change["parameters"]] == [
        ("a", 10, 12),
        ("b", 20, 24),
    ]
    assert [(r["before"]["value"], r["after"]["value"]) for r in change["requirements"]] == [(20, 24)]
    assert change["open_questions"] == [{"id": "q", "text": "Tall enough?"}]
    assert material(change) == (exactly(4 * (960 - 4 * pi)), 0)


def test_reordering_renaming_and_splitting_change_no_material(new):
    part = new(block(40, 24, 20), HOLE, cmd("hole", "g", face="top", at=[[30, 12]], diameter=4))
    part.run(cmd("history.reorder", feature="g") | {"before": "h"}, cmd("body.rename", body="base", name="plate"))
    change = part.call("compare", revision=1)
    assert len(change["changed"]) == 1 and change["changes"][0]["field"] == "(position)" and material(change) == (0, 0)
    part.run(cmd("split", "upper", plane="XY", offset=5))
    assert material(part.call("compare", revision=1)) == (0, 0)


def test_overlapping_bodies(new):
    part = new(block(10, 10, 10), block(10, 10, 10, "lid", origin=[0, 0, 10], operation="new"))
    part.run(edit("base", height=12), edit("lid", length=11))
    change = part.call("compare", revision=1)
    assert material(change) == (exactly(300), 0)


def test_against_a_step_file(new, tmp_path):
    part = new(block(40, 24, 20), HOLE, cmd("fillet", edges=[{"of": "top"}], radius=1))
    part.call("save", path=str(tmp_path / "a.step"))
    part.run(cmd("hole", face="top", at=[[30, 12]], diameter=2))
    assert material(part.call("compare", path=str(tmp_path / "a.step"))) == (exactly(0), exactly(20 * pi))


@pytest.mark.parametrize("by", [1e-3, 0.1])
def test_thin_changes(new, by):
    part = new(block(40, 24, 20), HOLE, cmd("fillet", "f", edges=[{"parallel_to": "Z", "type": "line"}], radius=3))
    part.run(edit("h", diameter=4 - by), edit("f", radius=3 + by))
    added, removed = material(part.call("compare", revision=1))
    assert added == exactly(5 * pi * (16 - (4 - by) ** 2))
    # A sliver's tips are thinner than the library's tolerance.
    assert removed == pytest.approx(80 * CORNER * ((3 + by) ** 2 - 9), abs=1e-4)


SPANS = st.tuples(*[st.tuples(st.integers(0, 4), st.integers(1, 5))] * 3)


@given(SPANS, SPANS)
def test_any_two_blocks(new, old, later):
    def fields(spans):
        starts, sizes = zip(*spans, strict=True)
        return dict(zip(("length", "width", "height"), sizes, strict=True), origin=starts)

    part = new(block(**fields(old)))
    part.run(edit("base", **fields(later)))
    common = prod(max(0, min(a + m, b + n) - max(a, b)) for (a, m), (b, n) in zip(old, later, strict=True))
    expected = [exactly(prod(size for _, size in spans) - common) for spans in (later, old)]
    assert list(material(part.call("compare", revision=1))) == expected


@pytest.mark.parametrize("wrong", [lambda solid, *_: [solid], lambda *_: []], ids=["no overlap", "no change"])
def test_a_wrong_boolean_gives_no_number_even_when_the_volumes_add_up(monkeypatch, wrong):
    old, later = (primitives.box("b", Vec(x, 0, 0), Vec(10, 10, 10)) for x in (0, 3))
    assert sum(solid.volume for _, solid in differences.difference({"b": old}, {"b": later}).added) == exactly(300)
    monkeypatch.setattr(booleans, "pieces", wrong)
    with pytest.raises(ModelloError, match="misjudged"):
        differences.difference({"b": old}, {"b": later})


def test_a_document_that_builds_only_in_part_can_be_reviewed(new, workspace, tmp_path):
    path = tmp_path / "a.modello"
    part = new(param("r", 2), block(40, 24, 20), cmd("fillet", "f", edges=["base.front|base.top"], radius="r"), HOLE)
    part.call("save", path=str(path))
    stored = json.loads(path.read_text(encoding="utf-8"))
    (tmp_path / "b.modello").write_text(json.dumps(stored | {"parameters": {"r": 99}}), encoding="utf-8")
    broken = Part(
        workspace, handle=dispatch.run(workspace, "open_document", {"path": f"{tmp_path}/b.modello"})["document"]
    )
    change = broken.call("compare", path=str(path))
    assert change["changed"] == ["f"] and change["problems"][0]["feature"] == "f"
    assert broken.call("inspect", target="f")["built"] is False
    assert broken.call("inspect", target="h")["rests_on"] == ["base"]
    assert broken.call("inspect", target="r")["used_by"] == ["f"]


def test_when_the_subtraction_fails_only_what_is_certain_is_given(new, workspace, monkeypatch):
    part, ask = new(block(40, 24, 20)), workspace.worker.ask

    def failing(query, *arguments, **options):
        if query.name == "material_change":
            raise ModelloError("timeout", "Time ran out.")
        return ask(query, *arguments, **options)

    monkeypatch.setattr(workspace.worker, "ask", failing)
    part.run(HOLE)
    assert material(part.call("compare", revision=1)) == (0, exactly(80 * pi))
    part.run(edit("base", length=41))
    change = part.call("compare", revision=1)
    assert material(change) == (None, None) and change["changed"] == ["base"] and "Time ran out" in change["note"]


def test_one_baseline_only(new):
    with pytest.raises(ModelloError, match="not both"):
        new().call("compare", revision=0, path="a.modello")
