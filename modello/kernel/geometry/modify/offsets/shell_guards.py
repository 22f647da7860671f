"""Checks a shell by measuring its walls, whatever built it."""

import math
from collections.abc import Sequence
from functools import cache, partial

from modello.kernel.base.space import DIRECTIONS, ORIGIN, Box, Frame
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.offsets.offset_surfaces import survives
from modello.kernel.geometry.modify.offsets.projectors import Boxes, Gauge, approach, extent, points_along
from modello.kernel.geometry.modify.offsets.wall import Wall

Lining = dict[Face, list[Face]]  # each new face, and the faces of the input that it is named for


def lining_role(wall: Wall) -> str:
    return "outer" if wall.outward else "inner"


def derived(name: str, role: str, face: Face) -> list[str]:
    return [f"{name}.{role}({alias})" for alias in face.names]


def check_shell(name: str, wall: Wall, results: Sequence[Solid], samples: int) -> None:
    lining = made_from(name, lining_role(wall), wall.kept, results)
    rims = made_from(name, "rim", list(wall.opened), results)
    thick_wall(wall, lining, samples if lining else 60)
    no_cavity(wall, lining)
    uneven_wall(wall, lining, samples)
    thin_wall(wall, lining)
    stray_rim(wall, rims)
    closed_opening(wall, rims, results)


def made_from(name: str, role: str, sources: Sequence[Face], results: Sequence[Solid]) -> Lining:
    by_name: dict[str, list[Face]] = {}
    for source in sources:
        for alias in derived(name, role, source):
            by_name.setdefault(alias, []).append(source)
    found = {f: [s for alias in f.names for s in by_name.get(alias, ())] for solid in results for f in solid.faces}
    return {face: list(dict.fromkeys(origins)) for face, origins in found.items() if origins}


def no_room(wall: Wall) -> None:
    """Seen from the input: the body is too narrow for the walls that lie across it."""
    limits = []
    for axis in "XYZ":
        way, normals = DIRECTIONS[axis], [face.form.frame for face in wall.opened]
        walls = sum(all(frame and frame.normal.dot(way) * side < 1e-9 for frame in normals) for side in (1, -1))
        if walls and not wall.outward:
            limits.append((wall.solid.box.size.dot(way) / walls, walls, axis))
    if limits and wall.thickness > (least := min(limits))[0] - 1e-6:
        limit, walls, axis = least
        raise failure(
            f"A wall of {wall.thickness:g} leaves no cavity: the body is {limit * walls:g} across in {axis}, "
            f"so the wall must be under {limit:g}.",
            limit=limit,
        )


def no_cavity(wall: Wall, lining: Lining) -> None:
    if not lining:
        raise failure(f"A wall of {wall.thickness:g} leaves no cavity.")


def uneven_wall(wall: Wall, lining: Lining, samples: int) -> None:
    """Each new face lies just the thickness behind its own face, looks the other way, and is clear of all walls."""
    slack = _slack(wall)
    for face, sources in lining.items():
        inside = face.samples(samples)
        for point, normal in inside:
            feet = (wall.gauges[source].foot(point) for source in sources)
            if not any(
                abs(foot.height * wall.sign - wall.thickness) < slack and foot.normal.dot(normal) * wall.sign > 0.99
                for foot in feet
            ):
                raise failure(f"The geometry library misplaced the wall of {sources[0].names[0]} near {point}.")
        along = [] if face.form.type == "plane" else [p for edge in face.edges for p in points_along(edge, [0.5])]
        for point in [point for point, _ in inside] + along:
            if other := wall.face_over(point, wall.thickness - slack):
                raise failure(f"The geometry library left the wall of {other.names[0]} too thin near {point}.")


def thin_wall(wall: Wall, lining: Lining) -> None:
    """No new face comes too near a face that is not beside its own. Those beside it are what bound it."""
    least, topology = wall.thickness - _slack(wall), topology_of(wall.solid)
    # Where an opening cuts a wall short, the cavity rightly comes close to the edge of its face.
    cut = [topology.entity_of(c.face) for c in wall.creases if c.opens and c.gapes is not False]
    ends_short = {part for entity in cut for face in (entity, *entity.neighbours) for part in face.parts}
    squared = cache(partial(_box_square_to, wall))
    for face, sources in lining.items():
        own = [topology.entity_of(source) for source in sources]
        beside = {*own, *(other for entity in own for other in entity.neighbours)}
        for index in wall.boxes.within(least, face.box.low, face.box.high):
            other = wall.kept[index]
            if topology.entity_of(other) not in beside and _gap(squared(face), squared(other)) < least:
                here, gap = approach(face, other)
                if gap < least and (other not in ends_short or wall.face_over(here, least)):
                    raise failure(f"The geometry library left the wall of {other.names[0]} too thin near {here}.")


def thick_wall(wall: Wall, lining: Lining, samples: int) -> None:
    """Just the thickness behind each face there is a new face, unless another wall is there."""
    gauges, slack = [Gauge(face) for face in lining], _slack(wall)
    boxes, distance = Boxes([face.box for face in lining]), wall.thickness * wall.sign
    for face in wall.kept:
        if face.form.type != "cone" and not survives(wall.gauges[face], distance):
            continue
        for point, normal in face.samples(samples):
            behind = point + normal * distance
            if any(gauges[index].touches(behind, slack) for index in boxes.within(slack, behind)):
                continue
            beyond = behind + normal * (slack * wall.sign)
            if not wall.may_hold(beyond) and wall.solid.contains(beyond) is (not wall.outward):
                raise failure(f"The geometry library left the wall of {face.names[0]} too thick near {point}.")


def stray_rim(wall: Wall, rims: Lining) -> None:
    """A rim lies on the surface that was opened, unless it ends a wall that ran smoothly into that."""
    smooth = {crease.other for crease in wall.creases if crease.opens and crease.gapes is None}
    for face, sources in rims.items():
        for point, _ in face.samples(1) if smooth.isdisjoint(sources) else ():
            if all(abs(wall.depth(source, point)) > _slack(wall) for source in sources):
                raise failure(f"The geometry library misplaced the rim of {sources[0].names[0]} near {point}.")


def closed_opening(wall: Wall, rims: Lining, results: Sequence[Solid]) -> None:
    """Some of each opened face is gone."""
    for entity in dict.fromkeys(map(topology_of(wall.solid).entity_of, wall.opened)):
        own = [face for face, sources in rims.items() if any(part in sources for part in entity.parts)]
        if own and not wall.outward and sum(face.area.size for face in own) < entity.extent.size * (1 - 1e-6):
            continue
        points = (point for count in (3, 300) for part in entity.parts for point, _ in part.samples(count))
        if not any(all(solid.contains(point) is False for solid in results) for point in points):
            raise failure(f"A wall of {wall.thickness:g} leaves no opening in {entity.names[0]}.")


def _box_square_to(wall: Wall, face: Face) -> Box:
    """A face's box along the body's own directions, which is far tighter than the world's if the body is turned."""
    flat = [face for face in wall.solid.faces if face.form.type == "plane"]
    if not flat:
        return face.box
    axes = wall.gauges[max(flat, key=lambda face: face.box.diagonal)].surface.Plane().Position()
    return extent(face.shape, Frame(ORIGIN, vec(axes.Direction()), vec(axes.XDirection())))


def _gap(first: Box, second: Box) -> float:
    return math.hypot(*(max(0, a, b) for a, b in zip(first.low - second.high, second.low - first.high, strict=True)))


def _slack(wall: Wall) -> float:
    return min(2e-4, wall.thickness / 100)
