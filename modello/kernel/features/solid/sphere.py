from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.space import ORIGIN
from modello.kernel.document.fields import Point, Round
from modello.kernel.features.base import MaterialFeature, step
from modello.kernel.features.context import Context

if TYPE_CHECKING:
    from modello.kernel.geometry.brep.solid import Solid


class Sphere(Round, MaterialFeature):
    """A ball."""

    command = "feature.sphere"
    roles = "surface"
    example = [step("feature.sphere", "ball", radius=10)]

    origin: Point = Field(ORIGIN, description="The centre.")

    def tools(self, ctx: Context) -> list[Solid]:
        return [geometry.create.primitives.sphere(ctx.id, self.origin, self.r)]
