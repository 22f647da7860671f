"""The entities that are given by their own points and sizes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from modello.kernel.base.limits import MAX_SKETCH_ENTITIES, MIN_SIZE
from modello.kernel.base.tolerances import NO_TURN, ROUND_OFF, TOUCH
from modello.kernel.document.fields import Angle, Count, Length, PlanePoint, Round, Size
from modello.kernel.planar import bspline
from modello.kernel.planar.corners import rounded_run
from modello.kernel.planar.curves import Arc, Curve, EllipseArc, Segment, Spline, bent, sweep_through
from modello.kernel.planar.points import UV, degrees_of, heading, uv
from modello.kernel.planar.projection import direction, extent
from modello.kernel.sketch.entities.drawn import Drawn, Sketchpad


class Rectangle(Drawn):
    """Its curves are ID.right, .top, .left and .bottom, and when rounded also ID.top_right and so on."""

    sizes = "width", "height", "radius", "diameter"
    type: Literal["rectangle"]
    width: Size
    height: Size
    center: PlanePoint | None = Field(None, description="Default: the plane's origin.")
    corner: PlanePoint | None = Field(None, description="Lowest u and v.")
    radius: Length | None = Field(None, ge=0, description="Rounds the corners.")
    diameter: Length | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        self.require_one("center", "corner", optional=True)
        self.require_one("radius", "diameter", optional=True)
        return self

    def freedom(self, pad: Sketchpad) -> int:
        return 4 + bool(self.radius or self.diameter)

    def middle(self, pad: Sketchpad) -> complex:
        if self.corner:
            return complex(*pad.uv(self.corner)) + complex(self.width, self.height) / 2
        return complex(*pad.uv(self.center or (0, 0)))

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        radius, most = self.radius or (self.diameter or 0) / 2, min(self.width, self.height) / 2
        if radius > most + TOUCH:
            raise ValueError(f"radius {radius:g} does not fit a side of {2 * most:g}; the most is {most:g}")
        radius = most if radius > most - MIN_SIZE / 2 else radius * (radius >= MIN_SIZE)
        u, v = (half * (half >= MIN_SIZE / 2) for half in (self.width / 2 - radius, self.height / 2 - radius))
        middle = self.middle(pad)
        hubs = [middle + complex(*corner) for corner in ((u, -v), (u, v), (-u, v), (-u, -v), (u, -v))]
        names = (".right", ".top_right"), (".top", ".top_left"), (".left", ".bottom_left"), (".bottom", ".bottom_right")
        curves: list[Curve] = []
        for i, (side, corner) in enumerate(names):
            out = heading(90 * i) * radius
            if hubs[i] != hubs[i + 1]:
                curves.append(Segment(side, uv(hubs[i] + out), uv(hubs[i + 1] + out)))
            if radius:
                curves.append(Arc(corner, uv(hubs[i + 1]), radius, 90 * i, 90))
        return curves


class Circle(Drawn, Round):
    dof, sizes = 3, ("radius", "diameter")
    type: Literal["circle"]
    center: PlanePoint = (0.0, 0.0)

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        return [Arc("", pad.uv(self.center), self.r)]


class Ellipse(Drawn):
    """With angles it is an arc, anticlockwise; its point at angle a is (radii[0] cos a, radii[1] sin a)."""

    dof = 2
    type: Literal["ellipse"]
    center: PlanePoint = (0.0, 0.0)
    radii: tuple[Size, Size] = Field(description="Along u and v.")
    start_angle: Angle = 0.0
    end_angle: Angle = 360.0
    rotation: Angle = 0.0

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        turn = self.end_angle - self.start_angle
        if not NO_TURN / 10 < abs(turn) <= 360 + ROUND_OFF:
            raise ValueError("start_angle and end_angle must differ, by at most 360")
        sweep = 360.0 if abs(turn) > 360 - ROUND_OFF else turn % 360
        if self.radii[0] == self.radii[1]:
            return [Arc("", pad.uv(self.center), self.radii[0], self.start_angle + self.rotation, sweep)]
        return [EllipseArc("", pad.uv(self.center), self.radii, self.rotation, self.start_angle, sweep)]


def sides(corners: Sequence[UV], rounding: float | None) -> list[Curve]:
    """The count is part of each id, so that adding a corner cannot pass a name on to another side."""
    pairs = itertools.pairwise([*corners, corners[0]])
    run: list[Curve] = [Segment(f".{i}of{len(corners)}", start, end) for i, (start, end) in enumerate(pairs, 1)]
    return rounded_run(run, [None] * len(run), rounding) if rounding else run


class Polygon(Drawn):
    """Closed. Of five sides, the one from the first point to the second is ID.1of5."""

    type: Literal["polygon"]
    points: list[PlanePoint] = Field(min_length=3, max_length=MAX_SKETCH_ENTITIES)
    round: Length | None = Field(None, ge=0, description="The radius of its corners.")

    def corners(self, pad: Sketchpad) -> list[UV]:
        corners = pad.distinct(self.points)
        if math.dist(corners[0], corners[-1]) < MIN_SIZE:
            corners.pop()
        if len(corners) < 3:
            raise ValueError("a polygon needs three different points")
        return corners

    def freedom(self, pad: Sketchpad) -> int:
        return 2 * len(self.corners(pad))

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        return sides(self.corners(pad), self.round)


class RegularPolygon(Drawn):
    """Its first corner lies along u from the centre, before `rotation`. Its sides are ID.1of6 and so on."""

    dof, sizes = 4, ("radius", "diameter", "across_flats")
    type: Literal["regular_polygon"]
    sides: Count = Field(ge=3, le=1000)
    center: PlanePoint = (0.0, 0.0)
    radius: Size | None = Field(None, description="To the corners. Or give diameter or across_flats.")
    diameter: Size | None = None
    across_flats: Size | None = Field(None, description="The diameter of the circle inside.")
    rotation: Angle = 0.0
    round: Length | None = Field(None, ge=0, description="The radius of its corners.")

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        self.require_one("radius", "diameter", "across_flats")
        return self

    @property
    def reach(self) -> float:
        return self.radius or (self.diameter or (self.across_flats or 0) / math.cos(math.pi / self.sides)) / 2

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        center = complex(*pad.uv(self.center))
        spokes = (self.reach * heading(self.rotation + 360 * i / self.sides) for i in range(self.sides))
        return sides(pad.distinct(uv(center + spoke) for spoke in spokes), self.round)


class Slot(Drawn):
    """Its curves are ID.left and .right, looking from start to end, and ID.start_cap and .end_cap."""

    dof, sizes = 5, ("width",)
    type: Literal["slot"]
    start: PlanePoint = Field(description="The centre of one round end.")
    end: PlanePoint
    width: Size

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        start, end = (complex(*point) for point in pad.distinct([self.start, self.end]))
        left = (end - start) / abs(end - start) * 0.5j * self.width
        return [
            Segment(".right", uv(start - left), uv(end - left)),
            Arc(".end_cap", uv(end), self.width / 2, degrees_of(-left), 180),
            Segment(".left", uv(end + left), uv(start + left)),
            Arc(".start_cap", uv(start), self.width / 2, degrees_of(left), 180),
        ]


class LineEntity(Drawn):
    dof = 4
    type: Literal["line"]
    start: PlanePoint
    end: PlanePoint

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        return [Segment("", *pad.distinct([self.start, self.end]))]


def arc_through(id: str, start: UV, mid: UV, end: UV) -> Arc:
    sweep = sweep_through(start, mid, end)
    if math.dist(start, end) < MIN_SIZE:
        raise ValueError("an arc's start and end must differ; use a circle")
    if abs(sweep) > 360 - NO_TURN or not isinstance(arc := bent(id, start, end, sweep), Arc):
        raise ValueError("an arc's three points must not lie on one line")
    return arc


class ThreePointArc(Drawn):
    dof = 5
    type: Literal["arc"]
    start: PlanePoint
    mid: PlanePoint = Field(description="Any point on the arc between its ends.")
    end: PlanePoint

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        return [arc_through("", *pad.distinct([self.start, self.mid, self.end]))]


class FreeCurve(Drawn):
    """A spline through points, smoothly closed if the last repeats the first; or by control points."""

    type: Literal["spline"]
    points: list[PlanePoint] | None = Field(None, min_length=2, max_length=2000)
    control_points: list[PlanePoint] | None = Field(None, min_length=2, max_length=2000)
    degree: Count | None = Field(None, ge=1, le=25, description="With control_points; default 3.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        self.require_one("points", "control_points")
        if self.points and self.degree not in (None, 3):
            raise ValueError("a spline through points is cubic; degree goes with control_points")
        if self.control_points and len(self.control_points) <= (self.degree or 1):
            raise ValueError(f"degree {self.degree} needs at least {(self.degree or 1) + 1} control points")
        return self

    def freedom(self, pad: Sketchpad) -> int:
        points = self.points or self.control_points or []
        return 2 * (len(points) - (pad.uv(points[0]) == pad.uv(points[-1])))

    def curves(self, pad: Sketchpad) -> Sequence[Curve]:
        if self.points:
            return smooth_pieces(Spline.of("", *bspline.through(pad.distinct(self.points))))
        poles = tuple(map(pad.uv, self.control_points or ()))
        degree = self.degree or min(3, len(poles) - 1)
        if not (pieces := smooth_pieces(Spline("", poles, degree, bspline.uniform_knots(len(poles), degree)))):
            raise ValueError("the control points are all in one place")
        return pieces


def smooth_pieces(spline: Spline) -> list[Curve]:
    """The spline cut at its corners, since a wall must be smooth. Straight pieces become lines."""
    inner = itertools.groupby(spline.knots[spline.degree + 1 : -spline.degree - 1])
    stops = [0.0, *(spline.share(knot) for knot, same in inner if len(list(same)) >= spline.degree), 1.0]
    parts = [spline.part(*stretch) for stretch in itertools.pairwise(stops)] if stops[2:] else [spline]
    pieces = [_straightened(part) for part in parts if extent(part) >= MIN_SIZE]
    if len(pieces) == 1:
        return pieces
    return [replace(piece, id=f"{spline.id}.{i}of{len(pieces)}") for i, piece in enumerate(pieces, 1)]


def _straightened(spline: Spline) -> Curve:
    if spline.closed:
        return spline
    chord = Segment(spline.id, spline.start, spline.end)
    seen = [(complex(*pole) - complex(*spline.start)) / direction(chord, 0) for pole in spline.poles]
    straight = all(abs(b.imag) < TOUCH / 10 and b.real > a.real - TOUCH for a, b in itertools.pairwise(seen))
    return chord if straight else spline
