from typing import Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Box, Vec
from modello.kernel.document.fields import Angle, Length, PlanePoint, exclusive
from modello.kernel.document.references import Destination, ProfileId
from modello.kernel.features.base import Context, MaterialFeature, Repairs, Shrink, Solids, step
from modello.kernel.features.solid.reach import RULES, Reach


class Extrude(MaterialFeature):
    """Pushes a sketch's regions along its normal.

    On a face the normal points out of the material, so a pocket has a negative distance and operation cut.
    """

    command = "feature.extrude"
    roles = "start, end, side(<curve>); rear(<curve>) behind the sketch of a symmetric taper"
    rules = RULES
    settings = (*MaterialFeature.settings, "reverse")
    placed_by = {
        "start": "symmetric sketch",
        "end": "distance to through_all symmetric sketch",
        "side": "sketch taper twist twist_center",
        "rear": "sketch taper",
    }
    example = [
        step("feature.block", "base", length=40, width=24, height=10),
        step("sketch.create", "s", plane="top", entities=[{"type": "circle", "center": [20, 12], "radius": 5}]),
        step("feature.extrude", "pocket", sketch="s", distance=-4, operation="cut"),
    ]

    sketch: ProfileId
    distance: Length | None = Field(None, description="Signed, along the normal.")
    symmetric: bool = Field(False, description="Centre the distance on the sketch.")
    through_all: bool = Field(False, description="Both ways.")
    to: Destination | None = Field(None, description='A face, flat or round, a plane, or "next".')
    reverse: bool | None = Field(
        None, description='To "next" or a round face: go against the normal. Default: the way that it lies.'
    )
    taper: Angle = Field(0, gt=-89, lt=89, description="Positive narrows.")
    twist: Angle = Field(0, ge=-36000, le=36000, description="Over the whole length, right-handed about the normal.")
    twist_center: PlanePoint | None = Field(None, description="Default: the middle of the sketch's box.")

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        self.require_one("distance", "through_all", "to")
        if self.distance is not None and abs(self.distance) < MIN_SIZE:
            raise ValueError(f"distance must be at least {MIN_SIZE:g} mm either way")
        if self.symmetric and self.to:
            raise ValueError("symmetric needs a distance")
        if self.reverse is not None and not self.to:
            raise ValueError("reverse goes with `to`; give a distance its sign instead")
        if self.taper and self.twist:
            raise exclusive("taper", "twist")
        if (self.taper or self.twist) and self.through_all:
            raise ValueError("a taper or a twist needs a distance, or a face to end at")
        return self

    @classmethod
    def prepared(cls, input: Json, previous: Json | None) -> Json:
        """A new end has its own side."""
        if previous and input.get("to") != previous.get("to") and input.get("reverse") == previous.get("reverse"):
            return {name: value for name, value in input.items() if name != "reverse"}
        return input

    def defaults(self, ctx: Context) -> Json:
        side = self._side(ctx, ORIGIN)
        return super().defaults(ctx) | ({"reverse": side < 0} if side else {})

    def _side(self, ctx: Context, start: Vec) -> float | None:
        if self.reverse is not None:
            return -1 if self.reverse else 1
        sketch, preferred = ctx.sketch(self.sketch), -1 if self.action(ctx) in ("cut", "intersect") else 1
        return Reach.side(ctx, self.to, sketch.frame, start, preferred) if self.to else None

    def tools(self, ctx: Context) -> Solids:
        sketch = ctx.sketch(self.sketch)
        frame, regions = sketch.frame, geometry.create.profiles.regions(sketch)
        cutting = self.action(ctx) in ("cut", "intersect")
        bounds = Box.around(Vec(*point, 0) for c in sketch.curves if not c.construction for point in c.points())
        middle = frame.point(bounds.center.x, bounds.center.y)
        start = 0.0
        if self.to:
            reach = Reach.up_to(ctx, self.to, frame, middle, self._side(ctx, middle) or 1)
            if self.reverse is not None and self.reverse != (reach.end < 0):
                raise ModelloError(
                    "geometry_failed", "The target lies on the other side from `reverse`.", field="reverse"
                )
        elif self.distance:
            start = -self.distance / 2 if self.symmetric else 0.0
            reach = Reach(start + self.distance)
        elif cutting:
            start, reach = ctx.beyond(frame, 1), Reach(ctx.beyond(frame, -1))
        else:
            low, high = ctx.span(frame)
            start, reach = min(low, 0), Reach(max(high, 0))
        if self.twist and reach.target:
            raise ModelloError("invalid_input", "A twist can end only at a plane parallel to the sketch.", field="to")
        end = reach.overshoot(frame, bounds.diagonal)
        if self.twist:
            center = frame.point(*frame.coordinates(self.twist_center)) if self.twist_center else middle
            solids = [geometry.create.sweeps.twisted(ctx.id, r, frame, start, end, self.twist, center) for r in regions]
        elif self.taper:
            solids = [geometry.modify.offsets.tapered(ctx.id, r, frame.normal, start, end, self.taper) for r in regions]
        else:
            solids = [geometry.create.prisms.prism(ctx.id, r, frame.normal, start, end) for r in regions]
        near, far = f"{ctx.id}.start", f"{ctx.id}.end"
        return [piece for solid in solids for piece in reach.trimmed(ctx, solid, frame, middle, near, far, cutting)]

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code in ("no_effect", "disconnected") and self.distance and not self.symmetric:
            written = ctx.entry.input["distance"]
            yield {"distance": f"-({written})" if isinstance(written, str) else -written}
        if self.to and (side := self._side(ctx, ORIGIN)):
            yield {"reverse": side > 0}
        if error.code == "geometry_failed" and self.taper:
            yield Shrink("taper", self.taper, error.details.get("limit"))
