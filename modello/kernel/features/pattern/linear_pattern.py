from typing import Annotated, Self

from pydantic import Field, model_validator

from modello.kernel.base.errors import Json
from modello.kernel.base.space import ORIGIN, Placement
from modello.kernel.document.fields import Count, Direction, Length
from modello.kernel.document.inputs import Path
from modello.kernel.features.base import Context, Copies, step
from modello.kernel.features.pattern.repetition import PLATE, Pattern, check_count


class LinearPattern(Pattern):
    """Repeats features in a row or a grid."""

    command = "feature.linear_pattern"
    roles = "<id>[i]/<face>, or <id>[i,j]/<face> in a grid"
    example = [
        *PLATE,
        step(
            "feature.linear_pattern",
            "grid",
            features=["h"],
            direction="X",
            count=5,
            spacing=10,
            direction2="Y",
            count2=3,
            spacing2=10,
        ),
    ]

    direction: Direction
    spacing: Length
    direction2: Direction | None = None
    count2: Annotated[Count, Field(ge=1)] | None = None
    spacing2: Length | None = None

    @model_validator(mode="after")
    def _whole_second_direction(self) -> Self:
        if len({value is None for value in (self.direction2, self.count2, self.spacing2)}) > 1:
            raise ValueError("give direction2, count2 and spacing2 together")
        return self

    @classmethod
    def copy_fields(cls, input: Json, index: str) -> list[Path]:
        steps = zip(index.split(","), ("", "2"), strict=False)
        return [(field + suffix,) for step, suffix in steps if step != "0" for field in ("spacing", "direction")]

    def copies(self, ctx: Context) -> Copies:
        check_count(self.count * (self.count2 or 1))
        along, across = self.direction * self.spacing, (self.direction2 or ORIGIN) * (self.spacing2 or 0)
        grid = [(i, j) for j in range(self.count2 or 1) for i in range(self.count)]
        return self.kept(
            ctx, {(i, j) if self.count2 else (i,): Placement.translation(along * i + across * j) for i, j in grid}
        )
