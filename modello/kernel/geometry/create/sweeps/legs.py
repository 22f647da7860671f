"""One leg of a sweep as a solid of its own."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from OCP.BRepAlgoAPI import BRepAlgoAPI_Splitter
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec
from OCP.TopoDS import TopoDS_Face

from modello.kernel.base.space import ORIGIN, Frame, Placement, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.guards import failure, only
from modello.kernel.geometry.brep.shapes import built, listed, shape_list
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.create.sweeps.motions import traced
from modello.kernel.geometry.create.sweeps.paths import Leg
from modello.kernel.geometry.create.sweeps.revolutions import turned
from modello.kernel.geometry.create.sweeps.space_loops import Profile
from modello.kernel.geometry.create.sweeps.wall_patches import Wall, capped


class Knife(NamedTuple):
    """A surface that ends a leg, with two places on the leg: where it cuts deepest, and one that is well past it."""

    surface: TopoDS_Face
    deepest: float
    overhang: float


@dataclass
class Run:
    """`profile` is at the leg's start. A straight leg may be cut off by planes, which face along it."""

    name: str
    leg: Leg
    profile: Profile
    tag: str  # follows the curve's id in the names of its walls
    start: Frame | None = None
    end: Frame | None = None
    knives: dict[int, Knife] = field(default_factory=dict)  # for bent mitres at its start (0) and its end (1)
    gain: float = 0.0  # the volume that a bent mitre at its start adds
    doubt: float = 0.0  # how far off that may be

    def __post_init__(self) -> None:
        self.outline = self.profile.outline.facing(self.leg.heading(0))

    def side(self, curve: str) -> str:
        return f"{self.name}.side({curve}{self.tag})"

    def travel(self, plane: Frame | None, otherwise: float) -> tuple[float, Vec]:
        """How far the profile's centre goes along a straight leg to reach a plane, and the gradient of that."""
        if plane is None:
            return otherwise, ORIGIN
        slope = plane.normal * (-1 / plane.normal.dot(self.leg.heading(0)))
        return slope.dot(self.outline.center - plane.origin), slope

    @property
    def volume(self) -> float:
        """The area times the distance that its centre goes at right angles to it."""
        leg, outline = self.leg, self.outline
        length = self.travel(self.end, leg.strand.length)[0] - self.travel(self.start, 0)[0]
        swing = (leg.normal or ORIGIN).cross(outline.center - leg.strand.at(0)) * float(leg.turns.sum())
        return outline.area * (leg.heading(0) * length + swing).dot(outline.normal) + self.gain

    @cached_property
    def solid(self) -> Solid:
        strand = self.leg.strand
        if self.knives:
            return self._cut()
        if self.leg.is_straight:
            return self._straight()
        if strand.axis:
            return turned(self.name, self.profile.region, strand.axis, math.degrees(strand.high - strand.low), self.tag)
        joints, walls = [(place, smoothness - 1) for place, smoothness in strand.joints], []
        for loop in self.outline.loops:
            rings = [[own.placed(self.leg.motion(t)) for own in loop] for t in (0, 1)]
            nets = traced(loop, self.leg.motion, joints)
            walls.append(Wall(rings, [nets], lambda _, i, loop=loop: self.side(loop[i].id)))  # type: ignore[misc]
        return capped(self.name, walls, *(self.leg.motion(t).frame(self.outline.frame) for t in (0, 1)))

    def _cut(self) -> Solid:
        """The leg is made too long, and what lies past each knife is dropped."""
        low, high = (self.knives[end].overhang if end in self.knives else end for end in (0, 1))
        leg = replace(self.leg, strand=self.leg.strand.part(low, high))
        solid = replace(self, leg=leg, profile=self.profile.placed(self.leg.motion(low)), knives={}).solid
        for end, knife in self.knives.items():
            splitter = BRepAlgoAPI_Splitter()
            splitter.SetArguments(shape_list([solid.shape]))
            splitter.SetTools(shape_list([knife.surface]))
            splitter.SetNonDestructive(True)
            shape, cap = built(splitter, "a mitre"), f"{self.name}.{'end' if end else 'start'}"
            pieces = split_solids(shape, carry_names(shape, solid.faces, modified_by(splitter), rest="mitre"))
            kept = [piece for piece in pieces if not any(cap in face.names for face in piece.faces)]
            if len(kept) != 1:
                raise failure(f"The geometry library could not mitre the corner at {self.leg.strand.at(end)}.")
            solid = kept[0]
        return solid

    def _straight(self) -> Solid:
        way, reach = self.leg.heading(0), self.outline.reach(self.outline.center)
        (low, back), (high, ahead) = self.travel(self.start, 0), self.travel(self.end, self.leg.strand.length)
        low, high = low - 1.5 * reach * back.length, high + 1.5 * reach * ahead.length
        region = self.profile.placed(Placement.translation(way * low)).region
        maker = BRepPrimAPI_MakePrism(region.face, gp_Vec(*way * (high - low)), True)
        shape = built(maker, "a straight leg")
        born = [(maker.FirstShape(), f"{self.name}.start"), (maker.LastShape(), f"{self.name}.end")]
        for edge, curve in sorted(region.edges, key=lambda pair: pair[1]):
            born += [(wall, self.side(curve)) for wall in listed(maker.Generated(edge))]
        solid, size = Solid(shape, carry_names(shape, born=born)), 4 * (high - low + reach)
        for plane, side in (self.start, -1), (self.end, 1):
            if plane:
                foot = self.outline.center + way * self.travel(plane, 0)[0]
                block = primitives.box("", Vec(-size, -size, 0), Vec(2 * size, 2 * size, size))
                beyond = block.placed(Placement.onto(Frame(foot, plane.normal * side, plane.u)))
                solid = only(booleans.pieces(solid, [beyond], "cut"))
        return solid
