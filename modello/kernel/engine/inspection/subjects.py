"""What can be measured or pointed at: entities, and also a feature's faces, a sketch, a datum or a point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modello.kernel.base.errors import Json
from modello.kernel.base.space import DIRECTIONS, ORIGIN, PLANES, SIDES, Axis, Box, Frame, Vec
from modello.kernel.document.fields import Input, Point
from modello.kernel.document.references import GivenAxis, GivenPlane, Selector, Target
from modello.kernel.engine.inspection.lookup import Lookup
from modello.kernel.engine.regeneration.resolver import Resolver
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.planar.curves import Sketch, polyline


@dataclass(frozen=True)
class Subject:
    entities: Sequence[Entity] = ()
    other: Sketch | Frame | Axis | Vec | None = None
    feature: bool = False  # the entities are the faces that a feature made

    @property
    def box(self) -> Box | None:
        """Its bounding box, or None for a plane or an axis, which have no end."""
        if isinstance(self.other, Sketch):
            points = [point for curve in self.other.curves for point in polyline(curve, self.other.frame)]
            return Box.around(points or [self.other.frame.origin])
        if isinstance(self.other, Vec):
            return Box(self.other, self.other)
        return Box.union(entity.box for entity in self.entities) if self.entities else None


class _Point(Input):
    point: Point


def subject(lookup: Lookup, raw: str | Json | list, argument: str, pieces: bool = False) -> Subject:
    """What a tool's argument means. With `pieces`, a name may stand for all the pieces that share it."""
    if isinstance(raw, list):
        return Subject(other=lookup.build.validated(_Point, {"point": raw}, argument).point)
    if isinstance(raw, dict) and "direction" in raw:
        return Subject(other=lookup.build.validated(GivenAxis, raw, argument).axis)
    if isinstance(raw, dict) and "origin" in raw:
        return Subject(other=lookup.build.validated(GivenPlane, raw, argument).frame)
    target, model = lookup.target(raw, argument), lookup.model
    if isinstance(target, str) and target not in SIDES and target in lookup.build.log.positions:
        is_named = any(target in names for names in (model.bodies, model.sketches, model.datums))
        if not is_named and (faces := lookup.matches(Selector(kind="face", created_by=target))):
            return Subject(faces, feature=True)
    return resolved(lookup, target, pieces)


def resolved(resolver: Resolver, target: Target, pieces: bool = False) -> Subject:
    model = resolver.model
    if isinstance(target, str) and target not in model.bodies:
        if other := model.datums.get(target) or (target not in SIDES and model.sketches.get(target)):
            return Subject(other=other)
        if target.upper() in PLANES:
            return Subject(other=PLANES[target.upper()])
        if target.upper() in DIRECTIONS:
            return Subject(other=Axis(ORIGIN, DIRECTIONS[target.upper()]))
        owner, _, part = target.partition(".")
        sketch = model.sketches.get(owner)
        if sketch and (curves := [curve for curve in sketch.curves if part in (curve.id, curve.entity)]):
            drawn = tuple(replace(curve, construction=False) for curve in curves)
            return Subject(other=replace(sketch, id=target, curves=drawn))
    return Subject(resolver.matches(target) if pieces and isinstance(target, str) else resolver.entities(target))
