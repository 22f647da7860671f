"""What entities have in common, and the sketchpad that they are drawn on."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, StringConstraints

from modello.kernel.base.errors import ModelloError, did_you_mean, listing
from modello.kernel.base.limits import MAX_COORDINATE, MAX_SKETCH_ENTITIES, MIN_SIZE
from modello.kernel.base.space import Frame
from modello.kernel.document.fields import Input, InputProblem
from modello.kernel.planar.curves import Curve, Segment
from modello.kernel.planar.lineage import Lineage, StoredRoles
from modello.kernel.planar.points import UV, shown

EntityId = Annotated[str, StringConstraints(pattern=r"^\w+$", max_length=64)]
MAX_CURVES = 5 * MAX_SKETCH_ENTITIES
AXES = {name: Segment(name, (0, 0), end) for name, end in (("u_axis", (1, 0)), ("v_axis", (0, 1)))}


class Drawn(Input):
    """Base of every entity."""

    dof: ClassVar[int] = 0
    sizes: ClassVar[tuple[str, ...]] = ()  # the fields that state a size which constraints can change
    follows: ClassVar[bool] = False  # made from other entities, and drawn again once they are solved
    id: EntityId | None = None
    construction: bool = Field(False, description="A guide that makes no wall.")
    cut: bool | None = Field(None, description="True: a hole wherever it lies. False: material. Default: by nesting.")

    def curves(self, pad: "Sketchpad") -> Sequence[Curve]:
        """The curves, whose ids are empty or start with a dot; the pad puts the entity's id in front."""
        raise NotImplementedError

    def freedom(self, pad: "Sketchpad") -> int:
        """Its degrees of freedom."""
        return self.dof

    def lineage(self, name: str, part: str, pad: "Sketchpad") -> Lineage:
        """Where its curve NAME.PART comes from."""
        return Lineage(name)


@dataclass
class Sketchpad:
    frame: Frame
    outline: Callable[[Any], Sequence[Curve]] | None = None  # draws an Outline, which takes the model
    stored: Mapping[str, StoredRoles] = field(
        default_factory=dict
    )  # the roles of its loops, and of each offset's sources
    entities: dict[str, list[Curve]] = field(default_factory=dict)
    lineages: dict[str, Lineage] = field(default_factory=dict)
    roles: dict[str, StoredRoles] = field(default_factory=dict)  # as `stored`, of the offsets drawn so far
    count: int = 0

    def uv(self, point: Sequence[float]) -> UV:
        try:
            return self.frame.coordinates(point)
        except ModelloError as error:
            raise ValueError(error.message.rstrip(".")) from None  # `add` says which entity

    def distinct(self, points: Iterable[Sequence[float]]) -> list[UV]:
        """Points of which none repeats the one before."""
        places = [self.uv(point) for point in points]
        for before, place in itertools.pairwise(places):
            if math.dist(before, place) < MIN_SIZE * 0.999:
                raise ValueError(f"two points in a row are both at {shown(place)}")
        return places

    def named(self, name: str) -> list[Curve]:
        """An earlier entity's curves, or one of them."""
        if name in AXES:
            return [AXES[name]]
        members = self.entities.get(name.partition(".")[0], [])
        if found := [curve for curve in members if f"{curve.id}.".startswith(f"{name}.")]:
            return found
        known = [curve.id for curve in members] or list(self.entities)
        raise ValueError(f"nothing before it is called {name}.{did_you_mean(name, known)} There are: {listing(known)}")

    def add(self, entity: Drawn, index: int, blank: bool = False) -> None:
        name = entity.id or f"entity{index + 1}"
        try:
            if name in self.entities:
                raise ValueError("an earlier entity has the same id")
            if name in ("origin", *AXES):
                raise ValueError("the plane has that name already")
            curves = () if blank else entity.curves(self)
        except ValueError as problem:
            raise ModelloError("invalid_input", f"Entity {name}: {problem}.", field=f"entities[{index}]") from None
        self.entities[name] = [replace(c, id=name + c.id, construction=entity.construction) for c in curves]
        for curve in curves:
            lineage = entity.lineage(name, curve.id[1:], self)
            if entity.cut is not None:
                lineage = lineage._replace(cutter=name * entity.cut, material=not entity.cut)
            self.lineages[name + curve.id] = lineage
        self.count += len(curves)
        check_limits(curves, self.count)


def at_most(count: int, what: str) -> BeforeValidator:
    """Refuses a list that is too long before any of its items is validated."""

    def check(items: Any) -> Any:
        if isinstance(items, list | tuple) and len(items) > count:
            message = f"a sketch may have at most {count} {what}, not {len(items)}"
            raise InputProblem(ModelloError("limit_exceeded", message))
        return items

    return BeforeValidator(check)


def check_limits(curves: Iterable[Curve], count: int) -> None:
    if count > MAX_CURVES:
        raise ModelloError("limit_exceeded", f"A sketch may have at most {MAX_CURVES} curves.")
    if not all(abs(value) <= MAX_COORDINATE for curve in curves for value in curve.bounds):
        raise ModelloError("limit_exceeded", f"The sketch reaches past the limit of {MAX_COORDINATE:g} mm.")


def draw(entities: Iterable[Drawn], pad: Sketchpad, followers: bool = True) -> tuple[Curve, ...]:
    for index, entity in enumerate(entities):
        pad.add(entity, index, blank=entity.follows and not followers)
    return tuple(curve for curves in pad.entities.values() for curve in curves)
