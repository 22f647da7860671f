import gc
import io
import weakref
from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from OCP.BinTools import BinTools

from modello.kernel.base.space import ORIGIN, PLANES, Axis, Placement, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.mesh import display_meshes, tessellating, tessellation


def mesh(solid, tolerance=None, angle=15):
    return display_meshes([solid], [tolerance], angle)[0]


def enclosed(meshed):
    """The volume, once every side is shown to be used once each way."""
    points, places = np.unique(meshed.points, axis=0, return_inverse=True)
    triangles = places[meshed.triangles]
    sides = [(t[n], t[n - 1]) for t in triangles.tolist() for n in range(3)]
    assert len(set(sides)) == len(sides) and set(sides) == {(b, a) for a, b in sides}
    a, b, c = points[triangles.T]
    return np.sum(a * np.cross(b, c)) / 6


@given(radius=st.floats(1, 4.5), turn=st.floats(0, 360), mirrored=st.booleans())
def test_a_dimpled_block_is_watertight_and_faces_outward(radius, turn, mirrored):
    block, ball = primitives.box("b", ORIGIN, Vec(10, 10, 10)), primitives.sphere("s", Vec(5, 5, 10), radius)
    (solid,) = booleans.combine(block, [ball], "cut")
    placement = Placement.rotation(Axis(ORIGIN, Vec(1, 2, 3).unit()), turn)
    solid = solid.placed(placement.then(Placement.mirror(PLANES["YZ"])) if mirrored else placement)
    meshed = mesh(solid)
    assert 1000 - enclosed(meshed) == pytest.approx(2 / 3 * pi * radius**3, rel=0.03)
    a, b, c = meshed.points[meshed.triangles].transpose(1, 0, 2)
    assert (np.einsum("ij,ij->i", np.cross(b - a, c - a), meshed.normals[meshed.triangles[:, 0]]) > 0).all()
    lengths = np.bincount(meshed.segment_edges, np.linalg.norm(np.diff(meshed.segments, axis=1), axis=2)[:, 0])
    assert lengths == pytest.approx([edge.extent.size for edge in topology_of(solid).edges], rel=0.01)
    areas = np.bincount(meshed.triangle_faces, np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)
    assert areas == pytest.approx([face.extent.size for face in topology_of(solid).faces], rel=0.03)


def test_the_tolerance_holds_and_seams_do_not_show():
    meshed = mesh(primitives.sphere("s", ORIGIN, 20), tolerance=0.02, angle=40)
    assert np.linalg.norm(meshed.points[meshed.triangles].mean(axis=1), axis=1).min() > 20 - 0.02
    assert len(meshed.segments) == len(meshed.corners) == 0


def test_meshing_leaves_no_trace():
    def stored():
        stream = io.BytesIO()
        BinTools.Write_s(solid.shape, stream)
        return stream.getvalue()

    solid = primitives.torus("t", PLANES["XY"], 10, 2)
    before, fine = stored(), mesh(solid, 0.01)
    assert len(mesh(solid, 1, 45).triangles) < len(fine.triangles) / 4 and stored() == before
    assert mesh(solid, 0.01) is fine
    alive = weakref.ref(solid)
    solid = None
    gc.collect()
    assert alive() is None


def test_only_the_faces_that_an_edit_changed_are_meshed_again(monkeypatch):
    block = primitives.box("b", ORIGIN, Vec(31, 11, 11))
    (first,) = booleans.combine(block, [primitives.sphere("s", Vec(5, 5, 11), 3.3)], "cut")
    (second,) = booleans.combine(first, [primitives.sphere("t", Vec(25, 5, 0), 3.1)], "cut")
    tessellation(first, 0.01)
    meshed, patches = [], tessellating.patches
    monkeypatch.setattr(tessellating, "patches", lambda *arguments: meshed.extend(arguments[1]) or patches(*arguments))
    assert enclosed(mesh(second, 0.01)) == pytest.approx(31 * 121 - 2 / 3 * pi * (3.3**3 + 3.1**3), rel=1e-3)
    assert sorted(second.faces[part].names[0] for part in meshed) == ["b.bottom", "t.surface"]


def test_a_tip_has_the_normals_of_its_sides_and_a_pole_that_of_its_axis():
    cone, ball = mesh(primitives.cone("c", PLANES["XY"], 3, 0, 4)), mesh(primitives.sphere("s", ORIGIN, 5))
    used = np.unique(cone.triangles)
    assert cone.normals[used[cone.points[used, 2] > 3.99], 2] == pytest.approx(0.6, abs=0.01)
    assert np.abs(ball.normals - ball.points / 5).max() < 0.03
