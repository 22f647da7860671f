import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, WithJsonSchema, field_validator, model_validator

from modello.kernel.document.fields import number_in
from modello.kernel.document.references import Reference, Target
from modello.kernel.features.base import BLOCK, Stored, step

UNITS = {"volume": "mm³", "mass": "g", "count": ""}  # the other quantities are in mm
_CUBES = {"mm": 1.0, "cm": 1e3, "m": 1e9, "in": 25.4**3}
_SUFFIXES = {
    "volume": {unit + power: size for unit, size in _CUBES.items() for power in ("3", "³", "^3", "**3")}
    | {"ml": 1e3, "cc": 1e3, "l": 1e6},
    "mass": {"mg": 1e-3, "g": 1.0, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
}
_WITH_SUFFIX = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(\S+)\s*")
Limit = Annotated[float, WithJsonSchema({"type": ["number", "string"], "x-kind": "number"})]


class Measurable(Reference[Target]):
    x_kind, help = "entity", "A name, a side word or a selector; it is matched anew on every change."


class Requirement(Stored):
    """Stores a limit that the finished model must keep; a transaction that breaks it fails.

    Limits are in mm, mm³ or g, and may be expressions or such as "50 cm^3" and "1.2 kg". `of` defaults to the whole
    model. A `clearance` is the least distance from `of` to `to`, or to every other body; with neither, between any two
    bodies. A `count` is of the entities that `of` matches, or of the bodies. It must hold when it is added.
    """

    command, section = "requirement.add", "requirements"
    example = [BLOCK, step("requirement.add", "fits", quantity="size_x", max=50)]

    quantity: Literal["volume", "mass", "size_x", "size_y", "size_z", "min_wall", "clearance", "count"]
    min: Limit | None = None
    max: Limit | None = None
    of: Measurable | None = None
    to: Measurable | None = Field(None, description="For a clearance.")

    @field_validator("min", "max", mode="before")
    @classmethod
    def _in_its_unit(cls, source: Any, info: ValidationInfo) -> float | None:
        quantity = info.data.get("quantity")
        if source is None or quantity is None:
            return None
        written = _WITH_SUFFIX.fullmatch(source) if isinstance(source, str) else None
        if written and (size := _SUFFIXES.get(quantity, {}).get(written[2].lower())):
            return float(written[1]) * size
        return number_in(source, info, length=3 if quantity == "volume" else quantity not in UNITS)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g})")
        if self.to and not (self.of and self.quantity == "clearance"):
            raise ValueError("`to` goes with a clearance and its `of`")
        return self

    @property
    def unit(self) -> str:
        return UNITS.get(self.quantity, "mm")
