"""A face's area, its share of a volume and the centres of both, in one pass.

Green's theorem turns the integral over the face into one along its outline. Both that and the inner integral are split
at every knot, so that a Gauss-Kronrod rule converges at once, and the rule's own estimate says when to split further.
"""

from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_CurveType as CurveType
from OCP.gp import gp_Pnt2d, gp_Vec2d
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS, TopoDS_Face

from modello.kernel.base.mesh import Floats
from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.shapes import Kind, explore
from modello.kernel.geometry.brep.surface_grids import SMOOTH, Grid, by_angle, grid_of, spans

# Kronrod's 7 points on [0, 1]. The second row of weights is that of Gauss's 3 among them.
_HALF = np.array([0.9604912687080203, 0.7745966692414834, 0.4342437493468026])
_NODES = np.array([*-_HALF, 0, *_HALF[::-1]]) / 2 + 0.5
_SIDE = np.array([[0.1046562260264673, 0.2684880898683334, 0.4013974147759622], [0, 5 / 9, 0]])
_WEIGHTS = np.hstack([_SIDE, [[0.4509165386584741], [8 / 9]], _SIDE[:, ::-1]]) / 2
_AGREEMENT = 1e-5  # between the two rules, the finer of which is then some ten thousand times closer
_BATCH = 4_000  # points at a time, few enough to stay in the processor's cache
_SENSE = {TopAbs_Orientation.TopAbs_FORWARD: 1.0, TopAbs_Orientation.TopAbs_REVERSED: -1.0}


class Moments(NamedTuple):
    """Integrals over a face, with q a point less `origin` and n the outward normal."""

    origin: Vec
    area: float
    first: Vec  # of q
    flux: Vec  # of n
    mixed: tuple[Vec, Vec, Vec]  # of each coordinate of q times n
    second: Vec  # of q (q · n)

    @property
    def center(self) -> Vec:
        return self.origin + self.first * (1 / self.area) if self.area else self.origin

    def cone(self, apex: Vec) -> tuple[float, Vec]:
        """The signed volume between the face and a point, and its centre."""
        shift, (x, y, z) = self.origin - apex, self.mixed
        thrice = x.x + y.y + z.z + shift.dot(self.flux)
        moment = self.second + Vec(x.dot(shift), y.dot(shift), z.dot(shift)) + shift * thrice
        return thrice / 3, apex + moment * (0.75 / thrice) if thrice else apex


class _Trace(NamedTuple):
    curve: BRepAdaptor_Curve2d
    breaks: Floats
    sense: float


def moments_of(face: TopoDS_Face) -> Moments | None:
    """None for a face with no outline to go by."""
    forward = TopoDS.Face(face.Oriented(TopAbs_Orientation.TopAbs_FORWARD))
    edges = [TopoDS.Edge(edge) for edge in explore(forward, Kind.TopAbs_EDGE) if edge.Orientation() in _SENSE]
    if not edges:
        return None
    grid = grid_of(surface := BRepAdaptor_Surface(forward))
    origin = np.array(surface.Value(*(float(ends[0] + ends[-1]) / 2 for ends in grid.breaks)).Coord())
    curves = [(BRepAdaptor_Curve2d(edge, forward), _SENSE[edge.Orientation()]) for edge in edges]
    traces = [_Trace(curve, _breaks(curve, grid), sense) for curve, sense in curves]
    inner = int(len(grid.breaks[1]) <= len(grid.breaks[0]))  # the parameter with the fewer spans
    along = across = 1
    bridges = _bridges(traces, grid)
    outline = np.concatenate([_outline(traces, along), bridges])
    while True:
        (fine, rough_across), (rough_along, _) = _integrals(grid, origin, outline, inner, across)
        size = max(np.abs(fine[7:16]).max(), np.abs(fine[0]) ** 1.5, 1e-30) / max(abs(fine[0]), 1e-20)
        allowed = _AGREEMENT * abs(fine[0]) * size ** np.array([0, 1, 1, 1, 0, 0, 0, *[1] * 9]) + 1e-14
        more_along = (np.abs(fine - rough_along)[:16] > allowed).any()
        more_across = (np.abs(fine - rough_across)[:16] > 30 * allowed).any()  # wholly smooth, unlike the outline
        if not (more_along or more_across) or along * across >= 64:
            break
        across *= 2 if more_across else 1
        if more_along:
            outline = np.concatenate([_outline(traces, along := 2 * along), bridges])
    values = fine * np.sign(fine[0])
    values[4:] *= _SENSE.get(face.Orientation(), 1.0)
    first, flux, x, y, z, second = (Vec(*row) for row in values[1:].reshape(6, 3).tolist())
    return Moments(Vec(*origin.tolist()), float(values[0]), first, flux, (x, y, z), second)


def _breaks(curve: BRepAdaptor_Curve2d, grid: Grid) -> Floats:
    """Its own knots, and about where it crosses the surface's."""
    kind, first, last = curve.GetType(), curve.FirstParameter(), curve.LastParameter()
    if kind == CurveType.GeomAbs_Line:
        own = np.array([first, last])
    elif kind in (CurveType.GeomAbs_Circle, CurveType.GeomAbs_Ellipse):
        own = by_angle(first, last)
    else:
        own = spans(curve.NbIntervals(SMOOTH), curve.Intervals)
    if len(grid.breaks[0]) == len(grid.breaks[1]) == 2:
        return own
    probes = own if kind == CurveType.GeomAbs_Line else _split(own, 1 + 16 // len(own))
    places = np.array([curve.Value(t).Coord() for t in probes.tolist()]).T
    found = [own]
    for place, knots in zip(places, grid.breaks, strict=True):
        if len(knots) > 2 and np.ptp(place) > 1e-6 * (knots[-1] - knots[0]):
            heights = place[:, None] - knots[1:-1]
            step, knot = np.nonzero((heights[:-1] < 0) != (heights[1:] < 0))
            before, after = heights[step, knot], heights[step + 1, knot]
            found.append(probes[step] + (probes[step + 1] - probes[step]) * before / (before - after))
    breaks = np.sort(np.concatenate(found))
    return breaks[np.concatenate([[True], np.diff(breaks) > 1e-11 * (last - first)])]


def _split(breaks: Floats, pieces: int) -> Floats:
    if pieces == 1:
        return breaks
    return np.interp(np.arange((len(breaks) - 1) * pieces + 1) / pieces, np.arange(len(breaks)), breaks)


def _outline(traces: list[_Trace], pieces: int) -> Floats:
    """For each node of each span: u, v, and how much each changes over the span at that node's rate."""
    point, rate, rows, lengths = gp_Pnt2d(), gp_Vec2d(), [], []
    where, how_fast = point.Coord, rate.Coord
    for curve, breaks, sense in traces:
        ends, evaluate = _split(breaks, pieces), curve.D1
        widths = ends[1:] - ends[:-1]
        for t in (ends[:-1, None] + widths[:, None] * _NODES).ravel().tolist():
            evaluate(t, point, rate)
            rows.append(where() + how_fast())
        lengths.append(widths * sense)
    table = np.array(rows).reshape(-1, len(_NODES), 4)
    table[:, :, 2:] *= np.concatenate(lengths)[:, None, None]
    return table


def _bridges(traces: list[_Trace], grid: Grid) -> Floats:
    """Straight spans over the gaps between edges, each of which would otherwise count for a strip across the face."""
    ends = np.array(
        [[curve.Value(t).Coord() for t in breaks[[0, -1]].tolist()[:: int(sense)]] for curve, breaks, sense in traces]
    )
    starts, stops = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)].transpose(1, 0, 2)
    extent = np.array([max(breaks[-1] - breaks[0], 1e-12) for breaks in grid.breaks])
    exact = set(map(tuple, starts.round(11).tolist()))
    rows = []
    for stop in stops:
        if tuple(stop.round(11).tolist()) not in exact:
            gaps = np.abs((starts - stop) / extent).max(axis=1)
            if gaps.min() < 0.01:
                step = starts[gaps.argmin()] - stop
                rows.append(np.hstack([stop + _NODES[:, None] * step, np.tile(step, (len(_NODES), 1))]))
    return np.array(rows).reshape(-1, len(_NODES), 4)


def _integrals(grid: Grid, origin: Floats, outline: Floats, inner: int, pieces: int) -> Floats:
    """The 19 integrals, by each rule along the outline and each rule across the face."""
    outer = 1 - inner
    steps = (_WEIGHTS[:, None, :] * outline[:, :, 2 + outer]).reshape(2, -1)
    stops, fixed = outline[:, :, inner].ravel(), outline[:, :, outer].reshape(-1, 1)
    cells = _split(grid.breaks[inner], pieces)
    counting = np.flatnonzero((steps[0] != 0) & (stops != cells[0]))
    total = np.zeros((2, 2, 19))
    batch = max(1, _BATCH // (len(cells) * len(_NODES)))
    for rows in (counting[start : start + batch] for start in range(0, len(counting), batch)):
        ends = np.minimum(cells, stops[rows, None])
        ends[:, 0], ends[:, -1] = cells[0], stops[rows]
        widths = (ends[:, 1:] - ends[:, :-1])[:, :, None]
        free = (ends[:, :-1, None] + widths * _NODES).reshape(len(rows), -1)
        point, (a, b, c), (d, e, f) = grid.evaluate(*((fixed[rows], free) if inner else (free, fixed[rows])))
        terms = np.empty((19, *free.shape))
        q, normal = terms[1:4], terms[4:7]
        normal[0], normal[1], normal[2] = b * f - c * e, c * d - a * f, a * e - b * d
        q[:] = point - origin[:, None, None]
        terms[7:16] = (q[:, None] * normal).reshape(9, *free.shape)
        terms[16:] = q * (terms[7] + terms[11] + terms[15])
        terms[0] = np.sqrt((normal * normal).sum(axis=0))
        q *= terms[0]
        weights = steps[:, None, rows, None, None] * (widths * _WEIGHTS[:, None, None, :])
        total += (weights.reshape(4, -1) @ terms.reshape(19, -1).T).reshape(2, 2, 19)
    return total
