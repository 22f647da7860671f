"""A body with columns fitted into it, whose shape is put together only when something needs it.

A run of holes therefore costs the same for each, however many came before.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.space import Box, Frame, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.document.names import owner
from modello.kernel.geometry.boolean.face_index import Survey, overlapping, rows
from modello.kernel.geometry.boolean.footprints import Footprint
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import children, solid_of
from modello.kernel.geometry.brep.solid import Placed, Solid, facing_height
from modello.kernel.geometry.brep.validity import with_outlines


@dataclass(frozen=True)
class Imprint:
    part: Placed
    cutting: bool
    footprint: Footprint
    heights: tuple[float, float]
    caps: dict[int, int]  # for each face of the part that gives way to a face of the body, the index of that one
    aliases: tuple[tuple[int, str], ...] = ()  # names that faces of the body gain

    @cached_property
    def planes(self) -> list[Frame]:
        """Of the flat faces that it leaves in the body, facing out."""
        frames = [f.form.frame for index, f in enumerate(self.part.original.faces) if index not in self.caps]
        placed = [self.part.placement.frame(frame) for frame in frames if frame]
        return [Frame(frame.origin, -frame.normal, frame.u) for frame in placed] if self.cutting else placed

    @cached_property
    def pieces(self) -> tuple[list[Face], list[tuple[int, TopoDS_Shape, float]]]:
        """The faces that it leaves in the body; and for each host, the outline that it gains and the area inside."""
        faces, outlines = [], []
        for index, face in enumerate(self.part.faces):
            shape = face.shape.Reversed() if self.cutting else face.shape
            if index in self.caps:
                outlines.append((self.caps[index], next(children(shape)), self.part.original.faces[index].area.size))
            else:
                # What depends on a face's side, such as a plane's normal, does not survive turning it over.
                facts = {key: value for key, value in face.facts.items() if key in ("valid", "simple", "tolerance")}
                faces.append(Face(shape, face.names, facts))
        return faces, outlines


class Ledger:
    """The imprints on one base, shared by the successive bodies, each of which sees its first so many."""

    def __init__(self, base: Solid, survey: Survey | None = None) -> None:
        self.base, self.survey = base, survey or Survey(base)
        self.imprints: list[Imprint] = []
        self.boxes = np.empty((16, 6))
        self.makers: dict[str, int] = {}  # a feature → its first imprint
        self.peaks: dict[Vec, list[float]] = {}  # a direction → the furthest flat face looking that way, so far

    def append(self, imprint: Imprint) -> None:
        count = len(self.imprints)
        if count == len(self.boxes):
            self.boxes = np.concatenate([self.boxes, self.boxes])
        self.boxes[count] = rows([imprint.footprint.box(*imprint.heights)])
        self.makers.setdefault(owner(imprint.part.prefix), count)
        self.imprints.append(imprint)

    def branch(self, count: int) -> Ledger:
        ledger = Ledger(self.base, self.survey)
        ledger.imprints, ledger.boxes = self.imprints[:count], self.boxes.copy()
        ledger.makers = {name: index for name, index in self.makers.items() if index < count}
        return ledger

    def peak(self, way: Vec, count: int) -> float:
        peaks = self.peaks.setdefault(way, [-math.inf])
        for imprint in self.imprints[len(peaks) - 1 : count]:
            heights = (facing_height(plane, way) for plane in imprint.planes)
            peaks.append(max([peaks[-1], *(height for height in heights if height is not None)]))
        return peaks[count]


class Imprinted(Solid):
    def __init__(self, ledger: Ledger, count: int) -> None:
        self.ledger, self.count, self.fused = ledger, count, ledger.base.fused
        if not count:
            self.box, self.bulk, self.area_change = ledger.base.box, ledger.base.bulk, 0.0

    def with_imprints(self, imprints: Sequence[Imprint]) -> Imprinted:
        ledger = self.ledger if len(self.ledger.imprints) == self.count else self.ledger.branch(self.count)
        result = Imprinted(ledger, self.count + len(imprints))
        result.box, result.bulk, result.area_change = self.box, self.bulk, self.area_change
        for imprint in imprints:
            part = imprint.part
            result.area_change += part.area - 2 * sum(part.original.faces[index].area.size for index in imprint.caps)
            result.bulk = Extent.total(
                [result.bulk, Extent(part.volume * (-1 if imprint.cutting else 1), part.bulk.center)]
            )
            result.box = result.box if imprint.cutting else Box.union([result.box, part.box])
        for imprint in imprints:
            ledger.append(imprint)
        return result

    def is_clear(self, footprint: Footprint, box: Box) -> bool:
        """Of the imprints so far."""
        near = overlapping(self.ledger.boxes[: self.count], box)
        return all(footprint.clears_footprint(self.ledger.imprints[index].footprint) for index in near)

    @property
    def weight(self) -> int:
        return len(self.faces) if "_parts" in vars(self) else self.ledger.base.weight // 4 + 1

    @cached_property
    def area(self) -> float:
        return self.ledger.base.area + self.area_change

    def planes_named(self, name: str) -> list[Frame | None]:
        if self.ledger.makers.get(owner(name), self.count) < self.count:
            return super().planes_named(name)
        return self.ledger.base.planes_named(name)

    def face_names(self, feature: str | None = None) -> list[str]:
        if feature is None:
            return super().face_names()
        return self.ledger.base.face_names(feature) + [
            imprint.part.renamed(name)
            for imprint in self.ledger.imprints[self.ledger.makers.get(feature, self.count) : self.count]
            if owner(imprint.part.prefix) == feature
            for index, face in enumerate(imprint.part.original.faces)
            if index not in imprint.caps
            for name in face.names
        ]

    def outermost(self, way: Vec) -> list[Face]:
        """These may be the base's faces: the same planes and first names, with fewer outlines."""
        faces = self.ledger.base.outermost(way)
        height = facing_height(faces[0].form.frame, way) if faces else None
        return (
            faces
            if height is not None and height > self.ledger.peak(way, self.count) + TOUCH
            else super().outermost(way)
        )

    @cached_property
    def _parts(self) -> tuple[TopoDS_Shape, Sequence[Face]]:
        faces = list(self.ledger.base.faces)
        gained: dict[int, list[tuple[TopoDS_Shape, float]]] = {}
        for imprint in self.ledger.imprints[: self.count]:
            own, outlines = imprint.pieces
            faces += own
            for host, outline, area in outlines:
                gained.setdefault(host, []).append((outline, area))
            for host, name in imprint.aliases:
                faces[host] = faces[host].renamed([*faces[host].names, name])
        for host, added in gained.items():
            faces[host] = _pierced(faces[host], added)
        return solid_of(face.shape for face in faces), faces


def _pierced(host: Face, outlines: list[tuple[TopoDS_Shape, float]]) -> Face:
    shape = with_outlines(host.shape, [*children(host.shape), *(outline for outline, _ in outlines)])
    # Each new outline was proved to lie clear inside the face, so the face is as valid as it was.
    face = Face(shape, host.names, {"form": host.form, "box": host.box, "valid": guards.is_valid(host)})
    if abs(face.area.size - host.area.size + sum(area for _, area in outlines)) > 1e-5 * host.area.size:
        raise guards.failure(f"Face {host.names[0]} has not lost the area of the openings made in it.")
    return face
