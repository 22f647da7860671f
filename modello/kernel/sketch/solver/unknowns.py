"""Gives each entity its unknowns, and names the points, lines and circles that constraints can hold it by."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from modello.kernel.base.errors import did_you_mean, listing
from modello.kernel.document.inputs import Path
from modello.kernel.planar.curves import Arc, Curve, Segment
from modello.kernel.planar.points import UV, degrees_of, heading, uv
from modello.kernel.sketch.entities import figures
from modello.kernel.sketch.entities.drawn import AXES, Drawn, Sketchpad
from modello.kernel.sketch.solver.equations import Linear, Sum, norm, real, turn, zero

Forms = dict[str, Linear | list[Linear]]  # an entity's fields in terms of the unknowns; a rotation as a vector
_SIZES = ("width", "height", "radius", "diameter", "across_flats")


@dataclass(eq=False)
class Handle:
    """What a name in a constraint stands for. It can be used in each way for which it has the fields."""

    point: Linear | None = None
    ends: tuple[Linear, ...] = ()
    direction: Linear | None = None  # a line's, from start to end
    center: Linear | None = None
    radius: Linear | None = None
    mid: Linear | None = None
    tangents: tuple[Linear, ...] = ()  # a spline's, at its ends


@dataclass(frozen=True)
class NonZero:
    """A vector or size that may neither shrink to nothing nor turn inside out on the way to a solution."""

    vector: Linear
    entity: str


@dataclass
class Unknowns:
    pad: Sketchpad
    values: list[float] = field(default_factory=lambda: [1.0])
    handles: dict[str, Handle] = field(default_factory=dict)
    spans: list[NonZero] = field(default_factory=list)
    stated: set[int] = field(default_factory=set)  # sizes that were given as such, and change only if they must
    built_in: list[Sum] = field(default_factory=list)
    owned: dict[str, range] = field(default_factory=dict)
    forms: dict[str, Forms] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.handles["origin"] = Handle(point=Linear.constant(0))
        for axis in AXES.values():
            self.add_fixed(axis)

    def add(self, name: str, entity: Drawn) -> None:
        first = len(self.values)
        if adapter := _ADAPTERS.get(type(entity)):
            self.forms[name] = adapter(self, name, entity)
            self.owned[name] = range(first, len(self.values))
        elif not entity.follows:
            counts = Counter(curve.id for curve in self.pad.entities[name])
            for curve in self.pad.entities[name]:
                if counts[curve.id] == 1:
                    self.add_fixed(curve)

    def fields(self, name: str, values: Sequence[float]) -> dict[str, Any]:
        """An entity's solved fields."""

        def read(field: str, form: Linear | list[Linear]) -> Any:
            if isinstance(form, list):
                return [uv(point.at(values)) for point in form]
            value = form.at(values)
            return value.real if field in _SIZES else degrees_of(value) if field == "rotation" else uv(value)

        return {field: read(field, form) for field, form in self.forms[name].items()}

    def as_drawn(self, name: str, entity: Drawn, path: Path) -> Sum | None:
        """The equation that keeps one of an entity's numbers as it is written, if constraints can change it."""
        form, given = self.forms.get(name, {}).get(str(path[0])), getattr(entity, str(path[0]))
        if isinstance(form, list):
            form, given = form[int(path[1]) % len(form)], given[path[1]]  # the last point may repeat the first
        if form is None:
            return None
        if path[0] == "mid":  # any point of the arc, and not the middle that the solver works with
            arc = self.handles[name]
            assert arc.center and arc.radius
            return norm(Linear.constant(complex(*self.pad.uv(given))) - arc.center) - real(arc.radius)
        if path[0] == "rotation":
            return turn(Linear.constant(spoke := form.at(self.values)), form) * abs(spoke)
        if path[0] not in _SIZES:
            frame, axis = self.pad.frame, int(path[-1])
            direction = complex(frame.u[axis], frame.v[axis]) if len(given) == 3 else (1, 1j)[axis]
            form *= direction.conjugate()
        return real(form) - form.at(self.values).real

    def add_fixed(self, curve: Curve) -> None:
        start, mid, end = (Linear.constant(complex(*curve.at(t))) for t in (0, 0.5, 1))
        if isinstance(curve, Segment):
            self.line(curve.id, start, end - start)
        elif isinstance(curve, Arc):
            center, radius = Linear.constant(complex(*curve.center)), Linear.constant(curve.radius)
            self.name(curve.id, Handle(ends=(start, end), mid=mid, center=center, radius=radius))
        else:
            self.name(curve.id, Handle(ends=(start, end)))

    def find(self, name: str) -> Handle:
        if name in self.handles:
            return self.handles[name]
        entity = name.partition(".")[0]
        if parts := [known for known in self.handles if known.partition(".")[0] == entity]:
            shortest = sorted(parts, key=lambda part: part.count("."))
            raise ValueError(f"there is no {name}.{did_you_mean(name, parts)} There are: {listing(shortest, 12)}")
        if entity in self.pad.entities:
            raise ValueError(f"{entity} follows the entities that it is made from; constrain those")
        raise ValueError(f"there is no entity {entity}.{did_you_mean(entity, self.handles)}".rstrip("."))

    def name(self, name: str, handle: Handle) -> None:
        self.handles[name] = handle
        points = dict(zip(("start", "end"), handle.ends, strict=False)) | {"mid": handle.mid, "center": handle.center}
        self.handles |= {f"{name}.{word}": Handle(point=point) for word, point in points.items() if point}

    def line(self, name: str, start: Linear, direction: Linear) -> None:
        self.name(name, Handle(ends=(start, start + direction), direction=direction, mid=start + direction * 0.5))

    def place(self, point: Sequence[float]) -> Linear:
        self.values += self.pad.uv(point)
        return Linear({len(self.values) - 2: 1, len(self.values) - 1: 1j})

    def vector(self, entity: str, vector: complex) -> Linear:
        self.spans.append(NonZero(self.place(uv(vector)), entity))
        return self.spans[-1].vector

    def size(self, entity: str, value: float, stated: bool = True) -> Linear:
        if stated:
            self.stated.add(len(self.values))
        self.spans.append(NonZero(Linear({len(self.values): 1}), entity))
        self.values.append(value)
        return self.spans[-1].vector


def _round_size(entity: Any, radius: Linear) -> dict[str, Linear]:
    return {"diameter": radius * 2} if entity.diameter else {"radius": radius}


def _line(unknowns: Unknowns, name: str, _: figures.LineEntity) -> Forms:
    (curve,) = unknowns.pad.entities[name]
    start, direction = unknowns.place(curve.start), unknowns.vector(name, complex(*curve.end) - complex(*curve.start))
    unknowns.line(name, start, direction)
    return {"start": start, "end": start + direction}


def _circle(unknowns: Unknowns, name: str, circle: figures.Circle) -> Forms:
    center, radius = unknowns.place(circle.center), unknowns.size(name, circle.r)
    unknowns.name(name, Handle(center=center, radius=radius))
    return {"center": center, **_round_size(circle, radius)}


def _arc(unknowns: Unknowns, name: str, _: figures.ThreePointArc) -> Forms:
    (arc,) = unknowns.pad.entities[name]
    assert isinstance(arc, Arc)
    a, m, b = (complex(*arc.at(t)) for t in (0, 0.5, 1))
    start = unknowns.place(arc.start)
    first, second = unknowns.vector(name, m - a), unknowns.vector(name, b - m)
    spoke, radius = unknowns.vector(name, m - complex(*arc.center)), unknowns.size(name, arc.radius, stated=False)
    mid = start + first
    unknowns.built_in += [norm(vector) - real(radius) for vector in (spoke - first, spoke, spoke + second)]
    unknowns.built_in.append(norm(first) - norm(second))
    unknowns.name(name, Handle(ends=(start, mid + second), mid=mid, center=mid - spoke, radius=radius))
    return {"start": start, "mid": mid, "end": mid + second}


def _rectangle(unknowns: Unknowns, name: str, shape: figures.Rectangle) -> Forms:
    anchor = unknowns.place(shape.corner or shape.center or (0, 0))
    width, height = unknowns.size(name, shape.width), unknowns.size(name, shape.height)
    up = height * 1j
    low = anchor if shape.corner else anchor - (width + up) * 0.5
    rounding = shape.radius or (shape.diameter or 0) / 2
    radius = unknowns.size(name, rounding) if rounding else None
    unknowns.name(name, Handle(center=low + (width + up) * 0.5))
    unknowns.handles[f"{name}.corner"] = Handle(point=low)
    for side, corner, direction in (
        ("bottom", "bottom_left", width), ("right", "bottom_right", up),
        ("top", "top_right", width * -1), ("left", "top_left", up * -1),
    ):  # fmt: skip
        unknowns.line(f"{name}.{side}", low, direction)
        unknowns.handles[f"{name}.{corner}"] = Handle(point=low, radius=radius)
        low += direction
    fields = {"corner" if shape.corner else "center": anchor} | (_round_size(shape, radius) if radius else {})
    return {"width": width, "height": height, **fields}


def _slot(unknowns: Unknowns, name: str, slot: figures.Slot) -> Forms:
    along = complex(*unknowns.pad.uv(slot.end)) - complex(*unknowns.pad.uv(slot.start))
    start, direction = unknowns.place(slot.start), unknowns.vector(name, along)
    radius, left = unknowns.size(name, slot.width / 2), unknowns.vector(name, along / abs(along) * 0.5j * slot.width)
    unknowns.built_in += [norm(left) - real(radius), turn(direction * 1j, left) * slot.width]
    end, mid = start + direction, start + direction * 0.5
    unknowns.name(name, Handle(ends=(start, end), direction=direction, mid=mid, center=mid, radius=radius))
    unknowns.line(f"{name}.right", start - left, direction)
    unknowns.line(f"{name}.left", end + left, direction * -1)
    for cap, hub, out in (("start_cap", start, left), ("end_cap", end, left * -1)):
        unknowns.name(
            f"{name}.{cap}", Handle(ends=(hub + out, hub - out), mid=hub + out * 1j, center=hub, radius=radius)
        )
    return {"start": start, "end": end, "width": radius * 2}


def _name_points(unknowns: Unknowns, name: str, points: Sequence[Linear]) -> None:
    unknowns.handles |= {f"{name}.point{i}": Handle(point=point) for i, point in enumerate(points, 1)}


def _name_sides(unknowns: Unknowns, name: str, corners: Sequence[Linear], directions: Sequence[Linear]) -> None:
    _name_points(unknowns, name, corners)
    for i, (corner, direction) in enumerate(zip(corners, directions, strict=True), 1):
        unknowns.line(f"{name}.{i}of{len(corners)}", corner, direction)


def _polygon(unknowns: Unknowns, name: str, polygon: figures.Polygon) -> Forms:
    # Each side has unknowns of its own, as a line has, so that a short side resists shrinking.
    places = polygon.corners(unknowns.pad)
    corners = [unknowns.place(place) for place in places]
    directions = [unknowns.vector(name, complex(*b) - complex(*a)) for a, b in itertools.pairwise([*places, places[0]])]
    for corner, direction, following in zip(corners, directions, [*corners[1:], corners[0]], strict=True):
        unknowns.built_in += zero(corner + direction - following)
    unknowns.handles[name] = Handle()
    _name_sides(unknowns, name, corners, directions)
    return {"points": corners}


def _regular_polygon(unknowns: Unknowns, name: str, shape: figures.RegularPolygon) -> Forms:
    center, radius = unknowns.place(shape.center), unknowns.size(name, shape.reach)
    spoke = unknowns.vector(name, shape.reach * heading(shape.rotation))
    unknowns.built_in.append(norm(spoke) - real(radius))
    unknowns.name(name, Handle(center=center, radius=radius))
    corners = [center + spoke * heading(360 * i / shape.sides) for i in range(shape.sides + 1)]
    _name_sides(unknowns, name, corners[:-1], [b - a for a, b in itertools.pairwise(corners)])
    size = next(field for field in ("radius", "diameter", "across_flats") if getattr(shape, field))
    return {"center": center, size: radius * (getattr(shape, size) / shape.reach), "rotation": spoke}


def _ellipse(unknowns: Unknowns, name: str, ellipse: figures.Ellipse) -> Forms:
    (curve,) = unknowns.pad.entities[name]
    center = unknowns.place(ellipse.center)
    spokes = (complex(*end) - center.at(unknowns.values) for end in (curve.start, curve.end))
    unknowns.name(name, Handle(center=center, ends=tuple(center + Linear.constant(spoke) for spoke in spokes)))
    return {"center": center}


def _spline(unknowns: Unknowns, name: str, spline: figures.FreeCurve) -> Forms:
    given: list[UV] = [unknowns.pad.uv(point) for point in spline.points or spline.control_points or ()]
    closed = given[0] == given[-1]
    points = [unknowns.place(point) for point in given[: len(given) - closed]]
    points += points[:1] * closed
    tangents = (points[1] - points[0], points[-1] - points[-2]) if spline.control_points else ()
    unknowns.name(name, Handle(ends=(points[0], points[-1]), tangents=tangents))
    _name_points(unknowns, name, points)
    return {"points" if spline.points else "control_points": points}


_ADAPTERS: dict[type, Callable[[Unknowns, str, Any], Forms]] = {
    figures.LineEntity: _line, figures.Circle: _circle, figures.ThreePointArc: _arc, figures.Rectangle: _rectangle,
    figures.Slot: _slot, figures.Polygon: _polygon, figures.RegularPolygon: _regular_polygon,
    figures.Ellipse: _ellipse, figures.FreeCurve: _spline,
}  # fmt: skip
