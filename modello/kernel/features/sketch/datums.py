from typing import Self

from pydantic import Field, model_validator

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Axis, Frame, Placement
from modello.kernel.document.fields import Angle, Length, Point
from modello.kernel.document.references import Line, Plane
from modello.kernel.features.base import ConstructionFeature, Context, step


class DatumPlane(ConstructionFeature):
    """A named plane for sketches, holes and mirrors: another plane, offset, or turned about an axis."""

    command = "datum.plane"
    example = [step("datum.plane", "slope", plane="XY", offset=10, axis="X", angle=30)]

    plane: Plane
    offset: Length = Field(0, description="Along the normal.")
    axis: Line | None = None
    angle: Angle | None = Field(None, description="Right-handed about the axis.")

    @model_validator(mode="after")
    def _axis_with_angle(self) -> Self:
        if (self.axis is None) != (self.angle is None):
            raise ValueError("give axis and angle together")
        return self

    def build(self, ctx: Context) -> None:
        frame = ctx.frame(self.plane).offset(self.offset)
        if self.axis:
            frame = Placement.rotation(ctx.axis(self.axis), self.angle or 0).frame(frame)
        ctx.add_datum(frame)
        ctx.report(frame=frame.to_json())


class DatumAxis(ConstructionFeature):
    """A named axis: that of an edge or round face, the line through two points, or where two planes meet."""

    command = "datum.axis"
    example = [step("datum.axis", "hinge", points=[[0, 0, 5], [10, 0, 5]])]

    axis: Line | None = None
    points: list[Point] | None = Field(None, min_length=2, max_length=2)
    planes: list[Plane] | None = Field(None, min_length=2, max_length=2)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        self.require_one("axis", "points", "planes")
        if self.points and (self.points[1] - self.points[0]).length < MIN_SIZE:
            raise ValueError("the two points are the same")
        return self

    def build(self, ctx: Context) -> None:
        if self.axis:
            axis = ctx.axis(self.axis)
        elif self.points:
            axis = Axis(self.points[0], (self.points[1] - self.points[0]).unit())
        else:
            axis = _meeting(*map(ctx.plane, self.planes or ()))
        ctx.add_datum(axis)
        ctx.report(origin=axis.origin.rounded(), direction=axis.direction.rounded())


def _meeting(first: Frame, second: Frame) -> Axis:
    if first.normal.is_parallel(second.normal):
        raise ModelloError("geometry_failed", "The two planes are parallel, so they do not meet.", field="planes")
    along = first.normal.cross(second.normal).unit()
    across = along.cross(first.normal)
    return Axis(first.origin - across * (second.height(first.origin) / across.dot(second.normal)), along)
