"""Checks that every result must pass. Each is named for the defect that it finds, and raises if it does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from OCP.BRep import BRep_Tool
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.base.limits import MAX_COORDINATE
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, box_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_uses
from modello.kernel.geometry.brep.validity import face_is_valid

T = TypeVar("T")
_SIDES = {TopAbs_Orientation.TopAbs_FORWARD, TopAbs_Orientation.TopAbs_REVERSED}
_NO_THICKNESS = "The material would have zero thickness"
_UNKNOWN_TO_PYBIND = "Caught an unknown"  # how pybind11 reports a C++ exception that has no Python class
_LOOSEST = 1e-2  # mm; blends on splines need some 1e-3


def failure(message: str, **details: object) -> ModelloError:
    return ModelloError("geometry_failed", message, **details)


def no_thickness(where: str) -> ModelloError:
    return failure(f"{_NO_THICKNESS} {where}. Overlap it, or part it.")


def is_no_thickness(error: ModelloError) -> bool:
    return error.message.startswith(_NO_THICKNESS)


def is_from_opencascade(error: Exception) -> bool:
    """Its exceptions share no base class in these bindings, but they do share a package."""
    untranslated = type(error) is RuntimeError and str(error).startswith(_UNKNOWN_TO_PYBIND)
    return untranslated or type(error).__module__.partition(".")[0] == "OCP"


def first_that_works(what: str, *attempts: Callable[[], T]) -> T:
    """Tries constructions in turn, each under its own guards, and reports the first one's failure.

    This is the one way to recover from OpenCascade's exceptions. Any other is a bug of ours, and passes through.
    """
    failures = []
    for attempt in attempts:
        try:
            return attempt()
        except ModelloError as error:
            if error.code != "geometry_failed":
                raise
            failures.append(error)
        except Exception as error:
            if not is_from_opencascade(error):
                raise
            failures.append(failure(f"The geometry library could not build {what}."))
    raise failures[0]


def only(pieces: Sequence[T]) -> T:
    """The result of a step that must leave one piece."""
    if len(pieces) != 1:
        raise failure(f"The result would be {len(pieces)} pieces instead of one.")
    return pieces[0]


def check_solids(solids: Sequence[Solid], *sources: Solid) -> None:
    """The checks for any result. Flaws that the `sources` came with, as imports may, are not held against it."""
    old = {id(face.facts) for source in sources for face in source.faces}
    fresh = [face for solid in solids for face in solid.faces if id(face.facts) not in old]
    no_solid(solids)
    for solid in solids:
        out_of_range(solid)
    unpaired_edge([face for solid in solids for face in solid.faces], sources)
    invalid_face(fresh, sources)
    grown_tolerance(fresh, sources)
    for solid in solids:
        inside_out(solid)


def checked(solid: Solid) -> Solid:
    """For a solid made from nothing."""
    if not solid.checked:
        check_solids([solid])
        solid.checked = True
    return solid


def is_valid(face: Face) -> bool:
    return face.fact("valid", lambda: face_is_valid(face.shape))


def no_solid(solids: Sequence[Solid]) -> None:
    if not solids:
        raise failure("No material would be left.")


def out_of_range(solid: Solid) -> None:
    if max(map(abs, (*solid.box.low, *solid.box.high))) > 2 * MAX_COORDINATE:
        raise ModelloError("limit_exceeded", f"The result would reach past {2 * MAX_COORDINATE:g} mm from the origin.")


def _unpaired(faces: Iterable[Face]) -> Iterator[list[tuple[Face, TopoDS_Edge]]]:
    for users in edge_uses(faces).values():
        if len(users) != 2 or {users[0][1].Orientation(), users[1][1].Orientation()} != _SIDES:
            yield users


def unpaired_edge(faces: Iterable[Face], sources: Sequence[Solid] = ()) -> None:
    """In a closed solid of real thickness, each edge is used once in each direction."""
    if not (flaws := list(_unpaired(faces))):
        return
    old = {frozenset(face.names[0] for face, _ in users) for source in sources for users in _unpaired(source.faces)}
    for users in flaws:
        if (names := frozenset(face.names[0] for face, _ in users)) not in old:
            where = f"near {box_of(users[0][1]).center}, at {listing(sorted(names))}"
            if len(users) > 2:
                raise no_thickness(f"along an edge {where}")
            raise failure(f"The geometry library left the surface open {where}.")


def invalid_face(faces: Iterable[Face], sources: Sequence[Solid] = ()) -> None:
    for face in faces:
        if not is_valid(face):
            earlier = (old for source in sources for old in source.faces if old.names[0] in face.names)
            if all(map(is_valid, earlier)):
                raise failure(f"Face {face.names[0]} would be invalid: its outline may cross or touch itself.")


def _tolerance(face: Face) -> float:
    return face.fact("tolerance", lambda: BRep_Tool.MaxTolerance_s(face.shape, Kind.TopAbs_VERTEX))


def grown_tolerance(faces: Iterable[Face], sources: Sequence[Solid]) -> None:
    """The library hides a gap that it cannot close by declaring it within tolerance."""
    for face in faces:
        if (gap := _tolerance(face)) > _LOOSEST and not any(gap <= 4 * _tolerance(f) for s in sources for f in s.faces):
            raise failure(f"Face {face.names[0]} would meet its neighbours only to within {gap:.2g} mm.")


def inside_out(solid: Solid) -> None:
    size = solid.box.size
    if not 0 < solid.volume <= size.x * size.y * size.z * 1.001:
        raise failure("The geometry library made a solid that is empty or inside out.")
