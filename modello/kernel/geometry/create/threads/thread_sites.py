"""The stretch of a rod or hole that a thread runs over: the round face, and the chamfers at its ends."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Axis, Frame, Vec
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.shapes import compound
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import Form
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import prisms, profiles
from modello.kernel.geometry.create.sweeps.space_loops import span
from modello.kernel.geometry.create.threads.thread_form import ThreadForm
from modello.kernel.planar.curves import Arc, Sketch

_BAND = "(band)"  # no feature can have this id


@dataclass(frozen=True)
class Site:
    """Heights are along the thread's frame. An end is stopped where material goes on past it."""

    form: ThreadForm
    low: float
    high: float
    stopped: tuple[bool, bool]
    tips: tuple[float, float] = 0.0, 0.0  # how far a chamfer goes on past the thread's root, at each end

    def holds(self, point: Vec) -> bool:
        return self.low < self.form.frame.height(point) < self.high

    @property
    def open_end(self) -> int:
        """1 if only the high end is open, -1 if only the low one is, and otherwise 0."""
        return self.stopped[0] - self.stopped[1]

    def shortened(self, length: float, start: Vec | None, otherwise: int) -> Site:
        """From the end nearest to `start`, or else from the one that the sign of `otherwise` gives."""
        first, last = self.low - self.tips[0], self.high + self.tips[1]
        if length > last - first + MIN_SIZE:
            message = f"A length of {length:g} does not fit: there is room for {last - first:.6g} of thread."
            raise ModelloError("invalid_input", message, field="length")
        if length > last - first - MIN_SIZE:
            return self
        lean = self.form.frame.height(start) - (first + last) / 2 if start else otherwise
        if abs(lean) < MIN_SIZE:
            ends = " or at ".join(str(self.form.frame.point(0, 0, height)) for height in (first, last))
            message = f"The thread could start at {ends}. Give as `start` a face at the end that you mean."
            raise ModelloError("invalid_input", message, field="start")
        part = self.between(last - length, last) if lean > 0 else self.between(first, first + length)
        if part.high - part.low < MIN_SIZE:
            raise ModelloError("no_effect", f"A length of {length:g} ends before the thread begins, in the chamfer.")
        return part

    def between(self, low: float, high: float) -> Site:
        cuts = low > self.low + MIN_SIZE, high < self.high - MIN_SIZE
        stopped = cuts[0] or self.stopped[0], cuts[1] or self.stopped[1]
        return Site(self.form, low if cuts[0] else self.low, high if cuts[1] else self.high, stopped)


def band(form: ThreadForm, frame: Frame, beyond: float = 0.0) -> profiles.Region:
    """The ring between the plain face and the thread's root, and so much further."""
    depth = form.root + (-beyond if form.outside else beyond)
    return profiles.regions(Sketch("", frame, (Arc("face", (0, 0), form.stock), Arc("root", (0, 0), depth))))[0]


def site(solid: Solid, face: FaceEntity, form: ThreadForm) -> Site:
    def heights(shape: TopoDS_Shape) -> tuple[float, float]:
        return span(shape, form.frame.origin, form.frame.normal)

    low, high = heights(face.shape)
    partial_face(round_faces(solid, form.axis, form.stock, (low, high)), form)
    sleeve = prisms.prism(_BAND, band(form, form.frame), form.frame.normal, low - form.diameter, high + form.diameter)
    skins = booleans.pieces(solid, [sleeve], "intersect")
    seeds = [
        own
        for skin in skins
        for own in topology_of(skin).named(face.names[0])
        if own.form.is_same_surface(face.form) and _overlap(heights(own.shape), (low, high))
    ]
    if not seeds:
        raise guards.failure("The geometry library could not find the material under the face.")
    ends = _ends(seeds, form.frame.normal)
    low, high = heights(compound(own.shape for own in ends))
    first, last = heights(compound(seed.solid.shape for seed in seeds))
    stopped = first < low - MIN_SIZE, last > high + MIN_SIZE
    rounded = {own.names for own in ends if own.form.axis and own.form.axis.is_collinear(form.axis)}
    chamfers = [other for other in face.neighbours if other.names in rounded and other.form.type in ("cone", "torus")]
    first, last = heights(compound(own.shape for own in (*ends, *chamfers)))
    return Site(form, low, high, stopped, (low - first, last - high))


def refitted(solid: Solid, copy: Site) -> Site:
    """A pattern's copy of a site, with its ends as they are where it has landed."""
    form = copy.form
    whole = site(solid, round_faces(solid, form.axis, form.stock, (copy.low, copy.high))[0], form)
    return whole.between(copy.low, copy.high)


def _ends(seeds: Sequence[FaceEntity], way: Vec) -> list[FaceEntity]:
    """The round face, and the body's faces that lead from it towards the root. Flats along the axis lead nowhere."""
    found = list(seeds)
    for face in found:
        found += [
            other
            for other in face.neighbours
            if other not in found and not _runs_along(other.form, way) and not other.names[0].startswith(_BAND)
        ]
    return found


def _runs_along(form: Form, way: Vec) -> bool:
    if form.axis is None:
        return False
    return (
        abs(form.axis.direction.dot(way)) < 1e-9
        if form.type == "plane"
        else form.type == "cylinder" and form.axis.direction.is_parallel(way)
    )


def _overlap(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return min(first[1], second[1]) - max(first[0], second[0]) > MIN_SIZE


def thin_wall(solid: Solid, site: Site) -> None:
    """A groove right through a tube leaves a coil, which nobody means."""
    form = site.form
    for face in topology_of(solid).faces:
        if face.form.type == "cylinder" and face.form.axis and face.form.axis.is_collinear(form.axis):
            wall = ((face.form.radius or 0) - form.stock) * (-1 if form.outside else 1)
            depth = abs(form.root - form.stock)
            heights = span(face.shape, form.frame.origin, form.frame.normal)
            if 0 < wall < depth + MIN_SIZE and face.convex != form.outside and _overlap(heights, (site.low, site.high)):
                raise guards.failure(
                    f"The thread is {depth:.4g} deep, but the wall to {face.names[0]} is only {wall:.4g} thick."
                )


def partial_face(faces: Sequence[FaceEntity], form: ThreadForm) -> None:
    """A fillet is a round face too."""
    low, high = span(compound(face.shape for face in faces), form.frame.origin, form.frame.normal)
    if sum(face.extent.size for face in faces) < 0.3 * math.tau * form.stock * (high - low):
        message = f"{faces[0].names[0]} goes too little of the way round its axis to carry a thread."
        raise ModelloError("invalid_input", message, field="face")


def round_faces(solid: Solid, axis: Axis, radius: float, ends: tuple[float, float]) -> list[FaceEntity]:
    """The faces on one cylinder between two heights along its axis."""
    wanted = Form("cylinder", axis, radius)
    faces = (face for face in topology_of(solid).faces if face.form.is_same_surface(wanted))
    return [face for face in faces if _overlap(span(face.shape, axis.origin, axis.direction), ends)]
