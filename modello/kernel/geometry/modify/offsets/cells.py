"""Builds a solid from sheets that cross one another: they divide space into cells, and a test at points picks some.

Nothing is assumed about which faces meet, so faces may vanish, and a solid may come apart or grow together.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from OCP.BOPAlgo import BOPAlgo_BuilderSolid, BOPAlgo_MakerVolume
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.merging import merge_faces
from modello.kernel.geometry.brep.shapes import (
    compound,
    faces_of,
    listed,
    nearest_points,
    shape_list,
    solids_of,
    vertex_at,
)
from modello.kernel.geometry.brep.solid import Solid, carry_names, split_solids
from modello.kernel.geometry.modify.offsets.projectors import Gauge

T = TypeVar("T")
_INSET = 2e-5  # mm from a cell's faces to the points that stand for it


class Sheet(NamedTuple):
    face: Face  # with the names to pass on, and facing out of the solid to be
    source: TopoDS_Shape  # what it was made from; where sheets coincide, the nearest source gives the name
    two_sided: bool = False


def attempt(shortcut: Callable[[], T]) -> T | None:
    """None where the library's own operation fails. Cells may yet succeed, and otherwise they know better why not."""
    return guards.first_that_works("the offset", shortcut, lambda: None)


def tries(reach: float, fitted: bool) -> list[tuple[float, float]]:
    """Ever larger margins for sheets that meet within `reach` of their faces, each with a gap to overlook."""
    # Odd factors, so that no sheet ends just where another lies.
    return [(1.13 * reach, 2e-5 * fitted), (3.07 * reach, 1e-4 if fitted else 1e-5), (8.3 * reach, 2e-5 * fitted)]


def enclosed(sheets: Sequence[Sheet], wanted: Callable[[list[Vec]], bool], fuzzy: float = 0.0) -> list[Solid]:
    """The cells that are `wanted`, judged by points inside each, joined into checked solids. There may be none."""
    if not sheets:
        return []
    maker = BOPAlgo_MakerVolume()
    maker.SetArguments(shape_list(sheet.face.shape for sheet in sheets))
    maker.SetAvoidInternalShapes(True)
    maker.SetFuzzyValue(fuzzy)
    maker.SetRunParallel(True)
    cells = _cells(maker, sheets)
    skin: dict[int, Face] = {}
    for cell in cells:
        faces = [Face(shape, ()) for shape in faces_of(cell)]
        if wanted([point - normal * max(_INSET, 3 * fuzzy) for face in faces for point, normal in _samples(face, 3)]):
            for face in faces:
                if skin.pop(hash(face.shape), None) is None:
                    skin[hash(face.shape)] = face
    if not skin:
        return []
    born = list(_names(maker, sheets, skin))
    builder = BOPAlgo_BuilderSolid()
    builder.SetShapes(shape_list(face.shape for face in skin.values()))
    builder.SetAvoidInternalShapes(True)
    builder.Perform()
    result = compound(listed(builder.Areas()))
    BRepTools.RemoveInternals_s(result, True)  # the scratches of sheets that end inside a face
    solids = split_solids(result, carry_names(result, born=born))
    guards.check_solids(solids)
    return [merge_faces(solid) for solid in solids]


def _cells(maker: BOPAlgo_MakerVolume, sheets: Sequence[Sheet]) -> list[TopoDS_Shape]:
    if len(sheets) == 1:  # a sphere or a torus; the library wants something to intersect
        maker.SetIntersect(False)
    maker.Perform()
    if maker.HasErrors():
        raise guards.failure("The geometry library could not intersect the moved faces.")
    return solids_of(maker.Shape())


def _samples(face: Face, count: int) -> list[tuple[Vec, Vec]]:
    sided = face.shape.Orientation() in (TopAbs_Orientation.TopAbs_FORWARD, TopAbs_Orientation.TopAbs_REVERSED)
    return (face.samples(count) or face.samples(200)[:count]) if sided else []


def _names(
    maker: BOPAlgo_MakerVolume, sheets: Sequence[Sheet], skin: dict[int, Face]
) -> Iterable[tuple[TopoDS_Shape, str]]:
    """In the order of the sheets, so that the names of merged faces do not depend on the library's order."""
    origins: dict[int, list[Sheet]] = {}
    for sheet in sheets:
        for piece in listed(maker.Modified(sheet.face.shape)) or [sheet.face.shape]:
            if hash(piece) in skin:
                origins.setdefault(hash(piece), []).append(sheet)
    for key, found in origins.items():
        for point, normal in _samples(skin[key], 1):
            found = [s for s in found if s.two_sided or Gauge(s.face).foot(point).normal.dot(normal) > 0]
            if len(found) > 1:
                found = [min(found, key=lambda sheet: (sheet.two_sided, _distance(point, sheet.source)))]
        if not found:
            raise guards.failure("The moved faces do not close round a solid.")
        yield from ((skin[key].shape, name) for name in found[0].face.names)


def _distance(point: Vec, shape: TopoDS_Shape) -> float:
    return round((nearest_points(vertex_at(point), shape)[1] - point).length, 6)
