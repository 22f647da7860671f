"""What the first release stored opens whole. Each document's `.json` holds what that release built from it."""

import json
import shutil
from math import cos, pi, radians
from pathlib import Path

import pytest

from modello.kernel.document import file_format
from modello.kernel.engine.queries import upgrade
from modello.kernel.engine.regeneration.cache import Cache
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.protocol.queries import UpgradeQuery
from modello.kernel.tools import dispatch
from tests.stored.record import contents
from tests.support import CORNER, Part, block, cmd, exactly, param, sketch

FOLDER = Path(__file__).parent / "format1"
# Where that release built the wrong solid: the right volume, and words of the notice.
CORRECTED = {
    "dxf_clipped": (3 * (800 - 4 * pi), "as a viewer shows it"),
    "dxf_donut": (3 * 16 * pi, "as a viewer shows it"),
    "fraction_of_an_inch": (9.525 * 10 * 19.05, "misread"),
    # By Steiner's formula, from the outline's area and perimeter.
    "chamfer_uneven": (3 * 2828.248943 - 188.522798 / 2 + pi / 3, "size all along"),
    "loft_straying": (pi * (900 * 100 + 30 * (900 - 540 + 324 * 13 / 35) + 144 * 20), "near its sections"),
    "yielding_parameter": (800 - 50 * pi, "drawn wrongly"),
    "short_copy": (25200 - 63 * 4 * pi, "its own end"),
    "svg_frame_on_canvas": (3200, "as a viewer shows it"),
    "svg_inner_stroke": (3100, "as a viewer shows it"),
    "svg_white_page": (3 * 3200, "as a viewer shows it"),
    "two_level_walls": (8500 - 2 * 8 * 4 * 5, "each wall"),
}
# Where it keeps a solid that today's rules would not give.
KEPT = {
    "ambiguous_units": "ambiguous or wrong units",
    "countersinks": "no standard size",
    "misplaced_instance": "sound placement",
    "helix_off_its_radius": "helix's radius",
    "overruled_parameter": "holds like a constraint",
    "no_seat": "must leave a seat",
    "svg_faded_mask": "keeps its shape",
    "svg_faint_hole": "whatever its paint",
    "svg_pixels": "96 to the inch",
    "svg_same_colour": "whatever its paint",
    "svg_unseen_hole_in_use": "keeps its shape",
}


@pytest.fixture
def opened(workspace, tmp_path):
    def open(name):
        path = shutil.copy(FOLDER / f"{name}.modello", tmp_path)
        reply = dispatch.run(workspace, "open_document", {"path": path})
        assert "problems" not in reply
        return Part(workspace, handle=reply["document"]), " ".join(reply.get("notices", ()))

    return open


@pytest.mark.parametrize("name", sorted({path.stem for path in FOLDER.glob("*.modello")} - CORRECTED.keys()))
def test_it_has_the_same_solids_and_names(opened, name):
    part, notices = opened(name)
    assert KEPT[name] in notices if name in KEPT else not notices
    now, was = contents(part.call), json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    assert now["bodies"] == {body: pytest.approx(sizes, rel=1e-6, abs=1e-5) for body, sizes in was["bodies"].items()}
    assert now["faces"] == {face: pytest.approx(center, abs=1e-3) for face, center in was["faces"].items()}


@pytest.mark.parametrize("name", CORRECTED)
def test_a_wrong_solid_is_corrected_and_the_first_reply_says_so(opened, name):
    part, notices = opened(name)
    assert part.volume == exactly(CORRECTED[name][0]) and CORRECTED[name][1] in notices
    assert "notices" not in part.call("get_document")


@pytest.mark.parametrize("name", [*KEPT, *CORRECTED])
def test_once_saved_it_opens_the_same_with_nothing_to_tell(opened, workspace, tmp_path, name):
    part, _ = opened(name)
    part.call("save")
    shutil.copy(tmp_path / f"{name}.modello", copy := tmp_path / "copy.modello")
    reply = dispatch.run(workspace, "open_document", {"path": str(copy)})
    assert reply["volume"] == exactly(part.volume) and reply.keys().isdisjoint(["notices", "problems"])


def test_its_loops_keep_their_roles_from_then_on(opened):
    assert opened("sketch_hole")[0].run(param("x", 40))["volume"] == exactly(800 - 4.5 * pi)
    assert opened("sketch_bump")[0].run(param("x", 30))["volume"] == exactly(800)


@pytest.fixture
def written(workspace, tmp_path):
    """Opens a file of format 1 that holds these commands as they are."""

    def open(*features, **parameters):
        content = {"format_version": 1, "parameters": parameters, "features": features}
        (path := tmp_path / "old.modello").write_text(json.dumps(content))
        reply = dispatch.run(workspace, "open_document", {"path": str(path)})
        return Part(workspace, handle=reply["document"]), reply

    return open


def test_every_expression_that_is_refused_today_keeps_its_value(written):
    outline = {"type": "polygon", "id": "p", "points": [[0, 0], ["1+1 in", 0], ["1+1 in", "3+1 in"]]}
    plane = {"origin": [0, 0, "1 + 1/2 in"], "normal": [0, 0, 1]}
    part, reply = written(sketch(plane, outline), cmd("extrude", "e", sketch="s", distance="100 * cos(a)"), a="pi/6")
    assert reply["volume"] == exactly(26.4 * 28.4 / 2 * 100 * cos(radians(pi / 6)))
    assert part.call("measure")["bbox"]["min"][2] == exactly(13.7) and len(reply["notices"]) == 4


def test_features_past_a_failure_are_upgraded_once_they_build(written):
    part, reply = written(
        block(20, 20, 3, origin=[0, 0, 57]),
        cmd("fillet", "f", edges=["base.front|base.left"], radius="r"),
        cmd("hole", "h", face="base.top", at=[[10, 10]], diameter=4),
        block(20, 20, 60, "leg", origin=[20, 0, 0]),
        cmd("linear_pattern", "row", features=["h"], direction="X", spacing=20, count=2),
        r=50,
    )
    mended = part.run(param("r", 1))
    assert reply["problems"] and "its own end" in mended["notices"][0]
    assert mended["volume"] == exactly(25200 - 63 * 4 * pi - 3 * CORNER)


def test_a_copy_that_only_moves_is_reported(written):
    hole = cmd("hole", "h", face="base.top", at=[[5, 5]], diameter=3)
    row = cmd("linear_pattern", "row", features=["h"], direction="X", spacing=20, count=2)
    assert (
        "has moved"
        in written(block(60, 40, 5), hole, cmd("transform", "t", translate=[10, 0, 0]), row)[1]["notices"][0]
    )


def test_a_long_upgrade_goes_on_where_the_last_worker_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("modello.kernel.engine.regeneration.evaluator._CHECKPOINT_SECONDS", 0)
    log = file_format.from_bytes((FOLDER / "example_bracket.modello").read_bytes(), "")
    stop, visited = log.features[4].id, set()

    def hang(entry, *_):
        if entry and entry.id == stop:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upgrade.answer(Evaluator(Cache(tmp_path), hang), UpgradeQuery(log))
    resumed = upgrade.answer(
        Evaluator(Cache(tmp_path), lambda entry, *_: visited.add(entry and entry.id)), UpgradeQuery(log)
    )
    assert stop in visited and log.features[0].id not in visited
    assert resumed == upgrade.answer(Evaluator(Cache(None)), UpgradeQuery(log))
