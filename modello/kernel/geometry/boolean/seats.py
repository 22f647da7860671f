"""Whether counterbores leave a seat for their screws' heads."""

from collections.abc import Sequence

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Vec
from modello.kernel.document.names import owner
from modello.kernel.geometry.brep.solid import Solid


def missing(body: Solid, drills: Sequence[Solid], results: Sequence[Solid]) -> Vec | None:
    """The centre of a shoulder that has no material under it, if there is one."""
    made = {name for result in results for name in result.face_names(owner(drills[0].face_names()[0]))}
    holders = {name: drill for drill in drills for name in drill.face_names()}
    for recess in (name for name in holders if ".counterbore" in name):
        if (name := recess.replace(".counterbore", ".shoulder")) in made:
            continue
        if name not in holders:  # the hole ends before it
            return holders[recess].box.center
        # A shoulder that only rests on a face of the body does not lend it its name.
        shoulder = next(face for face in holders[name].faces if name in face.names)
        if not any(body.contains(point + normal * MIN_SIZE) for point, normal in shoulder.samples(12)):
            return shoulder.area.center
    return None
