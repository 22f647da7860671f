"""Leans faces so that a part leaves its mould."""

import math
from collections.abc import Sequence
from functools import partial

from OCP.BRepOffsetAPI import BRepOffsetAPI_DraftAngle
from OCP.gp import gp_Dir, gp_Pln, gp_Pnt
from OCP.TopoDS import TopoDS

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Frame, Placement, Vec, Z
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.boolean import booleans
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.merging import merge_faces
from modello.kernel.geometry.brep.shapes import built
from modello.kernel.geometry.brep.solid import Solid, carry_names, split_solids
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.modify.offsets import draft_guards
from modello.kernel.geometry.modify.offsets.draft_cells import Pulls, rebuilt
from modello.kernel.geometry.modify.offsets.projectors import bulges, extent, neutral_radius

_LEAST_ANGLE = 0.01  # degrees


def draft(name: str, solid: Solid, faces: Sequence[FaceEntity], neutral: Frame, angle: float) -> Solid:
    """A face that crosses the neutral plane leans both ways, and its part behind the plane is `<name>.rear(<face>)`."""
    parts = [part for face in _with_tangent_faces(faces, neutral) for part in face.parts]
    spans = {part: extent(part.shape, neutral).span(Z) for part in parts}
    for part, (low, high) in spans.items():
        past_the_apex(part, neutral, max(-low, high), angle)
    crossing = [part for part, (low, high) in spans.items() if low < -TOUCH and high > TOUCH]
    pulls = {part: neutral if high > TOUCH else _turned_over(neutral) for part, (_, high) in spans.items()}
    if not crossing and all(_has_slope(part, pull, angle) for part, pull in pulls.items()):
        raise ModelloError("no_effect", f"The faces already have a draft of {angle:g}°.")
    if abs(angle) < _LEAST_ANGLE:
        raise ModelloError("invalid_input", f"The angle must be at least {_LEAST_ANGLE}° either way.", field="angle")
    return guards.first_that_works(
        f"a draft of {angle:g}°",
        lambda: _both_ways(name, solid, parts, crossing, neutral, angle) if crossing else _one_way(solid, pulls, angle),
    )


def past_the_apex(face: Face, neutral: Frame, height: float, angle: float) -> None:
    """Seen from the input: a round face would narrow to a point before it ends."""
    axis = face.form.axis
    if face.form.type == "plane" or axis is None:
        return
    radius = neutral_radius(face, neutral)
    limit = math.degrees(math.atan2(radius, height))
    if (angle > 0) == bulges(face) and abs(angle) > limit - 1e-6:
        raise guards.failure(
            f"At {angle:g}°, {face.names[0]} would narrow to a point: its radius is {radius:g} in the neutral plane "
            f"and it reaches {height:g} from there, so the angle must be under {limit:.4g}°.",
            limit=limit,
        )


def _one_way(solid: Solid, pulls: Pulls, angle: float) -> Solid:
    attempts = (partial(build, solid, pulls, angle) for build in (leaned, rebuilt))
    return guards.first_that_works(f"a draft of {angle:g}°", *attempts)


def leaned(solid: Solid, pulls: Pulls, angle: float) -> Solid:
    """The library's draft, checked. Every face and edge has its like in the result."""
    copy, twin = solid.scratch()
    maker = BRepOffsetAPI_DraftAngle(copy.shape)
    for face, pull in pulls.items():
        way = gp_Dir(*pull.normal)
        maker.Add(TopoDS.Face(twin(face.shape)), way, math.radians(angle), gp_Pln(gp_Pnt(*pull.origin), way))
        if not maker.AddDone():
            raise guards.failure(f"The geometry library could not draft {face.names[0]}.")
    shape = built(maker, f"a draft of {angle:g}°")
    faces = carry_names(shape, copy.faces, lambda face: [maker.ModifiedShape(face)])
    result = guards.only(split_solids(shape, faces, solid.fused))
    guards.check_solids([result], solid)
    by_shape = {hash(face.shape): face for face in result.faces}
    after = {face: by_shape[hash(maker.ModifiedShape(twin(face.shape)))] for face in solid.faces}
    beside = {p for face in pulls for other in topology_of(solid).entity_of(face).neighbours for p in other.parts}
    for face, pull in pulls.items():
        draft_guards.wrong_slope(after[face], pull, angle)
        draft_guards.off_the_neutral_line(after[face], face, pull)
    stretched = [face for face in solid.faces if face in beside and face not in pulls]
    for face in stretched:
        draft_guards.stray_face(after[face], face)
    draft_guards.crossing_faces(result, [after[face] for face in (*pulls, *stretched)])
    draft_guards.escaped_cavity(result)
    return merge_faces(result, solid)


def _with_tangent_faces(faces: Sequence[FaceEntity], neutral: Frame) -> list[FaceEntity]:
    """The faces, and all that run smoothly on from them, each of which must be able to lean."""
    chain: dict[FaceEntity, FaceEntity | None] = dict.fromkeys(faces)
    waiting = list(faces)
    while waiting:
        face = waiting.pop(0)
        if reason := _cannot_lean(face, neutral):
            if source := chain[face]:
                raise ModelloError(
                    "invalid_input",
                    f"{source.names[0]} runs smoothly into {face.names[0]}, which cannot be drafted with it: {reason}. "
                    "If that is a fillet, insert the draft before it.",
                    field="faces",
                )
            raise ModelloError("invalid_input", f"{face.names[0]} cannot be drafted: {reason}.", field="faces")
        for other in (other for edge in face.edges if edge.convex is None for other in edge.faces):
            if other not in chain:
                chain[other] = face
                waiting.append(other)
    return list(chain)


def _cannot_lean(face: FaceEntity, neutral: Frame) -> str | None:
    form = face.form
    if form.type not in ("plane", "cylinder", "cone") or form.axis is None:
        return "it is not flat, cylindrical or conical"
    square = form.axis.direction.is_parallel(neutral.normal)
    if form.type == "plane":
        return "it is parallel to the neutral plane" if square else None
    return None if square else "its axis is not square to the neutral plane"


def _has_slope(face: Face, pull: Frame, angle: float) -> bool:
    return all(abs(normal.dot(pull.normal) - math.sin(math.radians(angle))) < 1e-9 for _, normal in face.samples(1))


def _turned_over(plane: Frame) -> Frame:
    return Frame(plane.origin, -plane.normal, plane.u)


def _both_ways(
    name: str, solid: Solid, parts: Sequence[Face], crossing: Sequence[Face], neutral: Frame, angle: float
) -> Solid:
    """Parts the solid at the neutral plane, drafts each side, and joins them again."""
    size, mark = 2 * solid.box.diagonal, f"{name}.drafted"
    marked = Solid(solid.shape, [f.renamed([*f.names, mark]) if f in parts else f for f in solid.faces], solid.fused)
    split = {alias for face in crossing for alias in face.names}
    pieces = []
    for pull in (neutral, _turned_over(neutral)):
        middle = Frame(pull.point(*pull.uv(solid.box.center)), pull.normal, pull.u)
        room = primitives.box(f"{name}.parting", Vec(-size, -size, 0), Vec(2, 2, 1) * size).placed(
            Placement.onto(middle)
        )
        for half in booleans.combine(marked, [room], "intersect", each_counts=False):
            faces, pulls = [], {}
            for face in half.faces:
                names = [alias for alias in face.names if alias != mark]
                if mark in face.names and pull is not neutral:
                    names = [f"{name}.rear({alias})" if alias in split else alias for alias in names]
                faces.append(face.renamed(names))
                if mark in face.names:
                    pulls[faces[-1]] = pull
            piece = Solid(half.shape, faces, half.fused)
            pieces.append(_one_way(piece, pulls, angle) if pulls else piece)
    return guards.only(booleans.combine(pieces[0], pieces[1:], "add", each_counts=False))
