"""What the queries and tools return. A key is absent where it does not apply; docs/ explains each."""

from typing import Any, Literal, NamedTuple, TypedDict, TypeVar, cast

from modello.kernel.base.errors import Json
from modello.kernel.document.log import Entry

T = TypeVar("T")
Point = list[float]
Contact = Literal["touch", "overlap", "meet", "inside"]


def typed(kind: type[T], data: Json) -> T:
    """Casts a result whose keys vary, which mypy cannot follow. The tests check each against its type instead."""
    return cast(T, data)


class BoundingBox(TypedDict):
    min: Point
    max: Point
    size: Point


class Problem(TypedDict, total=False):
    code: str
    message: str
    feature: str | None


class Body(TypedDict, total=False):
    name: str
    volume: float
    bbox: BoundingBox
    color: str
    material: str | float


class RequirementState(TypedDict, total=False):
    id: str
    quantity: str
    min: float
    max: float
    unit: str
    value: float | None
    met: bool
    message: str


class Result(TypedDict, total=False):
    revision: int
    problems: list[Problem]
    notices: list[str]
    next_offset: int


class Overview(Result, total=False):
    volume: float
    bodies: list[Body]
    bodies_omitted: int
    warnings: list[Json]
    warnings_omitted: int


class Status(Result, total=False):
    volume: float
    requirements: list[RequirementState]


class Transacted(NamedTuple):
    pinned: dict[str, Entry]  # the entries that are to be stored differently from how they were given
    reports: dict[str, Json]
    rebuilt: list[str]
    overview: Overview


class Executed(Overview, total=False):
    steps: list[Json]
    rebuilt: list[str]


class Described(Overview, total=False):
    saved: bool
    path: str | None
    parameters: Json
    feature_count: int
    features: list[Json]
    selection: list[str]


class Match(TypedDict, total=False):
    name: str
    type: str
    center: Point
    created_by: str | None
    body: Any
    volume: float
    area: float
    length: float
    radius: float
    diameter: float
    normal: Point
    axis: Point


class Found(Result, total=False):
    count: int
    matches: list[Match]


class Measured(Result, Match, total=False):
    mass: float
    bbox: BoundingBox
    center_of_mass: Point
    distance: float
    contact: Contact
    angle: float
    section: Json
    inertia: Json


class Inspected(Result, Match, total=False):
    parameters: list[str]
    edit: list[Json]
    changed_by: list[str]
    used_by: list[str]


class Checked(Result, total=False):
    passed: bool
    warnings: list[Problem]
    requirements: list[RequirementState]
    clearances: list[Json]


class Rendered(Result, total=False):
    image: bytes


class MaterialChange(Rendered, total=False):
    volume_added: float | None
    volume_removed: float | None
    regions: list[Json]
    note: str


class Compared(MaterialChange, total=False):
    added: list[str]
    removed: list[str]
    changed: list[str]


class Saved(Result, total=False):
    path: str
    saved: bool
    bytes: int
    triangles: int
    tolerance: float
    less_exact: list[Json]
    warning: str
