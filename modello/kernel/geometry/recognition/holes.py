"""Recognises holes: a hollow cylinder that goes all round, with the steps, cones and blends on its axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Axis
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import children
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import Form
from modello.kernel.geometry.recognition.adjacency import borders, flood, neighbours
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.fitting import form_of
from modello.kernel.geometry.recognition.recognised import Recognised
from modello.kernel.geometry.recognition.rounds import (
    NEAR,
    Band,
    Cylinders,
    axis_of_wall,
    band,
    coverage,
    is_wall,
    overlap,
    span,
)

ALL_ROUND = 0.76  # of a turn: a keyway or a slit leaves a hole, and a relieved corner is none
_UNDER_ROOF = 0.6  # the same for a teardrop, whose roof closes the rest
_WIDEST_STEP = 4  # times the bore; a wider recess is a hole of its own
_WIDEST_CHAMFER = 1.25  # times the wall; a wider cone is a countersink
_WIDEST_CROSSING = 8  # radii; across a wider bore, two walls in line are two holes


class Hole(Recognised):
    """Its axis starts at the entry and points in, and its bands' heights are depths."""

    kind = "hole"

    def __init__(self, solid: Solid, bands: Sequence[Band], blends: Sequence[Face], through: bool) -> None:
        self.bands, self.through, self.axis = bands, through, bands[0].axis
        self.walls = [b for b in bands if b.type == "cylinder"]
        self.radius = min(wall.radius for wall in self.walls)
        self.bore = [wall for wall in self.walls if wall.radius < self.radius + NEAR]
        self.roofs = list(dict.fromkeys(face for wall in self.walls for face in roof(solid, self.step_of(wall))))
        super().__init__(solid, [wall.face for wall in self.bore], [*(b.face for b in bands), *blends, *self.roofs])
        types = {"counterbored": self.counterbore, "countersunk": self.countersink or self.chamfer}
        self.also_types = ["through" if through else "blind", *(name for name, found in types.items() if found)]

    @cached_property
    def form(self) -> Form:
        type = "counterbored" if self.counterbore else "countersunk" if self.countersink else self.also_types[0]
        return Form(type, self.axis, self.radius)

    @cached_property
    def extent(self) -> Extent:
        return Extent(
            sum(part.area.size for part in self.parts), self.axis.origin + self.axis.direction * (self.depth / 2)
        )

    @cached_property
    def depth(self) -> float:
        """Without a drill's tip."""
        return span([b for b in self.bands if b not in self.tip])[1]

    @cached_property
    def tip(self) -> list[Band]:
        return [b for b in self.bands if b.type == "cone" and b.reach[1] < self.radius + NEAR and b.facing[1] < 0]

    @cached_property
    def counterbore(self) -> list[Band]:
        first = min(self.walls, key=lambda wall: wall.heights[0])
        return [] if first in self.bore else self.step_of(first)

    @cached_property
    def countersink(self) -> Band | None:
        return next((cone for cone in self._entry_cones if not is_chamfer(cone)), None)

    @cached_property
    def chamfer(self) -> Band | None:
        return next(filter(is_chamfer, self._entry_cones), None)

    @property
    def _entry_cones(self) -> list[Band]:
        start = span(self.bore)[0]
        return [b for b in self.bands if b.type == "cone" and b.heights[0] < start - NEAR and b not in self.tip]

    def step_of(self, wall: Band) -> list[Band]:
        """All the pieces of one wall. Counterbores at both ends are two steps."""
        if wall in self.bore:
            return self.bore
        middle = sum(span(self.bore))
        alike = [other for other in self.walls if abs(other.radius - wall.radius) < NEAR]
        return [other for other in alike if (sum(other.heights) < middle) == (sum(wall.heights) < middle)]

    def sizes(self) -> Json:
        shown: Json = {"depth": round(self.depth, 6), "through": self.through, "entry": self.axis.origin.rounded()}
        if step := self.counterbore:
            floors = [b.heights[0] for b in self.bands if b.type == "plane" and b.heights[0] > span(step)[1] - NEAR]
            sizes = {"diameter": round(2 * step[0].radius, 6), "depth": round(min(floors, default=span(step)[1]), 6)}
            shown["counterbore"] = sizes | {"face": step[0].face.names[0]}
        for word, cone in (("countersink", self.countersink), ("chamfer", self.chamfer)):
            if cone:
                shown[word] = {"diameter": round(2 * cone.reach[1], 6), "angle": _included_angle(cone)}
        if self.roofs:
            shown["teardrop"] = True
        if self.tip:
            shown["tip_angle"] = _included_angle(self.tip[0])
        return super().sizes() | shown


def is_chamfer(cone: Band) -> bool:
    return cone.reach[1] <= _WIDEST_CHAMFER * cone.reach[0] + 1e-6


def _included_angle(cone: Band) -> float:
    return round(2 * (form_of(cone.face).half_angle or 0), 4)


class Holes:
    """A solid's holes, each found when it is first asked for."""

    def __init__(self, solid: Solid) -> None:
        self.solid, self.cylinders, self.fillets = solid, Cylinders(solid), Fillets(solid)
        self._found: dict[Face, Hole | None] = {}

    def all(self) -> list[Hole]:
        return list(dict.fromkeys(filter(None, map(self.with_wall, self.cylinders.faces))))

    def at(self, face: Face) -> Hole | None:
        """The hole that any face is a part of."""
        if face in self._found or is_wall(face, -1):
            return self.with_wall(face)
        near = neighbours(self.solid, face)
        onward = neighbours(self.solid, *(other for other in near if form_of(other).type in ("cone", "torus")))
        return next((h for h in map(self.with_wall, (*near, *onward)) if h and face in h.parts), None)

    def with_wall(self, face: Face) -> Hole | None:
        if face not in self._found and is_wall(face, -1):
            self._found[face] = None
            if hole := self._around(face):
                self._found |= dict.fromkeys(hole.parts, hole)
        return self._found.get(face)

    def _around(self, wall: Face) -> Hole | None:
        axis = axis_of_wall(wall)
        coaxial, seen_from_axis = self.cylinders.about(axis), cache(lambda face: band(face, axis))
        floors: set[Face] = set()

        def onward(face: Face) -> Iterator[Face]:
            own = seen_from_axis(face)
            assert own
            if own.type == "cylinder":
                yield from (other.face for other in coaxial if self._continues(own, other))
            for other in filter(None, map(seen_from_axis, [] if face in floors else neighbours(self.solid, face))):
                if other.type != "plane":
                    if other.facing[0] < 0:
                        yield other.face
                elif self._is_step(other):
                    yield other.face
                elif self._lies_within(other, own):
                    floors.add(other.face)
                    yield other.face

        bands = [found for found in map(seen_from_axis, flood([wall], onward)) if found]
        radii = {round(b.radius, 3) for b in bands if b.type == "cylinder"}
        steps = [
            [b for b in bands if b.type == "cylinder" and abs(b.radius - radius) < NEAR] for radius in sorted(radii)
        ]
        least = _UNDER_ROOF if roof(self.solid, steps[0]) else ALL_ROUND
        if coverage([b.face for b in steps[0]], axis) < least or _is_groove(steps[0], coaxial):
            return None
        return self._entered(bands, steps[0], floors)

    def _continues(self, wall: Band, other: Band) -> bool:
        """Whether they are pieces of one wall, which a slit or a crossing hole has parted."""
        if other is wall or abs(other.radius - wall.radius) > NEAR or other.facing[0] > 0:
            return False
        if (shared := overlap(wall.heights, other.heights)) > NEAR:
            return True
        crossing = {face for face in neighbours(self.solid, wall.face) if is_wall(face, -1)}
        return -shared < _WIDEST_CROSSING * wall.radius and not crossing.isdisjoint(neighbours(self.solid, other.face))

    def _is_step(self, flat: Band) -> bool:
        """Whether a flat face leads from one wall to a wider one, as a counterbore's floor does."""
        if (
            len(list(islice(children(flat.face.shape), 3))) > 2
            or not 1.001 * flat.reach[0] < flat.reach[1] < _WIDEST_STEP * flat.reach[0]
        ):
            return False
        beside = [b for face in neighbours(self.solid, flat.face) if (b := band(face, flat.axis)) and b.type != "plane"]
        hollow = [b for b in beside if b.facing[0] < 0]
        return any(self._lies_within(flat, b) for b in hollow) and any(
            b.reach[0] < flat.reach[0] + NEAR for b in hollow
        )

    def _lies_within(self, flat: Band, wall: Band) -> bool:
        """Whether a wall stands on the rim of a flat face."""
        if wall.type == "plane" or flat.face.box.diagonal > 5 * wall.reach[1]:  # spares measuring a whole plate
            return False
        rim = [wall, *(Band(face, wall.axis) for face in (roof(self.solid, [wall]) if wall.type == "cylinder" else ()))]
        rises = (sum(wall.heights) - sum(flat.heights)) * flat.facing[1] > 0
        return rises and flat.reach[1] < max(b.reach[1] for b in rim) + NEAR

    def _entered(self, bands: list[Band], bore: list[Band], floors: set[Face]) -> Hole:
        """The hole as seen from its entry: an open end, the wider one, or else the upper."""
        axis, faces = bands[0].axis, [b.face for b in bands]
        looks = [b.facing[1] for b in bands if b.face in floors or _is_pointed(b)]
        rim = list(borders(self.solid, *(b.face for b in bands if b.face not in floors and b.type != "plane")))
        ends = [border for border in rim if border.face in {b.face for b in bore} and border.other not in faces]
        looks += [border.normals[1].dot(axis.direction) for border in ends if border.concave]
        up = next(value for value in reversed(axis.direction) if abs(value) > 1e-6) > 0

        def rank(way: int) -> tuple[bool, float, bool]:
            beyond = [b.reach[1] for b in bands if (sum(b.heights) - sum(span(bore))) * way > 0 and b not in bore]
            return not any(look * way < -0.1 for look in looks), round(max(beyond, default=0), 3), up == (way > 0)

        way = max((1, -1), key=rank)
        entry = Axis(axis.origin + axis.direction * span(bands)[way > 0], axis.direction * -way)
        free = [b for b in rim if b.smooth and b.other not in faces and form_of(b.other).type == "spline"]
        blends = [b.other for b in free if (fillet := self.fillets.at(b.other)) and b.face in fillet.supports]
        return Hole(self.solid, [Band(face, entry) for face in faces], blends, rank(1)[0] and rank(-1)[0])


def roof(solid: Solid, step: Sequence[Band]) -> list[Face]:
    """The two flats that close a teardrop, as holes that print on their side are drawn."""
    flats = [
        b.other for b in borders(solid, *(wall.face for wall in step)) if form_of(b.other).type == "plane" and b.smooth
    ]
    flats = list(dict.fromkeys(flats))
    return flats if len(flats) == 2 and flats[1] in neighbours(solid, flats[0]) else []


def _is_pointed(end: Band) -> bool:
    return end.type in ("cone", "sphere") and (end.reach[0] < NEAR or len(end.face.edges) == 1)


def _is_groove(wall: list[Band], coaxial: list[Band]) -> bool:
    """Whether a core stands inside for most of the depth, as in an O-ring's seat."""
    low, high = span(wall)
    cores = (other for other in coaxial if other.facing[0] > 0 and other.radius < wall[0].radius)
    return any(overlap(core.heights, (low, high)) > (high - low) / 2 for core in cores)
