"""The ISO 68-1 basic profile on an axis: its surface, and what it takes from a plain rod or hole."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Axis, Frame, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.create.sweeps.helices import Screw
from modello.kernel.geometry.create.sweeps.space_loops import Strand

_RISE = math.sqrt(3)  # of a flank's radius, for each step along the axis


@dataclass(frozen=True)
class ThreadForm:
    """A bolt's crest is centred on the frame's u axis, whichever part carries the thread."""

    frame: Frame
    stock: float  # the radius of the plain face
    outside: bool
    diameter: float
    pitch: float
    clearance: float = 0.0
    left_handed: bool = False

    @staticmethod
    def frame_of(axis: Axis, first: Vec) -> Frame:
        """The same for every face on one axis, so that their threads mate.

        The conventional frame jumps as the axis tilts, so it is carried along from the axis's `first` direction.
        """
        first = first if next(value for value in reversed(first) if abs(value) > 1e-6) > 0 else -first
        way = axis.direction if axis.direction.dot(first) > -TOUCH else -axis.direction
        return Frame.at(axis.origin.across(way), way).carried_from(first)

    @property
    def axis(self) -> Axis:
        return Axis(self.frame.origin, self.frame.normal)

    @property
    def _top(self) -> float:
        return self.diameter / 2 + (-self.clearance if self.outside else self.clearance)

    @property
    def root(self) -> float:
        return self._top - self.outside * _RISE * self.pitch * 5 / 16

    @cached_property
    def crest(self) -> float:
        """A thread only removes material, so a crest that the stock does not reach is cut short."""
        full = self._top - (not self.outside) * _RISE * self.pitch * 5 / 16
        spare = self.stock - full if self.outside else full - self.stock
        return full if spare > MIN_SIZE else self.stock

    def _half_width(self, radius: float) -> float:
        """Of a bolt's ridge."""
        return self.pitch / 16 + (self._top - radius) / _RISE

    def _climb(self, angle: float) -> float:
        return self.pitch * angle / math.tau * (-1 if self.left_handed else 1)

    def removes(self, point: Vec) -> bool:
        """Whether a point lies between the plain face and the thread."""
        u, v = self.frame.uv(point)
        along = abs(math.remainder(self.frame.height(point) - self._climb(math.atan2(v, u)), self.pitch))
        low, high = sorted((self.root, self.crest))
        surface = min(max(self._top - (along - self.pitch / 16) * _RISE, low), high)
        return min(surface, self.stock) < math.hypot(u, v) < max(surface, self.stock)

    @property
    def removed_area(self) -> float:
        """Of any section across the axis."""
        low, high = sorted((self.root, self.crest))
        rings = (math.tau * r * 2 * self._half_width(r) / self.pitch for r in (low, *[(low + high) / 2] * 4, high))
        return abs(math.pi * (low**2 - self.stock**2) + sum(rings) * (high - low) / 6)

    def surface(self, name: str, low: float, high: float, seam: float) -> list[Face]:
        """Whole turns that reach past two heights, facing out of the material. `name` has a {} for the role."""
        minor, major = sorted((self.root, self.crest))
        tip, foot, pitch = self._half_width(major), self._half_width(minor), self.pitch
        base = self._climb(seam) + pitch * math.floor((low - self._climb(seam)) / pitch - 1.01)
        turns = math.ceil((high - base) / pitch + 0.25)
        places = (major, -tip), (major, tip), (minor, foot), (minor, pitch - foot), (major, pitch - tip)
        points = [self.frame.point(r * math.cos(seam), r * math.sin(seam), base + z) for r, z in places]
        roles = (
            ("crest", "upper_flank", "root", "lower_flank")
            if self.outside
            else ("root", "lower_flank", "crest", "upper_flank")
        )
        loop = [Strand.line(role, *points[i : i + 2]) for i, role in enumerate(roles)]
        screw = Screw(self.axis, (-360 if self.left_handed else 360) * turns, pitch * turns)
        return screw.wall(
            loop, 360, lambda i: name.format(roles[i]), lead=1, inward=self.outside != self.left_handed
        ).faces
