from pydantic import Field

from modello.kernel.base.space import Placement
from modello.kernel.base.tolerances import ROUND_OFF
from modello.kernel.document.fields import Angle
from modello.kernel.document.references import Line
from modello.kernel.features.base import Context, Copies, step
from modello.kernel.features.pattern.repetition import PLATE, Pattern, check_count


class CircularPattern(Pattern):
    """Repeats features about an axis."""

    command = "feature.circular_pattern"
    roles = "<id>[i]/<face>"
    example = [*PLATE, step("feature.circular_pattern", "ring", features=["h"], axis="Z", count=6)]

    axis: Line
    angle: Angle = Field(360, ge=-360, le=360, description="From the first to the last, or a full turn evenly divided.")

    def copies(self, ctx: Context) -> Copies:
        check_count(self.count)
        axis, gaps = ctx.axis(self.axis), self.count if abs(self.angle) > 360 - ROUND_OFF else max(self.count - 1, 1)
        return self.kept(ctx, {(i,): Placement.rotation(axis, self.angle * i / gaps) for i in range(self.count)})
