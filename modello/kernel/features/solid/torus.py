from typing import Self

from pydantic import Field, model_validator

from modello.kernel import geometry
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Frame, Z
from modello.kernel.document.fields import Direction, Point, Size
from modello.kernel.features.base import Context, MaterialFeature, Solids, step


class Torus(MaterialFeature):
    """A ring with a round section."""

    command = "feature.torus"
    roles = "surface"
    example = [step("feature.torus", "ring", major_radius=20, minor_radius=3)]

    major_radius: Size | None = Field(None, description="To the middle of the tube. Or give major_diameter.")
    minor_radius: Size | None = Field(None, description="Of the tube. Or give minor_diameter.")
    major_diameter: Size | None = None
    minor_diameter: Size | None = None
    origin: Point = ORIGIN
    direction: Direction = Z

    @property
    def radii(self) -> tuple[float, float]:
        return self.major_radius or (self.major_diameter or 0) / 2, self.minor_radius or (self.minor_diameter or 0) / 2

    @model_validator(mode="after")
    def _tube_clears_the_axis(self) -> Self:
        self.require_one("major_radius", "major_diameter")
        self.require_one("minor_radius", "minor_diameter")
        major, minor = self.radii
        if minor > major - MIN_SIZE:
            raise ValueError(
                f"the tube would reach the axis: its radius {minor:g} must be below the major radius {major:g}"
            )
        return self

    def tools(self, ctx: Context) -> Solids:
        return [geometry.create.primitives.torus(ctx.id, Frame.at(self.origin, self.direction), *self.radii)]
