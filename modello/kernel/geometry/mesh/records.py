"""Finds the curves and surfaces in OpenCascade's binary BREP format, version 3, as BinTools writes it.

Asking the objects for each pole and knot would take longer than meshing. One call writes them all for NumPy to read.
"""

import io
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from OCP.BinTools import BinTools, BinTools_Curve2dSet, BinTools_CurveSet, BinTools_FormatVersion, BinTools_SurfaceSet
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.mesh import Floats, Ints

LINE, CIRCLE, ELLIPSE, PARABOLA, HYPERBOLA, BEZIER, SPLINE, TRIMMED, OFFSET = range(1, 10)
PLANE, CYLINDER, CONE, SPHERE, TORUS, EXTRUSION, REVOLUTION, BEZIER_PATCH, PATCH, TRIMMED_PATCH, OFFSET_PATCH = range(
    1, 12
)
# How many numbers the records of fixed size hold.
_CURVE_SIZES = {2: (0, 4, 7, 8, 7, 8), 3: (0, 6, 13, 14, 13, 14)}
_SURFACE_SIZES = 0, 12, 13, 14, 13, 14
_BEZIER, _SPLINE = struct.Struct("<?H"), struct.Struct("<??Hii")
_BEZIER_PATCH, _PATCH = struct.Struct("<??HH"), struct.Struct("<????HHiiii")
KNOT_BYTES = 12  # its value and its multiplicity

# The data is preceded by two knot vectors for what has none: one span from 0 to 1, and a turn in four spans.
_OWN_KNOTS = b"".join(struct.pack("<di", knot, 1) for knot in (0, 1, *(n * math.pi / 2 for n in range(5))))
Knotting = tuple[int, int, int, int, int]  # degree, is periodic, poles, distinct knots, where those are
STRAIGHT: Knotting = 1, 0, 2, 2, 0
ROUND: Knotting = 1, 1, 4, 5, 2 * KNOT_BYTES


class Record(NamedTuple):
    """A trimmed curve or surface is its basis. An offset or a swept one has the knots of its basis."""

    kind: int
    at: int  # where its numbers begin
    end: int
    is_rational: bool = False
    u: Knotting = STRAIGHT
    v: Knotting = STRAIGHT
    profile: "Record | None" = None  # the curve that is extruded or revolved
    start: int = 0  # where the whole record begins, if it is not just before its numbers


T = TypeVar("T")


class Dump:
    """A shape's bytes, which are read section by section."""

    def __init__(self, shape: TopoDS_Shape) -> None:
        stream = io.BytesIO()
        BinTools.Write_s(shape, stream, False, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3)
        self.data = data = _OWN_KNOTS + stream.getvalue()
        self.at = len(_OWN_KNOTS)
        # A number may begin at any byte.
        self._reals: Floats = np.ndarray((len(data) - 7,), "<f8", data, strides=(1,))
        self._integers: Ints = np.ndarray((len(data) - 3,), "<i4", data, strides=(1,))

    def reals(self, at: Ints, count: int) -> Floats:
        """The `count` numbers from each place on, as rows."""
        return self._reals[at + 8 * np.arange(count)[:, None]]

    def integers(self, at: Ints) -> Ints:
        return self._integers[at].astype(np.intp)

    def section(self, title: bytes) -> int:
        """Moves to the section's first record, and returns how many it has."""
        start = self.data.index(title + b" ", self.at) + len(title)
        self.at = self.data.index(b"\n", start) + 1
        return int(self.data[start : self.at])

    def curves(self, dimension: int) -> list[Record]:
        title = b"Curve2ds" if dimension == 2 else b"Curves"
        return self._records(title, lambda at: _curve(self.data, at, dimension))

    def surfaces(self) -> list[Record]:
        return self._records(b"Surfaces", lambda at: _surface(self.data, at))

    def _records(self, title: bytes, read: Callable[[int], Record]) -> list[Record]:
        records = []
        for _ in range(self.section(title)):
            records.append(record := read(self.at))
            self.at = record.end
        return records

    def bytes_of(self, record: Record) -> bytes:
        return self.data[record.start or record.at - 1 : record.end]

    def geometry(self, record: Record, dimension: int | None) -> Any:
        """OpenCascade's own curve, or with no dimension its surface."""
        table: Any = {2: BinTools_Curve2dSet, 3: BinTools_CurveSet, None: BinTools_SurfaceSet}[dimension]()
        title = {2: "Curve2d", 3: "Curve", None: "Surface"}[dimension]
        table.Read(io.BytesIO(f"{title}s 1\n".encode() + self.bytes_of(record)))
        return getattr(table, title)(1)


def places(records: Sequence[Record]) -> Ints:
    return np.array([record.at for record in records], np.intp)


def _curve(data: bytes, start: int, dimension: int) -> Record:
    kind, at = data[start], start + 1
    if kind < BEZIER:
        end = at + 8 * _CURVE_SIZES[dimension][kind]
        return Record(kind, at, end, False, ROUND if kind in (CIRCLE, ELLIPSE) else STRAIGHT)
    if kind == SPLINE:
        rational, periodic, degree, poles, knots = _SPLINE.unpack_from(data, at)
        at += _SPLINE.size
        end = at + 8 * poles * (dimension + rational)
        return Record(kind, at, end + KNOT_BYTES * knots, rational, (degree, periodic, poles, knots, end), start=start)
    if kind == BEZIER:
        rational, degree = _BEZIER.unpack_from(data, at)
        at += _BEZIER.size
        return Record(SPLINE, at, at + 8 * (degree + 1) * (dimension + rational), rational, _one(degree), start=start)
    if kind == TRIMMED:
        return _curve(data, at + 16, dimension)
    return _curve(data, at + (8 if dimension == 2 else 32), dimension)._replace(kind=OFFSET, start=start)


def _surface(data: bytes, start: int) -> Record:
    kind, at = data[start], start + 1
    if kind <= TORUS:
        u, v = STRAIGHT if kind == PLANE else ROUND, ROUND if kind >= SPHERE else STRAIGHT
        return Record(kind, at, at + 8 * _SURFACE_SIZES[kind], False, u, v)
    if kind in (EXTRUSION, REVOLUTION):
        profile = _curve(data, at + (24 if kind == EXTRUSION else 48), 3)
        u, v = (profile.u, STRAIGHT) if kind == EXTRUSION else (ROUND, profile.u)
        return Record(kind, at, profile.end, False, u, v, profile)
    if kind == PATCH:
        *flags, u_degree, v_degree, rows, columns, u_knots, v_knots = _PATCH.unpack_from(data, at)
        at, rational = at + _PATCH.size, flags[0] or flags[1]
        end = at + 8 * rows * columns * (3 + rational)
        u, v = (
            (u_degree, flags[2], rows, u_knots, end),
            (v_degree, flags[3], columns, v_knots, end + KNOT_BYTES * u_knots),
        )
        return Record(kind, at, end + KNOT_BYTES * (u_knots + v_knots), rational, u, v, start=start)
    if kind == BEZIER_PATCH:
        *flags, u_degree, v_degree = _BEZIER_PATCH.unpack_from(data, at)
        at, rational = at + _BEZIER_PATCH.size, any(flags)
        end = at + 8 * (u_degree + 1) * (v_degree + 1) * (3 + rational)
        return Record(PATCH, at, end, rational, _one(u_degree), _one(v_degree), start=start)
    if kind == TRIMMED_PATCH:
        return _surface(data, at + 32)
    return _surface(data, at + 8)._replace(kind=OFFSET_PATCH, start=start)


def _one(degree: int) -> Knotting:
    """A Bézier curve is a B-spline of one span."""
    return degree, 0, degree + 1, 2, 0
