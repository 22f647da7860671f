"""Extrusions whose walls lean."""

import math
from collections.abc import Iterator
from functools import partial

from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Frame, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, edges_of, explore
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_vertices
from modello.kernel.geometry.create.prisms import prism
from modello.kernel.geometry.create.profiles import Region
from modello.kernel.geometry.modify.offsets import draft_guards, draft_surfaces
from modello.kernel.geometry.modify.offsets.cells import Sheet, attempt, enclosed, tries
from modello.kernel.geometry.modify.offsets.drafting import leaned
from modello.kernel.geometry.modify.offsets.offset_surfaces import moved, survives
from modello.kernel.geometry.modify.offsets.projectors import extent
from modello.kernel.geometry.modify.offsets.wall import Wall


def tapered(name: str, region: Region, normal: Vec, start: float, end: float, taper: float) -> Solid:
    """The region swept between two heights, narrowing away from its plane.

    `start` is 0, or lies on the other side; the walls on that side are `<name>.rear(<curve>)`.
    """
    front = _one_way(name, region, normal, end, taper)
    if not start:
        return front
    back = _one_way(name, region, normal, start, taper)
    roles = {f"{name}.end": f"{name}.start"} | {f"{name}.side({c})": f"{name}.rear({c})" for _, c in region.edges}
    back = Solid(back.shape, [face.renamed(roles.get(n, n) for n in face.names) for face in back.faces])
    return booleans.combine(front, [back], "add", each_counts=False)[0]


class _Taper:
    """The straight extrusion, and the wall that the taper takes from it or adds to it at the far end."""

    def __init__(self, name: str, region: Region, normal: Vec, length: float, angle: float) -> None:
        self.name, self.region, self.angle, self.length = name, region, angle, abs(length)
        self.straight = prism(name, region, normal, 0, length)
        self.caps = [face for face in self.straight.faces if face.names[0] in (f"{name}.start", f"{name}.end")]
        self.sides = [face for face in self.straight.faces if face not in self.caps]
        plane = Face(region.face, ()).form.frame
        assert plane
        self.pull = Frame.at(plane.origin, normal * math.copysign(1, length))
        self.slope = math.tan(math.radians(abs(angle)))
        self.wall = Wall(self.straight, self.caps, self.length * self.slope, angle < 0)
        self.shift = self.wall.thickness * self.wall.sign

    def holds(self, points: list[Vec]) -> bool:
        """Whether a cell with these points in it is material."""
        levelled = [
            (p + self.pull.normal * (self.length / 2 - self.pull.height(p)), self.pull.height(p)) for p in points
        ]
        if any(self.wall.holds(point, height * self.slope) for point, height in levelled):
            return self.wall.outward
        return any(self.straight.contains(point) for point, _ in levelled[:3])

    def closes(self, curve: str, height: float) -> ModelloError:
        limit = math.degrees(math.atan(self.slope * height / self.length))
        return guards.failure(
            f"A taper of {self.angle:g}° closes the loop of {curve} after {height:.4g} of the {self.length:g}. "
            f"Over that distance it must be under {limit:.4g}°.",
            limit=limit,
        )


def _one_way(name: str, region: Region, normal: Vec, length: float, angle: float) -> Solid:
    taper = _Taper(name, region, normal, length, angle)
    too_narrow(taper)
    fitted = any(face.form.type == "spline" for face in taper.sides)
    plain = not fitted and all(survives(taper.wall.gauges[face], taper.shift) for face in taper.sides)
    if plain and (result := attempt(lambda: leaned(taper.straight, dict.fromkeys(taper.sides, taper.pull), angle))):
        return result
    reach = max((crease.reach for crease in taper.wall.creases if crease.gapes and not crease.opens), default=1.0)
    attempts = (partial(_by_cells, taper, *numbers) for numbers in tries(reach * taper.wall.thickness, fitted))
    return guards.first_that_works("the taper", *attempts)


def _loops(region: Region) -> Iterator[tuple[TopoDS_Shape, list[str]]]:
    curves = {hash(edge): curve for edge, curve in region.edges}
    for wire in explore(region.face, Kind.TopAbs_WIRE):
        yield wire, [curves[hash(edge)] for edge in edges_of(wire)]


def too_narrow(taper: _Taper) -> None:
    """Seen from the input: a loop that shrinks is narrower than what the taper takes from its two sides."""
    loops = [(extent(wire, taper.pull).size, curves) for wire, curves in _loops(taper.region)]
    loops.sort(key=lambda loop: -loop[0].length)
    for size, curves in loops[1:] if taper.wall.outward else loops[:1]:
        if (half := min(size.x, size.y) / 2) < taper.wall.thickness - 1e-6:
            raise guards.failure(
                f"A taper of {taper.angle:g}° closes the loop of {curves[0]} early: it is {2 * half:g} across, and "
                f"each side would move {taper.wall.thickness:.4g}.",
                limit=math.degrees(math.atan2(half, taper.length)),
            )


def closed_early(taper: _Taper, results: list[Solid]) -> None:
    """Some wall of each loop goes the whole way."""
    for _, curves in _loops(taper.region):
        names = {f"{taper.name}.side({curve})" for curve in curves}
        walls = [face for solid in results for face in solid.faces if names.intersection(face.names)]
        if not walls:
            raise guards.failure(f"The geometry library lost the tapered wall of {curves[0]}.")
        if (top := max(extent(face.shape, taper.pull).high.z for face in walls)) < taper.length - 1e-5:
            raise taper.closes(curves[0], top)


def lost_footing(taper: _Taper, result: Solid) -> None:
    """The solid starts from the whole region."""
    area = sum(face.area.size for face in result.faces if f"{taper.name}.start" in face.names)
    if abs(area - taper.caps[0].area.size) > 1e-5 * area:
        raise guards.failure("The geometry library's taper does not start from the sketch's outline.")


def _by_cells(taper: _Taper, margin: float, fuzzy: float) -> Solid:
    results = enclosed(list(_sheets(taper, margin)), taper.holds, fuzzy)
    if len(results) != 1:
        raise guards.failure(f"The geometry library could not build a taper of {taper.angle:g}°.")
    lost_footing(taper, results[0])
    for face in results[0].faces:
        if sources := [side for side in taper.sides if side.names[0] in face.names]:
            draft_guards.wrong_slope(face, taper.pull, taper.angle)
            draft_guards.off_the_neutral_line(face, sources[0], taper.pull)
    closed_early(taper, results)
    return results[0]


def _sheets(taper: _Taper, margin: float) -> Iterator[Sheet]:
    wall = taper.wall
    for cap in taper.caps:
        for shape in moved(wall.gauges[cap], 0.0, 2 * (margin + wall.thickness), ()):
            yield Sheet(Face(shape, cap.names), cap.shape)
    smooth = [
        crease
        for crease in wall.creases
        if crease.gapes is None and all(survives(wall.gauges[f], taper.shift) for f in (crease.face, crease.other))
    ]
    (start,) = (cap for cap in taper.caps if cap.names[0] == f"{taper.name}.start")
    for crease in (crease for crease in wall.creases if crease.other is start):
        side, edge = crease.face, crease.edge
        joints = {hash(v) for c in smooth if side in (c.face, c.other) for v in edge_vertices(c.edge)}
        before, after = (0.0 if hash(vertex) in joints else margin for vertex in edge_vertices(edge))
        rise = taper.pull.normal * taper.length
        for shape in draft_surfaces.ramp(edge, side.normal_on(edge), rise, taper.shift, before, after):
            yield Sheet(Face(shape, side.names), side.shape)
