from typing import Literal

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Frame
from modello.kernel.base.tolerances import SAME_VOLUME
from modello.kernel.document.fields import Length
from modello.kernel.document.references import Plane
from modello.kernel.features.base import Context, WholeBodyFeature, step


class Split(WholeBodyFeature):
    """Cuts a body in two with a plane. The part behind it keeps the body's name, and the other takes this feature's."""

    command = "feature.split"
    roles = "below (the cut face of the part behind the plane), above (of the part that the normal points into)"
    example = [
        step("feature.block", "box", length=40, width=24, height=20),
        step("feature.split", "lid", plane="XY", offset=16),
    ]

    plane: Plane
    offset: Length = Field(0, description="Along the normal.")
    keep: Literal["both", "above", "below"] = Field("both", description="One part alone keeps the body's name.")
    allow_split: bool = Field(False, description="Let a side that is in several pieces become several bodies.")

    def build(self, ctx: Context) -> None:
        body, plane = ctx.body(), ctx.plane(self.plane).offset(self.offset)
        solid = ctx.solid(body)
        below = geometry.create.cutting.below(solid, plane, f"{ctx.id}.below")
        above = geometry.create.cutting.below(solid, Frame(plane.origin, -plane.normal, plane.u), f"{ctx.id}.above")
        if not (below and above):
            raise ModelloError(
                "no_effect", f"The plane misses {body}, which spans {solid.box.low} to {solid.box.high}."
            )
        if abs(sum(piece.volume for piece in (*below, *above)) - solid.volume) > SAME_VOLUME * solid.volume:
            raise ModelloError("geometry_failed", "The geometry library's two parts do not add up to the body.")
        if self.keep == "both":
            ctx.create(above, like=body)
        ctx.replace(body, above if self.keep == "above" else below)
