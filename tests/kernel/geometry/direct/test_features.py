"""The edits as commands: driven by parameters, with names that later features keep using."""

from math import pi

import pytest

from tests.support import CORNER, block, cmd, edit, exactly, param

HOLES = cmd("hole", "h", face="top", at=[[15, 20], [45, 20]], diameter=6, counterbore={"diameter": 10, "depth": 3})
ROUND = cmd("fillet", "f", edges=[{"between": ["top", "front"]}], radius=3)


def volume(bore=6, radius=3, height=10, holes=2):
    return 2400 * height - radius**2 * CORNER * 60 - holes * pi * (25 * 3 + bore**2 / 4 * (height - 3))


@pytest.fixture(params=["modelled", "imported"])
def plate(request, new, tmp_path):
    part = new(block(60, 40, 10), ROUND, HOLES)
    if request.param == "modelled":
        return part
    part.call("save", path=str(tmp_path / "plate.step"))
    return new(cmd("import", "part", path=str(tmp_path / "plate.step")))


def test_find_shows_holes_and_fillets(plate):
    first, _ = sorted(plate.find(kind="hole", diameter=6), key=lambda match: match["center"])
    assert (first["type"], first["center"], first["counterbore"]["diameter"]) == ("counterbored", [15, 20, 5], 10)
    assert first["name"] == first["faces"][0]
    assert len(plate.find(kind="hole", type="through")) == 2
    assert plate.find(kind="hole", diameter=10) == []
    assert len(plate.find(kind="fillet", radius=3)) == 1


def test_edits_follow_parameters_and_keep_names(plate):
    before = plate.names()
    plate.run(
        param("bore", 6.6),
        cmd("resize_hole", "wider", faces=[{"kind": "hole", "diameter": 6}], diameter="bore"),
        cmd("resize_fillet", "rounder", faces=[{"kind": "fillet"}], radius=5),
        cmd("move_face", "thicker", faces=["bottom"], distance=2),
        cmd("move_hole", "aside", faces=[{"kind": "hole", "near": [15, 20, 5]}], to=[12, 25, 99]),
    )
    assert plate.volume == exactly(volume(6.6, 5, 12))
    plate.run(param("bore", 4), edit("rounder", radius=1))
    assert plate.volume == exactly(volume(4, 1, 12))
    assert plate.names() == before
    assert [12, 25, 10] in [match["entry"] for match in plate.find(kind="hole", diameter=4)]


def test_ordinary_features_work_after_an_edit(plate):
    plate.run(
        cmd("resize_hole", faces=[{"kind": "hole"}], diameter=8),
        cmd("remove_faces", faces=[{"kind": "hole", "near": [45, 20, 5]}, {"kind": "fillet"}]),
        cmd("chamfer", edges=[{"of": "bottom", "type": "circle"}], distance=1),
    )
    assert plate.volume == exactly(volume(8, 0, holes=1) - pi * (4 + 1 / 3))


def test_refusals_change_nothing(plate):
    bore = [{"kind": "hole", "near": [15, 20, 5]}]
    plate.refuses(cmd("resize_hole", faces=bore, diameter=6), code="no_effect")
    assert plate.refuses(cmd("resize_hole", faces=bore, diameter=11), code="geometry_failed")["limit"] == 10
    plate.refuses(cmd("resize_fillet", faces=["top"], radius=2), code="invalid_input")
    plate.refuses(cmd("move_hole", faces=[{"kind": "hole"}], to=[1, 1, 1]), code="invalid_input")
    plate.refuses(cmd("move_hole", faces=bore), code="invalid_input")
    plate.refuses(cmd("remove_faces", faces=["left"]), code="geometry_failed")
