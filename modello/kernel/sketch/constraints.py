"""A constraint as it is written."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from modello.kernel.base.limits import MAX_SKETCH_ENTITIES
from modello.kernel.document.fields import Angle, Input, Length, PlanePoint, Size, as_list
from modello.kernel.sketch.entities.drawn import at_most

Names = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, max_length=400)]],
    Field(min_length=1, max_length=MAX_SKETCH_ENTITIES),
    BeforeValidator(as_list),
]


class Rule(Input):
    type: str
    on: Names = Field(description="Entities, their parts (a.end, c.center, r.top), origin, u_axis or v_axis.")

    def __str__(self) -> str:
        value: Any = getattr(self, "value", None)
        return f"{self.type}({', '.join(self.on[:6])})" + (f" = {value:g}" if isinstance(value, float) else "")


class Relation(Rule):
    type: Literal[
        "coincident", "horizontal", "vertical", "parallel", "perpendicular", "tangent", "concentric", "equal",
        "symmetric", "midpoint",
    ]  # fmt: skip


class Fixed(Rule):
    type: Literal["fixed"]
    value: PlanePoint | None = Field(None, description="Where a point is held. Default: where it is drawn.")


class Dimension(Rule):
    type: Literal["length", "radius", "diameter"]
    value: Size


class Distance(Rule):
    """Keeps the side that is drawn. A circle counts by its centre."""

    type: Literal["distance"]
    value: Length = Field(ge=0)
    along: Literal["u", "v"] | None = None


class Slant(Rule):
    """Of one line, anticlockwise from u; or between two, opening to the side that is drawn."""

    type: Literal["angle"]
    value: Angle = Field(ge=-360, le=360)
    reverse: bool | None = Field(
        None, description="Measure to the second line's reverse. Default: whichever is nearer to the drawing."
    )

    @model_validator(mode="after")
    def _reverse_needs_two(self) -> Self:
        if self.reverse and len(self.on) != 2:
            raise ValueError("reverse goes with two lines")
        return self


Constraint = Annotated[Relation | Fixed | Dimension | Distance | Slant, Field(discriminator="type")]
ConstraintList = Annotated[list[Constraint], at_most(3 * MAX_SKETCH_ENTITIES, "constraints")]
