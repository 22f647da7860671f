"""Builds blends: refuses what cannot fit, then tries each construction under the same checks."""

from __future__ import annotations

from collections.abc import Sequence

from modello.kernel.geometry import guards
from modello.kernel.geometry.blends import checks
from modello.kernel.geometry.blends.blend import Blend, labelled
from modello.kernel.geometry.blends.carving import carved
from modello.kernel.geometry.blends.chains import extended, lopsided, tapered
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

    def checked(pieces: list[Solid], by_library: bool = False) -> list[Solid]:
        if len(pieces) == 1 or by_library:
            (piece,) = pieces
            outcome = checks.Outcome(solid, blends, piece)
            checks.skipped_edge(outcome)
            checks.stray_surface(outcome)
            checks.wrong_side(outcome)
            checks.filled_hole(outcome)
            checks.impossible_volume(outcome, uninterrupted=by_library)
            if by_library:  # a boolean has met everything in its way already
                checks.dropped_face(outcome)
                checks.dangling_face(outcome)
                checks.crossed_face(outcome)
        return pieces

    by_library = [lambda: checked(rolled(solid, blends), by_library=True)]
    exactly = [lambda: checked(carved(solid, room)), lambda: staged(solid, blends, build)]
    if (plain := [blend for blend in blends if blend.track or blend.chosen]) != blends:
        # An edge may run on into a crease that fades away, as between two older fillets. Then the blend runs out.
        exactly.append(lambda: [build(solid, plain)])
    # With no room to spare the library fails at best, and may crash.
    tight = all(blend.track for blend in blends) and (room.is_used_up or any(past_axis(b) is not None for b in blends))
    pieces = guards.first_that_works(described(blends), *(exactly + by_library if tight else by_library + exactly))
    if len(pieces) > 1:
        raise blends[0].misfit(f"the blend would cut the body into {len(pieces)} pieces")
    outcome = checks.Outcome(solid, blends, pieces[0])
    checks.broken_wall(outcome)
    checks.lost_cavity(outcome)
    return pieces[0]
