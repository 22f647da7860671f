from typing import Literal

from pydantic import Field

from modello.kernel import geometry
from modello.kernel.document.fields import Direction, Size
from modello.kernel.document.references import ProfileId
from modello.kernel.features.base import Context, Copies, Solids, ToolFeature, step


class Rib(ToolFeature):
    """A thin wall that fills the space between a sketch's open curve and the body.

    It is centred on the sketch's plane, and the curve runs on straight from both ends until it meets the body.
    """

    command = "feature.rib"
    roles = "side(<curve>), start and end (its two flanks)"
    placed_by = {"start": "thickness sketch", "end": "thickness sketch", "side": "sketch"}
    example = [
        step("feature.block", "foot", length=40, width=30, height=4),
        step("feature.block", "wall", length=4, width=30, height=40),
        step(
            "sketch.create", "s", plane="XZ", offset=-15, entities=[{"type": "line", "start": [4, 30], "end": [30, 4]}]
        ),
        step("feature.rib", "web", sketch="s", thickness=3),
    ]

    sketch: ProfileId
    thickness: Size
    toward: Direction | None = Field(None, description="The side to fill; needed only where both are enclosed.")

    def action(self, ctx: Context) -> Literal["add"]:
        return "add"

    def tools(self, ctx: Context) -> Solids:
        return geometry.create.ribs.rib(
            ctx.id, ctx.solid(ctx.body()), ctx.sketch(self.sketch), self.thickness, self.toward
        )

    def repeat(self, ctx: Context, original: Context, copies: Copies) -> None:
        # A copy fills the side that the original did, even if later features enclose the other one too.
        toward = self.toward or geometry.create.ribs.filled_side(original.id, self.tools(original))
        ToolFeature.repeat(self.model_copy(update={"toward": toward}), ctx, original, copies)
