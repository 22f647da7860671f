"""The flat outlines that a DXF or SVG file shows, and the check that the file really shows them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from modello.kernel import exchange
from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Frame
from modello.kernel.exchange.solids.sewing import free_edges
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.topology import connected
from modello.kernel.geometry.create.profile_edges import projected
from modello.kernel.planar import joining
from modello.kernel.planar.areas import areas_of
from modello.kernel.planar.curves import Curve, Segment, Sketch, Spline
from modello.kernel.planar.points import UV, Bounds, bounds_of

Runs = list[list[Curve]]  # in each, a curve starts where the one before it ends


class Drawing(NamedTuple):
    data: bytes
    bounds: Bounds
    loops: int
    open_curves: int


def sketch_runs(sketch: Sketch) -> Runs:
    """The outline that an extrusion would have or, if there is none, the curves as they are drawn."""
    try:
        outline = [list(loop.curves) for area in areas_of(sketch) for loop in (area.outline, *area.holes)]
    except ModelloError:
        outline = []
    return outline or _runs(joining.drawn(sketch.curves))


def face_runs(faces: Sequence[Face], frame: Frame) -> Runs:
    """The outline of flat faces, without the lines between them."""
    runs = []
    for region in connected(faces, lambda face: map(hash, face.edges)):  # apart, since two bodies may touch
        edges = enumerate(free_edges(region))
        runs += _runs([curve for number, edge in edges for curve in projected(edge, frame, f"edge{number}")])
    return runs


def _runs(curves: Sequence[Curve]) -> Runs:
    closed, rest = joining.closed_runs(curves)
    return closed + [[curve] for curve in rest]


def write(kind: str, runs: Runs, tolerance: float) -> Drawing:
    writer = exchange.dxf.dxf_out if kind == "DXF" else exchange.svg.svg_out
    drawn = [_traced(curve) for run in runs for curve in run]
    bounds = bounds_of(point for line in drawn for point in line)
    data = writer.write(runs, bounds, tolerance)
    (length, box), (read_length, read_box) = _measures(drawn), _measures(writer.traces(data))
    size = float(np.hypot(*(box[2:] - box[:2])))
    if (
        abs(length - read_length) > 5e-3 * length + 10 * tolerance
        or np.abs(box - read_box).max() > 2e-3 * size + tolerance
    ):
        raise failure(f"Nothing was written, because the {kind} file read back with other outlines than it was given.")
    loops = sum(map(joining.is_closed, runs))
    return Drawing(data, bounds, loops, len(runs) - loops)


def _traced(curve: Curve) -> list[UV]:
    if isinstance(curve, Spline):  # span by span, since a section's has thousands, of very different lengths
        shares, powers = np.linspace(0, 1, 8 * curve.degree + 1)[:, None], np.arange(curve.degree + 1)
        basis = shares**powers * (1 - shares) ** powers[::-1] * [math.comb(curve.degree, n) for n in powers]
        weighted = basis @ np.array([poles for _, _, poles in curve.beziers])
        return (weighted[..., 0] / weighted[..., 1]).reshape(-1, 1).view(float).tolist()
    steps = 1 if isinstance(curve, Segment) else 4 * curve.samples()
    return [curve.at(step / steps) for step in range(steps + 1)]


def _measures(lines: Iterable[Sequence[UV]]) -> tuple[float, np.ndarray]:
    arrays = [np.array(line) for line in lines]
    points = np.concatenate(arrays)
    length = sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in arrays)
    return float(length), np.concatenate([points.min(axis=0), points.max(axis=0)])
