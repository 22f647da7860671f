"""Shapes for the shadow model, as manifold3d meshes."""

import numpy as np
from manifold3d import CrossSection, Manifold, Mesh64, OpType

SIDES = 96
SAG = 1 - np.cos(np.pi / SIDES)  # how far a circle of radius 1 lies from its polygon
FAR = 200.0  # beyond every model
AXES = np.eye(3)


def frame(origin, normal):
    """The 3x4 matrix of a plane: u, v, normal and origin. It is exact for a normal along an axis."""
    normal = np.array(normal, float) / np.linalg.norm(normal)
    u = AXES[0] if abs(normal[2]) == 1 else np.cross(AXES[2], normal)
    u = u / np.linalg.norm(u)
    return np.column_stack([u, np.cross(normal, u), normal, origin])


def rotation(axis, degrees, about=(0, 0, 0)):
    cross, angle = np.cross(AXES, np.array(axis) / np.linalg.norm(axis)), np.radians(degrees)
    turn = np.round(AXES + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross, 15)
    return np.column_stack([turn, about - turn @ about])


def moved(points, matrix):
    return np.asarray(points) @ matrix[:, :3].T + matrix[:, 3]


def arc(radius, center=(0, 0), start=0, end=360):
    angles = np.radians(np.linspace(start, end, round(SIDES * abs(end - start) / 360) + 1))
    points = radius * np.round(np.column_stack([np.cos(angles), np.sin(angles)]), 15) + center
    return points[:-1] if end - start == 360 else points


def rounded_rectangle(width, height, radius, center=(0, 0)):
    signs = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    corners = signs * [width / 2 - radius, height / 2 - radius] + center
    return np.vstack([arc(radius, c, 90 * i, 90 * i + 90) for i, c in enumerate(corners)]) if radius else corners


def solid(points, triangles):
    return Manifold(Mesh64(np.array(points, float, order="C"), np.array(triangles, np.uint64, order="C")))


def box(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


def prism(outline, plane, low, high):
    section = outline if isinstance(outline, CrossSection) else CrossSection([outline])
    return Manifold.extrude(section, high - low).translate([0, 0, low]).transform(plane)


def turned(outline, plane, degrees=360):
    """An anticlockwise outline of (radius, height), turned about the plane's normal from its u."""
    return Manifold.revolve(CrossSection([np.array(outline, float)]), SIDES, degrees).transform(plane)


def ball(radius, center):
    return turned(arc(radius, start=-90, end=90), frame(center, AXES[2]))


def tube(rings):
    """The skin over a row of convex rings with equally many points."""
    count, size = len(rings), len(rings[0])
    grid = np.arange(count * size).reshape(count, size)
    after = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], after[:-1], after[1:], grid[1:]], axis=-1).reshape(-1, 4)
    points = np.vstack(rings)
    # A point in the middle of each twisted quad keeps its volume.
    middles = len(points) + np.arange(len(quads))
    walls = [np.column_stack([quads[:, i], quads[:, (i + 1) % 4], middles]) for i in range(4)]
    fan = np.array([[0, i + 1, i] for i in range(1, size - 1)])
    points, triangles = np.vstack([points, points[quads].mean(1)]), np.vstack([*walls, fan, grid[-1][fan[:, ::-1]]])
    return solid(points, triangles if np.linalg.det(points[triangles]).sum() > 0 else triangles[:, ::-1])


def united(shapes):
    return Manifold.batch_boolean(list(shapes), OpType.Add)


def arrays(shape):
    mesh = shape.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, int)


def bounds(shape):
    return np.reshape(shape.bounding_box(), (2, 3))


def moment(shape):
    """Volume times centre of mass."""
    points, triangles = arrays(shape)
    corners = points[triangles]
    return np.linalg.det(corners) @ corners.sum(1) / 24


def inside(shape, points):
    return np.array(shape.winding_number(np.ascontiguousarray(points)), bool)


def read_stl(path):
    records = np.fromfile(path, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")], offset=84)
    points, index = np.unique(records["corners"].reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return points.astype(float), index.reshape(-1, 3)


def _skin(shape):
    points, triangles = arrays(shape.as_original().simplify(1e-9))
    corners = points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    return points, triangles, normals / np.maximum(areas, 1e-300)[:, None], areas


def _alike_on_both_sides(shape, points, outward):
    step = 1e-3 * outward / np.linalg.norm(outward, axis=1)[:, None]
    return points[inside(shape, points + step) == inside(shape, points - step)] if len(points) else points


def contacts(shape):
    """Where the surface touches itself: points on lines of contact, and points that may be contacts."""
    points, triangles, normals, areas = _skin(shape)
    edges = np.sort(np.stack([triangles, np.roll(triangles, -1, 1)], -1).reshape(-1, 2), axis=1)
    pairs = np.lexsort(edges.T).reshape(-1, 2)
    ends, faces = points[edges[pairs[:, 0]]], pairs // 3
    out = normals[faces].sum(1)
    size = np.linalg.norm(out, axis=1)
    creases = (np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) > 0.45) & (areas[faces].min(1) > 1e-4)
    creases &= (size > 0.01) & (size < 2 - 1e-6)
    on_lines = _alike_on_both_sides(shape, (0.43 * ends[:, 0] + 0.57 * ends[:, 1])[creases], out[creases])
    mean, agreement = np.zeros_like(points), np.ones(len(points))
    np.add.at(mean, triangles, normals[:, None])
    np.minimum.at(agreement, triangles, np.einsum("ijk,ik->ij", mean[triangles], normals))
    places, counts = np.unique(points.round(6) + 0.0, axis=0, return_counts=True)
    tips = _alike_on_both_sides(shape, points[agreement > 0.3], mean[agreement > 0.3])
    return on_lines, np.vstack([places[counts > 1], tips])
