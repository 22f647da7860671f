"""Takes faces away, and closes the gap with their neighbours' surfaces."""

from collections.abc import Iterator, Sequence

from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing

from modello.kernel.base.errors import listing
from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import length_of
from modello.kernel.geometry.brep.shapes import built, shape_list
from modello.kernel.geometry.brep.solid import Solid, carry_names, modified_by, split_solids
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.direct import edit_guards
from modello.kernel.geometry.modify.direct.rebuilding import with_faces, without_outlines
from modello.kernel.geometry.modify.direct.reshaping import reshaped
from modello.kernel.geometry.modify.direct.surroundings import Strips
from modello.kernel.geometry.recognition.adjacency import borders, flood, neighbours, parts_of, patch, same_surface
from modello.kernel.geometry.recognition.bosses import Boss, boss_with_wall
from modello.kernel.geometry.recognition.fillets import Fillets
from modello.kernel.geometry.recognition.fitting import FIT, form_of
from modello.kernel.geometry.recognition.holes import Hole, Holes
from modello.kernel.geometry.recognition.rounds import NEAR, Band
from modello.kernel.geometry.recognition.surfaces import analytic_sheet


def remove_faces(solid: Solid, faces: Sequence[FaceEntity]) -> Solid:
    """What cannot stay without them goes too: a wall's other half, a hole's floor, a boss's top."""
    holes = Holes(solid)
    picked = parts_of(faces)
    picked += patch(solid, *(face for face in picked if form_of(face).type != "plane"))
    for face in list(picked):
        if (hole := holes.with_wall(face)) and (wall := next((w for w in hole.walls if w.face is face), None)):
            picked += _step(hole, wall)
        elif boss := boss_with_wall(face, holes.fillets):
            picked += [*boss.parts, *_sunk_in(boss, holes)]
    return without(solid, list(dict.fromkeys([*picked, *_stranded(solid, picked)])))


def without(solid: Solid, faces: Sequence[Face]) -> Solid:
    if len(faces) == len(solid.faces):
        raise guards.failure("No face would be left.")
    what = f"the part without {_named(faces)}"
    if result := guards.first_that_works(what, lambda: _unplugged(solid, faces)):
        return result
    sharpen = [lambda: _sharpened(solid, strips)] if (strips := _strips(solid, faces)) else []
    disguised = [f for f in (*faces, *neighbours(solid, *faces)) if form_of(f).type != f.form.type]
    unmask = [lambda: _closed_as_analytic(solid, faces, disguised)] if disguised else []
    return guards.first_that_works(what, *sharpen, *unmask, lambda: _closed(solid, faces))


def _named(faces: Sequence[Face]) -> str:
    return listing(dict.fromkeys(face.names[0] for face in faces))


def _step(hole: Hole, wall: Band) -> list[Face]:
    """A wall with its floor and its blends, but not the wider or narrower steps of its hole."""
    own = {b.face for b in hole.step_of(wall)}
    others = {b.face for b in hole.walls} - own
    others |= {b.face for b in hole.bands if b.type == "plane" and b.reach[1] > wall.radius + NEAR}
    return flood(own, lambda face: (f for f in neighbours(hole.solid, face) if f in hole.parts and f not in others))


def _sunk_in(boss: Boss, holes: Holes) -> Iterator[Face]:
    """The blind holes that end within a boss. A deeper one is left in the base."""
    axis = boss.bands[0].axis
    for hole in dict.fromkeys(map(holes.at, neighbours(boss.solid, *boss.parts))):
        if hole and not hole.through and all(Band(face, axis).heights[0] > -NEAR for face in hole.parts):
            yield from hole.parts


def _stranded(solid: Solid, gone: Sequence[Face]) -> Iterator[Face]:
    """Faces that would touch nothing, such as a pocket's floor. One that only blends surround can grow back."""
    removed = set(gone)
    for face in neighbours(solid, *gone):
        if all(b.other in removed and b.normals[0].dot(b.normals[1]) < 0.3 for b in borders(solid, face)):
            yield face


def _unplugged(solid: Solid, faces: Sequence[Face]) -> Solid | None:
    """A feature that lies in the midst of its neighbours only leaves outlines in them, which can simply go."""
    rim = list(borders(solid, *faces))
    edges = {hash(border.edge) for border in rim}
    changes = {host: without_outlines(host, edges) for host in dict.fromkeys(border.other for border in rim)}
    result, heirs = with_faces(solid, {**changes, **dict.fromkeys(faces)})
    if any(hash(edge) in edges for heir in heirs.values() for edge in heir.edges):
        return None
    guards.check_solids([result], solid)
    edit_guards.crossing_faces(result, set(heirs.values()), [face.box for face in faces])
    _prove(solid, result, faces)
    return result


def _strips(solid: Solid, faces: Sequence[Face]) -> Strips | None:
    """The faces as blends, each between two faces that stay, and the corners among them. None if they are not."""
    gone, fillets, strips = set(faces), Fillets(solid), {}
    for face in faces:
        rim = list(borders(solid, face))
        sides = [border for border in rim if border.other not in gone]
        if fillet := fillets.at(face):
            sides = [border for border in sides if border.smooth and border.other in fillet.supports]
        elif len(face.edges) == 4:  # a chamfer is longer than it is wide
            sides = sorted(sides, key=lambda border: length_of(border.edge).size)[-2:]
        if face.shape.NbChildren() > 1 or len(sides) not in (0, 2):
            return None
        if sides and same_surface(sides[0].other, sides[1].other):
            return None
        strips[face] = sides
    return strips if any(strips.values()) else None


def _sharpened(solid: Solid, strips: Strips) -> Solid:
    result, heirs = reshaped(solid, {}, strips)
    guards.check_solids([result], solid)
    # The sharp edge lies outside a blend's own box, by about as much as the blend is wide.
    margins = {f: Vec(1, 1, 1) * (f.area.size / length_of(sides[0].edge).size) for f, sides in strips.items() if sides}
    regions = [Box(face.box.low - margin, face.box.high + margin) for face, margin in margins.items()]
    edit_guards.crossing_faces(result, set(heirs.values()), regions)
    edit_guards.passed_cavity(result, set(heirs.values()), [face.box for face in strips])
    _prove(solid, result, list(strips))
    return result


def _closed_as_analytic(solid: Solid, faces: Sequence[Face], disguised: Sequence[Face]) -> Solid:
    """The library extends a true plane or cylinder much better than a spline that stands for one."""
    plain, heirs = reshaped(solid, {face: sheet for face in disguised if (sheet := analytic_sheet(face))})
    guards.check_solids([plain], solid)
    edit_guards.wrong_volume(edit_guards.gain(solid, plain, solid.box), 0, FIT * sum(face.area.size for face in heirs))
    return _closed(plain, [heirs.get(face, face) for face in faces])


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
    edit_guards.foreign_face(solid, result, {})
    _prove(solid, result, faces)
    return result


def _remains(face: Face, after: Solid, before: Solid, removed: Sequence[Face]) -> bool:
    """The library reports success even where it has left a face alone."""
    heirs = parts_of(topology_of(after).named(face.names[0]))
    pieces_stay = any(part not in removed for part in parts_of(topology_of(before).named(face.names[0])))
    return any(heir.facts is face.facts for heir in heirs) or (bool(heirs) and not pieces_stay)


def _prove(before: Solid, after: Solid, removed: Sequence[Face]) -> None:
    edit_guards.lost_face(before, after, set(removed))
    edit_guards.far_face_changed(before, after, [face.box for face in removed])
    # A gap is closed by faces that span it, so what comes or goes lies close around the removed faces.
    region = Box.union(face.box for face in removed)
    area = sum(face.area.size for face in removed)
    edit_guards.wrong_volume(edit_guards.gain(before, after, region), 0, area * region.diagonal)
