"""The general edit: faces get new surfaces, fillets follow, and neighbours extend or trim to meet them."""

from collections.abc import Mapping

from modello.kernel.base.space import Box
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.direct import edit_guards
from modello.kernel.geometry.modify.direct.refilleting import with_fillets
from modello.kernel.geometry.modify.direct.reshaping import Moves, reshaped
from modello.kernel.geometry.recognition.fillets import Fillet, Fillets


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
    edit_guards.crossing_faces(result, changed, regions)
    edit_guards.passed_cavity(result, changed, regions)
    edit_guards.misplaced_face(result, moves)
    edit_guards.far_face_changed(solid, result, regions)
    edit_guards.wrong_volume(
        edit_guards.gain(solid, result, Box.union(regions)), *edit_guards.swept_estimate(moves, heirs)
    )
    return result
