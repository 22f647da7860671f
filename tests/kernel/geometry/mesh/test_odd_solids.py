import manifold3d
import numpy as np
import pytest
import trimesh
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeSphere
from OCP.gp import gp_Pnt

from modello.kernel.geometry.mesh import closing, refinement, tessellation, triangulation
from tests.kernel.geometry.mesh.judging import distances, exact_points, heights, printed
from tests.kernel.geometry.mesh.odd_solids import Flawed, Sound, kinds, named, plate, polygon, ring, spring

UNSAMPLED = "no_seam", "no_edge_at_the_tip", "pcurve_a_turn_away"  # OpenCascade cannot tell what is inside their faces


@pytest.mark.parametrize("kind", kinds(Sound))
def test_a_sound_solid_is_within_its_tolerance_both_ways(kind):
    shape, volume = getattr(Sound, kind)()
    read, reply = printed(solid := named(shape), tolerance=0.01)
    assert "less_exact" not in reply and reply["triangles"] < 25_000
    assert read.volume == pytest.approx(volume, abs=0.01 * read.area, rel=0.01 * (kind == "offset_saddle"))
    assert heights(solid, tessellation(solid, 0.01)).max() <= 0.01
    if kind not in UNSAMPLED:
        assert distances(exact_points(solid, 4000), read.vertices, read.faces).max() <= 0.01


@pytest.mark.parametrize("kind", kinds(Flawed))
def test_a_flawed_solid_is_closed_and_the_reply_says_where(kind):
    shape, volume, face = getattr(Flawed, kind)()
    read, reply = printed(named(shape), tolerance=0.01)
    assert read.volume == pytest.approx(volume, rel=0.02)
    assert face in [entry["face"] for entry in reply["less_exact"]]


@pytest.mark.parametrize("make", [Sound.nearly_touching_circles, Sound.flat_but_turned])
def test_no_triangle_of_a_flat_face_is_upside_down(make):
    made = tessellation(named(make()[0]), 0.05)
    a, b, c = made.points[made.triangles].transpose(1, 0, 2)
    top = (made.points[made.triangles][..., 2] > 1.99).all(axis=1)
    assert (np.cross(b - a, c - a)[top, 2] > 0).all()


def test_touching_bodies_stay_apart_in_one_file():
    corners = (0, 0, 0), (10, 0, 0), (20, 10, 0), (0, 0, 0)
    read, _ = printed(*(named(BRepPrimAPI_MakeBox(gp_Pnt(*at), 10, 10, 10).Shape()) for at in corners))
    assert read.body_count == 4 and read.volume == pytest.approx(4000)


def test_a_plate_with_hundreds_of_holes():
    holes = [ring(5 * row + 5, 5 * column + 5, 1) for row, column in np.ndindex(20, 20)]
    read, _ = printed(named(plate(polygon((0, 0, 0), (105, 0, 0), (105, 105, 0), (0, 105, 0)), *holes)))
    assert read.euler_number == 2 - 2 * 400
    assert read.area == pytest.approx(2 * 105**2 + 840 + 400 * 2 * np.pi, rel=2e-3)


def test_a_mesh_that_would_be_too_large_is_closed_and_says_how_exact_it_is(monkeypatch):
    monkeypatch.setattr(refinement, "MOST_TRIANGLES", 2000)
    read, reply = printed(solid := named(BRepPrimAPI_MakeSphere(31).Shape()), tolerance=0.005)
    (entry,) = reply["less_exact"]
    assert len(read.faces) < 5000
    assert 0.005 < distances(exact_points(solid), read.vertices, read.faces).max() <= 1.05 * entry["within"]


def test_a_long_spring_is_round_all_along(monkeypatch):
    monkeypatch.setattr(refinement, "_FIRST_REVIEW", 1000)  # as if it were longer still
    read, reply = printed(named(spring(30, 3, 5, 1)), tolerance=0.05)
    assert "less_exact" not in reply
    assert read.volume == pytest.approx(30 * 10 * np.pi * np.pi, rel=0.04)


@pytest.mark.parametrize("seed", range(6))
def test_many_holes_of_any_shape_are_filled_round_without_overlap(seed, monkeypatch):
    rng, ears = np.random.default_rng(seed), []
    loops = [np.array([0, 60, 60 + 60j, 30 + 59.5j, 60j]) - (0.5 + 0.5j)]
    for row, column in np.ndindex(12, 12):
        corners = rng.integers(3, 9) if seed else 4
        radii = rng.uniform(0.05, 2.4, corners) if seed else 2
        turns = np.arange(corners) + (rng.random() if seed else 0.5)
        loops.append(complex(2 + 4.9 * row, 2 + 4.9 * column) + radii * np.exp(-2j * np.pi * turns / corners))
    points = np.concatenate(loops).view(float).reshape(-1, 2)
    numbers = np.repeat(np.arange(len(loops)), [len(loop) for loop in loops])
    triangulate = manifold3d.triangulate
    monkeypatch.setattr(manifold3d, "triangulate", lambda own, *a, **k: ears.extend(own) or triangulate(own, *a, **k))
    a, b, c = (points @ [1, 1j])[triangulation.clipped(points, numbers, 0 * numbers)[0].T]
    areas = ((b - a).conj() * (c - a)).imag
    assert len(areas) == len(points) + 2 * 144 - 2 and areas.min() > -1e-9
    assert areas.sum() == pytest.approx(sum((loop.conj() * np.roll(loop, -1)).imag.sum() for loop in loops))
    # Ear clipping takes long over holes, so it is given none.
    assert all((np.conj(loop := own @ [1, 1j]) * np.roll(loop, -1)).imag.sum() > 0 for own in ears)


def test_the_tip_of_a_knife_edge_is_kept():
    """Both faces cut it off by the same diagonal."""
    points = np.array([[0.0, 0, 0], [2, 0, 0], [1, -1, 0], [1, 2, 1], [1, 2, -1]])
    upper, lower, back = [[0, 2, 1], [0, 1, 3]], [[1, 2, 0], [1, 0, 4]], [[3, 1, 4], [4, 0, 3]]
    read = trimesh.Trimesh(*closing.manifold(points, np.array(upper + lower + back)), process=False)
    assert read.is_watertight and read.body_count == 1 and 2 in read.faces
