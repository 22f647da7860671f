"""The main keys of the results. A key is absent where it does not apply, and a result may hold more."""

from typing import Any, TypedDict


class BoundingBox(TypedDict):
    min: list[float]
    max: list[float]
    size: list[float]


class Problem(TypedDict, total=False):
    code: str
    message: str
    feature: str


class Body(TypedDict, total=False):
    name: str
    volume: float
    bbox: BoundingBox
    color: str


class Result(TypedDict, total=False):
    revision: int
    problems: list[Problem]
    notices: list[str]


class Executed(Result, total=False):
    volume: float
    bodies: list[Body]
    steps: list[dict[str, Any]]
    rebuilt: list[str]


class Described(Result, total=False):
    saved: bool
    path: str | None
    parameters: dict[str, Any]
    bodies: list[Body]
    feature_count: int
    features: list[dict[str, Any]]
    selection: list[str]
    next_offset: int


class Match(TypedDict, total=False):
    name: str
    type: str
    center: list[float]
    created_by: str
    volume: float
    area: float
    length: float
    radius: float
    diameter: float
    normal: list[float]
    axis: list[float]


class Measured(Result, total=False):
    volume: float
    mass: float
    area: float
    length: float
    bbox: BoundingBox
    center_of_mass: list[float]
    distance: float
    angle: float


class Inspected(Result, total=False):
    created_by: str
    parameters: list[str]
    used_by: list[str]


class Checked(Result, total=False):
    passed: bool


class Compared(Result, total=False):
    added: list[str]
    removed: list[str]
    changed: list[str]
    volume_added: float
    volume_removed: float


class Saved(Result, total=False):
    path: str
    saved: bool
