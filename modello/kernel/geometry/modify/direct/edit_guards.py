"""What every direct edit must pass. Each check is named for the defect that it finds, and raises if it does."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from OCP.BRepAlgoAPI import BRepAlgoAPI_Section

from modello.kernel.base.space import Box
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import children, compound, faces_of, position, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.direct.reshaping import Moves
from modello.kernel.geometry.recognition.adjacency import parts_of
from modello.kernel.geometry.recognition.fitting import FIT, uv_grid
from modello.kernel.geometry.recognition.surfaces import Analytic, Sheet, analytic_sheet, sheet_of

_SAMPLES = 48


def differences(before: Solid, after: Solid) -> tuple[list[Face], list[Face]]:
    """The faces that only `before` has, and those that only `after` has."""
    old, new = ({id(face.facts) for face in solid.faces} for solid in (before, after))
    return [f for f in before.faces if id(f.facts) not in new], [f for f in after.faces if id(f.facts) not in old]


def gain(before: Solid, after: Solid, near: Box) -> float:
    """The change of volume, from the changed faces alone. Measured from `near` it, a file's small gaps hardly count."""
    gone, come = (sum(face.cone(near.center).size for face in faces) for faces in differences(before, after))
    return come - gone


def far_face_changed(before: Solid, after: Solid, regions: Sequence[Box]) -> None:
    """A face outside the `regions` stays the same object, or keeps its area and centre. Its halves may join."""

    def is_twin(new: Face, old: Face) -> bool:
        halves = parts_of(entity for name in new.names for entity in topology_of(before).named(name))
        return any(
            abs(new.area.size - size) < 1e-6 * size + 1e-9 and (new.area.center - center).length < 1e-5
            for size, center in (old.area, Extent.total(half.area for half in dict.fromkeys(halves)))
        )

    for face in differences(before, after)[0]:
        far = not any(face.box.overlaps(region, 10 * FIT) for region in regions)
        if far and not any(is_twin(new, face) for new in parts_of(topology_of(after).named(face.names[0]))):
            raise failure(f"The edit would also change {face.names[0]}, which lies away from it.")


def misplaced_face(after: Solid, moves: Moves) -> None:
    """Each moved face goes on under its name, on the surface that was asked for."""
    for face, sheet in moves.items():
        if not any(lies_on(part, sheet) for part in parts_of(topology_of(after).named(face.names[0]))):
            raise failure(f"Nothing would be left of {face.names[0]} in its new place.")


def foreign_face(before: Solid, after: Solid, moves: Moves, new: Collection[str] = ()) -> None:
    """Each changed face lies on the surface that its name stood for, and looks the same way. `new` names are free."""
    for face in differences(before, after)[1]:
        sources = parts_of(entity for name in face.names for entity in topology_of(before).named(name))
        if face.names[0] not in new and not any(lies_on(face, moves.get(old) or sheet_of(old)) for old in sources):
            raise failure(f"The change would pass the end of {face.names[0]} near {face.box.center}, and leave a step.")


def lost_face(before: Solid, after: Solid, removed: Collection[Face]) -> None:
    for face in differences(before, after)[0]:
        if face not in removed and not topology_of(after).named(face.names[0]):
            raise failure(
                f"Closing the gap would also take away {face.names[0]}. Add it to the faces, if it should go."
            )


def lies_on(face: Face, sheet: Sheet) -> bool:
    places = face.samples(4) if sheet.type == "spline" else [face.point_and_normal(*uv) for uv in uv_grid(face)[::5]]
    slack = 2e-5 if face.form.type == sheet.type != "spline" else 4 * FIT
    return all(abs((gap := sheet.gap(p))[0]) < slack and gap[1].dot(n) > 0.5 for p, n in places)


def swept_estimate(moves: Moves, heirs: Mapping[Face, Face]) -> tuple[float, float]:
    """The volume that the faces add as they sweep forward, from their areas alone, and how far off that may be."""
    estimate = doubt = 0.0
    for face, new in moves.items():
        old = analytic_sheet(face)
        assert old
        (first, unsure), (last, also_unsure) = _flux(face, old, new), _flux(heirs[face], new, old)
        estimate += (first - last) / 2
        doubt += abs(first + last) / 4 + max(unsure, also_unsure)
    return estimate, doubt


def _flux(face: Face, sheet: Analytic, goal: Analytic) -> tuple[float, float]:
    def advances(places: Iterable[tuple]) -> np.ndarray:
        return np.array([(sheet.carry(point, goal) - point).dot(normal) for point, normal in places])

    steps = advances(face.point_and_normal(u, v) for u, v in uv_grid(face)[::5])
    if np.ptp(steps) <= 1e-3 * np.abs(steps).max() + 1e-9:
        return float(steps.mean()) * face.area.size, 0.01 * abs(float(steps.mean())) * face.area.size
    steps = advances(places) if (places := face.samples(_SAMPLES)) else steps
    return float(steps.mean()) * face.area.size, 0.2 * float(np.abs(steps).mean()) * face.area.size


def wrong_volume(gained: float, estimate: float, doubt: float) -> None:
    if not abs(gained - estimate) <= doubt + 1e-6:
        raise failure(f"The volume would change by {gained:.6g} mm³, where about {estimate:.6g} is right.")


def crossing_faces(after: Solid, changed: Collection[Face], regions: Sequence[Box]) -> None:
    """Where faces have moved or grown, they run into no face that they do not share a corner with."""
    boxes = np.array([(face.box.low, face.box.high) for face in after.faces])
    corners: dict[Face, set[int]] = {}
    rivals: dict[Face, dict[Face, None]] = {}
    for region in regions:
        inside = ((boxes[:, 0] <= np.add(region.high, 1e-6)) & (boxes[:, 1] >= np.subtract(region.low, 1e-6))).all(
            axis=1
        )
        near = [after.faces[index] for index in np.flatnonzero(inside).tolist()]
        corners |= {face: set(map(hash, vertices_of(face.shape))) for face in near if face not in corners}
        for face in (face for face in near if face in changed):
            for other in near:
                apart = corners[face].isdisjoint(corners[other])
                if apart and face not in rivals.get(other, ()) and _may_meet(face, other):
                    rivals.setdefault(face, {})[other] = None
    for face, others in rivals.items():
        if _meeting_point(face, others):
            for other in others:
                if place := _meeting_point(face, [other]):
                    raise failure(f"Face {face.names[0]} would run into {other.names[0]} near {place}.")


def _may_meet(first: Face, second: Face) -> bool:
    if not first.box.overlaps(second.box):
        return False
    for flat, other in ((first, second), (second, first)):
        if frame := flat.form.frame:
            low, high = other.box.span(frame.normal)
            if not low - 1e-6 <= frame.origin.dot(frame.normal) <= high + 1e-6:
                return False
    return True


def _meeting_point(face: Face, others: Iterable[Face]) -> str | None:
    section = BRepAlgoAPI_Section(face.shape, compound(other.shape for other in others), False)
    section.SetNonDestructive(True)
    section.Build()
    if not section.IsDone():
        raise failure(f"The geometry library could not tell whether {face.names[0]} runs into another face.")
    return next((str(position(vertex)) for vertex in vertices_of(section.Shape())), None)


def passed_cavity(after: Solid, changed: Collection[Face], regions: Sequence[Box]) -> None:
    """A sealed cavity touches no face, so one could move right past it."""
    shells, moved = list(children(after.shape)), {hash(face.shape) for face in changed}
    for shell in shells if len(shells) > 1 else ():
        own = set(map(hash, faces_of(shell)))
        if own.isdisjoint(moved):
            box = Box.union(face.box for face in after.faces if hash(face.shape) in own)
            outer = box == after.box
            if any(region.overlaps(box) and (not outer or Box.union([box, region]) != box) for region in regions):
                raise failure(f"The change would reach the cavity or the surface near {box.center}.")
