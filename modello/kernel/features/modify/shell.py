from __future__ import annotations

from collections.abc import Iterator

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.fields import Size
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BodyFeature, Repair, Shrink, step
from modello.kernel.features.context import Context


class Shell(BodyFeature):
    """Hollows a body, leaving a wall of even thickness.

    Sharp corners stay sharp, a rounding or chamfer that the wall swallows leaves a sharp corner inside, and a region
    thinner than two walls stays solid. An opened face gives way to its rim.
    """

    command = "feature.shell"
    roles = "inner(<face>), rim(<opened face>); with outward, outer(<face>)"
    placed_by = dict.fromkeys(("inner", "outer", "rim"), "thickness")
    example = [
        step("feature.block", "base", length=40, width=24, height=20),
        step("feature.shell", "hollow", thickness=2, open=["top"]),
    ]

    thickness: Size
    open: Faces | None = Field(None, description="The faces to remove. With none, the cavity is sealed.")
    outward: bool = Field(False, description="Grow the wall outside the body, whose shape becomes the cavity.")
    allow_split: bool = Field(False, description="Let a result in several pieces become several bodies.")

    def build(self, ctx: Context) -> None:
        body, openings = ctx.body(), ctx.faces(self.open) if self.open else []
        ctx.replace(
            body, geometry.modify.offsets.shell(ctx.id, ctx.solid(body), openings, self.thickness, self.outward)
        )

    def repairs(self, ctx: Context, error: ModelloError) -> Iterator[Repair]:
        if error.code == "geometry_failed":
            yield Shrink("thickness", self.thickness, error.details.get("limit"))
