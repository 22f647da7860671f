"""Moving faces, and resizing fillets."""

from collections.abc import Sequence

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.direct.reblending import reblended
from modello.kernel.geometry.modify.direct.reshaping import Moves
from modello.kernel.geometry.modify.direct.resurfacing import resurfaced
from modello.kernel.geometry.modify.direct.sweeping import pushed, rebored
from modello.kernel.geometry.recognition.adjacency import found_again, parts_of, patch, same_surface
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.fitting import form_of
from modello.kernel.geometry.recognition.surfaces import Analytic, analytic_sheet


def move_faces(name: str, solid: Solid, faces: Sequence[FaceEntity], distance: float, way: Vec | None = None) -> Solid:
    """Out of the material by `distance`, or all in one `way`."""
    picked = parts_of(faces)
    picked = list(dict.fromkeys([*picked, *patch(solid, *(f for f in picked if form_of(f).type != "plane"))]))
    fillets = Fillets(solid)

    def moves(these: Sequence[Face]) -> Moves:
        return {f: movable(f).shifted(way * distance) if way else _offset(f, distance) for f in these}

    if abs(distance) < TOUCH or (way and all(slides(movable(face), way) for face in picked)):
        raise ModelloError("no_effect", f"That leaves {listing(face.names[0] for face in faces)} where it is.")

    def swept(sharp: Solid) -> Solid:
        for group in _by_surface(picked):
            sheet, again = movable(group[0]), found_again(sharp, group)
            if sheet.type == "plane":
                sharp = pushed(name, sharp, again, (way or sheet.z * sheet.sense) * distance)
            elif sheet.type == "cylinder" and not way:
                sharp = rebored(sharp, again, sheet.offset(distance).radius)
            else:
                raise guards.failure(f"Face {group[0].names[0]} cannot be moved that far.")
        return sharp

    def unblended(sharp: Solid) -> Solid:
        direct = [] if sharp is solid else [lambda: resurfaced(Fillets(sharp), moves(found_again(sharp, picked)))]
        return guards.first_that_works("the moved faces", *direct, lambda: swept(sharp))

    wanted = moves(picked)
    return guards.first_that_works(
        "the moved faces", lambda: resurfaced(fillets, wanted), lambda: reblended(fillets, picked, unblended)
    )


def resize_fillets(solid: Solid, faces: Sequence[FaceEntity], radius: float) -> Solid:
    """Fillets of the same size that go on from them change too, as they must to stay smooth."""
    fillets, picked = Fillets(solid), []
    for face in parts_of(faces):
        if not (fillet := fillets.at(face)):
            message = f"{face.names[0]} is not a fillet: a round face of one radius that runs smoothly into two others."
            raise ModelloError("invalid_input", message, field="faces")
        picked.append(fillet)
    radii = {fillet: radius for fillet in fillets.run(picked) if abs(abs(fillet.ball) - radius) > TOUCH}
    if not radii:
        raise ModelloError("no_effect", f"The radius of {listing(f.names[0] for f in faces)} is already {radius:g}.")
    return guards.first_that_works(
        f"the fillets at radius {radius:g}",
        lambda: resurfaced(fillets, {}, radii),
        lambda: reblended(fillets, [], radii=radii),
    )


def movable(face: Face) -> Analytic:
    if not (sheet := analytic_sheet(face)):
        message = f"{face.names[0]} is free-form. Only flat and round faces can be moved."
        raise ModelloError("invalid_input", message, field="faces")
    return sheet


def slides(sheet: Analytic, way: Vec) -> bool:
    """Whether the surface stays in itself when it moves that way."""
    if sheet.type == "plane":
        return abs(sheet.z.dot(way)) < 1e-9
    return sheet.type == "cylinder" and sheet.z.is_parallel(way)


def _offset(face: Face, distance: float) -> Analytic:
    old = movable(face)
    new = old.offset(distance)
    if new.type in ("cylinder", "sphere", "torus") and new.radius < MIN_SIZE:
        raise guards.failure(
            f"{face.names[0]} has a radius of {old.radius:g}, so it cannot move in by {abs(distance):g}."
        )
    return new


def _by_surface(faces: Sequence[Face]) -> list[list[Face]]:
    groups: list[list[Face]] = []
    for face in faces:
        group = next((group for group in groups if same_surface(group[0], face)), None)
        groups.append([face]) if group is None else group.append(face)
    return groups
