"""Every kind of sketch entity, and the way from entities and constraints to curves. None of it needs OpenCascade."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from modello.kernel.errors import ModelloError
from modello.kernel.limits import MAX_SKETCH_ENTITIES
from modello.kernel.sketch import derived, figures
from modello.kernel.sketch.constraints import Rule
from modello.kernel.sketch.curves import Curve
from modello.kernel.sketch.drawing import Drawn, Sheet, at_most, draw
from modello.kernel.sketch.ids import with_ids
from modello.kernel.sketch.pen import PenPath
from modello.kernel.sketch.text import Text
from modello.kernel.space import Frame

__all__ = ["Entity", "EntityList", "Solved", "curves_of", "solved", "with_ids"]

Entity = Annotated[
    figures.Rectangle | figures.Circle | figures.Ellipse | figures.Polygon | figures.Slot | figures.Line
    | figures.ThreePointArc | figures.FreeCurve | figures.RegularPolygon | PenPath | Text
    | derived.Offset | derived.Mirror | derived.Outline,
    Field(discriminator="type"),
]  # fmt: skip
EntityList = Annotated[list[Entity], Field(min_length=1), at_most(MAX_SKETCH_ENTITIES, "entities")]


@dataclass(frozen=True)
class Solved:
    curves: tuple[Curve, ...]
    dof: int  # the degrees of freedom that remain
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)  # by entity, where constraints reach it
    reversed: dict[int, bool] = field(default_factory=dict)  # how each angle was read, by its index


def solved(
    entities: Sequence[Drawn],
    constraints: Sequence[Rule],
    frame: Frame,
    outline: Callable[[derived.Outline], Sequence[Curve]] | None = None,
) -> Solved:
    sheet = Sheet(frame, outline)
    if not constraints:
        return Solved(draw(entities, sheet), sum(entity.freedom(sheet) for entity in entities))
    from modello.kernel.sketch.solver import solve  # NumPy is slow to import, and most sketches need none

    draw(entities, sheet, followers=False)
    solution = solve(entities, constraints, sheet)
    moved = [
        entity.model_copy(update=solution.fields.get(name))
        for name, entity in zip(sheet.entities, entities, strict=True)
    ]
    try:
        curves = draw(moved, Sheet(frame, outline))
    except ModelloError as error:
        raise ModelloError(error.code, f"With the constraints solved: {error.message}", **error.details) from None
    dof = sum(entity.freedom(sheet) for entity in entities) - solution.constrained
    return Solved(curves, dof, solution.fields, solution.reversed)


def curves_of(entities: Sequence[Drawn], frame: Frame) -> tuple[Curve, ...]:
    return solved(entities, (), frame).curves
