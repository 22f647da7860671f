"""Every question that the worker answers. Each is answered by the module of `engine/queries` that has its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Frame
from modello.kernel.document.log import Log
from modello.kernel.document.pending_log import Fresh
from modello.kernel.document.references import Kind
from modello.kernel.protocol import results, scene

R = TypeVar("R")
# As the user gave them. The worker checks these, where the document's parameters are known.
Target = str | Json  # a name, a side word or a selector
Subject = Target | list[Any]  # or a point
Number = float | str


@dataclass
class Query(Generic[R]):
    """`R` is the type of its result."""

    log: Log

    @property
    def name(self) -> str:
        return re.sub(r"\B(?=[A-Z])", "_", type(self).__name__).lower()


@dataclass
class Transact(Query[results.Transacted]):
    current: Log
    fresh: Fresh


@dataclass
class Repair(Query[Json | None]):
    fresh: Fresh


@dataclass
class Dependents(Query[list[str]]):
    features: Sequence[str]
    parameters: Sequence[str]


class Upgrade(Query[tuple[Log, list[str]]]):
    pass


class Overview(Query[results.Overview]):
    pass


class Status(Query[results.Status]):
    pass


@dataclass
class Bodies(Query[Json]):
    offset: int
    budget: int


@dataclass
class Find(Query[results.Found]):
    select: Target
    offset: int
    before: str | None


@dataclass
class Inspect(Query[results.Inspected]):
    target: Target
    offset: int
    before: str | None


@dataclass
class Measure(Query[results.Measured]):
    of: Subject | None
    to: Subject | None
    section: Target | None
    inertia: bool
    before: str | None


@dataclass
class Check(Query[results.Checked]):
    limits: Json
    offset: int = 0


@dataclass
class Render(Query[results.Rendered]):
    views: list[Subject]
    highlight: list[Target]
    section: Target | None
    zoom: Subject | None
    body: list[str]
    hidden_lines: bool
    before: str | None


@dataclass
class Export(Query[tuple[bytes, Json]]):
    kind: str
    title: str
    body: list[str]
    of: Target | None
    section: Target | None
    tolerance: Number | None


@dataclass
class MaterialChange(Query[results.MaterialChange]):
    old: Log
    draw: bool


@dataclass
class Scene(Query[scene.Scene]):
    before: str | None


@dataclass
class SceneNames(Query[list[results.Match]]):
    before: str | None
    picks: Sequence[scene.Pick]


@dataclass
class ScenePlaces(Query[list[list[scene.Pick]]]):
    before: str | None
    targets: Sequence[tuple[Target, Kind | None]]  # each with the kind that a selector in its place would mean


@dataclass
class ScenePlane(Query[Frame]):
    before: str | None
    plane: Target
    offset: Number = 0
