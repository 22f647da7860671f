"""Every kind of sketch entity, and the way from entities and constraints to curves. None of it needs OpenCascade."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import MAX_SKETCH_ENTITIES
from modello.kernel.base.space import Frame
from modello.kernel.document.expressions import names_in
from modello.kernel.document.inputs import Path, expressions
from modello.kernel.planar.curves import Curve
from modello.kernel.planar.lineage import Lineages
from modello.kernel.sketch.choices import Choices
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.entities import derived, figures
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad, at_most, draw
from modello.kernel.sketch.entities.pen import PenPath
from modello.kernel.sketch.entities.text import Text

SketchEntity = Annotated[
    figures.Rectangle | figures.Circle | figures.Ellipse | figures.Polygon | figures.Slot | figures.LineEntity
    | figures.ThreePointArc | figures.FreeCurve | figures.RegularPolygon | PenPath | Text
    | derived.OffsetEntity | derived.MirrorEntity | derived.OutlineEntity,
    Field(discriminator="type"),
]  # fmt: skip
EntityList = Annotated[list[SketchEntity], Field(min_length=1), at_most(MAX_SKETCH_ENTITIES, "entities")]


@dataclass(frozen=True)
class Solved:
    curves: tuple[Curve, ...]
    lineages: Lineages
    dof: int  # the degrees of freedom that remain
    choices: Choices  # to store, but for the roles of the sketch's own loops
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)  # by entity, where constraints reach it
    reversed: dict[int, bool] = field(default_factory=dict)  # how each angle was read, by its index
    changed_sides: list[int] = field(default_factory=list)  # constraints that an edit has drawn the other way
    overruled: list[str] = field(default_factory=list)  # what is given by parameters, and moved by constraints


def solved(
    entities: Sequence[Drawn],
    constraints: Sequence[Rule],
    frame: Frame,
    outline: Callable[[derived.OutlineEntity], Sequence[Curve]] | None = None,
    written: Sequence[Json] = (),
    choices: Choices | None = None,
    waived: Callable[[str], bool] = lambda _: False,
) -> Solved:
    """`written` are the entities with their expressions."""
    choices = choices or Choices()
    pad = Sketchpad(frame, outline, choices.loops)
    curves = draw(entities, pad, followers=not constraints)
    driven = dict(zip(pad.entities, map(_by_parameters, written), strict=False))
    dof = sum(
        entity.freedom(pad) - sum((size,) in driven.get(name, ()) for size in entity.sizes if getattr(entity, size))
        for name, entity in zip(pad.entities, entities, strict=True)
    )
    if not constraints:
        return Solved(curves, pad.lineages, dof, Choices(loops=pad.roles, last_ids=choices.last_ids))
    from modello.kernel.sketch.solver.solution import solve  # NumPy is slow to import, and most sketches need none

    solution = solve(entities, constraints, pad, driven, choices, waived)
    moved = [
        entity.model_copy(update=solution.fields.get(name)) for name, entity in zip(pad.entities, entities, strict=True)
    ]
    try:
        curves = draw(moved, pad := Sketchpad(frame, outline, choices.loops))
    except ModelloError as error:
        raise error.reworded(f"With the constraints solved: {error.message}") from None
    return Solved(
        curves,
        pad.lineages,
        dof - solution.constrained,
        solution.choices.model_copy(update={"loops": pad.roles, "last_ids": choices.last_ids}),
        solution.fields,
        solution.reversed,
        solution.changed_sides,
        solution.overruled,
    )


def _by_parameters(entity: Json) -> dict[Path, str]:
    return {path: text for path, text in expressions(entity) if names_in(text)}
