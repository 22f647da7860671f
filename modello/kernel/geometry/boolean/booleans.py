"""Adding, cutting and intersecting, with names carried and the result checked against its operands."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from OCP.BOPAlgo import BOPAlgo_Operation
from OCP.BRepAlgoAPI import BRepAlgoAPI_BooleanOperation

from modello.kernel.base.errors import ModelloError
from modello.kernel.geometry.boolean.boolean_guards import misplaced_material
from modello.kernel.geometry.boolean.contacts import is_film, pinched_vertex, resting_ball, without_marks
from modello.kernel.geometry.boolean.imprints import imprinted
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.merging import merge_faces
from modello.kernel.geometry.brep.seams import reseamed
from modello.kernel.geometry.brep.shapes import faces_of, listed, shape_list
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids

Operation = Literal["add", "cut", "intersect"]
_OPERATIONS = {
    "add": BOPAlgo_Operation.BOPAlgo_FUSE,
    "cut": BOPAlgo_Operation.BOPAlgo_CUT,
    "intersect": BOPAlgo_Operation.BOPAlgo_COMMON,
}
_FUZZY = 1e-5  # mends operands that almost coincide
_FEW = 12  # tools that may be applied one by one


def combine(body: Solid, tools: Sequence[Solid], operation: Operation, each_counts: bool = True) -> list[Solid]:
    """The checked pieces of the result. With `each_counts`, a tool that changes nothing is a `no_effect` error."""
    if operation != "intersect" and (direct := imprinted(body, tools, operation == "cut")):
        return [direct]
    return by_boolean(body, tools, operation, each_counts)


def by_boolean(body: Solid, tools: Sequence[Solid], operation: Operation, each_counts: bool = True) -> list[Solid]:
    """As `combine`, never by the short cut. Where one construction fails its guards, the next is tried."""
    touches: list[ModelloError] = []

    def attempt(fuzzy: float, turn: float = 0.0, in_turn: bool = False) -> list[Solid]:
        # Only a wider tolerance may overrule a contact: another construction might just overlook it.
        if touches and (turn or in_turn):
            raise touches[0]
        first, *others = (reseamed(solid, turn) if turn else solid for solid in (body, *tools))
        if (turn and [first, *others] == [body, *tools]) or (in_turn and (len(tools) < 2 or operation == "intersect")):
            raise guards.failure("This construction does not apply.")
        try:
            if in_turn:
                return _one_by_one(body, tools, operation, each_counts)
            return _checked(first, others, operation, each_counts, fuzzy)
        except ModelloError as error:
            touches.extend([error] if guards.is_no_thickness(error) else [])
            raise

    attempts = [partial(attempt, 0.0), partial(attempt, _FUZZY)]
    if all(face.form.type != "spline" for tool in tools for face in tool.faces):  # else each try takes seconds
        loose = min(max(10 * _FUZZY, 1e-6 * body.box.diagonal), 100 * _FUZZY)
        attempts += [partial(attempt, _FUZZY, 37.0), partial(attempt, loose), partial(attempt, 0.0, 101.0)]
        attempts += [partial(attempt, 0.0, in_turn=True)] if len(tools) <= _FEW else []
    try:
        return guards.first_that_works(f"the {operation}", *attempts)
    except ModelloError as error:
        raise (touches[0] if touches and error.code == "geometry_failed" else error) from None


def pieces(body: Solid, tools: Sequence[Solid], operation: Operation, fuzzy: bool = False) -> list[Solid]:
    """The result as the library gives it, which may be nothing: for measuring, or for the caller to check."""
    return _named(_run(body, tools, operation, _FUZZY * fuzzy), body, tools, operation)


def _checked(body: Solid, tools: Sequence[Solid], operation: Operation, each_counts: bool, fuzzy: float) -> list[Solid]:
    maker = _run(body, tools, operation, fuzzy)
    results = _named(maker, body, tools, operation)
    misplaced_material(body, tools, operation, results)
    guards.check_solids(results, body, *tools)
    for result in results:
        pinched_vertex(result, [body, *tools])
        resting_ball(result, [body, *tools])
    if each_counts:
        _idle_tool(maker, body, tools, operation, results)
    return [merge_faces(result, body) for result in results]


def _one_by_one(body: Solid, tools: Sequence[Solid], operation: Operation, each_counts: bool) -> list[Solid]:
    """Spares the library from intersecting tools with each other where that does not show in the result."""
    results = [body]
    for tool in tools:
        if len(results) > 1:
            raise guards.failure("The body falls apart before the last shape.")
        results = by_boolean(results[0], [tool], operation, each_counts)
    return results


def _run(body: Solid, tools: Sequence[Solid], operation: Operation, fuzzy: float) -> BRepAlgoAPI_BooleanOperation:
    maker = BRepAlgoAPI_BooleanOperation()
    maker.SetOperation(_OPERATIONS[operation])
    maker.SetArguments(shape_list([body.shape]))
    maker.SetTools(shape_list(tool.shape for tool in tools))
    maker.SetNonDestructive(True)  # the operands live on in the cache
    maker.SetCheckInverted(False)  # their volumes are known to be positive
    maker.SetFuzzyValue(fuzzy)
    maker.SetRunParallel(True)
    maker.Build()
    if not maker.IsDone():
        raise guards.failure(f"The geometry library could not {operation} these shapes.")
    return maker


def _named(
    maker: BRepAlgoAPI_BooleanOperation, body: Solid, tools: Sequence[Solid], operation: Operation
) -> list[Solid]:
    result, images = maker.Shape(), modified_by(maker)
    tool_faces = [face for tool in tools for face in tool.faces]
    if operation == "cut":
        # A cutter that only rests against a face does not lend it its name.
        born = [(image, n) for face in tool_faces for image in images(face.shape) or [face.shape] for n in face.names]
        faces = carry_names(result, body.faces, images, born)
    else:
        faces = carry_names(result, [*body.faces, *tool_faces], images)
    solids = split_solids(result, faces, body.fused.union(*(tool.fused for tool in tools)))
    return [without_marks(solid) for solid in solids if not is_film(solid)]


def _idle_tool(
    maker: BRepAlgoAPI_BooleanOperation, body: Solid, tools: Sequence[Solid], operation: Operation, results: list[Solid]
) -> None:
    if operation == "intersect":
        if abs(sum(result.volume for result in results) - body.volume) <= 1e-10 * body.volume:
            raise ModelloError("no_effect", "The body lies wholly inside this shape, so nothing is removed.")
        return
    present = {hash(face) for face in faces_of(maker.Shape())}

    def traces(solid: Solid) -> set[int]:
        return {hash(image) for f in solid.faces for image in listed(maker.Modified(f.shape)) or [f.shape]} & present

    seen = traces(body)
    for index, tool in enumerate(tools):
        own = traces(tool)
        # A face of its own in the result proves a tool's effect. One that only fills or clears a gap has none.
        if own <= seen and not _changes_material(body, tools[:index], tool, operation):
            raise idle(tool, index, len(tools), operation)
        seen |= own


def _changes_material(body: Solid, earlier: Sequence[Solid], tool: Solid, operation: Operation) -> bool:
    near = [other for other in earlier if other.box.overlaps(tool.box)]
    if operation == "add":
        changed = pieces(tool, [body, *near], "cut")
    else:
        changed = pieces(tool, [body], "intersect") if tool.box.overlaps(body.box) else []
        changed = [rest for piece in changed for rest in pieces(piece, near, "cut")] if near else changed
    return sum(piece.volume for piece in changed) > 1e-9 * min(tool.volume, body.volume)


def idle(tool: Solid, index: int, count: int, operation: Operation) -> ModelloError:
    which = "It" if count == 1 else f"Shape {index + 1} of {count} ({tool.faces[0].names[0]})"
    reason = "adds no material: it lies inside what is there" if operation == "add" else "removes no material"
    return ModelloError("no_effect", f"{which} {reason}. It spans {tool.box.low} to {tool.box.high}.")
