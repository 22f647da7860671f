"""Gives each entity its unknowns, and names the points, lines and circles that constraints can hold it by."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from modello.kernel.errors import did_you_mean, listing
from modello.kernel.sketch import figures
from modello.kernel.sketch.curves import Arc, Curve, Segment
from modello.kernel.sketch.drawing import AXES, Drawn, Sheet
from modello.kernel.sketch.equations import Linear, Sum, norm, real, turn, zero
from modello.kernel.sketch.plane import UV, degrees_of, heading, uv

Values = Sequence[float]


@dataclass(eq=False)
class Handle:
    """What a name in a constraint stands for. It can be used in each way for which it has the fields."""

    point: Linear | None = None
    ends: tuple[Linear, ...] = ()
    way: Linear | None = None  # a line's, from start to end
    center: Linear | None = None
    radius: Linear | None = None
    mid: Linear | None = None
    tangents: tuple[Linear, ...] = ()  # a spline's, at its ends


@dataclass(frozen=True)
class Span:
    """A vector or size that may neither shrink to nothing nor turn inside out on the way to a solution."""

    vector: Linear
    entity: str


@dataclass
class Unknowns:
    sheet: Sheet
    values: list[float] = field(default_factory=lambda: [1.0])
    handles: dict[str, Handle] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    stated: set[int] = field(default_factory=set)  # sizes that were given as such, and change only if they must
    built_in: list[Sum] = field(default_factory=list)
    owned: dict[str, range] = field(default_factory=dict)
    readers: dict[str, Callable[[Values], dict[str, Any]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.handles["origin"] = Handle(point=Linear.constant(0))
        for axis in AXES.values():
            self.add_fixed(axis)

    def add(self, name: str, entity: Drawn) -> None:
        first = len(self.values)
        if adapter := _ADAPTERS.get(type(entity)):
            self.readers[name] = adapter(self, name, entity)
            self.owned[name] = range(first, len(self.values))
        elif not entity.follows:
            counts = Counter(curve.id for curve in self.sheet.entities[name])
            for curve in self.sheet.entities[name]:
                if counts[curve.id] == 1:
                    self.add_fixed(curve)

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
        if entity in self.sheet.entities:
            raise ValueError(f"{entity} follows the entities that it is made from; constrain those")
        raise ValueError(f"there is no entity {entity}.{did_you_mean(entity, self.handles)}".rstrip("."))

    def name(self, name: str, handle: Handle) -> None:
        self.handles[name] = handle
        points = dict(zip(("start", "end"), handle.ends, strict=False)) | {"mid": handle.mid, "center": handle.center}
        self.handles |= {f"{name}.{word}": Handle(point=point) for word, point in points.items() if point}

    def line(self, name: str, start: Linear, way: Linear) -> None:
        self.name(name, Handle(ends=(start, start + way), way=way, mid=start + way * 0.5))

    def place(self, point: Sequence[float]) -> Linear:
        self.values += self.sheet.uv(point)
        return Linear({len(self.values) - 2: 1, len(self.values) - 1: 1j})

    def vector(self, entity: str, vector: complex) -> Linear:
        self.spans.append(Span(self.place(uv(vector)), entity))
        return self.spans[-1].vector

    def size(self, entity: str, value: float, stated: bool = True) -> Linear:
        if stated:
            self.stated.add(len(self.values))
        self.spans.append(Span(Linear({len(self.values): 1}), entity))
        self.values.append(value)
        return self.spans[-1].vector


def _read(**fields: Linear) -> Callable[[Values], dict[str, Any]]:
    """Reads the solved fields back; those named for a size are numbers, and the others points."""
    sizes = ("width", "height", "radius", "diameter")
    return lambda values: {
        name: form.at(values).real if name in sizes else uv(form.at(values)) for name, form in fields.items()
    }


def _round_size(entity: Any, radius: Linear) -> dict[str, Linear]:
    return {"diameter": radius * 2} if entity.diameter else {"radius": radius}


def _line(unknowns: Unknowns, name: str, _: figures.Line) -> Any:
    (curve,) = unknowns.sheet.entities[name]
    start, way = unknowns.place(curve.start), unknowns.vector(name, complex(*curve.end) - complex(*curve.start))
    unknowns.line(name, start, way)
    return _read(start=start, end=start + way)


def _circle(unknowns: Unknowns, name: str, circle: figures.Circle) -> Any:
    center, radius = unknowns.place(circle.center), unknowns.size(name, circle.r)
    unknowns.name(name, Handle(center=center, radius=radius))
    return _read(center=center, **_round_size(circle, radius))


def _arc(unknowns: Unknowns, name: str, _: figures.ThreePointArc) -> Any:
    (arc,) = unknowns.sheet.entities[name]
    assert isinstance(arc, Arc)
    a, m, b = (complex(*arc.at(t)) for t in (0, 0.5, 1))
    start = unknowns.place(arc.start)
    first, second = unknowns.vector(name, m - a), unknowns.vector(name, b - m)
    spoke, radius = unknowns.vector(name, m - complex(*arc.center)), unknowns.size(name, arc.radius, stated=False)
    mid = start + first
    unknowns.built_in += [norm(vector) - real(radius) for vector in (spoke - first, spoke, spoke + second)]
    unknowns.built_in.append(norm(first) - norm(second))
    unknowns.name(name, Handle(ends=(start, mid + second), mid=mid, center=mid - spoke, radius=radius))
    return _read(start=start, mid=mid, end=mid + second)


def _rectangle(unknowns: Unknowns, name: str, shape: figures.Rectangle) -> Any:
    anchor = unknowns.place(shape.corner or shape.center or (0, 0))
    width, height = unknowns.size(name, shape.width), unknowns.size(name, shape.height)
    up = height * 1j
    low = anchor if shape.corner else anchor - (width + up) * 0.5
    rounding = shape.radius or (shape.diameter or 0) / 2
    radius = unknowns.size(name, rounding) if rounding else None
    unknowns.name(name, Handle(center=low + (width + up) * 0.5))
    unknowns.handles[f"{name}.corner"] = Handle(point=low)
    for side, corner, way in (
        ("bottom", "bottom_left", width), ("right", "bottom_right", up),
        ("top", "top_right", width * -1), ("left", "top_left", up * -1),
    ):  # fmt: skip
        unknowns.line(f"{name}.{side}", low, way)
        unknowns.handles[f"{name}.{corner}"] = Handle(point=low, radius=radius)
        low += way
    fields = {"corner" if shape.corner else "center": anchor} | (_round_size(shape, radius) if radius else {})
    return _read(width=width, height=height, **fields)


def _slot(unknowns: Unknowns, name: str, slot: figures.Slot) -> Any:
    along = complex(*unknowns.sheet.uv(slot.end)) - complex(*unknowns.sheet.uv(slot.start))
    start, way = unknowns.place(slot.start), unknowns.vector(name, along)
    radius, left = unknowns.size(name, slot.width / 2), unknowns.vector(name, along / abs(along) * 0.5j * slot.width)
    unknowns.built_in += [norm(left) - real(radius), turn(way * 1j, left) * slot.width]
    end, mid = start + way, start + way * 0.5
    unknowns.name(name, Handle(ends=(start, end), way=way, mid=mid, center=mid, radius=radius))
    unknowns.line(f"{name}.right", start - left, way)
    unknowns.line(f"{name}.left", end + left, way * -1)
    for cap, hub, out in (("start_cap", start, left), ("end_cap", end, left * -1)):
        unknowns.name(
            f"{name}.{cap}", Handle(ends=(hub + out, hub - out), mid=hub + out * 1j, center=hub, radius=radius)
        )
    return _read(start=start, end=end, width=radius * 2)


def _name_points(unknowns: Unknowns, name: str, points: Sequence[Linear]) -> None:
    unknowns.handles |= {f"{name}.point{i}": Handle(point=point) for i, point in enumerate(points, 1)}


def _name_sides(unknowns: Unknowns, name: str, corners: Sequence[Linear], ways: Sequence[Linear]) -> None:
    _name_points(unknowns, name, corners)
    for i, (corner, way) in enumerate(zip(corners, ways, strict=True), 1):
        unknowns.line(f"{name}.{i}of{len(corners)}", corner, way)


def _polygon(unknowns: Unknowns, name: str, polygon: figures.Polygon) -> Any:
    # Each side has unknowns of its own, as a line has, so that a short side resists shrinking.
    places = polygon.corners(unknowns.sheet)
    corners = [unknowns.place(place) for place in places]
    ways = [unknowns.vector(name, complex(*b) - complex(*a)) for a, b in itertools.pairwise([*places, places[0]])]
    for corner, way, following in zip(corners, ways, [*corners[1:], corners[0]], strict=True):
        unknowns.built_in += zero(corner + way - following)
    unknowns.handles[name] = Handle()
    _name_sides(unknowns, name, corners, ways)
    return lambda values: {"points": [uv(corner.at(values)) for corner in corners]}


def _regular_polygon(unknowns: Unknowns, name: str, shape: figures.RegularPolygon) -> Any:
    center, radius = unknowns.place(shape.center), unknowns.size(name, shape.reach)
    spoke = unknowns.vector(name, shape.reach * heading(shape.rotation))
    unknowns.built_in.append(norm(spoke) - real(radius))
    unknowns.name(name, Handle(center=center, radius=radius))
    corners = [center + spoke * heading(360 * i / shape.sides) for i in range(shape.sides + 1)]
    _name_sides(unknowns, name, corners[:-1], [b - a for a, b in itertools.pairwise(corners)])
    size = next(field for field in ("radius", "diameter", "across_flats") if getattr(shape, field))
    return lambda values: {
        "center": uv(center.at(values)),
        size: getattr(shape, size) * radius.at(values).real / shape.reach,
        "rotation": degrees_of(spoke.at(values)),
    }


def _ellipse(unknowns: Unknowns, name: str, ellipse: figures.Ellipse) -> Any:
    (curve,) = unknowns.sheet.entities[name]
    center = unknowns.place(ellipse.center)
    spokes = (complex(*end) - center.at(unknowns.values) for end in (curve.start, curve.end))
    unknowns.name(name, Handle(center=center, ends=tuple(center + Linear.constant(spoke) for spoke in spokes)))
    return _read(center=center)


def _spline(unknowns: Unknowns, name: str, spline: figures.FreeCurve) -> Any:
    given: list[UV] = [unknowns.sheet.uv(point) for point in spline.points or spline.control_points or ()]
    closed = given[0] == given[-1]
    points = [unknowns.place(point) for point in given[: len(given) - closed]]
    points += points[:1] * closed
    tangents = (points[1] - points[0], points[-1] - points[-2]) if spline.control_points else ()
    unknowns.name(name, Handle(ends=(points[0], points[-1]), tangents=tangents))
    _name_points(unknowns, name, points)
    return lambda values: {"points" if spline.points else "control_points": [uv(point.at(values)) for point in points]}


_ADAPTERS: dict[type, Callable[[Unknowns, str, Any], Any]] = {
    figures.Line: _line, figures.Circle: _circle, figures.ThreePointArc: _arc, figures.Rectangle: _rectangle,
    figures.Slot: _slot, figures.Polygon: _polygon, figures.RegularPolygon: _regular_polygon,
    figures.Ellipse: _ellipse, figures.FreeCurve: _spline,
}  # fmt: skip
