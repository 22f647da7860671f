"""The entities that are made from others, or from a face."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from modello.kernel.base.limits import MAX_SKETCH_ENTITIES, MIN_SIZE
from modello.kernel.document.fields import Length, as_list
from modello.kernel.document.references import Name, OneFace
from modello.kernel.planar.areas import profile
from modello.kernel.planar.curves import Curve, Segment
from modello.kernel.planar.joining import Network, path
from modello.kernel.planar.lineage import OWN_LOOPS, Lineage
from modello.kernel.planar.offsetting import offset
from modello.kernel.planar.points import Affine
from modello.kernel.planar.projection import direction
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad


class Derived(Drawn):
    follows: ClassVar[bool] = True
    of: Annotated[list[Name], BeforeValidator(as_list), Field(min_length=1, max_length=MAX_SKETCH_ENTITIES)] = Field(
        description="Earlier entities or curves."
    )

    def sources(self, pad: Sketchpad) -> list[Curve]:
        curves = dict.fromkeys(curve for name in self.of for curve in pad.named(name))
        return [replace(curve, construction=False) for curve in curves]


def _copies(curves: Sequence[Curve]) -> list[Curve]:
    return [replace(curve, id=f".{curve.id}") for curve in curves]


class OffsetEntity(Derived):
    """The offset of curve C is ID.C."""

    type: Literal["offset"]
    distance: Length = Field(description="Positive grows closed loops, and lies to the left of an open path.")
    corners: Literal["sharp", "round"] = "sharp"

    def lineage(self, name: str, part: str, pad: Sketchpad) -> Lineage:
        return Lineage(f"{name}.{part}", family=f"{name}.{part.partition('.')[0]}")

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        if abs(self.distance) < MIN_SIZE:
            raise ValueError("distance cannot be 0")
        sources, sharp, subject = self.sources(pad), self.corners == "sharp", f"What {self.id} offsets"
        if Network(sources).loose_ends():
            return _copies(offset([path(sources, subject)], self.distance, sharp))
        lineages = {curve.id: pad.lineages.get(curve.id, Lineage(curve.id)) for curve in sources}
        if all(lineage.cutter for lineage in lineages.values()):  # it goes round the cut, not round what that leaves
            lineages = {id: lineage._replace(cutter="") for id, lineage in lineages.items()}
        name, whole = self.id or self.type, all(source in pad.entities for source in self.of)
        found = profile(sources, subject, lineages, pad.stored.get(name) or pad.stored.get(OWN_LOOPS, ()) * whole)
        pad.roles[name] = found.roles
        borders = [loop.curves for area in found.areas for loop in (area.outline, *area.holes)]
        return _copies(offset(borders, -self.distance, sharp))


class MirrorEntity(Derived):
    """The image of curve C is ID.C."""

    type: Literal["mirror"]
    about: Name = Field(description="u_axis, v_axis or an earlier line.")

    def lineage(self, name: str, part: str, pad: Sketchpad) -> Lineage:
        source = pad.lineages.get(part, Lineage(part))
        family, cutter = (word and f"{name}.{word}" for word in (source.family, source.cutter))
        return Lineage(f"{name}.{source.mark}", family, source.mark, cutter, source.material)

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        line, *others = pad.named(self.about)
        if others or not isinstance(line, Segment):
            raise ValueError(f"{self.about} is not one straight line")
        start, turn = complex(*line.start), direction(line, 0) ** 2
        reflection = Affine(turn, turn * -1j, start - turn * start.conjugate())
        return _copies([curve.mapped(reflection) for curve in self.sources(pad)])


class OutlineEntity(Drawn):
    """A face's edges, projected onto the plane. The curve beside face base.front is ID.base_front."""

    type: Literal["outline"]
    face: OneFace
    holes: bool = Field(True, description="Also the face's inner loops.")

    def lineage(self, name: str, part: str, pad: Sketchpad) -> Lineage:
        return Lineage(f"{name}.{part}", family=name)

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        if pad.outline is None:
            raise ValueError("a face's outline needs the model")
        return _copies(pad.outline(self))
