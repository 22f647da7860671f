"""Builds blends: refuses what cannot fit, then tries each construction under the same checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from modello.kernel.geometry import guards
from modello.kernel.geometry.blends import checks
from modello.kernel.geometry.blends.blend import Blend, labelled
from modello.kernel.geometry.blends.carving import carved
from modello.kernel.geometry.blends.chains import extended, lopsided, tapered
from modello.kernel.geometry.blends.closing import closed, hairs, narrowed
from modello.kernel.geometry.blends.rolling import described, rolled
from modello.kernel.geometry.blends.room import Room, no_section, wider_than_face
from modello.kernel.geometry.blends.stages import staged
from modello.kernel.geometry.blends.wedges import past_axis
from modello.kernel.geometry.entities import EdgeEntity, FaceEntity
from modello.kernel.geometry.solid import Solid


def fillet(name: str, solid: Solid, edges: Sequence[EdgeEntity], radius: float) -> Solid:
    return build(solid, fillets(name, edges, radius))


def chamfer(name: str, solid: Solid, edges: Sequence[EdgeEntity], distance: float) -> Solid:
    return build(solid, chamfers(name, edges, distance))


def fillets(
    name: str, edges: Sequence[EdgeEntity], radius: float, end: float | None = None, start: Sequence[FaceEntity] = ()
) -> list[Blend]:
    """With an `end` radius, `radius` holds where the edges touch the `start` faces."""
    label = labelled(name)
    blends = extended([Blend(e, shape, "fillet", (radius, radius), label) for e in edges for shape in e.shapes])
    return blends if end in (None, radius) else tapered(blends, start, (radius, end or radius))


def chamfers(
    name: str, edges: Sequence[EdgeEntity], first: float, second: float | None = None, on: Sequence[FaceEntity] = ()
) -> list[Blend]:
    """With a `second` distance, the `first` lies `on` those faces."""
    label = labelled(name)
    blends = extended([Blend(e, shape, "chamfer", (first, first), label) for e in edges for shape in e.shapes])
    return blends if second in (None, first) else lopsided(blends, on, (first, second or first))


def headroom(blends: Sequence[Blend]) -> float | None:
    """If the blends are too wide for a face, the factor by which they would just fit: exact between flat faces."""
    span = Room(blends).narrowest[0]
    return None if span.fits else span.share


def build(solid: Solid, blends: Sequence[Blend]) -> Solid:
    no_section(blends)
    room = Room(blends)
    wider_than_face(room)
    pieces = guards.first_that_works(described(blends), *_constructions(solid, room))
    if len(pieces) > 1:
        raise blends[0].misfit(f"the blend would cut the body into {len(pieces)} pieces")
    outcome = checks.Outcome(solid, blends, pieces[0])
    checks.broken_wall(outcome)
    checks.lost_cavity(outcome)
    return pieces[0]


def _constructions(solid: Solid, room: Room) -> list[Callable[[], list[Solid]]]:
    """In the order in which to try them. Only the first one's failure is reported."""
    blends = room.blends
    strayed: list[checks.Outcome] = []

    def not_by_library() -> list[Solid]:
        """With no room to spare it fails at best, and may crash."""
        raise guards.failure(f"The geometry library could not build {described(blends)}.")

    def by_library() -> list[Solid]:
        strayed.append(_rolled(solid, blends))
        return _checked(strayed[0], uninterrupted=True)

    def by_wedges() -> list[Solid]:
        pieces = carved(solid, room)
        return _checked(checks.Outcome(solid, blends, pieces[0])) if len(pieces) == 1 else pieces

    def in_stages() -> list[Solid]:
        return staged(solid, blends, build)

    def by_a_hair(hair: float) -> list[Solid]:
        almost = guards.only(_checked(_rolled(solid, narrowed(blends, hair)), uninterrupted=True))
        return [closed(almost, hair)]

    def rolling_off() -> list[Solid]:
        """The library's result after all, where it differs from the wedges only by rolling onto another face."""
        return _checked(strayed[0], may_roll_off=True) if strayed else not_by_library()

    def running_out() -> list[Solid]:
        """For an edge that runs on into a crease that fades away, as between two older fillets."""
        plain = [blend for blend in blends if blend.track or blend.chosen]
        return [build(solid, plain)] if len(plain) < len(blends) else not_by_library()

    if all(blend.track for blend in blends) and (room.is_used_up or any(past_axis(b) is not None for b in blends)):
        return [not_by_library, by_wedges, in_stages, by_library]
    if abs(room.narrowest[0].share - 1) < 1e-6 and not blends[0].varies:
        return [not_by_library, running_out, *(partial(by_a_hair, hair) for hair in hairs(blends)), by_library]
    return [by_library, by_wedges, in_stages, rolling_off, running_out]


def _rolled(solid: Solid, blends: Sequence[Blend]) -> checks.Outcome:
    """With the checks that a boolean does not need, since it meets everything in its way."""
    result = guards.only(rolled(solid, blends))
    outcome = checks.Outcome(solid, blends, result)
    checks.dropped_face(outcome)
    checks.dangling_face(outcome)
    checks.crossed_face(outcome)
    return outcome


def _checked(outcome: checks.Outcome, uninterrupted: bool = False, may_roll_off: bool = False) -> list[Solid]:
    checks.skipped_edge(outcome)
    checks.stray_surface(outcome, may_roll_off)
    checks.wrong_side(outcome)
    checks.filled_hole(outcome)
    checks.impossible_volume(outcome, uninterrupted)
    return [outcome.after]
