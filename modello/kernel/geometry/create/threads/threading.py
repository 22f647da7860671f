"""Cuts threads without a helical boolean.

The thread's surface is built whole and takes the place of the round face. Only the few turns that meet another face
are intersected, and each resulting piece is kept or dropped by a formula.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from OCP.BOPAlgo import BOPAlgo_Builder
from OCP.BOPTools import BOPTools_AlgoTools3D
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.gp import gp_Ax3, gp_Pln, gp_Pnt, gp_Pnt2d
from OCP.IntTools import IntTools_Context

from modello.kernel.base.limits import MIN_SIZE
from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import Kind, ax2, compound, distinct, listed
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected
from modello.kernel.geometry.create.sweeps.helices import too_many_turns
from modello.kernel.geometry.create.sweeps.space_loops import span
from modello.kernel.geometry.create.sweeps.wall_patches import enclosed
from modello.kernel.geometry.create.threads.thread_sites import Site, band, thin_wall

_NUDGE = 2e-5  # mm off a face, to ask what lies on that side of it
_SEAMS = 0.7, 2.9, 4.3  # radians: where the turns join, clear of the flats and seams of ordinary parts


def threaded(solid: Solid, name: str, site: Site) -> Solid:
    """`name` has a {} for each face's role."""
    too_many_turns((site.high - site.low) / site.form.pitch)
    thin_wall(solid, site)
    attempts = (partial(_threaded, solid, name, site, seam, trim) for seam in _SEAMS for trim in (False, True))
    return guards.first_that_works("the thread", *attempts)


def _threaded(solid: Solid, name: str, site: Site, seam: float, trim: bool) -> Solid:
    form = site.form
    walls, stops = _split(solid.faces, _stops(name, site))
    plain = [face for face in walls if _is_stock(face, site)]
    surface = form.surface(name, site.low, site.high, seam)
    if trim:  # lest the overhang mark a face that runs on past the end
        surface = _trimmed(surface, site)
    walls = [face for face in walls if face not in plain]
    stops = [face for face in stops if all(solid.contains(point) for point in _beside(face))]
    reach = Box.union(face.box for face in plain)
    near = [face for face in walls if _is_near(face, site, reach)]
    cut, turns = _split(near + stops, surface)
    stop_names, untouched = {face.names for face in stops}, set(walls) - set(near)

    def stays(face: Face) -> bool:
        inner, outer = _beside(face)
        if face.names in stop_names:
            return form.removes(outer)
        return not (site.holds(inner) and form.removes(inner))

    faces = [face for face in walls if face in untouched] + [face for face in cut if stays(face)]
    ages = {face.names: age for age, face in reversed(list(enumerate(solid.faces)))}
    faces.sort(key=lambda face: ages.get(face.names, len(solid.faces)))
    faces += sorted(_embedded(turns, cut, solid, site), key=lambda face: face.names)
    result = enclosed(faces)
    result.fused = solid.fused
    guards.check_solids([result], solid)
    loose_piece(solid, result)
    met = (face.form.frame for face in set(cut) - set(near))
    square = all(frame and frame.normal.is_parallel(form.frame.normal) for frame in met)
    wrong_removal(solid.volume - result.volume, site, sum(face.area.size for face in plain), square)
    return result


def _stops(name: str, site: Site) -> list[Face]:
    """Flat rings across the groove's stopped ends, facing into it."""
    form, faces = site.form, []
    for height, stopped, upper in zip((site.low, site.high), site.stopped, (False, True), strict=True):
        if stopped:
            ring = band(form, form.frame.offset(height), min(form.pitch, form.root) / 20).face
            faces.append(
                Face(ring.Reversed() if upper else ring, [name.format("upper_stop" if upper else "lower_stop")])
            )
    return faces


def _trimmed(surface: Sequence[Face], site: Site) -> list[Face]:
    form = site.form
    planes = (gp_Pln(gp_Ax3(ax2(form.frame.offset(height)))) for height in (site.low, site.high))
    size = 2 * form.diameter
    knives = [Face(BRepBuilderAPI_MakeFace(plane, -size, size, -size, size).Face(), ()) for plane in planes]
    return [face for face in _split(surface, knives)[0] if site.holds(_beside(face)[0])]


def _is_stock(face: Face, site: Site) -> bool:
    form = face.form
    if form.type != "cylinder" or abs((form.radius or 0) - site.form.stock) > TOUCH:
        return False
    return bool(form.axis and form.axis.is_collinear(site.form.axis)) and site.holds(_beside(face)[0])


def _is_near(face: Face, site: Site, plain: Box) -> bool:
    if not face.box.overlaps(plain, 1.5 * site.form.diameter):
        return False
    low, high = span(face.shape, site.form.frame.origin, site.form.frame.normal)
    return low < site.high + MIN_SIZE and high > site.low - MIN_SIZE


def _embedded(turns: Sequence[Face], walls: Sequence[Face], solid: Solid, site: Site) -> Iterator[Face]:
    """The pieces of the thread's surface that have material under them. That can change only at a wall."""
    borders = {hash(edge) for face in walls for edge in face.edges}
    for group in connected(turns, lambda face: set(map(hash, face.edges)) - borders):
        under = _beside(group[len(group) // 2])[0]
        if site.holds(under) and solid.contains(under):
            yield from group


def _split(first: Sequence[Face], second: Sequence[Face]) -> tuple[list[Face], list[Face]]:
    """Each set of faces, divided where the other meets it. A piece that they share goes to the first."""
    if not second:
        return list(first), []
    builder = BOPAlgo_Builder()
    for faces in (first, second):
        builder.AddArgument(compound(face.shape for face in faces))
    builder.SetNonDestructive(True)
    builder.SetUseOBB(True)
    builder.Perform()
    if builder.HasErrors():
        raise guards.failure("The geometry library could not work out where the thread ends.")
    seen: set[int] = set()

    def pieces(faces: Iterable[Face]) -> Iterable[Face]:
        for face in faces:
            for piece in [Face(image, face.names) for image in listed(builder.Modified(face.shape))] or [face]:
                if hash(piece.shape) not in seen:
                    seen.add(hash(piece.shape))
                    yield piece

    return list(pieces(first)), list(pieces(second))


def _beside(face: Face) -> tuple[Vec, Vec]:
    """A point just under the face and one just over it."""
    place = gp_Pnt2d()
    if BOPTools_AlgoTools3D.PointInFace_s(face.shape, gp_Pnt(), place, IntTools_Context()):
        raise guards.failure(f"The thread would leave a sliver of face {face.names[0]}.")
    point, normal = face.point_and_normal(place.X(), place.Y())
    return point - normal * _NUDGE, point + normal * _NUDGE


def loose_piece(before: Solid, after: Solid) -> None:
    if len(distinct(after.shape, Kind.TopAbs_SHELL)) > len(distinct(before.shape, Kind.TopAbs_SHELL)):
        raise guards.failure("The thread would cut a piece loose.")


def wrong_removal(removed: float, site: Site, plain_area: float, square: bool) -> None:
    """Between `square` ends every section loses the same area; chamfers and flats leave less to lose."""
    form = site.form
    most, whole = site.high - site.low, plain_area / (math.tau * form.stock)
    fewest = whole if square and whole > most - MIN_SIZE else 0.3 * (whole - form.pitch)
    slack = 1e-4 * most * form.removed_area
    if not max(fewest * form.removed_area - slack, 0) < removed < most * form.removed_area + slack:
        raise guards.failure(f"The geometry library removed a volume of {removed:.6g}, which this thread cannot.")
