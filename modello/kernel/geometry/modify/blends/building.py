"""Builds blends: refuses what cannot fit, then tries each construction under the same checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from modello.kernel.base.errors import ModelloError
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import EdgeEntity, FaceEntity
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.blends import blend_guards, widths
from modello.kernel.geometry.modify.blends.blend import Blend, labelled
from modello.kernel.geometry.modify.blends.blend_tools import past_axis
from modello.kernel.geometry.modify.blends.carving import carved
from modello.kernel.geometry.modify.blends.chains import extended, lopsided, tapered
from modello.kernel.geometry.modify.blends.rolling import described, rolled
from modello.kernel.geometry.modify.blends.ruling import ruled, too_tight
from modello.kernel.geometry.modify.blends.size_limits import Room, no_section, wider_than_face
from modello.kernel.geometry.modify.blends.stages import staged
from modello.kernel.geometry.modify.blends.using_up import closed, hairs, narrowed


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


def build(solid: Solid, blends: Sequence[Blend], may_stray: Callable[[], bool] = lambda: False) -> Solid:
    """`may_stray` says whether to keep OpenCascade's blend although its size is off."""
    no_section(blends)
    room = Room(blends)
    wider_than_face(room)
    try:
        pieces = guards.first_that_works(described(blends), *_constructions(solid, room, may_stray))
    except ModelloError as error:
        if error.message.startswith("The geometry library") and blends[0].kind == "chamfer":
            too_tight(blends)
        raise
    if len(pieces) > 1:
        raise blends[0].misfit(f"the blend would cut the body into {len(pieces)} pieces")
    outcome = blend_guards.Outcome(solid, blends, pieces[0])
    blend_guards.broken_wall(outcome)
    blend_guards.lost_cavity(outcome)
    return pieces[0]


def _constructions(solid: Solid, room: Room, may_stray: Callable[[], bool]) -> list[Callable[[], list[Solid]]]:
    """In the order in which to try them. Only the first one's failure is reported."""
    blends = room.blends
    strayed: list[blend_guards.Outcome] = []
    can_be_ruled = blends[0].kind == "chamfer" and not all(blend.track for blend in blends)
    again = partial(build, may_stray=may_stray)

    def not_by_library() -> list[Solid]:
        """With no room to spare it fails at best, and may crash."""
        raise guards.failure(f"The geometry library could not build {described(blends)}.")

    def sized(outcome: blend_guards.Outcome, evenly: Callable[[], list[Solid]], hair: float = 0.0) -> list[Solid]:
        """OpenCascade's blend, if it has its size all along. It measures a chamfer from a smoothed copy of the edge."""

        def kept(share: float | None) -> list[Solid]:
            if share:
                widths.wrong_size(outcome, share)
            return [closed(outcome.after, hair) if hair else outcome.after]

        try:
            widths.wrong_size(outcome, widths.EVEN)
        except ModelloError:
            if not may_stray():
                attempts = [evenly] * can_be_ruled + [partial(kept, widths.TOLERABLE)]
                return guards.first_that_works(described(blends), *attempts)
        return kept(None)

    def by_library() -> list[Solid]:
        strayed.append(_rolled(solid, blends))
        return sized(_checked(strayed[0], uninterrupted=True), by_ruling)

    def by_wedges() -> list[Solid]:
        pieces = carved(solid, room)
        return [_checked(blend_guards.Outcome(solid, blends, pieces[0])).after] if len(pieces) == 1 else pieces

    def in_stages() -> list[Solid]:
        return staged(solid, blends, again)

    def by_a_hair(hair: float) -> list[Solid]:
        almost = _checked(_rolled(solid, narrowed(blends, hair)), uninterrupted=True)
        return sized(almost, ruled_by_a_hair, hair)

    def by_ruling() -> list[Solid]:
        return _ruled(solid, blends) if can_be_ruled else not_by_library()

    def ruled_by_a_hair() -> list[Solid]:
        if not (can_be_ruled and (hair := min(hairs(blends), default=0.0))):
            return not_by_library()
        return [closed(guards.only(_ruled(solid, narrowed(blends, hair))), hair)]

    def rolling_off() -> list[Solid]:
        """The library's result after all, where it differs from the wedges only by rolling onto another face."""
        return sized(_checked(strayed[0], may_roll_off=True), by_ruling) if strayed else not_by_library()

    def running_out() -> list[Solid]:
        """For an edge that runs on into a crease that fades away, as between two older fillets."""
        plain = [blend for blend in blends if blend.track or blend.chosen]
        return [again(solid, plain)] if len(plain) < len(blends) else not_by_library()

    if all(blend.track for blend in blends) and (room.is_used_up or any(past_axis(b) is not None for b in blends)):
        return [not_by_library, by_wedges, in_stages, by_library]
    if abs(room.narrowest[0].share - 1) < 1e-6 and not blends[0].varies:
        by_hairs = [partial(by_a_hair, hair) for hair in hairs(blends)]
        return [not_by_library, running_out, *by_hairs, by_library, ruled_by_a_hair, by_ruling]
    return [by_library, by_wedges, in_stages, rolling_off, running_out, by_ruling]


def _rolled(solid: Solid, blends: Sequence[Blend]) -> blend_guards.Outcome:
    return _unobstructed(blend_guards.Outcome(solid, blends, guards.only(rolled(solid, blends))))


def _ruled(solid: Solid, blends: Sequence[Blend]) -> list[Solid]:
    outcome = _unobstructed(blend_guards.Outcome(solid, blends, ruled(solid, blends)))
    widths.uneven_width(outcome)
    _material(outcome, uninterrupted=True)
    return [outcome.after]


def _unobstructed(outcome: blend_guards.Outcome) -> blend_guards.Outcome:
    """The checks that a boolean does not need, since it meets everything in its way."""
    blend_guards.dropped_face(outcome)
    blend_guards.dangling_face(outcome)
    blend_guards.crossed_face(outcome)
    return outcome


def _checked(
    outcome: blend_guards.Outcome, uninterrupted: bool = False, may_roll_off: bool = False
) -> blend_guards.Outcome:
    blend_guards.skipped_edge(outcome)
    blend_guards.stray_surface(outcome, may_roll_off)
    _material(outcome, uninterrupted)
    return outcome


def _material(outcome: blend_guards.Outcome, uninterrupted: bool) -> None:
    blend_guards.wrong_side(outcome)
    blend_guards.filled_hole(outcome)
    blend_guards.impossible_volume(outcome, uninterrupted)
