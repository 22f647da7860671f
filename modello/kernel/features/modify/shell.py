from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.document.fields import Size
from modello.kernel.document.references import Faces
from modello.kernel.features.base import BLOCK, AllowSplit, BodyFeature, Context, Repairs, Shrink, step


class Shell(BodyFeature):
    """Hollows a body, leaving a wall of even thickness.

    Sharp corners stay sharp, a rounding or chamfer that the wall swallows leaves a sharp corner inside, and a region
    thinner than two walls stays solid. An opened face gives way to its rim.
    """

    command = "feature.shell"
    roles = "inner(<face>), rim(<opened face>); with outward, outer(<face>)"
    placed_by = dict.fromkeys(("inner", "outer", "rim"), "thickness")
    example = [BLOCK, step("feature.shell", "hollow", thickness=2, open=["top"])]

    thickness: Size
    open: Faces | None = Field(None, description="The faces to remove. With none, the cavity is sealed.")
    outward: bool = Field(False, description="Grow the wall outside the body, whose shape becomes the cavity.")
    allow_split: AllowSplit = False

    def build(self, ctx: Context) -> None:
        body, openings = ctx.body(), ctx.faces(self.open) if self.open else []
        ctx.replace(
            body, geometry.modify.offsets.shell(ctx.id, ctx.solid(body), openings, self.thickness, self.outward)
        )

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.code == "geometry_failed":
            yield Shrink("thickness", self.thickness, error.details.get("limit"))
