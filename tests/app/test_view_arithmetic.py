from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modello.app.view.camera import OrbitCamera, axes_from
from modello.app.view.clip_plane import ClipPlane
from modello.app.view.picking import Picker
from modello.app.view.shapes import Shapes
from modello.kernel.protocol.queries import SceneQuery
from modello.kernel.workspace.worker import Watch
from tests.support import block, cmd

directions = st.tuples(*[st.integers(-4, 4)] * 3).filter(any)


@pytest.fixture(scope="module")
def plate(new, workspace):
    part = new(
        block(40, 24, 20),
        cmd("hole", face="top", at=[[20, 12]], diameter=10),
        block(2, 2, 2, "far", origin=[60, 0, 0], operation="new"),
    )
    return Shapes(workspace.ask(SceneQuery(part.log, None), Watch()), part.log)


@given(directions, directions)
def test_a_flight_stays_a_rotation_and_arrives(start, end):
    first, last = OrbitCamera(axes_from(start)), OrbitCamera(axes_from(end), np.ones(3), 2.0)
    halfway = first.toward(last, 0.5).axes
    assert halfway @ halfway.T == pytest.approx(np.eye(3), abs=1e-6)
    assert first.toward(last, 1).axes == pytest.approx(last.axes, abs=1e-6)


@given(directions, st.floats(2, 38), st.floats(2, 18))
def test_the_front_face_is_hit_exactly_when_it_looks_at_the_eye(plate, workspace, direction, x, z):
    camera = OrbitCamera(axes_from(direction)).fitted(plate.bounds)
    hit = Picker(plate, camera, None).at(*camera.project((x, 0, z))[:2], ["face"])
    if direction[1]:
        (entity,) = plate.describe(workspace, [hit.pick], Watch())
        assert (entity["name"] == "base.front") == (direction[1] < 0)
        assert direction[1] > 0 or hit.point == pytest.approx([x, 0, z])


def test_every_pick_has_a_name_that_leads_back_to_it(plate, workspace):
    counts = {"face": 13, "edge": 26, "vertex": 16}
    picks = [plate.pick(kind, number) for kind, count in counts.items() for number in range(count)]
    names = [entity["name"] for entity in plate.describe(workspace, picks, Watch())]
    assert plate.locate(workspace, [(name, None) for name in (*names, "gone.top")], Watch()) == picks


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("axis", "position", "area"), [(2, 10, 960 - 25 * pi), (1, 12, 600), (0, 61, 4), (0, 50, 0)])
def test_a_sections_cap_has_the_area_of_the_cut(plate, axis, position, area, side):
    a, b, c = ClipPlane(axis, position, side).cap(plate)[1].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(area, rel=2e-3)
