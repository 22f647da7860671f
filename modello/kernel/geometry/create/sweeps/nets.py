"""The surface of one four-sided patch: a plane, cylinder or cone where it is one, and otherwise a B-spline."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from OCP.Geom import (
    Geom_BSplineSurface,
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_Surface,
)
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt

from modello.kernel.base.space import Axis, Frame, Placement, Vec
from modello.kernel.geometry.brep.nurbs import Array, Basis, space_curve, spline_surface
from modello.kernel.geometry.brep.shapes import ax2
from modello.kernel.geometry.create.sweeps.space_loops import Strand, moved

Corners = list[tuple[float, float]]  # on the surface: the two ends of the first ring, then those of the second
_GRID = np.linspace(0, 1, 7)


@dataclass(frozen=True)
class Net:
    """Poles by [along, across]. `across` follows the profile, `along` the sweep, and their cross product points out."""

    poles: Array
    across: Basis
    along: Basis
    error: float
    axis: Axis | None = None  # about which it may be round

    def placed(self, placement: Placement) -> Net:
        """For a placement that keeps the axis."""
        return replace(self, poles=moved(self.poles, placement))

    def points(self, along: Array, across: Array) -> Array:
        return np.einsum("aj,jbk->abk", self.along.at(along), self.across.at(across) @ self.poles)

    def rail(self, side: int) -> Strand:
        """The edge at the profile curve's start (0) or end (-1)."""
        column = self.poles[:, side]
        if np.abs(column - np.linspace(column[0], column[-1], len(column))).max() < self.error and not self.along.inner:
            return Strand.line("", Vec(*column[0].tolist()), Vec(*column[-1].tolist()))
        return Strand("", space_curve(self.along, column), 0.0, 1.0)

    def surface(self) -> tuple[Geom_Surface, Corners | None]:
        """A plane needs no corners, and faces out."""
        if plane := self._plane():
            return plane, None
        return (self.axis and self._round(self.axis)) or (self.spline(), [(0, 0), (1, 0), (0, 1), (1, 1)])

    def _plane(self) -> Geom_Plane | None:
        poles = self.poles - self.poles[0, 0]
        normal = np.cross(poles[1:, 1:] - poles[:-1, :-1], poles[1:, :-1] - poles[:-1, 1:]).sum(axis=(0, 1))
        if np.abs(poles @ normal).max() >= self.error * np.linalg.norm(normal):
            return None
        return Geom_Plane(gp_Pnt(*self.poles[0, 0]), gp_Dir(*normal))

    def _round(self, axis: Axis) -> tuple[Geom_Surface, Corners] | None:
        frame = Frame.at(axis.origin, axis.direction)
        x, y, heights = np.moveaxis(
            (self.points(_GRID, _GRID) - frame.origin) @ np.array([frame.u, frame.v, frame.normal]).T, 2, 0
        )
        radii, angles = np.hypot(x, y), np.unwrap(np.unwrap(np.arctan2(y, x), axis=0), axis=1)
        if np.ptp(heights) < 1e-6 or np.ptp(angles) > 2 * math.pi + 1e-6 or radii.min() < 1e-6:
            return None
        low, high = heights.argmin(), heights.argmax()
        slope = (radii.flat[high] - radii.flat[low]) / np.ptp(heights)
        misses = radii - radii.flat[low] - slope * (heights - heights.min()), _bow(angles) * radii, _bow(heights)
        if np.abs(misses).max() > 3 * self.error:
            return None
        first = angles.min()
        start = frame.u * math.cos(first) + frame.v * math.sin(first)
        place = gp_Ax3(ax2(Frame(frame.point(0, 0, heights.min()), frame.normal, start)))
        if np.ptp(radii) < 6 * self.error:
            slope, surface = 0.0, Geom_CylindricalSurface(place, radii[0, 0])
        else:
            surface = Geom_ConicalSurface(place, math.atan(slope), radii.flat[low])  # type: ignore[assignment]
        ups = (heights - heights.min()) * math.hypot(1, slope)
        return surface, [(angles[j, i] - first, ups[j, i]) for j in (0, -1) for i in (0, -1)]

    def spline(self) -> Geom_BSplineSurface:
        return spline_surface(self.across, self.along, self.poles.swapaxes(0, 1))


def _bow(values: Array) -> Array:
    """How far values on the grid are from changing evenly between its corners."""
    ends = np.column_stack([1 - _GRID, _GRID])
    return values - ends @ values[:: len(_GRID) - 1, :: len(_GRID) - 1] @ ends.T
