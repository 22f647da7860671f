"""Rolls fillets again, at a new size or because the faces that they rest on have moved."""

from collections.abc import Mapping
from dataclasses import replace

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.modify.direct.meeting import Meeting, circumcentre
from modello.kernel.geometry.modify.direct.reshaping import Moves
from modello.kernel.geometry.recognition.adjacency import flood, neighbours
from modello.kernel.geometry.recognition.fillets import Fillet, Fillets
from modello.kernel.geometry.recognition.surfaces import Analytic, Sheet, analytic_sheet, middle_of, sheet_of


def followers(fillets: Fillets, moved: list[Face]) -> list[Fillet]:
    """The fillets that rest on the moved faces, and those that rest on them in turn."""
    changed = set(moved)

    def onward(face: Face) -> list[Face]:
        beside = filter(None, map(fillets.at, neighbours(fillets.solid, face)))
        resting = [part for f in beside if not changed.isdisjoint(f.supports) for part in f.parts]
        changed.update(resting)
        return resting

    return list(dict.fromkeys(filter(None, map(fillets.at, flood(moved, onward)[len(set(moved)) :]))))


def with_fillets(fillets: Fillets, moves: Moves, radii: Mapping[Fillet, float] | None = None) -> Moves:
    """The moves, and new surfaces for the fillets that follow them or are given new `radii`."""
    radii, result = radii or {}, dict(moves)
    waiting = dict.fromkeys([*radii, *followers(fillets, [*moves, *(part for f in radii for part in f.parts)])])

    def roll(fillet: Fillet) -> None:
        del waiting[fillet]
        for support in fillet.supports:
            if (under := fillets.at(support)) and under in waiting:
                roll(under)
        supports = [result.get(face) or sheet_of(face) for face in fillet.supports]
        for part in fillet.parts:
            result[part] = _rolled(part, supports, fillet.ball, radii.get(fillet, abs(fillet.ball)))

    while waiting:
        roll(next(iter(waiting)))
    return result


def _rolled(face: Face, supports: list[Sheet], ball: float, radius: float) -> Analytic:
    old = analytic_sheet(face)
    if old is None:
        raise failure(f"Fillet {face.names[0]} is free-form, and could not be made again.")
    meeting = Meeting(supports, clearances=[-radius if ball > 0 else radius] * len(supports))

    def centre(point: Vec) -> Vec:
        found = meeting.near(point)
        if not meeting.miss(found) < 1e-4:
            raise failure(f"A fillet of radius {radius:g} would no longer fit at {face.names[0]}.")
        return found

    if old.type != "torus":
        spine = old.spine(face.point_and_normal(*middle_of(face))[0])
        return replace(old.shifted(centre(spine) - spine), radius=radius)
    ring = circumcentre(*(centre(old.origin + way * old.major) for way in (old.x, old.y, -old.x)))
    major = (centre(old.origin + old.x * old.major) - ring[0]).length if ring else 0.0
    if not ring or major < 1e-4 or (centre(old.origin + old.x * old.major) - ring[0]).dot(old.x) < 0:
        raise failure(f"A fillet of radius {radius:g} would be too wide for the bend at {face.names[0]}.")
    return replace(old, origin=ring[0], radius=radius, major=major)
