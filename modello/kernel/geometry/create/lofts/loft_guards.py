"""What makes a loft impossible, and its volume worked out from slices of it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Frame, Vec
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.nurbs import Array
from modello.kernel.geometry.brep.shapes import compound
from modello.kernel.geometry.create.lofts.courses import Stage
from modello.kernel.geometry.create.profiles import Region
from modello.kernel.geometry.create.sweeps.space_loops import Loop, Outline, span


class Section:
    def __init__(self, id: str, regions: Sequence[Region], normal: Vec) -> None:
        self.id, self.normal, self.shape = id, normal, compound(region.face for region in regions)
        self.outlines = [Outline.of(region, normal) for region in regions]
        area = sum(outline.area for outline in self.outlines)
        self.center = sum((outline.center * (outline.area / area) for outline in self.outlines), ORIGIN)

    def ahead(self, other: Section) -> float:
        return (other.center - self.center).dot(self.normal)


def unlike_sections(sections: Sequence[Section]) -> None:
    def makeup(section: Section) -> tuple[int, int]:
        return len(section.outlines), sum(len(outline.loops) - 1 for outline in section.outlines)

    for pair in pairwise(sections):
        if makeup(pair[0]) != makeup(pair[1]):
            found = ", but ".join("{} has {} region(s) and {} hole(s)".format(s.id, *makeup(s)) for s in pair)
            raise ModelloError("invalid_input", f"Sections need equally many regions and holes: {found}.")


def crossing_sections(first: Section, second: Section) -> None:
    for plane, other in (first, second), (second, first):
        low, high = span(other.shape, plane.center, plane.normal)
        if max(-low, high) < MIN_SIZE:
            raise failure(f"Sections {first.id} and {second.id} lie in one plane, so there is no room between them.")
        if low < MIN_SIZE and high > -MIN_SIZE:
            raise failure(f"Section {other.id} reaches or crosses the plane of {plane.id}, so the loft would fold.")


def normals_in_order(sections: Sequence[Section]) -> list[Vec]:
    """Each section's normal, facing the way that the loft runs. Refuses one with both neighbours on one side."""
    for before, section, after in zip(sections, sections[1:], sections[2:], strict=False):
        if section.ahead(before) * section.ahead(after) > 0:
            raise failure(
                f"The sections are out of order: {before.id} and {after.id} lie on the same side of {section.id}, "
                "so the loft would turn back through itself."
            )
    ways = [a.ahead(b) for a, b in pairwise(sections)] + [-sections[-1].ahead(sections[-2])]
    return [section.normal if way > 0 else -section.normal for section, way in zip(sections, ways, strict=True)]


def sampled_volumes(
    regions: Sequence[Sequence[Array]], frames: Sequence[Frame], stages: Sequence[Stage]
) -> list[tuple[float, float]]:
    """Each region's volume and how far off that may be. Refuses slices that fold back or cross themselves."""

    def sliced(points: Array) -> Array:
        rows = [stage.at(stage.slices, points[stage.sections]) for stage in stages]
        return np.vstack([rows[0][:1], *(row[1:] for row in rows)])

    normals = sliced(np.array([[frame.normal] for frame in frames]))[:, 0]
    grids = [list(map(sliced, region)) for region in regions]
    walls = [grid for region in grids for grid in region]
    for grid in walls:
        folded_wall(grid, normals)
        inverted_wall(grid)
    escaped_hole(walls, normals)
    for index in range(1, len(normals) - 1, 2):
        crossing_walls([grid[index] for grid in walls], Frame.at(ORIGIN, Vec(*normals[index].tolist()).unit()))
    volumes = [[_volume(grid) for grid in region] for region in grids]
    return [(sum(own), 1e-2 * sum(map(abs, own))) for own in volumes]


def points_of(loops: Sequence[Loop]) -> Array:
    """By section and by place round it."""
    columns = []
    for strands in zip(*loops, strict=True):
        spans = max((len(strand.spans) - 1 for strand in strands if not strand.is_straight), default=0)
        places = np.linspace(0, 1, 8 * spans or 1, endpoint=False)
        columns.append(np.array([strand.points(places) for strand in strands]))
    return np.concatenate(columns, axis=1)


def folded_wall(grid: Array, normals: Array) -> None:
    advance = np.einsum("jix,jx->ji", np.diff(grid, axis=0), normals[:-1] + normals[1:])
    if advance.min() <= 0:
        point = Vec(*grid[np.unravel_index(advance.argmin(), advance.shape)].tolist())
        raise failure(f"The loft would fold back near {point}. Space the sections more evenly, or make it ruled.")


def inverted_wall(grid: Array) -> None:
    """A slice that shrinks to nothing and grows again looks sound, but its sides have turned round."""
    sides = np.roll(grid, -1, axis=1) - grid
    kept = (sides[:-1] * sides[1:]).sum(axis=2)
    if kept.min() <= 0:
        raise _crossed(grid[np.unravel_index(kept.argmin(), kept.shape)])


def escaped_hole(walls: Sequence[Array], normals: Array) -> None:
    """One loop can pass wholly through another between two slices, as concentric circles do."""
    marks, units = np.array([grid[:, 0] for grid in walls]), normals / np.linalg.norm(normals, axis=1)[:, None]
    for index, grid in enumerate(walls):
        low, high = grid.min(axis=1), grid.max(axis=1)
        size = (high - low).max(axis=1, keepdims=True) / 2
        near = ((marks > low - size) & (marks < high + size)).all(axis=2).any(axis=1)
        near[index] = False
        for mark in marks[near]:
            spokes = grid - mark[:, None]
            spokes -= np.einsum("jix,jx->ji", spokes, units)[:, :, None] * units[:, None]
            onward = np.roll(spokes, -1, axis=1)
            angles = np.arctan2(np.einsum("jix,jx->ji", np.cross(spokes, onward), units), (spokes * onward).sum(axis=2))
            if len(changes := np.flatnonzero(np.abs(np.diff(angles.sum(axis=1))) > np.pi)):
                raise _crossed(mark[changes[0]])


def crossing_walls(loops: Sequence[Array], frame: Frame) -> None:
    """In one slice."""
    flat = [loop @ (np.array(frame.u) + 1j * np.array(frame.v)) for loop in loops]
    starts, steps = np.concatenate(flat), np.concatenate([np.roll(loop, -1) - loop for loop in flat])
    for first in range(0, len(starts), 256):
        start, step = starts[first : first + 256, None], steps[first : first + 256, None]
        apart = starts[first:] - start
        turn = (step.conj() * steps[first:]).imag
        turn[np.abs(turn) < 1e-12] = np.inf
        mine, theirs = (apart.conj() * steps[first:]).imag / turn, (apart.conj() * step).imag / turn
        hits = np.nonzero((np.abs(mine - 0.5) < 0.5 - 1e-6) & (np.abs(theirs - 0.5) < 0.5 - 1e-6))[0]
        if len(hits):
            raise _crossed(np.vstack(loops)[first + hits[0]])


def _crossed(point: Array) -> ModelloError:
    return failure(
        f"The loft's walls would pass through each other near {Vec(*point.tolist())}. "
        "Add a section there, or make it ruled."
    )


def _volume(grid: Array) -> float:
    """Of the bilinear patches between the points, closed by the first and last slice."""
    points = grid - grid[0, 0]
    beside = np.roll(points, -1, axis=1)
    a, b, c, d = points[:-1], beside[:-1], beside[1:], points[1:]
    walls = ((a + b + c + d) * np.cross(c - a, d - b)).sum() / 24
    return float(walls + points[-1, 0] @ np.cross(points[-1], beside[-1]).sum(axis=0) / 6)
