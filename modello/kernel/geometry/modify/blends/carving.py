"""Blends by exact wedges and checked booleans, for straight and round edges.

A wedge is made too long, split by the faces that stop it, and kept where it rests on the blend's own two faces.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from OCP.BRepAlgoAPI import BRepAlgoAPI_Splitter
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.BRepClass import BRepClass_FaceClassifier
from OCP.BRepLib import BRepLib
from OCP.gp import gp_Ax3, gp_Pln, gp_Pnt
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS_Face

from modello.kernel.base.space import Frame, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep.entities import SMOOTH, FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure, first_that_works, only
from modello.kernel.geometry.brep.shapes import ax2, built, shape_list
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.blend_tools import CAP, FLANKS, corner_piece, past_axis, wedge
from modello.kernel.geometry.modify.blends.chains import End, continues, joints
from modello.kernel.geometry.modify.blends.size_limits import Room

Stop = tuple[Frame | Face, Sequence[str]]  # a surface that ends a wedge, and the names of the face that it leaves


def carved(solid: Solid, room: Room) -> list[Solid]:
    blends, at = room.blends, joints(room.blends)
    if not all(blend.track for blend in blends):
        raise failure("Only straight and round edges can be blended by wedges.")
    tools: dict[bool | None, list[Solid]] = {False: [], True: []}
    setbacks: dict[End, float] = {}
    for ends in at.values():
        if is_plain_corner(ends):
            tools[ends[0][0].convex].append(_corner(ends, setbacks))
        elif _is_elbow(ends) and not _is_even(ends):
            tools[ends[0][0].convex] += _elbow(ends)
        elif len(ends) > 2 and not any(continues(ends[0], other) for other in ends):
            raise failure("The blends meet in a corner for which there is no wedge.")
    for blend in blends:
        tools[blend.convex] += _wedges(blend, at, setbacks, room)
    pieces = [solid]
    for convex, group in tools.items():
        if group and len(pieces) == 1:
            pieces = _applied(pieces[0], group, "cut" if convex else "add")
    for piece in pieces:
        exposed_flank(piece)
    return pieces


def exposed_flank(result: Solid) -> None:
    """Of a wedge only the blend may show. Anything else is an undercut, an overhang or a step."""
    for face in result.faces:
        if not {*FLANKS, CAP}.isdisjoint(face.names):
            raise failure(f"The blend would leave a ledge near {face.box.center}.")


def is_plain_corner(ends: Sequence[End]) -> bool:
    """Three straight edges between three planes, all convex or all concave."""
    faces = {face for blend, _ in ends for face in blend.edge.faces}
    flat = len(ends) == len(faces) == 3 and all(face.form.type == "plane" for face in faces)
    return flat and len({blend.convex for blend, _ in ends}) == 1


def _is_elbow(ends: Sequence[End]) -> bool:
    """Two blends that go round the outside of a sharp corner, so that both must run on to meet."""
    if len(ends) != 2 or ends[0][0].convex != ends[1][0].convex or continues(ends[0], ends[1]):
        return False
    blend, end = ends[0]
    slopes = [normal.dot(blend.outward(end)) for normal in blend.end_normals(end).values()]
    return bool(slopes) and all(slope < -SMOOTH if blend.convex else slope > SMOOTH for slope in slopes)


def _is_even(ends: Sequence[End]) -> bool:
    """Whether two blends are each other's mirror image, and so meet in a plane."""
    first, second = (
        sorted(section.setbacks) if (section := blend.section()) and not blend.form.radius else [] for blend, _ in ends
    )
    angles = [Vec.dot(*blend.normals(end)) for blend, end in ends]
    return bool(first and second) and math.dist([*first, angles[0]], [*second, angles[1]]) < 1e-9


def _elbow(ends: Sequence[End]) -> list[Solid]:
    """What both wedges cover when they run on."""

    def stub(blend: Blend, end: int) -> Solid:
        reach = sum(other.overrun(at) for other, at in ends)
        back, on = min(reach, blend.length / 2), min(reach, _spare(blend))
        low, high = (blend.length - back, blend.length + on) if end else (-on, back)
        return wedge(blend, low, high, [[CAP], [CAP]])

    return booleans.pieces(stub(*ends[0]), [stub(*ends[1])], "intersect")


def _spare(blend: Blend) -> float:
    """How far a wedge can run on at each end without meeting itself."""
    return 0.45 * (math.tau * blend.form.radius - blend.length) if blend.form.radius else math.inf


def _applied(solid: Solid, tools: Sequence[Solid], operation: booleans.Operation) -> list[Solid]:
    def together() -> list[Solid]:
        return booleans.combine(solid, tools, operation, each_counts=False)

    def in_turn() -> list[Solid]:
        pieces = [solid]
        for tool in tools:
            pieces = booleans.combine(only(pieces), [tool], operation, each_counts=False)
        return pieces

    return first_that_works("the blend", together, *([in_turn] if 1 < len(tools) < 40 else []))


def _corner(ends: Sequence[End], setbacks: dict[End, float]) -> Solid:
    """The corner's own piece. A ball's also takes the end of each wedge, as noted in `setbacks`."""
    first, first_end = ends[0]
    apex, ways = first.at(first_end)[0], [-blend.outward(end) for blend, end in ends]

    def offset(index: int, face: FaceEntity) -> Vec:
        section = ends[index][0].section()
        assert section
        return section.contacts[ends[index][0].edge.faces.index(face)]

    contacts = []
    for a, b in ((1, 2), (2, 0), (0, 1)):
        (face,) = set(ends[a][0].edge.faces) & set(ends[b][0].edge.faces)
        mine, theirs = offset(a, face), offset(b, face)
        contacts.append(apex + mine + ways[a] * ((theirs - mine).dot(theirs) / ways[a].dot(theirs)))
    depths = [((contacts[i - 1] + contacts[i - 2]) * 0.5 - apex).dot(ways[i]) for i in range(3)]
    feet = [apex + way * depth for way, depth in zip(ways, depths, strict=True)]
    section = first.section()
    assert section
    if section.center:
        setbacks.update(zip(ends, depths, strict=True))
    return corner_piece(
        apex, feet, contacts, section.center and feet[0] + section.center, first.corner_names(first_end)
    )


def _wedges(blend: Blend, at: dict[int, list[End]], setbacks: dict[End, float], room: Room) -> list[Solid]:
    extras, caps, stops = [], [], _obstacles(blend, room)
    for end in (0, 1):
        extra, cap, its_stops = _ending((blend, end), at[hash(blend.vertices[end])], setbacks)
        extras.append(min(extra, _spare(blend)))
        caps.append(cap)
        stops += its_stops
    if _spare(blend) < TOUCH and past_axis(blend) is not None:
        raise blend.misfit("the blend would pass its centre")
    if blend.length + sum(extras) < TOUCH:
        return []
    whole = wedge(blend, -extras[0], blend.length + extras[1], caps)
    return [piece for piece in _split(whole, stops) if _rests(piece, blend)] if stops else [whole]


def _ending(here: End, ends: Sequence[End], setbacks: dict[End, float]) -> tuple[float, Sequence[str], list[Stop]]:
    """How much longer the wedge is made, its cap's names, and what stops it."""
    blend, end = here
    if here in setbacks or any(continues(here, other) for other in ends):
        return -setbacks.get(here, 0.0), [CAP], []
    point, outward = blend.at(end)[0], blend.outward(end)
    normals = {face: n for face, n in blend.end_normals(end).items() if abs(n.dot(outward)) > SMOOTH}
    # A wall stops a convex blend, and a drop a concave one. Either face then grows to cover the blend's end.
    grows = {face for face, normal in normals.items() if (normal.dot(outward) > 0) != blend.convex}
    extra = blend.overrun(end)
    if _is_elbow(ends) and _is_even(ends):
        other, other_end = next(other for other in ends if other != here)
        mitre = Frame.at(point, (outward - other.outward(other_end)).unit())
        return extra + other.overrun(other_end), [CAP], [(mitre, [CAP])]
    stops: list[Stop] = [(face.form.frame or face, face.names if face in grows else [CAP]) for face in normals]
    if len(stops) == 1 and isinstance(plane := stops[0][0], Frame) and plane.normal.cross(outward).length < 1e-10:
        return 0.0, stops[0][1], []
    return extra, [CAP], stops


def _obstacles(blend: Blend, room: Room) -> list[Stop]:
    """The walls of a boss under a convex blend, and of a hole under a concave one."""
    section, found = blend.section(), {}
    assert section
    for side, face in enumerate(blend.edge.faces):
        for border in room.borders(blend, side):
            if border.edge.convex in (None, blend.convex):
                continue
            for _, point in border.points(48):
                past, offset = blend.unrolled(point)
                within = 10 * TOUCH < section.sides[side].distance(offset) < section.setbacks[side] - 10 * TOUCH
                if within and abs(past) < blend.length / 2 - 10 * TOUCH:
                    wall = next(other for other in border.edge.faces if other is not face)
                    found[wall] = wall.form.frame or wall.parts[0], wall.names
                    break
    ends = {face for vertex in blend.vertices for face in blend.edge.faces_at(vertex)}
    return [stop for wall, stop in found.items() if wall not in ends]


def _split(whole: Solid, stops: Sequence[Stop]) -> list[Solid]:
    center, size = whole.box.center, whole.box.diagonal
    knives: list[Face] = []
    for surface, names in dict(stops).items():
        sheet = TopoDS_Face()
        if isinstance(surface, Frame):
            plane = gp_Pln(gp_Ax3(ax2(Frame.at(center - surface.normal * surface.height(center), surface.normal))))
            sheet = BRepBuilderAPI_MakeFace(plane, -size, size, -size, size).Face()
        else:
            BRepLib.ExtendFace_s(surface.shape, size, True, True, True, True, sheet)
        knives.append(Face(sheet, names))
    splitter = BRepAlgoAPI_Splitter()
    splitter.SetArguments(shape_list([whole.shape]))
    splitter.SetTools(shape_list(knife.shape for knife in knives))
    splitter.SetNonDestructive(True)
    shape, images = built(splitter, "the blend's end"), modified_by(splitter)
    born = [(image, name) for knife in knives for image in images(knife.shape) for name in knife.names]
    return split_solids(shape, carry_names(shape, whole.faces, images, born))


def _rests(piece: Solid, blend: Blend) -> bool:
    """Whether each flank that a piece has lies at least partly on its face."""

    def lies_on(flanks: Sequence[Face], face: FaceEntity) -> bool:
        return any(
            BRepClass_FaceClassifier(part.shape, gp_Pnt(*point), TOUCH).State() == TopAbs_State.TopAbs_IN
            for flank in flanks
            for point, _ in flank.samples(12)
            for part in face.parts
        )

    sides = [[face for face in piece.faces if name in face.names] for name in FLANKS]
    return any(sides) and all(lies_on(own, face) for own, face in zip(sides, blend.edge.faces, strict=True) if own)
