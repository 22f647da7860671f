"""A path drawn as with a pen: lines, arcs that carry on from them, and rounded corners."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from modello.kernel.base.limits import MAX_SKETCH_ENTITIES, MIN_SIZE
from modello.kernel.base.tolerances import NO_TURN
from modello.kernel.document.fields import Angle, Input, Length, PlanePoint, Size
from modello.kernel.planar.corners import rounded_run
from modello.kernel.planar.curves import Arc, Curve, Segment, bent
from modello.kernel.planar.points import UV, degrees_of, heading, uv
from modello.kernel.planar.projection import direction
from modello.kernel.sketch.entities.drawn import Drawn, EntityId, Sketchpad
from modello.kernel.sketch.entities.figures import arc_through


class Step(Input):
    """One stroke. A bare point stands for {to}."""

    id: EntityId | None = None
    to: PlanePoint | None = Field(None, description="A line to this point.")
    through: PlanePoint | None = Field(None, description="With to: an arc through this point.")
    by: tuple[Length, Length] | None = Field(None, description="A line by [du, dv].")
    length: Size | None = Field(None, description="A line straight on, or at angle.")
    angle: Angle | None = Field(None, description="With length: anticlockwise from u.")
    arc_to: PlanePoint | None = Field(None, description="A tangent arc to this point.")
    turn: Angle | None = Field(None, ge=-360, le=360, description="With radius: a tangent arc; positive turns left.")
    radius: Size | None = None
    round: Length | None = Field(None, ge=0, description="Rounds the corner at the stroke's end.")

    @model_validator(mode="before")
    @classmethod
    def _bare_point(cls, data: Any) -> Any:
        return {"to": data} if isinstance(data, list | tuple) else data

    @model_validator(mode="after")
    def _one_stroke(self) -> Self:
        self.require_one("to", "by", "length", "arc_to", "turn")
        for extra, main in (("through", "to"), ("angle", "length"), ("radius", "turn"), ("turn", "radius")):
            if getattr(self, extra) is not None and getattr(self, main) is None:
                raise ValueError(f"{extra} goes with {main}" + "; round rounds a corner" * (extra == "radius"))
        return self

    def curve(self, id: str, here: UV, along: complex, pad: Sketchpad) -> Curve:
        start = complex(*here)
        if self.turn is not None and self.radius:
            if self.radius * math.radians(abs(self.turn)) < MIN_SIZE:
                raise ValueError("a step's turn cannot be 0")
            spoke = along * -1j * math.copysign(self.radius, self.turn)
            return Arc(id, uv(start - spoke), self.radius, degrees_of(spoke), self.turn)
        if self.to and self.through:
            return arc_through(id, *pad.distinct([here, self.through, self.to]))
        if self.arc_to:
            end = pad.distinct([here, self.arc_to])[1]
            if abs(sweep := 2 * degrees_of((complex(*end) - start) / along)) > 360 - NO_TURN:
                raise ValueError("no tangent arc reaches a point straight behind the pen")
            return bent(id, here, end, sweep)
        if self.length:
            return Segment(id, here, uv(start + self.length * (along if self.angle is None else heading(self.angle))))
        return Segment(id, *pad.distinct([here, self.to or uv(start + complex(*self.by or ()))]))


class PenPath(Drawn):
    """The pen starts out along u. A step's curve is ID.STEP_ID, or ID.2of5; its rounding adds _round."""

    type: Literal["path"]
    start: PlanePoint = (0.0, 0.0)
    steps: list[Step] = Field(min_length=1, max_length=MAX_SKETCH_ENTITIES)
    close: bool = Field(False, description="Ends with a line to the start, ID.close.")
    round: Length | None = Field(None, ge=0, description="Rounds each corner that has no round of its own.")

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        run: list[Curve] = []
        home = pad.uv(self.start)
        for number, step in enumerate(self.steps, 1):
            here, along = (run[-1].end, direction(run[-1], 1)) if run else (home, 1)
            run.append(step.curve(f".{step.id or f'{number}of{len(self.steps)}'}", here, along, pad))
        radii = [step.round for step in self.steps]
        gap = math.dist(run[-1].end, home)
        if gap < MIN_SIZE and isinstance(run[-1], Segment):
            run[-1] = replace(run[-1], end=home)
        elif gap >= MIN_SIZE and self.close:
            run.append(Segment(".close", run[-1].end, home))
            radii.append(None)
        if len({curve.id for curve in run}) < len(run):
            raise ValueError("two steps have the same id")
        return rounded_run(run, radii, self.round)
