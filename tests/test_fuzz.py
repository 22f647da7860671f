"""A slice of the random search; `make fuzz` is the long run."""

from itertools import count

import pytest

from modello.kernel.features.registry import commands
from tests.fuzz import meshes
from tests.fuzz.campaign import FAULTS, LAWS, campaign
from tests.fuzz.draws import Pose
from tests.fuzz.laws import continuity, history, search
from tests.fuzz.laws.shapes import Shape, other_model, other_solid
from tests.fuzz.shadow import Measures, Shadow, disagreement
from tests.support import PATIENCE


def test_random_transactions_give_the_right_solid_or_change_nothing(tmp_path):
    tally = campaign(tmp_path, count(), transactions=40, timeout=PATIENCE)
    assert [finding for finding in tally.findings if finding["kind"] in FAULTS] == []
    assert tally.total("exact") > 17
    assert tally.total("possible refused") <= 0.05 * tally.total("possible")


@pytest.mark.parametrize(
    ("volume", "center", "top", "word"),
    [(8, 1, 2, None), (8.01, 1, 2, "volume"), (8, 1.01, 2, "centre"), (8, 1, 1.99, "box")],
)
def test_the_judge_notices_a_wrong_size_or_place(volume, center, top, word):
    reply = {"volume": volume, "center_of_mass": [1, 1, center], "bbox": {"min": [0, 0, 0], "max": [2, 2, top]}}
    cube = Shadow(meshes.box([0, 0, 0], [2, 2, 2]))
    complaint = disagreement(reply, Pose(meshes.AXES, [0, 0, 0], 1), cube, Measures(), placed=True)
    assert word in complaint if word else complaint is None


@pytest.mark.parametrize(("x", "touches"), [(1, True), (1.1, False), (0.9, False)])
def test_the_judge_notices_a_wall_of_no_thickness(x, touches):
    bore = meshes.prism(meshes.arc(1), meshes.frame([x, 2, 0], [0, 0, 1]), -1, 5)
    assert any(map(len, meshes.contacts(meshes.box([0, 0, 0], [4, 4, 4]) - bore))) == touches


def test_random_histories_keep_the_laws(tmp_path):
    tally = search.campaign(tmp_path, [3], transactions=1, timeout=PATIENCE)
    assert [finding for finding in tally.findings if finding["kind"] in (*FAULTS, "judge failed")] == []
    assert all(tally.total(f"{law} tried") for law in LAWS)


def test_the_histories_draw_on_every_command():
    assert history.MAKERS.keys() == commands().keys()


def plate(x=0.0, volume=100.0, wall="h.wall"):
    faces = {"top": {"center": [0, 0, 1], "area": 100}, wall: {"center": [x, 0, 0], "area": 6}}
    body = {"name": "base", "center": [0, 0, 0], "volume": volume}
    return Shape({name: face | {"name": name} for name, face in faces.items()}, {"base": body})


@pytest.mark.parametrize(
    ("shape_at", "word"),
    [
        (lambda value: plate(3 * value), None),
        (lambda value: plate(value + (value > 2.2)), "h.wall leaps"),
        (lambda value: plate(value, 100 + 5 * (value > 2.2), f"wall{value > 2.2}"), "volume leaps"),
        (lambda value: {"code": "no_effect"} if 2 < value < 3 else plate(value + (value > 2.2)), None),
    ],
)
def test_the_judge_finds_a_jump_between_two_values(shape_at, word):
    found = continuity.jump(shape_at, 0, shape_at(0), 5)
    assert word in found[2] and found[0] <= 2.2 < found[1] if word else not found


def test_the_judge_tells_other_names_from_another_solid():
    assert not other_solid(plate(), plate(wall="other")) and other_model(plate(), plate(wall="other"))
    assert other_solid(plate(), plate(0.01)) and other_solid(plate(), plate(volume=100.01), faces=False)
