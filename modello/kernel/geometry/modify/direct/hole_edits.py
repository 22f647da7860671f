"""Resizing and moving holes."""

from collections.abc import Callable, Sequence
from functools import partial

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.direct import edit_guards
from modello.kernel.geometry.modify.direct.drills import drill
from modello.kernel.geometry.modify.direct.face_edits import movable, slides
from modello.kernel.geometry.modify.direct.reblending import reblended
from modello.kernel.geometry.modify.direct.removing import without
from modello.kernel.geometry.modify.direct.reshaping import Moves
from modello.kernel.geometry.modify.direct.resurfacing import resurfaced
from modello.kernel.geometry.modify.direct.sweeping import applied, rebored
from modello.kernel.geometry.recognition.adjacency import found_again, neighbours, parts_of
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.holes import Hole, Holes, is_chamfer, roof
from modello.kernel.geometry.recognition.rounds import NEAR, Band, span

Edit = Callable[[Solid], Solid]


def resize_holes(solid: Solid, faces: Sequence[FaceEntity], radius: float) -> Solid:
    """A whole hole stands for its bore. Chamfers, fillets and a drill's tip follow their wall."""
    holes = Holes(solid)
    steps = [(hole, step) for hole, picked in _holes_of(holes, faces).items() for step in _steps(hole, picked)]
    changing = [(hole, step) for hole, step in steps if abs(step[0].radius - radius) > TOUCH]
    if not changing:
        names = listing(step[0].face.names[0] for _, step in steps)
        raise ModelloError("no_effect", f"The diameter of {names} is already {2 * radius:g}.")
    for hole, step in changing:
        swallowed_step(hole, step, radius)
    jobs = [([b.face for b in step], _trim(hole, step), radius - step[0].radius) for hole, step in changing]

    def in_turn() -> Solid:
        result = solid
        for walls, trim, growth in jobs:
            result = _resized(result, walls, trim, growth)
        return result

    moves = {face: sheet for walls, trim, growth in jobs for face, sheet in _widened([*walls, *trim], growth).items()}
    if len(jobs) == 1:
        return in_turn()
    return guards.first_that_works("the resized holes", lambda: resurfaced(holes.fillets, moves), in_turn)


def swallowed_step(hole: Hole, step: Sequence[Band], radius: float) -> None:
    """A wall stays narrower than the counterbore or countersink before it, and wider than the bore after it."""
    own, name = step[0].radius, step[0].face.names[0]
    middle = sum(span(hole.bore))
    for other in hole.bands:
        same_end = (
            step[0] in hole.bore or other in hole.bore or (sum(other.heights) < middle) == (sum(span([*step])) < middle)
        )
        sunk = other.type == "cone" and other not in hole.tip and not is_chamfer(other) and other.reach[1] > own + NEAR
        if other in step or not same_end or not (sunk or other.type == "cylinder"):
            continue
        limit = other.reach[1] if sunk else other.radius
        if abs(limit - own) > NEAR and (limit - radius) * (1 if limit > own else -1) < MIN_SIZE:
            side = "below" if limit > own else "above"
            message = f"The diameter of {name} must stay {side} {2 * limit:g}, that of {other.face.names[0]}."
            raise guards.failure(f"{message} Resize or remove that first.", limit=round(2 * limit, 6))


def _holes_of(holes: Holes, faces: Sequence[FaceEntity]) -> dict[Hole, set[Face]]:
    found: dict[Hole, set[Face]] = {}
    for face in sorted(parts_of(faces), key=lambda face: face.form.type != "cylinder"):
        if not (hole := holes.at(face)):
            message = f"{face.names[0]} is not part of a hole. feature.move_face moves any flat or round face."
            raise ModelloError("invalid_input", message, field="faces")
        found.setdefault(hole, set()).add(face)
    return found


def _steps(hole: Hole, picked: set[Face]) -> list[list[Band]]:
    walls = [wall for wall in hole.walls if wall.face in picked]
    if not walls:
        given, bore = next(iter(picked)).names[0], hole.faces[0].names[0]
        raise ModelloError("invalid_input", f"{given} is not a wall. Its hole's bore is {bore}.", field="faces")
    if picked.issuperset(hole.parts):
        return [hole.bore]
    steps = list({step[0].face: step for step in map(hole.step_of, walls)}.values())
    if max(step[0].radius for step in steps) - min(step[0].radius for step in steps) > NEAR:
        names = listing(step[0].face.names[0] for step in steps)
        raise ModelloError("invalid_input", f"{names} are steps of one hole. Name one of them.", field="faces")
    return steps


def _trim(hole: Hole, step: Sequence[Band]) -> list[Face]:
    """A wall's chamfers, tip and roof. A cone that leads to another step stays, as a countersink does."""
    beside = set(neighbours(hole.solid, *(b.face for b in step)))
    others = set(neighbours(hole.solid, *(b.face for b in hole.walls if b not in step)))
    return roof(hole.solid, step) + [
        b.face
        for b in hole.bands
        if b.face in beside - others
        and (b in hole.tip or (b.type == "cone" and is_chamfer(b)) or (b.type == "sphere" and b.reach[0] < NEAR))
    ]


def _widened(faces: Sequence[Face], growth: float) -> Moves:
    sheets = {face: movable(face) for face in faces}
    return {face: s.offset(-growth) if s.type == "plane" else s.widened(growth) for face, s in sheets.items()}


def _resized(solid: Solid, walls: list[Face], trim: list[Face], growth: float) -> Solid:
    radius = movable(walls[0]).radius + growth

    def shifted(faces: list[Face], solid: Solid) -> Solid:
        return resurfaced(Fillets(solid), _widened(found_again(solid, faces), growth)) if faces else solid

    def by_ring(solid: Solid) -> Solid:
        if growth > 0:  # the trim makes room first
            solid = shifted(trim, solid)
        solid = rebored(solid, found_again(solid, walls), radius)
        return solid if growth > 0 else shifted(trim, solid)

    def by_drill(solid: Solid) -> Solid:
        faces = found_again(solid, [*walls, *trim])
        if growth < 0 or not (hole := Holes(solid).with_wall(faces[0])):
            raise guards.failure("Only a hole that grows can be drilled out.")
        moves = _widened(faces, growth)
        result = applied(solid, [drill(hole, faces, growth)], False, moves)
        edit_guards.misplaced_face(result, {faces[0]: moves[faces[0]]})
        return result

    return _in_some_way(solid, [*walls, *trim], partial(shifted, [*walls, *trim]), [by_ring, by_drill])


def _in_some_way(solid: Solid, faces: list[Face], direct: Edit, swept: Sequence[Edit], shift: Vec = ORIGIN) -> Solid:
    """Directly if that works, and else with the fillets taken off for the time being."""
    what = f"the hole at {faces[0].names[0]}"

    def unblended(sharp: Solid) -> Solid:
        edits = swept if sharp is solid else [direct, *swept]
        return guards.first_that_works(what, *(partial(edit, sharp) for edit in edits))

    return guards.first_that_works(
        what,
        lambda: direct(solid),
        lambda: reblended(Fillets(solid), found_again(solid, faces), unblended, None, shift),
    )


def move_holes(solid: Solid, faces: Sequence[FaceEntity], by: Vec | None, to: Vec | None) -> Solid:
    """Shifts whole holes, or puts one hole's axis through a point."""
    index = Holes(solid)
    holes = list(_holes_of(index, faces))
    if to is not None and len(holes) > 1:
        raise ModelloError("invalid_input", f"`to` places one hole, but {len(holes)} are given. Use `by`.", field="to")
    shift = by if to is None else (to - holes[0].axis.origin).across(holes[0].axis.direction)
    assert shift is not None
    rigid = [b.face for hole in holes for b in hole.bands if not index.fillets.at(b.face)]
    rigid += [face for hole in holes for face in hole.roofs]
    if shift.length < TOUCH or all(slides(movable(face), shift.unit()) for face in rigid):
        raise ModelloError("no_effect", f"That leaves {listing(h.faces[0].names[0] for h in holes)} where it is.")

    def moves(solid: Solid) -> Moves:
        return {face: movable(face).shifted(shift) for face in found_again(solid, rigid)}

    def redrilled(sharp: Solid) -> Solid:
        again = Holes(sharp)
        found = dict.fromkeys(filter(None, map(again.with_wall, found_again(sharp, rigid))))
        filled = without(sharp, [face for hole in found for face in hole.parts])
        drills = [drill(hole, hole.parts, shift=shift) for hole in found]
        result = applied(filled, drills, False, moves(sharp), since=sharp)
        edit_guards.misplaced_face(result, moves(sharp))
        return result

    return _in_some_way(solid, rigid, lambda s: resurfaced(Fillets(s), moves(s)), [redrilled], shift)
