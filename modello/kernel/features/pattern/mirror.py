from pydantic import Field

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Placement
from modello.kernel.document.references import BodyName, Plane
from modello.kernel.features.base import Context, Copies, step
from modello.kernel.features.pattern.repetition import PLATE, Features, Repetition


class Mirror(Repetition):
    """Mirrors features in a plane, or joins a whole body to its mirror image."""

    command = "feature.mirror"
    roles = "<id>/<face>"
    example = [*PLATE, step("feature.mirror", "other", features=["h"], plane="YZ")]

    features: Features | None = None  # type: ignore[assignment]
    body: BodyName | None = Field(None, description="Without features, the body to mirror.")
    plane: Plane

    def copies(self, ctx: Context) -> Copies:
        return [(f"{ctx.id}/", Placement.mirror(ctx.plane(self.plane)))]

    def defaults(self, ctx: Context) -> Json:
        return {} if self.features else {"body": ctx.body()}

    def build(self, ctx: Context) -> None:
        if self.features:
            return super().build(ctx)
        body, ((prefix, placement),) = ctx.body(), self.copies(ctx)
        return ctx.combine(body, [ctx.solid(body).placed(placement, prefix)], "add")
