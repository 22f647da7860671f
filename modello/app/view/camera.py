"""An orthographic camera. Screen positions are in the widget's own pixels, with y down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from modello.app.view.shapes import Array
from modello.kernel.base.mesh import box_corners
from modello.kernel.base.tolerances import EDGE_ON, ROUND_OFF, SQUARE

VIEWS = {
    "Isometric": (1, -1, 1), "Front": (0, -1, 0), "Back": (0, 1, 0), "Left": (-1, 0, 0), "Right": (1, 0, 0),
    "Top": (0, 0, 1), "Bottom": (0, 0, -1),
}  # fmt: skip
HOME = (0.75, -1, 0.72)  # a little off isometric, where a cube's edges would hide each other
_SCALES = 1e-4, 1e5  # the least and the most pixels per millimetre
_LEAST_SPAN = 1e-3  # mm: what is flatter is framed as if it were this thick


def axes_from(toward_eye: Sequence[float], right: Sequence[float] | None = None) -> Array:
    """The rows right, up and toward the eye. Z is up unless `right` is given."""
    back = np.array(toward_eye, float) / np.linalg.norm(toward_eye)
    across = np.array(right, float) if right else np.cross((0, 0, 1), back)
    across = across / np.linalg.norm(across) if np.linalg.norm(across) > ROUND_OFF else np.array([1.0, 0, 0])
    return np.array([across, np.cross(back, across), back])


@dataclass(frozen=True, eq=False)
class OrbitCamera:
    axes: Array = field(default_factory=lambda: axes_from(HOME))
    center: Array = field(default_factory=lambda: np.zeros(3))
    scale: float = 6.0  # pixels per millimetre
    size: tuple[int, int] = (800, 600)

    def project(self, points: Array | Sequence[float]) -> Array:
        """x, y and the height toward the eye, all in pixels."""
        seen = (np.asarray(points) - self.center) @ (self.axes.T * (self.scale, -self.scale, self.scale))
        seen += (self.size[0] / 2, self.size[1] / 2, 0)
        return seen

    def project_x(self, points: Array) -> Array:
        direction = self.axes[0] * self.scale
        return np.einsum("ij,j->i", points, direction) + (self.size[0] / 2 - self.center @ direction)

    def unproject(self, x: float, y: float, height: float = 0.0) -> Array:
        return self.center + np.array([x - self.size[0] / 2, self.size[1] / 2 - y, height]) @ self.axes / self.scale

    def on_plane(self, x: float, y: float, origin: Sequence[float], normal: Sequence[float]) -> Array | None:
        """The point of a plane under a screen position, or None if the plane is seen edge on."""
        start, slope = self.unproject(x, y), self.axes[2] @ normal
        return start + self.axes[2] * ((np.array(origin) - start) @ normal) / slope if abs(slope) > EDGE_ON else None

    def panned(self, dx: float, dy: float) -> "OrbitCamera":
        return replace(self, center=self.center - (self.axes[0] * dx - self.axes[1] * dy) / self.scale)

    def zoomed(self, factor: float, x: float, y: float) -> "OrbitCamera":
        """What is at x, y stays there."""
        scale, anchor = float(np.clip(self.scale * factor, *_SCALES)), self.unproject(x, y)
        return replace(self, scale=scale, center=anchor + (self.center - anchor) * self.scale / scale)

    def orbited(self, dx: float, dy: float, pivot: Array) -> "OrbitCamera":
        """The camera turned about Z like a turntable. The pivot stays where it is on the screen."""
        spin = -dx * 0.008 * (1 if self.axes[1][2] > -SQUARE else -1)
        turn = _rotation(np.array([0, 0, 1.0]), spin) @ _rotation(self.axes[0], -dy * 0.008)
        return replace(self, axes=self.axes @ turn.T, center=pivot + turn @ (self.center - pivot))

    def fitted(self, bounds: Array | None, share: float = 0.72) -> "OrbitCamera":
        if bounds is None:
            return replace(self, center=np.zeros(3), scale=min(self.size) / 120)
        spans = np.maximum(np.ptp(box_corners(bounds) @ self.axes.T, axis=0)[:2], _LEAST_SPAN)
        scale = float(np.clip(share * min(np.array(self.size) / spans), *_SCALES))
        return replace(self, center=bounds.mean(axis=0), scale=scale)

    def frames(self, bounds: Array) -> bool:
        """Whether all of a box is in view."""
        seen = self.project(box_corners(bounds))[:, :2]
        return bool((seen >= 0).all() and (seen <= self.size).all())

    def toward(self, other: "OrbitCamera", share: float) -> "OrbitCamera":
        """Part of the way to another camera."""
        turn = other.axes.T @ self.axes
        angle = math.acos(np.clip((np.trace(turn) - 1) / 2, -1, 1))
        axis = np.linalg.svd(turn - np.eye(3))[2][-1]
        whole = min((angle, -angle), key=lambda signed: np.abs(_rotation(axis, signed) - turn).sum())
        return replace(
            self,
            axes=self.axes @ _rotation(axis, whole * share).T,
            center=self.center + (other.center - self.center) * share,
            scale=self.scale * (other.scale / self.scale) ** share,
        )


def grid_step(scale: float, pixels: float) -> float:
    """The smallest of 1, 2, 5, 10… that is at least so many pixels wide."""
    decade = 10.0 ** math.floor(math.log10(pixels / scale))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor * scale >= pixels * 0.999)


def _rotation(axis: Array, angle: float) -> Array:
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
