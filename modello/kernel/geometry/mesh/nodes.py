"""What is known of a face at each point of its mesh. Nodes are the columns of one array, with these rows."""

import numpy as np

from modello.kernel.base.mesh import Floats, Ints
from modello.kernel.geometry.mesh.arrays import TINY, blocks, dot, greatest, norm
from modello.kernel.geometry.mesh.outlines import Outlines
from modello.kernel.geometry.mesh.quality import Quality, gaps_of

XY = np.s_[:2]  # in the chart
METRIC = np.s_[2:5]  # xx, xy and yy: a side's squared length in it is eight times its sag
POINT = np.s_[5:8]  # on the surface
NORMAL = np.s_[8:11]  # zero at a pole and on a crease
GAP = 11  # to the edge's own point, which takes its place in the end
BANDS = np.s_[12:14]  # see `Creases`; only there if a face has one


class Nodes:
    def __init__(self, outlines: Outlines, quality: Quality) -> None:
        self._outlines, self._charts, self._creases = outlines, outlines.division.charts, outlines.division.creases
        offsets = outlines.points - outlines.points.take(outlines.starts[outlines.faces], axis=1)
        self.sizes = greatest(outlines.faces, norm(offsets), len(quality.tolerances)).clip(
            1e-9
        )  # of the faces, roughly
        # Along a direction in which a face is straight, it counts as sagging a little over its whole length.
        self._least_curvatures = quality.tolerances / self.sizes**2
        self._rows = BANDS.stop if self._creases.is_creased.any() else BANDS.start

    def on_outlines(self, chosen: Ints) -> Floats:
        outlines, nodes = self._outlines, np.zeros((self._rows, len(chosen)))
        faces, xy, points = (
            outlines.faces[chosen],
            outlines.xy.take(chosen, axis=1),
            outlines.points.take(chosen, axis=1),
        )
        is_flat = self._charts.is_flat[faces]
        flat, curved = np.flatnonzero(is_flat), np.flatnonzero(~is_flat)
        nodes[XY] = (xy - outlines.xy.take(outlines.starts[faces], axis=1)) / self.sizes[faces]
        nodes[METRIC], nodes[POINT] = [[1], [0], [1]], points
        nodes[NORMAL, flat] = self._charts.flat_normals(faces[flat])
        nodes[:, curved] = self.at(faces[curved], xy.take(curved, axis=1), points.take(curved, axis=1))
        nodes[GAP] = gaps_of(nodes[POINT] - points, nodes[NORMAL])
        return nodes

    def at(
        self, faces: Ints, xy: Floats, near: Floats, sides: Floats | None = None, sags: Floats | None = None
    ) -> Floats:
        """On curved faces. The points `near` stand in where a surface has no value.

        `sides` are those that the nodes divide, and `sags` how far each strayed.
        """
        nodes = np.zeros((self._rows, len(faces)))
        for block in blocks(len(faces), 2048):
            own, part = faces[block], nodes[:, block]
            part[XY] = xy[:, block]
            part[POINT], part[NORMAL], lengths, part[METRIC] = self._charts.jets(own, part[XY])
            if (creased := np.flatnonzero(self._creases.is_creased[own])).size:
                part[BANDS, creased] = self._creases.bands(own[creased], part[XY, creased])
                on_crease = (part[BANDS] % 2).any(axis=0)
                part[NORMAL, on_crease] = part[METRIC, on_crease] = 0
            part[METRIC] += lengths * self._least_curvatures[own]
            if sides is not None and sags is not None:
                part[METRIC] += _unforeseen(part[METRIC], lengths, sides[:, block], sags[block])
        nodes[POINT] = np.where(np.isfinite(nodes[POINT]), nodes[POINT], near)
        return nodes


def _unforeseen(metric: Floats, lengths: Floats, sides: Floats, sags: Floats) -> Floats:
    """What a metric lacks where sides sag far more than it foretold. Without that, flips would make them again."""
    (x, y), (xx, xy, yy) = sides, lengths
    squares = np.array([x * x, 2 * x * y, y * y])
    p, q = np.array([xx * x + xy * y, xy * x + yy * y]) / (dot(lengths, squares) + TINY)
    return np.array([p * p, p * q, q * q]) * (8 * sags * (dot(metric, squares) < sags))
