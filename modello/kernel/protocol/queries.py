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
RawTarget = str | Json  # a name, a side word or a selector
RawSubject = RawTarget | list[Any]  # or a point
RawNumber = float | str


@dataclass
class Query(Generic[R]):
    """`R` is the type of its result."""

    log: Log

    @property
    def name(self) -> str:
        return re.sub(r"\B(?=[A-Z])", "_", type(self).__name__.removesuffix("Query")).lower()


@dataclass
class TransactQuery(Query[results.Transacted]):
    current: Log
    fresh: Fresh


@dataclass
class RepairQuery(Query[Json | None]):
    fresh: Fresh


@dataclass
class DependentsQuery(Query[list[str]]):
    features: Sequence[str]
    parameters: Sequence[str]


class UpgradeQuery(Query[tuple[Log, list[str]]]):
    pass


class OverviewQuery(Query[results.Overview]):
    pass


class StatusQuery(Query[results.Status]):
    pass


@dataclass
class BodiesQuery(Query[Json]):
    offset: int
    budget: int


@dataclass
class FindQuery(Query[results.Found]):
    select: RawTarget
    offset: int
    before: str | None


@dataclass
class InspectQuery(Query[results.Inspected]):
    target: RawTarget
    offset: int
    before: str | None


@dataclass
class MeasureQuery(Query[results.Measured]):
    of: RawSubject | None
    to: RawSubject | None
    section: RawTarget | None
    inertia: bool
    before: str | None


@dataclass
class CheckQuery(Query[results.Checked]):
    limits: Json
    offset: int = 0


@dataclass
class RenderQuery(Query[results.Rendered]):
    views: list[RawSubject]
    highlight: list[RawTarget]
    section: RawTarget | None
    zoom: RawSubject | None
    body: list[str]
    hidden_lines: bool
    before: str | None


@dataclass
class ExportQuery(Query[tuple[bytes, Json]]):
    kind: str
    title: str
    body: list[str]
    of: RawTarget | None
    section: RawTarget | None
    tolerance: RawNumber | None


@dataclass
class MaterialChangeQuery(Query[results.MaterialChange]):
    old: Log
    draw: bool


@dataclass
class SceneQuery(Query[scene.Scene]):
    before: str | None


@dataclass
class SceneNamesQuery(Query[list[results.Match]]):
    before: str | None
    picks: Sequence[scene.Pick]


@dataclass
class ScenePlacesQuery(Query[list[list[scene.Pick]]]):
    before: str | None
    targets: Sequence[tuple[RawTarget, Kind | None]]  # each with the kind that a selector in its place would mean


@dataclass
class ScenePlaneQuery(Query[Frame]):
    before: str | None
    plane: RawTarget
    offset: RawNumber = 0
