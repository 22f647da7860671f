"""Profiles that turn about an axis while they advance along it: springs, grooves and twisted extrusions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Axis, Box, Frame, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.nurbs import Array
from modello.kernel.geometry.brep.quadrature import moments_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create.profiles import Region
from modello.kernel.geometry.create.sweeps.motions import traced, wrong_volume
from modello.kernel.geometry.create.sweeps.space_loops import Loop, Outline, least
from modello.kernel.geometry.create.sweeps.wall_patches import Wall, capped

MAX_TURNS = 500
MAX_PATCHES = 4_000  # turns times the profile's curves
_STRETCHES = 360, 180, 101, 67  # degrees to a patch
VARIANTS = 1, 2, 0, 3  # in the order to try them in a boolean, which is quicker on small patches


@dataclass(frozen=True)
class Screw:
    """A right-handed turn in degrees, and a rise along the same axis."""

    axis: Axis
    angle: float
    rise: float

    def at(self, t: float) -> Placement:
        lift = Placement.translation(self.axis.direction * (self.rise * t))
        return Placement.rotation(self.axis, math.remainder(self.angle * t, 360)).then(lift)

    def velocity(self, point: Vec) -> Vec:
        spin = self.axis.direction * math.radians(self.angle)
        return spin.cross(point - self.axis.origin) + self.axis.direction * self.rise

    def wall(
        self,
        loop: Loop,
        stretch: float,
        name: Callable[[int], str],
        start: float = 0.0,
        lead: int = 0,
        inward: bool = False,
    ) -> Wall:
        """In patches of at most `stretch` degrees, from `start` of the whole motion on. `inward` turns them over."""
        count = max(1, math.ceil(abs(self.angle) / stretch - 1e-9))
        step = stretch / max(abs(self.angle), stretch)
        whole = count if count * step < 1 + 1e-9 else max(count - 2, 0)  # two share the rest, so that neither is tiny
        rest = (1 - whole * step) / max(count - whole, 1)
        shares = [step] * whole + [rest] * (count - whole)
        nets = {share: traced(loop, partial(self._part, share), axis=self.axis) for share in set(shares)}
        stations = [self.at(t) for t in accumulate(shares, initial=start)]
        rings = [[strand.placed(station) for strand in loop] for station in stations]
        rows = [[net.placed(station) for net in nets[share]] for share, station in zip(shares, stations, strict=False)]
        wall = Wall(rings, rows, lambda _, i: name(i), lead)
        if inward:
            wall.faces = [Face(face.shape.Reversed(), face.names) for face in wall.faces]
        if 360 % stretch == 0:
            period = round(360 / stretch)
            for index, face in enumerate(wall.faces[period * len(loop) : whole * len(loop)], period * len(loop)):
                turns, first = divmod(index, period * len(loop))
                _inherit(face, wall.faces[first], self.axis.direction * (self.rise * step * period * turns))
        return wall

    def _part(self, share: float, t: float) -> Placement:
        return self.at(share * t)


def _inherit(face: Face, twin: Face, shift: Vec) -> None:
    """A later turn is the first one moved along the axis, so it need not be measured again."""
    face.facts["box"] = Box(twin.box.low + shift, twin.box.high + shift)
    if moments := twin.fact("moments", lambda: moments_of(twin.shape)):
        face.facts["moments"] = moments._replace(origin=moments.origin + shift)


def twisted(name: str, region: Region, frame: Frame, start: float, end: float, twist: float, center: Vec) -> Solid:
    """The region between two heights, turning `twist` degrees from `start` to `end`, and unturned at height 0.

    The turn is right-handed about the line through `center` along the frame's normal.
    """
    screw = Screw(Axis(center, frame.normal), twist, end - start)
    outline = Outline.of(region, frame.normal)
    too_many_turns(abs(twist) / 360, [outline])
    return _screwed(name, outline, screw, 180, start / (end - start))


def coiled(name: str, regions: Sequence[Region], frame: Frame, screw: Screw, variant: int = 0) -> list[Solid]:
    """Each region, carried from where it is drawn. Each `variant` is the same shape, divided into other patches."""
    outlines = [Outline.of(region, frame.normal) for region in regions]
    too_many_turns(abs(screw.angle) / 360, outlines)
    for region, outline in zip(regions, outlines, strict=True):
        backward_part(region, outline, screw)
    touching_coils(outlines, screw)
    if variant:
        outlines = [replace(o, loops=[_divided(loop, variant) for loop in o.loops]) for o in outlines]
    return [_screwed(name, outline, screw, _STRETCHES[variant]) for outline in outlines]


def radii(regions: Sequence[Region], frame: Frame, axis: Axis) -> tuple[float, float]:
    """About the least and the greatest distance of a profile from an axis."""
    points = np.vstack([Outline.of(region, frame.normal).points for region in regions])
    distances = np.linalg.norm(np.cross(points - axis.origin, axis.direction), axis=1)
    return float(distances.min()), float(distances.max())


def _divided(loop: Loop, variant: int) -> Loop:
    """A circle or an ellipse in arcs that meet where nothing else is likely to."""
    if len(loop) > 1 or not loop[0].curve.IsPeriodic():
        return loop
    return [
        loop[0].part(0.07 * variant + i / (variant + 1), 0.07 * variant + (i + 1) / (variant + 1))
        for i in range(variant + 1)
    ]


def _screwed(name: str, outline: Outline, screw: Screw, stretch: float, start: float = 0.0) -> Solid:
    travel = screw.velocity(outline.center)
    outline, walls = outline.facing(travel), []
    for loop in outline.loops:
        axis = loop[0].axis if len(loop) == 1 else None
        own = replace(screw, angle=0.0) if axis and axis.is_collinear(screw.axis) else screw  # a bore stays plain
        walls.append(own.wall(loop, stretch, lambda i, loop=loop: f"{name}.side({loop[i].id})", start))  # type: ignore[misc]
    solid = capped(name, walls, screw.at(start).frame(outline.frame), screw.at(start + 1).frame(outline.frame))
    guards.checked(solid)
    wrong_volume(solid, outline.area * travel.dot(outline.normal))
    return solid


def too_many_turns(turns: float, outlines: Sequence[Outline] = ()) -> None:
    if turns > MAX_TURNS:
        raise ModelloError("limit_exceeded", f"{turns:g} turns are past the limit of {MAX_TURNS}.")
    curves = sum(len(loop) for outline in outlines for loop in outline.loops)
    if turns * curves > MAX_PATCHES:
        message = f"{turns:g} turns of {curves} curves are past the limit of {MAX_PATCHES} for turns times curves."
        raise ModelloError("limit_exceeded", message)


def slowest(region: Region, outline: Outline, screw: Screw) -> float:
    """How far the slowest point of a profile advances across its plane; negative if it goes the other way."""
    travel = screw.velocity(outline.center)
    ahead = outline.normal * math.copysign(1, travel.dot(outline.normal))
    slope = ahead.cross(screw.axis.direction) * math.radians(screw.angle)
    return least(region.face, outline.center, travel.dot(ahead), slope)


def backward_part(region: Region, outline: Outline, screw: Screw) -> None:
    travel = screw.velocity(outline.center)
    if abs(travel.unit().dot(outline.normal)) < 1e-3 or slowest(region, outline, screw) < TOUCH:
        raise guards.failure(
            "The profile reaches the helix's axis or lies along its path, so it would sweep through itself. "
            "Draw it to one side of the axis, on a plane through the axis."
        )


def touching_coils(outlines: Sequence[Outline], screw: Screw) -> None:
    """Slides the profile along the helix into one half-plane, where each turn is the last one moved up by the pitch."""
    if outlines[0].normal.is_parallel(screw.axis.direction):
        return
    turns = abs(screw.angle) / 360
    pitch = abs(screw.rise) / turns
    frame = Frame.at(screw.axis.origin, screw.axis.direction)
    sides, spread, sag = _unwound(outlines, frame, screw)
    radii = np.unique(sides[:, :, 0].round(9))
    for radius in np.concatenate([radii[:-1] + 2e-9, radii[1:] - 2e-9]).tolist():
        cut = sides[(sides[:, 0, 0] < radius) != (sides[:, 1, 0] < radius)]
        share = (radius - cut[:, 0, 0]) / (cut[:, 1, 0] - cut[:, 0, 0])
        heights = np.sort(cut[:, 0, 1] + share * (cut[:, 1, 1] - cut[:, 0, 1]))
        lows, highs = heights[::2, None] - sag - TOUCH, heights[1::2, None] + sag + TOUCH
        first = np.maximum(np.ceil((lows - highs.T) / pitch), 1)
        if (first <= np.minimum((highs - lows.T) / pitch, turns + spread + 1e-9)).any():
            raise guards.failure(
                f"The turns would touch or run through each other: the profile spans {np.ptp(sides[:, :, 1]):.4g} "
                f"along the axis, and the pitch is {pitch:g}."
            )


def _unwound(outlines: Sequence[Outline], frame: Frame, screw: Screw) -> tuple[Array, float, float]:
    """Short sides in (radius, height), the share of a turn that they covered, and how far curves stray from them."""
    toward = math.atan2(*frame.uv(outlines[0].center)[::-1])
    sides, angles, sag = [], [], 0.0
    for loop in (loop for outline in outlines for loop in outline.loops):
        places = [np.arange(32) / 32 if strand.is_straight else strand.places(64) for strand in loop]
        points = np.vstack([strand.points(own) for strand, own in zip(loop, places, strict=True)])
        x, y, z = np.array([frame.u, frame.v, frame.normal]) @ (points - frame.origin).T
        turn = np.unwrap(np.angle((x + 1j * y) * np.exp(-1j * toward)))
        if abs(turn[-1] - turn[0]) > math.pi:
            raise guards.failure("The helix's axis passes through the profile at a slant. Draw it clear of the axis.")
        flat = np.column_stack([np.hypot(x, y), z - turn * screw.rise / math.radians(screw.angle)])
        sag = max(sag, float(np.abs(flat[::2] + np.roll(flat[::2], -1, 0) - 2 * flat[1::2]).max()) / 8)
        sides.append(np.stack([flat, np.roll(flat, -1, 0)], axis=1))
        angles.append(turn)
    return np.vstack(sides), float(np.ptp(np.concatenate(angles))) / math.tau, sag
