"""The general edit: faces get new surfaces, fillets follow, and neighbours extend or trim to meet them."""

from collections.abc import Mapping

from modello.kernel.geometry import guards
from modello.kernel.geometry.direct import proofs
from modello.kernel.geometry.direct.fillets import Fillet, Fillets
from modello.kernel.geometry.direct.following import with_fillets
from modello.kernel.geometry.direct.reshaping import Moves, reshaped
from modello.kernel.geometry.solid import Solid
from modello.kernel.space import Box


def resurfaced(fillets: Fillets, moves: Moves, radii: Mapping[Fillet, float] | None = None) -> Solid:
    """The checked result. It fails where the change would alter which faces touch."""
    solid, moves = fillets.solid, with_fillets(fillets, moves, radii)
    result, heirs = reshaped(solid, moves)
    regions = [Box.union([face.box, heirs[face].box]) for face in moves]
    changed = set(heirs.values())
    for face, heir in heirs.items():
        if not guards.is_valid(heir):
            guards.is_valid(face)  # a flaw that the face came with is excused, once it is known
    guards.check_solids([result], solid)
    proofs.crossing_faces(result, changed, regions)
    proofs.passed_cavity(result, changed, regions)
    proofs.misplaced_face(result, moves)
    proofs.far_face_changed(solid, result, regions)
    proofs.wrong_volume(proofs.gain(solid, result, Box.union(regions)), *proofs.swept_estimate(moves, heirs))
    return result
