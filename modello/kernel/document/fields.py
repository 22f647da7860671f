"""The field types that command inputs are written in. Validating an input evaluates its expressions.

Each type marks its JSON schema with `x-kind`, which the reference manual and the app's forms go by.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from modello.kernel.base.errors import ModelloError, quoted
from modello.kernel.base.limits import MAX_COORDINATE, MIN_SIZE
from modello.kernel.base.space import DIRECTIONS, Vec
from modello.kernel.base.tolerances import NEAR_ZERO, ROUND_OFF
from modello.kernel.document.expressions import evaluate_as, names_in
from modello.kernel.document.quantities import Quantity


@dataclass
class Scope:
    """The parameters that expressions may use, and those that they did use."""

    values: Mapping[str, Quantity] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    refused: list[object] = field(default_factory=list)  # the expressions that could not be used


class Input(BaseModel):
    """Base of every piece of input. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, use_attribute_docstrings=False)

    def require_one(self, *names: str, optional: bool = False) -> None:
        """For validators: exactly one of these fields is given, or at most one."""
        given = [name for name in names if getattr(self, name) is not None and getattr(self, name) is not False]
        if len(given) > 1:
            raise exclusive(*given)
        if not given and not optional:
            raise InputProblem(ModelloError("invalid_input", f"give one of {', '.join(names)}", alternatives=names))


class InputProblem(ValueError):
    """Carries a refusal's own code and details through pydantic."""

    def __init__(self, error: ModelloError) -> None:
        super().__init__(error.message)
        self.code, self.details = error.code, error.details


def exclusive(*names: str) -> InputProblem:
    """For validators: these fields were given together, and exclude each other."""
    return InputProblem(ModelloError("invalid_input", f"give only one of {' and '.join(names)}", rivals=names))


def number_in(source: object, info: ValidationInfo, length: int = 0, angle: int = 0) -> float:
    """For validators: the value of an expression that must have these powers of length and angle."""
    scope = info.context or Scope()
    try:
        value = evaluate_as(source, scope.values, length, angle)
    except ModelloError as error:
        scope.refused.append(source)
        raise InputProblem(error) from None
    if isinstance(source, str):
        scope.used |= names_in(source)
    return value


def _length(source: object, info: ValidationInfo) -> float:
    value = number_in(source, info, length=1)
    if abs(value) > MAX_COORDINATE:
        raise InputProblem(ModelloError("limit_exceeded", f"{value:g} mm is past the limit of {MAX_COORDINATE:g} mm"))
    return value


def _size(source: object, info: ValidationInfo) -> float:
    value = _length(source, info)
    if value < MIN_SIZE:
        shown = f"{quoted(source)} = {value:g}" if isinstance(source, str) else f"{value:g}"
        raise ValueError(f"must be positive, at least {MIN_SIZE:g} mm, but is {shown}")
    return value


def _count(source: object, info: ValidationInfo) -> int:
    value = number_in(source, info)
    if abs(value - round(value)) > ROUND_OFF or value < 0:
        raise InputProblem(ModelloError("invalid_input", f"must be a whole number, but is {value:g}", whole=True))
    return round(value)


def _coordinates(source: object, info: ValidationInfo, form: str, *sizes: int) -> tuple[float, ...]:
    if not isinstance(source, list | tuple) or len(source) not in sizes:
        raise ValueError(f"expected {form}, got {quoted(source)}")
    return tuple(_length(value, info) for value in source)


def _point(source: object, info: ValidationInfo) -> Vec:
    return Vec(*_coordinates(source, info, "[x, y, z]", 3))


def _direction(source: object, info: ValidationInfo) -> Vec:
    if isinstance(source, str) and (word := source.upper().removeprefix("+")) in DIRECTIONS:
        return DIRECTIONS[word]
    vector = Vec(*_coordinates(source, info, f"one of {', '.join(DIRECTIONS)} or a vector [x, y, z]", 3))
    if vector.length < NEAR_ZERO:
        raise ValueError("a direction cannot be zero")
    return vector.unit()


def _numeric(kind: str) -> WithJsonSchema:
    return WithJsonSchema({"type": ["number", "string"], "x-kind": kind})


def _array(least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": {"type": ["number", "string"]}, "minItems": least, "maxItems": most}


def _with_unit(length: int = 0, angle: int = 0) -> BeforeValidator:
    def check(source: object, info: ValidationInfo) -> float:
        return number_in(source, info, length, angle)

    return BeforeValidator(check)


def _plane_point(source: object, info: ValidationInfo) -> tuple[float, ...]:
    return _coordinates(source, info, "[u, v] or a world point [x, y, z]", 2, 3)


Length = Annotated[float, BeforeValidator(_length), _numeric("length")]  # signed
Size = Annotated[float, BeforeValidator(_size), _numeric("size")]  # a positive length
Angle = Annotated[float, _with_unit(angle=1), _numeric("angle")]
SurfaceArea = Annotated[float, _with_unit(length=2), _numeric("area")]
Number = Annotated[float, _with_unit(), _numeric("number")]
Count = Annotated[int, BeforeValidator(_count), _numeric("count")]
Point = Annotated[Vec, PlainValidator(_point), WithJsonSchema(_array(3, 3) | {"x-kind": "point"})]
PlanePoint = Annotated[
    tuple[float, ...], PlainValidator(_plane_point), WithJsonSchema(_array(2, 3) | {"x-kind": "plane_point"})
]
Direction = Annotated[
    Vec,
    PlainValidator(_direction),
    WithJsonSchema({"anyOf": [{"type": "string", "enum": list(DIRECTIONS)}, _array(3, 3)], "x-kind": "direction"}),
]


def as_list(value: Any) -> Any:
    """Lets one item stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


OTHER_SIZE = {"radius": "diameter", "diameter": "radius"}  # giving one replaces the other


class Round(Input):
    """Input with a round size, given either way and read as `r`."""

    radius: Size | None = Field(None, description="Or give diameter.")
    diameter: Size | None = None

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        self.require_one("radius", "diameter")
        return self

    @property
    def r(self) -> float:
        return self.radius or (self.diameter or 0) / 2
