from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from pydantic import Field, field_validator, model_validator

from modello.kernel import geometry
from modello.kernel.base.errors import Json, ModelloError, quoted
from modello.kernel.base.space import Axis, Placement, Vec
from modello.kernel.document.fields import Length, Size
from modello.kernel.document.log import Entry
from modello.kernel.document.references import Faces, FeatureId, OneFace
from modello.kernel.features.base import BodyFeature, Context, Copies, Repairs, step
from modello.kernel.standards.fasteners import METRIC

if TYPE_CHECKING:
    from modello.kernel.geometry.brep.entities import FaceEntity
    from modello.kernel.geometry.create.threads.thread_sites import Site

MIN_PITCH = 0.05  # mm
_SIZE = re.compile(r"M *(\d{1,4}(?:\.\d+)?)(?: *[x×] *(\d{1,3}(?:\.\d+)?))?", re.IGNORECASE | re.ASCII)
_ROOT = re.compile(r"([^./]+)\.root\(")
# How far below the nominal diameter the minor and the pitch diameter lie, in pitches (ISO 68-1).
_MINOR, _MEAN = 5 * 3**0.5 / 8, 3 * 3**0.5 / 8


class Thread(BodyFeature):
    """Cuts an ISO metric thread on a rod or in a hole.

    It has the basic profile of ISO 68-1 and only removes material, so make a rod at the nominal diameter, and a hole at
    the tap size or the minor diameter. It runs out through chamfers, so add those first, and stops flat at a head, a
    floor or its `length`. A bolt and a nut that are cut on one axis mate, and go on mating as that axis moves.
    A mirrored copy keeps its hand.
    """

    command = "feature.thread"
    roles = (
        "crest(<face>), root(<face>), upper_flank(<face>), lower_flank(<face>), upper_stop(<face>), lower_stop(<face>)"
    )
    never_adds = True
    example = [
        step("feature.cylinder", "rod", diameter=8, height=10),
        step("feature.thread", "m8", face="rod.side", size="M8", clearance=0.1),
    ]

    face: Faces = Field(description="The round face, or several.")
    size: str | None = Field(None, description='Such as "M8" or "M8x1". Default: the coarse one that fits the face.')
    pitch: Size | None = Field(None, ge=MIN_PITCH, description="Default: the size's coarse pitch.")
    diameter: Size | None = Field(None, description="Nominal, in place of size. Default: from the face and the pitch.")
    length: Size | None = Field(None, description="From the end, chamfer included. Default: the whole face.")
    start: OneFace | None = Field(None, description="A face at the end where `length` starts. Default: the open end.")
    left_handed: bool = False
    clearance: Length = Field(
        0,
        ge=0,
        description="Moves this part's whole profile radially away from the mating part: its diameters change by twice "
        "this, and its flanks stand back by half of it. For printing, 0.1 to 0.2 on each part.",
    )

    @field_validator("size")
    @classmethod
    def _is_metric(cls, size: str | None) -> str | None:
        if size is not None and not _SIZE.fullmatch(size.strip()):
            raise ValueError(f'expected a metric size such as "M8" or "M8x1", got {quoted(size)}')
        return size

    @model_validator(mode="after")
    def _says_each_thing_once(self) -> Self:
        self.require_one("size", "diameter", optional=True)
        if self.start and not self.length:
            raise ValueError("start needs a length")
        if self.pitch and "x" in (self.size or "").lower().replace("×", "x"):
            raise ValueError("give the pitch in size or in pitch, not in both")
        diameter, pitch = self._given()
        if diameter is not None and pitch is None:
            raise ValueError(f"no coarse pitch is known for M{diameter:g}: give one, as in M{diameter:g}x1.5")
        if diameter is not None and pitch is not None and not MIN_PITCH <= pitch <= diameter / 2:
            raise ValueError(f"the pitch must be from {MIN_PITCH:g} to half the diameter; a screw's length is `length`")
        return self

    def _given(self) -> tuple[float | None, float | None]:
        diameter, pitch = self.diameter, self.pitch
        if match := _SIZE.fullmatch((self.size or "").strip()):
            diameter, pitch = float(match[1]), float(match[2]) if match[2] else pitch
        if diameter and pitch is None and (known := METRIC.get(f"M{diameter:g}")):
            pitch = known.pitch
        return diameter, pitch

    def build(self, ctx: Context) -> None:
        self._cut(ctx, ctx.body(), [(name, site) for name, site, _ in self._sites(ctx)])

    def inherited(self, ctx: Context, entry: Entry, previous: Callable[[], Context | None]) -> Entry:
        """A thread on the axis of an earlier one takes its first direction, and so its helix."""
        stored, earlier = dict(entry.choices.get("face", {})), list(_earlier_axes(ctx))
        for face in ctx.faces(self.face):
            for axis, first in earlier:
                if face.form.axis and face.form.axis.is_collinear(axis):
                    stored.setdefault(face.names[0], {"axis": first})
        return replace(entry, choices={**entry.choices, "face": stored}) if stored else entry

    def repeat(self, ctx: Context, original: Context, copies: Copies) -> None:
        body, sites = ctx.successor(self.worked_body(original)), self._sites(original)
        placed = [
            (prefix + name, _placed(site, first, placement))
            for prefix, placement in copies
            for name, site, first in sites
        ]
        for name, site in placed:
            form = site.form
            if not geometry.create.threads.round_faces(ctx.solid(body), form.axis, form.stock, (site.low, site.high)):
                raise ModelloError("no_match", f"There is no round face for {name.format('crest')} to be cut in.")
        self._cut(ctx, body, [(name, geometry.create.threads.refitted(ctx.solid(body), site)) for name, site in placed])

    def repairs(self, ctx: Context, error: ModelloError) -> Repairs:
        if error.details.get("field") == "size":
            face = ctx.faces(self.face)[0]
            if size := _coarse_size(2 * (face.form.radius or 0), bool(face.convex)):
                yield {"size": size, "diameter": None, "pitch": None}

    @staticmethod
    def _cut(ctx: Context, body: str, sites: list[tuple[str, Site]]) -> None:
        for name, site in sites:
            ctx.replace(body, [geometry.create.threads.threaded(ctx.solid(body), name, site)])
        ctx.report(threads=sorted({f"M{site.form.diameter:.6g}x{site.form.pitch:.6g}" for _, site in sites}))

    def _sites(self, ctx: Context) -> list[tuple[str, Site, Vec]]:
        """The threads' sites, each with the pattern of its faces' names and its axis's first direction."""
        stored, made = ctx.chosen("face") or {}, Json()
        threads, sites, taken = geometry.create.threads, list[tuple[str, "Site", Vec]](), list["FaceEntity"]()
        start = ctx.faces(self.start)[0].extent.center if self.start else None
        for face in ctx.faces(self.face):
            axis, radius = face.form.axis, face.form.radius
            if face.form.type != "cylinder" or not axis or not radius:
                message = f"A thread needs a cylindrical face, but {face.names[0]} is a {face.form.type}."
                raise ModelloError("invalid_input", message, field="face")
            if face in taken:  # the other half of a wall
                continue
            sizes = self._sizes(face.names[0], 2 * radius, bool(face.convex))
            was = stored.get(face.names[0], {})
            first = Vec(*was["axis"]) if "axis" in was else axis.direction
            frame = threads.ThreadForm.frame_of(axis, first)
            form = threads.ThreadForm(frame, radius, bool(face.convex), *sizes, self.clearance, self.left_handed)
            site = threads.site(face.solid, face, form)
            taken += threads.round_faces(face.solid, form.axis, radius, (site.low, site.high))
            end = site.open_end or was.get("end", 0)  # a blind hole that now goes through keeps its thread's start
            made[face.names[0]] = {"axis": first.rounded(12), "end": end}
            site = site.shortened(self.length, start, end) if self.length else site
            sites.append((f"{ctx.id}.{{}}({face.names[0]})", site, first))
        ctx.choose("face", made)
        return sites

    def _sizes(self, name: str, stock: float, outside: bool) -> tuple[float, float]:
        """The nominal diameter and the pitch, once the face is known to suit them."""
        diameter, pitch = self._given()
        if pitch is None:
            if not (size := _coarse_size(stock, outside)):
                message = f"No coarse thread suits {name}, whose diameter is {stock:.6g}. Give a size or a pitch."
                raise ModelloError("invalid_input", message, field="size")
            diameter, pitch = METRIC[size].diameter, METRIC[size].pitch
        diameter = diameter or (stock if outside else _nominal(stock, pitch))
        if pitch > diameter / 2 or self.clearance > pitch / 2:
            fault = "pitch", "half the diameter", diameter / 2
            field, what, most = fault if pitch > diameter / 2 else ("clearance", "half the pitch", pitch / 2)
            raise ModelloError("invalid_input", f"The {field} may be at most {what}, {most:.6g}.", field=field)
        if not _suits(stock, outside, diameter, pitch, self.clearance):
            tap = next((m.tap for m in METRIC.values() if (m.diameter, m.pitch) == (diameter, pitch)), diameter - pitch)
            right = f"a rod of diameter {diameter:g}" if outside else f"a hole of diameter {tap:.4g}, its tap size"
            message = f"M{diameter:g}x{pitch:g} needs {right}, but the diameter of {name} is {stock:.6g}."
            raise ModelloError("geometry_failed", message, field="size")
        return diameter, pitch


def _earlier_axes(ctx: Context) -> Iterator[tuple[Axis, list[float]]]:
    """Where each earlier thread was cut, and the direction that its axis first had."""
    names = (face.names[0] for body in ctx.bodies() for face in ctx.solid(body).faces)
    for id in dict.fromkeys(found[1] for name in names if (found := _ROOT.match(name))):
        original = ctx.earlier(FeatureId(id))
        stored = original.chosen("face") or {}
        for face in original.faces(original.feature.face):
            if face.form.axis and face.names[0] in stored:
                yield face.form.axis, stored[face.names[0]]["axis"]


def _suits(stock: float, outside: bool, diameter: float, pitch: float, clearance: float = 0.0) -> bool:
    """The stock must reach past the middle of the flanks, and not far past the crest."""
    below = (diameter - stock) / pitch
    play = 2 * clearance / pitch
    return -0.1 <= below <= _MEAN + play if outside else _MEAN - play <= below <= 1.3


def _coarse_size(stock: float, outside: bool) -> str | None:
    fitting = [size for size, m in METRIC.items() if _suits(stock, outside, m.diameter, m.pitch)]
    return min(fitting, key=lambda s: abs(stock - (METRIC[s].diameter if outside else METRIC[s].tap)), default=None)


def _nominal(hole: float, pitch: float) -> float:
    """The hole is the minor diameter, unless as a tap size it gives a round nominal one."""
    for exact, slack in (hole + _MINOR * pitch, 0.006), (hole + pitch, 0.051):
        if abs(exact - round(2 * exact) / 2) < slack * min(pitch, 1):
            return round(2 * exact) / 2
    return hole + _MINOR * pitch


def _placed(site: Site, first: Vec, placement: Placement) -> Site:
    old = site.form.frame
    frame = site.form.frame_of(Axis(placement.point(old.origin), placement.vector(old.normal)), placement.vector(first))
    low, high = sorted(frame.height(placement.point(old.point(0, 0, end))) for end in (site.low, site.high))
    return replace(site, form=replace(site.form, frame=frame), low=low, high=high)
