"""How an input points at geometry: names, side words, selectors, planes and axes. The engine resolves them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetCoreSchemaHandler,
    RootModel,
    StringConstraints,
    Tag,
    model_validator,
)

from modello.kernel.base.limits import MAX_NAME_LENGTH
from modello.kernel.base.space import ORIGIN, Axis, Frame
from modello.kernel.base.tolerances import AS_SHOWN, SAME_SIZE
from modello.kernel.document.fields import Count, Direction, Input, Length, Point, SurfaceArea, as_list
from modello.kernel.document.inputs import Path

Kind = Literal["face", "edge", "vertex", "body", "hole", "fillet", "boss"]
ShapeType = Literal[
    "plane", "cylinder", "cone", "sphere", "torus", "line", "circle", "ellipse", "spline", "other",
    "through", "blind", "counterbored", "countersunk",
]  # fmt: skip
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]
N = TypeVar("N", bound=float)


class NameReference(str):
    """A field that names a sketch, a body or a feature."""

    kind: ClassVar[Literal["sketch", "body", "feature"]]

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return handler(Annotated[Name, AfterValidator(cls), Field(json_schema_extra={"x-kind": cls.kind})])


class BodyName(NameReference):
    kind = "body"


class FeatureId(NameReference):
    kind = "feature"


class SketchId(NameReference):
    kind = "sketch"


class ProfileId(SketchId):
    """The sketch that a feature's shape is made from. The face that it lies on settles the body."""


class Range(Input, Generic[N]):
    """A value, or {min, max}."""

    min: N | None = None
    max: N | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_value(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"min": data, "max": data}

    def holds(self, value: float | None) -> bool:
        if value is None:
            return False
        slack = AS_SHOWN + SAME_SIZE * abs(value)  # lets a size copied from a rounded reply match
        return (self.min is None or value >= self.min - slack) and (self.max is None or value <= self.max + slack)


def _form(value: Any) -> str:
    if isinstance(value, dict):
        return "<given>" if value.keys() & {"origin", "direction", "x_dir"} else "<selector>"
    return "<name>"


class Selector(Input):
    """Entities that meet every condition given."""

    kind: Kind | None = None
    type: ShapeType | None = None
    body: Name | None = None
    created_by: Name | None = None
    of: Target | None = Field(None, description="Belongs to that face.")
    between: list[Target] | None = Field(None, min_length=2, max_length=2, description="Lies between two faces.")
    normal: Direction | None = None
    parallel_to: Direction | None = None
    convex: bool | None = None
    radius: Range[Length] | None = None
    diameter: Range[Length] | None = None
    length: Range[Length] | None = None
    area: Range[SurfaceArea] | None = None
    cq: Name | None = Field(None, description="A CadQuery selector string.")
    near: Point | None = Field(None, description="Of the rest, the nearest to this point.")
    expect: Count | None = Field(None, description="Fail unless exactly this many match.")
    live: bool = Field(False, description="Match again on every rebuild, and do not store the names.")


class GivenPlane(Input):
    origin: Point = ORIGIN
    normal: Direction
    x_dir: Direction | None = None

    @model_validator(mode="after")
    def _x_dir_lies_across(self) -> Self:
        if self.x_dir and self.x_dir.is_parallel(self.normal):
            raise ValueError("x_dir must not be parallel to normal")
        return self

    @property
    def frame(self) -> Frame:
        if self.x_dir is None:
            return Frame.at(self.origin, self.normal)
        return Frame(self.origin, self.normal, self.x_dir.across(self.normal).unit())


class GivenAxis(Input):
    origin: Point = ORIGIN
    direction: Direction

    @property
    def axis(self) -> Axis:
        return Axis(self.origin, self.direction)


_Named = Annotated[Name, Tag("<name>")]
_Selected = Annotated[Selector, Tag("<selector>")]
Target = Annotated[
    _Named | _Selected, Discriminator(lambda value: "<selector>" if isinstance(value, dict) else "<name>")
]
Selector.model_rebuild()
R = TypeVar("R")


class Reference(RootModel[R], Generic[R]):
    """A field that points at geometry. A commit replaces its selectors and side words with names."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    x_kind: ClassVar[str]
    help: ClassVar[str]

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> dict[str, Any]:
        # The selector's own schema is long and the same everywhere, so commands only name it.
        one: dict[str, Any] = {"type": ["string", "object"]}
        shape = {"type": "array", "items": one} if issubclass(cls, Entities) else one
        return shape | {"x-kind": cls.x_kind, "description": cls.help}


class Entities(Reference[Annotated[list[Target], BeforeValidator(as_list)]]):
    kind: ClassVar[Kind]


class Faces(Entities):
    kind, x_kind, help = "face", "faces", "Face names, side words or selectors."


class Edges(Entities):
    kind, x_kind, help = "edge", "edges", "Edge names or selectors; a face stands for all its edges."


class OneFace(Reference[Target]):
    x_kind, help = "face", "A face's name, a side word or a selector."


class Plane(Reference[Annotated[_Named | _Selected | Annotated[GivenPlane, Tag("<given>")], Discriminator(_form)]]):
    x_kind, help = "plane", "XY, XZ, YZ, {origin, normal, x_dir}, a datum plane's id, or a flat face."


class Destination(Plane):
    """Where an extrusion or a hole ends."""

    help = 'A face, flat or round; a plane; or "next".'

    @property
    def is_next(self) -> bool:
        return self.root == "next"


class Line(Reference[Annotated[_Named | _Selected | Annotated[GivenAxis, Tag("<given>")], Discriminator(_form)]]):
    x_kind, help = "axis", "X, Y, Z, {origin, direction}, or a datum axis, edge, round face or sketch line."

    @model_validator(mode="before")
    @classmethod
    def _vector_through_the_origin(cls, data: Any) -> Any:
        return {"direction": data} if isinstance(data, list | tuple) else data


def references(value: object, path: Path = ()) -> Iterator[tuple[Path, Reference | NameReference]]:
    """Every reference in an input, with its place."""
    if isinstance(value, Reference | NameReference):
        yield path, value
    elif isinstance(value, BaseModel):
        for name in (name for name in type(value).model_fields if name in value.model_fields_set):
            yield from references(getattr(value, name), (*path, name))
    elif isinstance(value, list) and value and isinstance(value[0], BaseModel | NameReference):
        for index, item in enumerate(value):
            yield from references(item, (*path, index))
