"""A slice of the random search; `make fuzz` is the long run."""

from itertools import count

import pytest

from tests.fuzz import meshes
from tests.fuzz.campaign import FAULTS, campaign
from tests.fuzz.draws import Pose
from tests.fuzz.shadow import Measures, Shadow, disagreement


def test_random_transactions_give_the_right_solid_or_change_nothing(tmp_path):
    tally = campaign(tmp_path, count(), transactions=80, timeout=30)
    assert [finding for finding in tally.findings if finding["kind"] in FAULTS] == []
    assert tally.total("exact") > 35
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
