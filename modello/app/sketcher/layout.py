"""A sketch as the kernel's solver lays it out, with the points that constraints can name."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from modello.app.sketcher.sketch_input import SketchInput
from modello.app.view.shapes import Array
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.mesh import segments_of
from modello.kernel.base.space import Frame
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry
from modello.kernel.document.quantities import Quantity
from modello.kernel.document.validation import validate
from modello.kernel.features.sketch.sketch_create import CreateSketch
from modello.kernel.planar.curves import Arc, Curve, Segment
from modello.kernel.sketch.solving import solved
from modello.kernel.sketch.succession import revised, stored_choices

_FOLLOWERS = ("offset", "mirror", "text")  # constraints cannot hold these by their points


@dataclass(frozen=True, eq=False)
class SketchLayout:
    sketch: SketchInput = field(default_factory=SketchInput)
    curves: dict[str, Curve] = field(default_factory=dict)
    points: dict[str, complex] = field(default_factory=lambda: {"origin": 0j})
    segments: Array = field(default_factory=lambda: np.empty((0, 2, 2)))
    segment_curves: list[str] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)  # of the constraints, evaluated
    fields: Mapping[str, Json] = field(default_factory=dict)
    dof: int | None = None
    error: ModelloError | None = None

    @property
    def conflicts(self) -> list[int]:
        return self.error.details.get("constraints", []) if self.error else []

    def line(self, name: str) -> tuple[complex, complex] | None:
        if name in ("u_axis", "v_axis"):
            return 0j, 1 if name == "u_axis" else 1j
        curve = self.curves.get(name)
        return (complex(*curve.start), complex(*curve.end)) if isinstance(curve, Segment) else None

    def place(self, name: str) -> complex | None:
        """A point, or the centre of what has one."""
        curve = self.curves.get(name)
        if isinstance(curve, Arc):
            return complex(*curve.center)
        return self.points.get(name, self.points.get(f"{name}.center"))


def lay_out(
    sketch: SketchInput,
    frame: Frame,
    parameters: Mapping[str, Quantity],
    built: Sequence[Curve],
    entry: Entry | None = None,
) -> SketchLayout:
    """`built` is the sketch as the worker last made it, which alone knows the outlines of faces.

    `entry` is the stored sketch that this one is an edit of.
    """
    if not sketch.entities:
        return SketchLayout(sketch)
    given = {"plane": "XY", "entities": sketch.entities, "constraints": sketch.constraints}
    parsed = validate(CreateSketch, given, Scope(parameters))
    outline: Callable[[Any], list[Curve]] = lambda entity: [  # noqa: E731
        replace(curve, id=curve.id.partition(".")[2]) for curve in built if curve.entity == entity.id
    ]
    choices = stored_choices(revised(replace(entry, input=given), entry, parameters, frame).choices if entry else {})
    try:
        solution, error = solved(parsed.entities, parsed.constraints, frame, outline, sketch.entities, choices), None
    except ModelloError as failure:
        solution, error = solved(parsed.entities, (), frame, outline, choices=choices), failure
    by_entity = defaultdict(list)
    for curve in solution.curves:
        by_entity[curve.entity].append(curve)
    points = {"origin": 0j}
    for entity in parsed.entities:
        if entity.type not in _FOLLOWERS:
            points |= _points(entity.id or "", entity.type, by_entity[entity.id or ""])
    strips = [segments_of(curve.points()) for curve in solution.curves]
    return SketchLayout(
        sketch,
        {curve.id: curve for curve in solution.curves},
        points,
        np.concatenate([np.empty((0, 2, 2)), *strips]),
        [curve.id for curve, lines in zip(solution.curves, strips, strict=True) for _ in lines],
        [getattr(rule, "value", None) for rule in parsed.constraints],
        solution.fields,
        None if error else solution.dof,
        error,
    )


def _points(id: str, type: str, curves: Sequence[Curve]) -> dict[str, complex]:
    points: dict[str, complex] = {}
    if type == "rectangle":
        bounds = np.array([curve.bounds for curve in curves])
        (left, bottom), (right, top) = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)
        for row, v in (("bottom", bottom), ("top", top)):
            points |= {f"{id}.{row}_{side}": complex(u, v) for side, u in (("left", left), ("right", right))}
        points[f"{id}.center"] = complex(left + right, bottom + top) / 2
    for curve in curves:
        if not curve.closed and type != "rectangle":
            points |= {f"{curve.id}.start": complex(*curve.start), f"{curve.id}.end": complex(*curve.end)}
        if isinstance(curve, Segment) or type == "arc":
            points[f"{curve.id}.mid"] = complex(*curve.at(0.5))
        if (center := getattr(curve, "center", None)) and type not in ("rectangle", "polygon", "regular_polygon"):
            points[f"{curve.id}.center"] = complex(*center)
    return points
