"""Takes faces away, and closes the gap with their neighbours' surfaces."""

from collections.abc import Iterator, Sequence

from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing

from modello.kernel.errors import listing
from modello.kernel.geometry import guards
from modello.kernel.geometry.direct import proofs
from modello.kernel.geometry.direct.adjacency import borders, flood, neighbours, parts_of, patch
from modello.kernel.geometry.direct.bosses import boss_with_wall
from modello.kernel.geometry.direct.fitting import form_of
from modello.kernel.geometry.direct.holes import Hole, Holes
from modello.kernel.geometry.direct.rebuilding import with_faces, without_outlines
from modello.kernel.geometry.direct.rounds import NEAR, Band
from modello.kernel.geometry.entities import FaceEntity
from modello.kernel.geometry.face import Face
from modello.kernel.geometry.shapes import built, shape_list
from modello.kernel.geometry.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.space import Box


def remove_faces(solid: Solid, faces: Sequence[FaceEntity]) -> Solid:
    """What cannot stay without them goes too: a wall's other half, a hole's floor, a boss's top."""
    holes = Holes(solid)
    picked = parts_of(faces)
    picked += patch(solid, *(face for face in picked if form_of(face).type != "plane"))
    for face in list(picked):
        if (hole := holes.with_wall(face)) and (wall := next((w for w in hole.walls if w.face is face), None)):
            picked += _step(hole, wall)
        elif boss := boss_with_wall(face, holes.fillets):
            picked += boss.parts
    return without(solid, list(dict.fromkeys([*picked, *_stranded(solid, picked)])))


def without(solid: Solid, faces: Sequence[Face]) -> Solid:
    if len(faces) == len(solid.faces):
        raise guards.failure("No face would be left.")
    return guards.first_that_works(
        f"the part without {_named(faces)}",
        lambda: _unplugged(solid, faces) or _closed(solid, faces),
    )


def _named(faces: Sequence[Face]) -> str:
    return listing(dict.fromkeys(face.names[0] for face in faces))


def _step(hole: Hole, wall: Band) -> list[Face]:
    """A wall with its floor and its blends, but not the wider or narrower steps of its hole."""
    own = {b.face for b in hole.step_of(wall)}
    others = {b.face for b in hole.walls} - own
    others |= {b.face for b in hole.bands if b.type == "plane" and b.reach[1] > wall.radius + NEAR}
    return flood(own, lambda face: (f for f in neighbours(hole.solid, face) if f in hole.parts and f not in others))


def _stranded(solid: Solid, gone: Sequence[Face]) -> Iterator[Face]:
    """Faces that would touch nothing, such as a pocket's floor."""
    removed = set(gone)
    return (face for face in neighbours(solid, *gone) if removed.issuperset(neighbours(solid, face)))


def _unplugged(solid: Solid, faces: Sequence[Face]) -> Solid | None:
    """A feature that lies in the midst of its neighbours only leaves outlines in them, which can simply go."""
    rim = list(borders(solid, *faces))
    edges = {hash(border.edge) for border in rim}
    changes = {host: without_outlines(host, edges) for host in dict.fromkeys(border.other for border in rim)}
    result, heirs = with_faces(solid, {**changes, **dict.fromkeys(faces)})
    if any(hash(edge) in edges for heir in heirs.values() for edge in heir.edges):
        return None
    guards.check_solids([result], solid)
    proofs.crossing_faces(result, set(heirs.values()), [face.box for face in faces])
    _prove(solid, result, faces)
    return result


def _closed(solid: Solid, faces: Sequence[Face]) -> Solid:
    copy, twin = solid.scratch()
    maker = BRepAlgoAPI_Defeaturing()
    maker.SetShape(copy.shape)
    maker.AddFacesToRemove(shape_list(twin(face.shape) for face in faces))
    shape = built(maker, f"the part without {_named(faces)}")
    result, *more = split_solids(shape, carry_names(shape, copy.faces, modified_by(maker)), solid.fused)
    if left := [face for face in faces if _remains(face, result, solid, faces)] or (list(faces) if more else []):
        raise guards.failure(
            f"The faces around {_named(left)} do not meet when extended, so they cannot close the gap."
        )
    guards.check_solids([result], solid)
    proofs.foreign_face(solid, result, {})
    _prove(solid, result, faces)
    return result


def _remains(face: Face, after: Solid, before: Solid, removed: Sequence[Face]) -> bool:
    """The library reports success even where it has left a face alone."""
    heirs = parts_of(after.topology.named(face.names[0]))
    pieces_stay = any(part not in removed for part in parts_of(before.topology.named(face.names[0])))
    return any(heir.facts is face.facts for heir in heirs) or (bool(heirs) and not pieces_stay)


def _prove(before: Solid, after: Solid, removed: Sequence[Face]) -> None:
    proofs.lost_face(before, after, set(removed))
    proofs.far_face_changed(before, after, [face.box for face in removed])
    # A gap is closed by faces that span it, so what comes or goes lies close around the removed faces.
    region = Box.union(face.box for face in removed)
    area = sum(face.area.size for face in removed)
    proofs.wrong_volume(proofs.gain(before, after, region), 0, area * region.diagonal)
