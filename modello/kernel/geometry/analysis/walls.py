"""Thin walls: the mesh finds the places, and the exact faces give their thickness."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.gp import gp_Lin, gp_Pnt
from OCP.IntCurvesFace import IntCurvesFace_Intersector
from OCP.ShapeAnalysis import ShapeAnalysis_Surface

from modello.kernel.base.space import Axis, Vec
from modello.kernel.geometry.analysis.opposites import WEDGE, Opposite, Search
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import ax1, nearest_points, vec
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.mesh import tessellation

SLACK = 5e-4  # mm; an offset of a curved face is no more exact, and a wall at the very limit must pass
_MOST_ERROR = 3  # tolerances
_SQUARE = math.cos(2e-3)


@dataclass(frozen=True)
class Wall:
    start: Vec
    end: Vec
    faces: tuple[FaceEntity, FaceEntity]
    square: bool = False  # the faces are parallel here

    @property
    def thickness(self) -> float:
        return (self.end - self.start).length

    @property
    def at(self) -> Vec:
        return (self.start + self.end) * 0.5


class Walls:
    """Of one solid; with `faces`, only those that have one of them as a side."""

    def __init__(self, solid: Solid, faces: Collection[FaceEntity] | None = None) -> None:
        self.solid, self.faces = solid, faces
        meshed = tessellation(solid)
        # The facets of a plane lie in it. Those of a flawed face are not followed far, or all would seem near to it.
        is_curved = np.array([face.form.type != "plane" for face in solid.faces])
        self._errors = is_curved * meshed.errors.clip(meshed.tolerance, _MOST_ERROR * meshed.tolerance)
        self._search = Search(meshed, self._errors)
        self._surface: Callable[[Face], ShapeAnalysis_Surface] = cache(
            lambda face: ShapeAnalysis_Surface(BRep_Tool.Surface_s(face.shape))
        )
        self._target: Callable[[Face], IntCurvesFace_Intersector] = cache(
            lambda face: IntCurvesFace_Intersector(face.shape, 1e-6)
        )

    def thinner_than(self, limit: float, most: int) -> list[Wall]:
        """The thinnest place of each wall, the thinnest first."""
        kept: list[Wall] = []
        found = islice(self._below(limit - SLACK), most)
        for wall in sorted(found, key=lambda wall: (round(wall.thickness, 3), not wall.square)):
            if not any(_is_part_of(wall, other) for other in kept):
                kept.append(wall)
        return kept

    def thinnest(self) -> Wall | None:
        """None if no two sides are opposite, as on a cone."""
        for halvings in range(8, -1, -1):
            if found := self.thinner_than(1.01 * self.solid.box.diagonal / 2**halvings, 20):
                return found[0]
        return None

    def _below(self, limit: float) -> Iterator[Wall]:
        for place in self._search.within(limit):
            first, second = (self.solid.faces[part] for part in place.parts)
            entities = topology_of(self.solid).entity_of(first), topology_of(self.solid).entity_of(second)
            if self.faces is None or any(entity in self.faces for entity in entities):
                wall = self._exact(place, first, second, entities)
                if wall and wall.thickness < limit:
                    yield wall

    def _exact(self, place: Opposite, first: Face, second: Face, faces: tuple[FaceEntity, FaceEntity]) -> Wall | None:
        error = float(self._errors[list(place.parts)].sum())
        if not error:
            across = (place.end - place.start).unit()
            return Wall(
                place.start,
                place.end,
                faces,
                all(abs(across.dot(f.form.frame.normal)) > _SQUARE for f in (first, second) if f.form.frame),
            )
        reach = place.distance * 1.1 + 2 * error
        ray = self._ray(first, place.start, second, reach, faces) or self._ray(second, place.end, first, reach, faces)
        if (ray and ray.square) or not (ray or place.sure):
            return ray
        if faces[0] is not faces[1] and faces[0] not in faces[1].neighbours:
            nearest = Wall(*nearest_points(first.shape, second.shape), faces)
            if nearest.thickness > place.distance - 2 * error:  # else they are nearest somewhere that is no wall
                return nearest
        return ray or Wall(place.start, place.end, faces)

    def _ray(
        self, source: Face, near: Vec, target: Face, reach: float, faces: tuple[FaceEntity, FaceEntity]
    ) -> Wall | None:
        """Straight into the material from one face, until it comes out through the other."""
        uv = self._surface(source).ValueOfUV(gp_Pnt(*near), 1e-7)
        start, normal = source.point_and_normal(uv.X(), uv.Y())
        if not normal.length:
            return None
        hits = self._target(target)
        hits.Perform(gp_Lin(ax1(Axis(start, -normal))), 1e-6, reach)
        for hit in range(1, hits.NbPnt() + 1) if hits.IsDone() else ():
            facing = -normal.dot(target.point_and_normal(hits.UParameter(hit), hits.VParameter(hit))[1])
            if facing > math.cos(math.radians(1.5 * WEDGE)):
                return Wall(start, vec(hits.Pnt(hit)), faces, facing > _SQUARE)
        return None


def _is_part_of(wall: Wall, other: Wall) -> bool:
    """Whether it is only the rim of a wall that is already known, seen from the next face."""
    ours, theirs = set(wall.faces), set(other.faces)
    if ours == theirs:
        return True
    return not wall.square and bool(ours & theirs) and all(not theirs.isdisjoint(f.neighbours) for f in ours - theirs)
