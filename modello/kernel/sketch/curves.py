"""What every sketch comes down to: plain curves in a plane's (u, v), each with a lasting id."""

from dataclasses import dataclass, field

from modello.kernel.space import Frame

UV = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    """`id` names the wall that the curve becomes, as in `boss.side(outline.right)`."""

    id: str
    construction: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Segment(Curve):
    start: UV
    end: UV


@dataclass(frozen=True)
class Arc(Curve):
    """From `start_angle` through the signed `sweep`, in degrees; a sweep of 360 is a circle."""

    center: UV
    radius: float
    start_angle: float = 0.0
    sweep: float = 360.0


@dataclass(frozen=True)
class EllipseArc(Curve):
    """`radii` lie along u and v before `rotation`. The angles are the ellipse's parameter, in degrees."""

    center: UV
    radii: UV
    rotation: float = 0.0
    start_angle: float = 0.0
    sweep: float = 360.0


@dataclass(frozen=True)
class Spline(Curve):
    """A B-spline with its full, clamped knot vector."""

    poles: tuple[UV, ...]
    degree: int
    knots: tuple[float, ...]
    weights: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Sketch:
    id: str
    frame: Frame
    curves: tuple[Curve, ...]
    face: str | None = None  # the face that it lies on, which settles the body for features made from it
