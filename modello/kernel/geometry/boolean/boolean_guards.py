"""Checks a boolean's result without a boolean: by its volume, and by asking at points what should be there."""

from collections.abc import Sequence
from itertools import islice

from OCP.gp import gp_Dir

from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.classifier import WAYS, Rays
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import loose_box_of
from modello.kernel.geometry.brep.solid import Solid

# On the tools' faces; each is tested on both sides. Near free-form faces one test costs a thousand times more.
_SIMPLE_POINTS, _FREE_FORM_POINTS = 50, 12
_BODY_FACES = 32
_CROSSINGS, _CROSSING_POINTS = 8, 64  # pairs of curved faces, and the points on all of them


def misplaced_material(body: Solid, tools: Sequence[Solid], operation: str, results: Sequence[Solid]) -> None:
    impossible_volume(body, tools, operation, results)
    before, shapes, after = Rays(body), list(map(Rays, tools)), list(map(Rays, results))

    def fault(point: Vec, ways: Sequence[gp_Dir]) -> str | None:
        in_body = before.contains(point, ways)
        in_tools = [tool.contains(point, ways) for tool in shapes]
        in_results = [result.contains(point, ways) for result in after]
        if None in (in_body, *in_tools, *in_results):
            return None
        in_tool = any(in_tools)
        expected = {"add": in_body or in_tool, "cut": in_body and not in_tool, "intersect": in_body and in_tool}
        return None if any(in_results) == expected[operation] else "lost" if expected[operation] else "left"

    crossings = _crossing_probes(body, tools)
    trimmed = _result_probes(body, tools, results) if crossings else []
    for point in (*_probes(tools), *_body_probes(body, tools), *crossings, *trimmed):
        # One ray can slip between two faces, so a fault counts when a second one finds it too.
        if (state := fault(point, WAYS)) and any(fault(point, [way]) == state for way in WAYS[1:]):
            raise failure(f"The geometry library wrongly {state} material near {point}.")


def impossible_volume(body: Solid, tools: Sequence[Solid], operation: str, results: Sequence[Solid]) -> None:
    volumes = [tool.volume for tool in tools]
    least, most = {
        "add": (max(body.volume, *volumes), body.volume + sum(volumes)),
        "cut": (body.volume - sum(volumes), body.volume),
        "intersect": (0.0, min(body.volume, sum(volumes))),
    }[operation]
    slack = 1e-5 * most
    if not least - slack <= sum(result.volume for result in results) <= most + slack:
        raise failure(f"The geometry library's {operation} has a volume that these shapes cannot give.")


def _probes(tools: Sequence[Solid]) -> list[Vec]:
    """Points just inside and just outside the tools' faces."""
    points = []
    for simple, budget in ((True, _SIMPLE_POINTS), (False, _FREE_FORM_POINTS)):
        faces = [(tool, face) for tool in tools for face in tool.faces if face.is_simple == simple]
        faces = faces[:: len(faces) // budget + 1]
        for tool, face in faces:
            depth = 0.05 * tool.volume / tool.area
            count = budget // len(faces) if not simple else 1 if face.form.type == "plane" else 2
            for point, normal in face.samples(count):
                points += [point - normal * depth, point + normal * depth]
    return points


def _body_probes(body: Solid, tools: Sequence[Solid]) -> list[Vec]:
    """Beside the body's faces within the tools' reach: a hole that stays unfilled shows on no face of a tool."""
    reach = Box.union(tool.box for tool in tools)
    depth = 0.05 * min(solid.volume / solid.box.diagonal**2 for solid in (body, tools[0]))
    faces = [face for face in body.faces if face.form.type != "spline"]
    faces = [face for face in faces[:: len(faces) // (8 * _BODY_FACES) + 1] if loose_box_of(face.shape).overlaps(reach)]
    samples = (sample for face in faces[:: len(faces) // _BODY_FACES + 1] for sample in face.samples(1))
    return [p + normal * side for p, normal in samples if reach.overlaps(Box(p, p)) for side in (-depth, depth)]


def _crossing_probes(body: Solid, tools: Sequence[Solid]) -> list[Vec]:
    """Where two curved faces may cross, the library traces the curve by steps, and can overlook a whole loop."""
    theirs = [(tool, face) for tool in tools for face in tool.faces if face.form.type != "plane"]
    ours = [face for face in body.faces if face.form.type != "plane"] if theirs else []
    if any(face.form.type == "spline" for face in (*ours, *(face for _, face in theirs))):
        return []
    theirs = theirs[:: len(theirs) // (4 * _CROSSINGS) + 1]
    crossing = ((tool, a, b) for tool, a in theirs for b in ours if _is_traced(a, b) and a.box.overlaps(b.box))
    pairs, points = list(islice(crossing, _CROSSINGS)), []
    for tool, first, second in pairs:
        depth = 0.02 * min(tool.volume / tool.area, body.volume / body.area)
        count = min(_CROSSING_POINTS // (2 * len(pairs)), 16)
        for face, other in (first, second), (second, first):
            near = [(p, normal) for p, normal in face.samples(3 * count) if other.box.overlaps(Box(p, p))]
            points += [point - normal * depth for point, normal in near[:count]]
    return points


def _result_probes(body: Solid, tools: Sequence[Solid], results: Sequence[Solid]) -> list[Vec]:
    """Beside the curved faces that were trimmed: where a cell is lost or left, one of them bounds it."""
    whole = {hash(face.shape) for solid in (body, *tools) for face in solid.faces}
    faces = [f for result in results for f in result.faces if f.form.type != "plane" and hash(f.shape) not in whole]
    depth = 0.02 * min(solid.volume / solid.area for solid in (body, tools[0]))
    samples = (sample for face in faces[:: len(faces) // _CROSSING_POINTS + 1] for sample in face.samples(1))
    return [point + normal * side for point, normal in samples for side in (-depth, depth)]


def _is_traced(first: Face, second: Face) -> bool:
    """Parallel cylinders meet in lines, and round faces on one axis in circles."""
    a, b = first.form.axis, second.form.axis
    if not (a and b and a.direction.is_parallel(b.direction)):
        return True
    return (
        not first.form.type == second.form.type == "cylinder"
        and (b.origin - a.origin).across(a.direction).length > TOUCH
    )
