"""All of a composition's triangles in one heap, and what a section leaves of them."""

from dataclasses import dataclass, field

import numpy as np

from modello.kernel.base.mesh import Floats, Ints, crossing, cut_triangles
from modello.kernel.base.space import Frame
from modello.kernel.base.tolerances import SECTION_LIFT
from modello.kernel.render.composition import Composition


@dataclass(frozen=True)
class Soup:
    corners: Floats  # (m, 3, 6): position and normal
    shapes: Ints  # (m,)
    marks: Ints  # (m,); -1 for none
    sinks: Floats  # (m,); see `Shape.sunken`
    edges: Floats  # (k, 2, 3)
    rims: dict[int, Floats] = field(default_factory=dict)  # for each shape that is cut, the lines round its cap


def soup_of(composition: Composition) -> Soup:
    corners, marks, edges = [np.empty((0, 3, 6))], [np.empty(0, np.intp)], [np.empty((0, 2, 3))]
    sinks: list[Floats] = [np.empty(0)]
    for number, shape in enumerate(composition.shapes):
        mesh = shape.mesh
        corners.append(np.hstack([mesh.points, mesh.normals])[mesh.triangles])
        edges.append(mesh.segments)
        marks.append(np.full(len(mesh.triangles), -1))
        by_face = np.bincount([*shape.sunken, mesh.triangle_faces.max(initial=0)], [*shape.sunken.values(), 0])
        sinks.append(by_face[mesh.triangle_faces].astype(float))
        # A face goes over the body that holds it.
        for index, mark in sorted(enumerate(composition.marks), key=lambda item: -len(item[1].faces.get(number, ()))):
            if number in mark.faces:
                marks[-1][np.isin(mesh.triangle_faces, mark.faces[number])] = index
    shapes = np.repeat(np.arange(len(composition.shapes)), [len(shape.mesh.triangles) for shape in composition.shapes])
    soup = Soup(np.concatenate(corners), shapes, np.concatenate(marks), np.concatenate(sinks), np.concatenate(edges))
    return _cut(soup, composition.section) if composition.section else soup


def cut_lines(lines: Floats, plane: Frame | None) -> Floats:
    """The parts of lines that lie behind a plane."""
    if plane is None:
        return lines
    heights = _heights(lines, plane) - 2 * SECTION_LIFT  # those in the plane stay
    lines, heights = lines[kept := heights.min(axis=1) < 0], heights[kept]
    for end in (0, 1):
        out = heights[:, end] > 0
        lines[out, end] = crossing(lines[out, 1 - end], lines[out, end], heights[out, 1 - end], heights[out, end])
    return lines


def _heights(points: Floats, plane: Frame) -> Floats:
    return (points[..., :3] - plane.origin) @ np.array(plane.normal) + SECTION_LIFT


def _cut(soup: Soup, plane: Frame) -> Soup:
    cut = cut_triangles(soup.corners, _heights(soup.corners, plane))
    owners = soup.shapes[cut.rim_sources]
    return Soup(
        cut.corners,
        soup.shapes[cut.sources],
        soup.marks[cut.sources],
        soup.sinks[cut.sources],
        np.concatenate([cut_lines(soup.edges, plane), cut.rims]),
        {int(shape): cut.rims[owners == shape] for shape in np.unique(owners)},
    )
