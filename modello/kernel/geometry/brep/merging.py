"""Joins faces that an operation left side by side on one surface. A joined face keeps all their names."""

from collections.abc import Sequence

from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain

from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import edges_of, vertices_of
from modello.kernel.geometry.brep.solid import Fused, Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.brep.topology import connected, edge_uses, edge_vertices, topology_of


def merge_faces(solid: Solid, *sources: Solid) -> Solid:
    """Only where a face is new, so the rest of an imported body stays as it came."""
    old = {id(face.facts) for source in sources for face in source.faces}
    uses = edge_uses(solid.faces)
    joints = {}
    for key in {hash(edge): None for face in solid.faces if id(face.facts) not in old for edge in face.edges}:
        if len(uses[key]) == 2:
            (first, edge), (second, _) = uses[key]
            if first is not second and first.form.is_same_surface(second.form) and not _halves(first, second, sources):
                joints[key] = edge
    if not joints:
        return solid
    groups = connected(solid.faces, lambda face: [hash(edge) for edge in face.edges if hash(edge) in joints])
    renamed = {
        f: f.renamed(n for part in group for n in part.names) for group in groups if len(group) > 1 for f in group
    }
    ends = {hash(vertex) for edge in joints.values() for vertex in edge_vertices(edge)}
    # Same-named neighbours are already one face to users, so the shape itself is joined only where that is safe.
    named = Solid(
        solid.shape, [renamed.get(f, f) for f in solid.faces], solid.fused | _fused_edges(solid, set(joints), ends)
    )
    safe = {key for key in joints if _worth_joining(uses[key][0][0], uses[key][1][0])}
    if not safe:
        return named
    return guards.first_that_works("the joined faces", lambda: _unified(named, safe, ends), lambda: named)


def _worth_joining(first: Face, second: Face) -> bool:
    """The library corrupts joined spheres, and gains nothing on the strips between a thread's turns."""
    strips = first.names == second.names and not (first.is_simple or second.is_simple)
    return first.form.type == "plane" or (first.form.type == "cylinder" and not strips)


def _halves(first: Face, second: Face, sources: Sequence[Solid]) -> bool:
    """Whether they were separate neighbours before, as the halves of an imported hole are."""
    for source in sources:
        if first.names != second.names and source.planes_named(first.names[0]) and source.planes_named(second.names[0]):
            mine = topology_of(source).named(first.names[0])
            if any(second.names[0] in other.names for face in mine for other in face.neighbours):
                return True
    return False


def _fused_edges(solid: Solid, joints: set[int], ends: set[int]) -> Fused:
    """Where a joint ends between just two edges, those become one."""
    meeting: dict[int, list[frozenset[str]]] = {}
    for key, users in edge_uses(solid.faces).items():
        if key not in joints and len({face for face, _ in users}) == 2:
            for end in {hash(vertex) for vertex in edge_vertices(users[0][1])} & ends:
                meeting.setdefault(end, []).append(frozenset(name for face, _ in users for name in face.names))
    return frozenset(pair[0] | pair[1] for pair in meeting.values() if len(pair) == 2 and pair[0] != pair[1])


def _unified(solid: Solid, joints: set[int], ends: set[int]) -> Solid:
    copy, twin = solid.scratch()
    unifier = ShapeUpgrade_UnifySameDomain(copy.shape, True, True, False)
    for shape in (*edges_of(solid.shape), *vertices_of(solid.shape)):
        if hash(shape) not in joints and hash(shape) not in ends:
            unifier.KeepShape(twin(shape))
    unifier.Build()
    faces = carry_names(unifier.Shape(), copy.faces, modified_by(unifier.History()))
    result = guards.only(split_solids(unifier.Shape(), faces, solid.fused))
    guards.check_solids([result], solid)
    if abs(result.volume - solid.volume) > 1e-7 * solid.volume:
        raise guards.failure("Joining faces changed the volume.")
    return result
