"""The regions that a sketch's loops bound, once each is known to be material or a hole."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.tolerances import ROUND_OFF, TOUCH
from modello.kernel.planar.curves import Arc, Curve, Segment, Sketch
from modello.kernel.planar.joining import Network, OpenOutline, drawn, is_closed, turned_round
from modello.kernel.planar.lineage import Lineages, StoredRoles
from modello.kernel.planar.loops import Loop, loops
from modello.kernel.planar.nesting import LoopPiece, Nesting
from modello.kernel.planar.points import PROBE, BoxTree, rounded, shown
from modello.kernel.planar.projection import distance
from modello.kernel.planar.roles import Roles


@dataclass
class Area:
    """One connected piece of material, which lies to the left of every curve."""

    outline: Loop
    holes: list[Loop] = field(default_factory=list)

    @property
    def size(self) -> float:
        return self.outline.area + sum(hole.area for hole in self.holes)


@dataclass
class Profile:
    """The areas, and what became of the loops. Those go by a name and whether they are holes."""

    areas: list[Area]
    roles: StoredRoles = ()  # to keep to in later builds
    idle: list[tuple[str, bool]] = field(default_factory=list)  # without which the areas would be the same
    turned: list[tuple[str, bool]] = field(default_factory=list)  # whose role an edit has changed


def areas_of(sketch: Sketch) -> list[Area]:
    if "areas" not in sketch.memo:
        sketch.memo["areas"] = profile(sketch.curves, f"Sketch {sketch.id}", sketch.lineages, sketch.roles).areas
    return sketch.memo["areas"]


def profile(
    curves: Iterable[Curve], subject: str, lineages: Lineages | None = None, stored: StoredRoles = ()
) -> Profile:
    lineages = lineages or {}
    found = _loops(drawn(curves), subject, lineages)
    if len(found) == 1 and not stored:
        return Profile([Area(found[0])])
    nesting = Nesting(found)
    roles = Roles(nesting, lineages, stored, subject)
    borders: list[Loop] = []
    fragments: list[Curve] = []
    idle = set(range(len(found)))
    for piece in nesting.pieces:
        left = roles.filled(piece.left)
        if left != roles.filled(piece.right) and piece.loop == _wall_maker(piece, roles):
            idle.discard(piece.loop)
            run = piece.curves if left else turned_round(piece.curves)
            if nesting.neighbours[piece.loop]:
                fragments += run
            else:
                borders.append(found[piece.loop] if left else Loop(run))
    if not borders and not fragments:
        message = f'{subject} has no region, as its holes cover all its material. "cut": false makes a loop material.'
        raise ModelloError("invalid_input", message)
    for side in (side for piece in nesting.pieces for side in (piece.left, piece.right)) if idle else ():
        idle -= {loop for loop in side & idle if roles.filled(side - {loop}) != roles.filled(side)}
    areas = _nested(borders + _rejoined(fragments, subject))
    return Profile(areas, roles.to_store(), roles.named(idle), roles.named(roles.turned))


def _loops(curves: list[Curve], subject: str, lineages: Lineages) -> list[Loop]:
    """What is cut closes by itself, and never joins the curves that it lies on."""
    cuts = {id for id, lineage in lineages.items() if lineage.cutter}
    if not (cutting := [curve for curve in curves if curve.id in cuts]):
        return loops(curves, subject)
    if len(cutting) == len(curves):
        raise ModelloError("invalid_input", f"{subject} has nothing to cut from: every entity in it has cut.")
    try:
        holes = loops(cutting, f"{subject}: what has cut")
    except OpenOutline as fault:
        raise fault.reworded(fault.message) from None  # a plain error, since what cuts cannot serve as a path
    return loops([curve for curve in curves if curve.id not in cuts], subject) + holes


def _wall_maker(piece: LoopPiece, roles: Roles) -> int:
    """The loop that names a shared stretch: the first, but no hole that only touches the material from outside."""
    bare = [side for side in (piece.left, piece.right) if all(roles.hole[loop] for loop in side)]
    return min((piece.left ^ piece.right).difference(*bare))


def _rejoined(fragments: list[Curve], subject: str) -> list[Loop]:
    network = Network(fragments, 10 * TOUCH)
    for place, members in zip(network.places, network.meeting, strict=True):
        if len(members) != 2:
            names = " and ".join(list(dict.fromkeys(fragments[i].entity for i in members))[:2])
            raise ModelloError(
                "geometry_failed",
                f"{subject}: {names} touch at the single point (u, v) = {shown(place)}, which leaves no thickness "
                "there. Make them overlap, or part them.",
                at=rounded(place),
            )
    return [Loop(_mended(run)) for run in network.runs() if is_closed(run)]


def _mended(run: list[Curve]) -> list[Curve]:
    """Makes one again of a line or arc whose pieces follow each other, as they do across a circle's start."""
    mended = run[:1]
    for curve in run[1:]:
        mended[-1:] = _as_one(mended[-1], curve)
    if len(mended) > 1 and len(whole := _as_one(mended[-1], mended[0])) == 1:
        return [*whole, *mended[1:-1]]
    return mended


def _as_one(a: Curve, b: Curve) -> list[Curve]:
    if a.id == b.id and isinstance(a, Segment) and isinstance(b, Segment):
        whole = Segment(a.id, a.start, b.end)
        return [whole] if distance(whole, a.end) <= TOUCH else [a, b]
    if a.id == b.id and isinstance(a, Arc) and isinstance(b, Arc) and math.dist(a.center, b.center) <= TOUCH:
        sweep = a.sweep + b.sweep
        return [Arc(a.id, a.center, a.radius, a.start_angle, round(sweep) if abs(sweep) > 360 - ROUND_OFF else sweep)]
    return [a, b]


def _nested(borders: list[Loop]) -> list[Area]:
    """Gives each hole to the smallest outline around it."""
    found = [Area(loop) for loop in borders if loop.area > 0]
    tree = BoxTree([area.outline.bounds for area in found])
    for hole in (loop for loop in borders if loop.area < 0):
        point = hole.curves[0].at(PROBE)
        around = sorted((found[i] for i in tree.meeting((*point, *point))), key=lambda area: area.outline.area)
        next(area for area in around if area is around[-1] or area.outline.holds(point)).holes.append(hole)
    return sorted(found, key=lambda area: min(curve.id for curve in area.outline.curves))
