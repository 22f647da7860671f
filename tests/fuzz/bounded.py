"""Blends, shells and direct edits of any body. Their answers are unknown, so they are held to bounds."""

import numpy as np

from tests.fuzz import meshes
from tests.fuzz.draws import Step

_AROUND = np.vstack([meshes.AXES, -meshes.AXES])


def _skin(shape, count=400):
    """Points spread over a mesh, and its normals there."""
    points, triangles = meshes.arrays(shape)
    corners, rng = points[triangles], np.random.default_rng(0)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    chosen = rng.choice(len(areas), count, p=areas / areas.sum())
    weights = rng.dirichlet([1, 1, 1], count)
    return np.einsum("ij,ijk->ik", weights, corners[chosen]), normals[chosen] / areas[chosen, None]


def _surely(shape, points, state, margin):
    around = (points[:, None] + margin * _AROUND).reshape(-1, 3)
    return (meshes.inside(shape, around).reshape(-1, 6) == state).all(1) & (meshes.inside(shape, points) == state)


def _gain(before, after, margin):
    """Points that are clearly material only afterwards."""
    (new, inward), (old, outward) = _skin(after), _skin(before)
    points = np.vstack([new - 2 * margin * inward, old + 2 * margin * outward])
    points = points[meshes.inside(after, points) & ~meshes.inside(before, points)]
    return (
        points[_surely(after, points, True, margin) & _surely(before, points, False, margin)] if len(points) else points
    )


def one_way(adds):
    """The edit may only add material, or only remove it."""

    def within(before, after, margin):
        wrong = _gain(after, before, margin) if adds else _gain(before, after, margin)
        return f"material was {'lost' if adds else 'gained'} at {wrong[0]}" if len(wrong) else None

    return within


def blend(d):
    edges = [edge for edge in d.find("edge") if edge.get("convex") is not None]
    if not edges:
        return None
    first = d.pick(edges)
    alike = [edge["name"] for edge in edges if edge["convex"] == first["convex"] and edge is not first]
    names = [first["name"], *d.rng.sample(alike, min(len(alike), d.pick([0, 0, 0, 1, 2])))]
    kind, field = d.pick([("fillet", "radius"), ("fillet", "radius"), ("chamfer", "distance")])
    size = d.pose.length(d.pick([0.125, 0.25, 0.25, 0.5, 0.5, 1]))
    return Step([d.command(kind, edges=names, **{field: size})], within=one_way(not first["convex"]))


def _flat_face(d):
    return d.pick([face for face in d.find("face") if face["type"] == "plane"] or [None])


def shell(d):
    wall, face = d.pick([0.25, 0.5, 1]), _flat_face(d) if d.chance(0.7) else None

    def within(before, after, margin):
        points, normals = _skin(before)
        if face:
            level = (points - d.pose.local(face["center"])) @ (face["normal"] @ d.pose.turn)
            points, normals = (array[np.abs(level) > wall + margin] for array in (points, normals))
        points = points - normals * (wall - 3 * margin)
        thin = points[_surely(before, points, True, margin) & _surely(after, points, False, margin)]
        return f"the wall is too thin at {thin[0]}" if len(thin) else one_way(False)(before, after, margin)

    return Step([d.command("shell", thickness=d.pose.length(wall), open=face and [face["name"]])], within=within)


def move_face(d):
    face, distance = _flat_face(d), d.pick([0.25, 0.5, 1, 2]) * d.pick([1, -1])
    command = face and d.command("move_face", faces=[face["name"]], distance=d.pose.length(distance))
    return face and Step([command], within=one_way(distance > 0))


def redrill(d):
    if not (holes := d.find("hole")):
        return None
    hole, factor = d.pick(holes), d.pick([0, 0.5, 1.25])
    if not factor:
        return Step([d.command("remove_faces", faces=hole["faces"])], within=one_way(True))
    command = d.command("resize_hole", faces=[hole["name"]], diameter=hole["diameter"] * factor)
    return Step([command], within=one_way(factor < 1))
