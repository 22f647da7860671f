"""Turns a CAD file into named, coloured solids with numbered faces, and says what else it found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from OCP.BRep import BRep_Tool
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from modello.kernel import exchange
from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.limits import MAX_NESTING
from modello.kernel.base.space import Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.document.log import linked_path
from modello.kernel.exchange.formats import identify, refusal
from modello.kernel.exchange.solids import analytic, healing, sewing
from modello.kernel.exchange.solids.assembly import Instance, Part, key
from modello.kernel.exchange.solids.body_names import body_names
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import compound, edges_of, faces_of, solids_of
from modello.kernel.geometry.brep.solid import Solid

_MOST_BODIES = 5_000


@dataclass(frozen=True)
class Piece:
    solid: Solid
    name: str
    color: str | None
    origin: str | None = None  # "healed" or "sewn", where it did not arrive as a sound solid


@dataclass(frozen=True)
class Content:
    pieces: list[Piece]
    loose: list[TopoDS_Shape]  # surfaces that enclose nothing
    broken: list[str]  # the names of what the file calls solids, but are open or unreadable


def load(
    feature: str, path: str, file: Callable[[str], bytes], taken: Iterable[str],
    face_numbers: Iterable[int] = (), given_names: Sequence[str] = (), excused: Callable[[], bool] = bool,
) -> tuple[list[Piece], Json]:  # fmt: skip
    """The bodies, and a report. `file` is the only way to any file; `taken` are the names of the other bodies.

    Faces are numbered from 1, and bodies named as in the file, unless numbers and names are given. `excused` is asked
    whether an assembly with damaged placements may open all the same.
    """
    for thorough in (False, True):
        reader = _Reader(file, "all" if thorough else None, excused)
        instances = reader.read(path)
        content = _assembled(instances)
        content.broken[:] = (content.broken if content.loose else []) + reader.lost
        is_sound = not content.broken and not any(
            p.origin == "healed" or healing.flawed(p.solid) for p in content.pieces
        )
        if is_sound or not reader.hurried:
            break
    if not content.pieces:
        raise refusal(path, f"holds no solid: {_why_not(content, instances)}")
    numbers = iter(face_numbers or count(1))
    names = given_names or body_names([piece.name for piece in content.pieces], feature, taken)
    bodies = []
    for piece, name in zip(content.pieces, names, strict=True):
        guards.out_of_range(piece.solid)
        faces = [face.renamed([f"{feature}.face({next(numbers)})"]) for face in piece.solid.faces]
        solid = Solid(piece.solid.shape, faces)
        solid.bulk = piece.solid.bulk  # measured once for all the instances of a part
        bodies.append(replace(piece, solid=solid, name=name))
    return bodies, _report(bodies, content)


def solids_in(path: str, data: bytes, as_written: bool = False) -> list[Solid]:
    """As a plain reader finds them, with nothing sewn or healed; if `as_written`, without even its usual repairs."""
    instances = _Reader(lambda _: data, "none" if as_written else None).read(path)
    return [sewing.unnamed(s.Moved(i.location, False)) for i in instances for s in solids_of(i.part.shape)]


class _Reader:
    def __init__(
        self,
        file: Callable[[str], bytes],
        repairs: "exchange.step.step_in.Repairs | None",
        excused: Callable[[], bool] = bool,
    ) -> None:
        self.file, self.repairs, self.excused = file, repairs, excused
        self.hurried = False  # whether any repairs were left out
        self.known: dict[str, list[Instance]] = {}
        self.lost: list[str] = []

    def read(self, path: str, within: tuple[str, ...] = ()) -> list[Instance]:
        if path in within or len(within) > MAX_NESTING:
            raise refusal(path, "links to files that link back to it" if path in within else "is linked too deeply")
        if path not in self.known:
            kind, data = identify(path, self.file(path))
            if kind == "STEP":
                repairs = self.repairs or ("quick" if exchange.step.step_in.has_crowded_face(data) else "all")
                self.hurried |= repairs == "quick"
                found = exchange.step.step_in.read(
                    path,
                    data,
                    lambda to: self.read(linked_path(path, to), (*within, path)),
                    self.lost,
                    repairs,
                    self.excused,
                )
            else:
                found = (exchange.iges if kind == "IGES" else exchange.brep).read(path, data)
            if within and not found:
                raise refusal(path, "holds no shape")
            self.known[path] = found
        return self.known[path]


def _assembled(instances: Sequence[Instance]) -> Content:
    parts: dict[Part, Content] = {}
    whole = Content([], [], [])
    sewn: list[Piece] = []
    open_parts = []
    for instance in instances:
        part = instance.part
        if part not in parts:
            parts[part] = _content(part)
        content = parts[part]
        if len(whole.pieces) + len(sewn) + len(content.pieces) > _MOST_BODIES:
            raise ModelloError("limit_exceeded", f"The file holds more than {_MOST_BODIES:,} solids.")
        for piece in content.pieces:
            color = instance.color or piece.color or instance.inherited_color
            placed = Piece(_moved(piece.solid, instance.location), piece.name or instance.name, color, piece.origin)
            (sewn if piece.origin == "sewn" else whole.pieces).append(placed)
        whole.loose.extend(surface.Moved(instance.location, False) for surface in content.loose)
        whole.broken.extend(name or instance.name for name in content.broken)
        open_parts += [part] if content.loose else []
    if len(open_parts) > 1:  # some writers make each face a part
        solids, whole.loose[:] = sewing.sewn(whole.loose)
        color, *others = {part.color_of(part.shape) for part in open_parts}
        sewn += [_sound(Piece(solid, "", None if others else color, "sewn")) for solid in solids]
    originals = list(whole.pieces)
    for piece in sewn:
        if any(_coincide(piece.solid, other.solid) for other in originals):
            whole.loose.append(piece.solid.shape)  # a construction copy of a solid's skin
        else:
            whole.pieces.append(piece)
    return whole


def _content(part: Part) -> Content:
    content = Content([], [], [])
    known: dict[int, tuple[list[Solid], healing.Healed]] = {}
    solids = [shape for shape in solids_of(part.shape) if _is_exact(shape)]
    own_names = len({part.names.get(key(shape)) for shape in solids}) > 1
    for shape in solids:
        if key(shape) not in known:
            healed = healing.healed(sewing.unnamed(shape.Located(TopLoc_Location())))
            known[key(shape)] = list(map(analytic.simplified, healed.solids)), healed
        (pieces, healed), own = known[key(shape)], part.names.get(key(shape), "")
        name = (own or part.name) if own_names else (part.name or own)
        for solid in pieces:
            origin = "healed" if healed.changed else None
            content.pieces.append(Piece(_moved(solid, shape.Location()), name, part.color_of(shape), origin))
        content.loose.extend(surface.Moved(shape.Location(), False) for surface in healed.open)
        content.broken.extend([name] if healed.open else [])
    if surfaces := [surface for surface in sewing.surfaces_of(part.shape) if _is_exact(surface)]:
        closed, rest = sewing.sewn(surfaces)
        color = part.color_of(compound(surfaces))
        content.pieces.extend(_sound(Piece(solid, part.name, color, "sewn")) for solid in closed)
        content.loose.extend(rest)
        if rest:
            content.broken.extend(part.names[key(s)] or part.name for s in surfaces if key(s) in part.names)
    return content


def _sound(piece: Piece) -> Piece:
    """Sewing leaves repairs to be made, as reading does."""
    solids = healing.healed(piece.solid).solids
    return replace(piece, solid=analytic.simplified(solids[0] if len(solids) == 1 else piece.solid))


def _is_exact(shape: TopoDS_Shape) -> bool:
    """AP242 may hold faces that are only triangles."""
    return all(BRep_Tool.IsGeometric_s(face) for face in faces_of(shape))


def _moved(solid: Solid, location: TopLoc_Location) -> Solid:
    """A copy of its own for each place, since an edit to one instance must not reach another."""
    if location.IsIdentity():
        return solid
    matrix = location.Transformation()
    columns = (Vec(*(matrix.Value(row, column) for row in (1, 2, 3))) for column in (1, 2, 3, 4))
    return solid.placed(Placement(*columns))


def _coincide(first: Solid, second: Solid) -> bool:
    apart = (first.box.low - second.box.low).length + (first.box.high - second.box.high).length
    return apart < 1000 * TOUCH and abs(first.volume - second.volume) < 1e-4 * first.volume


def _why_not(content: Content, instances: Sequence[Instance]) -> str:
    if rims := sewing.free_edges(Face(face, ()) for face in faces_of(compound(content.loose))):
        loose, where = compound(content.loose), sewing.points_along(rims[0], 2)[1]
        gaps = f"{len(rims)} edge(s) have no neighbour within {sewing.widest_gap(loose):.2g} mm, as near {where}"
        return f"its {len(faces_of(loose))} face(s) do not close. {gaps}"
    everything = compound(instance.part.shape for instance in instances)
    if not _is_exact(everything):
        return "it is a mesh of triangles, with no exact faces"
    if content.loose or content.broken:
        return "its faces enclose no volume" if content.loose else "the records of its solids are damaged"
    return "it has only curves" if edges_of(everything) else "it has no shape that can be read"


def _report(bodies: Sequence[Piece], content: Content) -> Json:
    lists = {origin: [body.name for body in bodies if body.origin == origin] for origin in ("sewn", "healed")}
    lists["invalid_faces"] = [face.names[0] for body in bodies for face in healing.flawed(body.solid)]
    lists["broken_solids_left_out"] = [name or "unnamed" for name in content.broken]
    report: Json = {}
    for title, names in lists.items():
        report |= paging.summary(title, names, 500) if names else {}
    if content.loose:
        report["loose_faces_left_out"] = sum(len(faces_of(surface)) for surface in content.loose)
    if len(bodies) == 1 and content.pieces[0].name:
        report["name_in_file"] = content.pieces[0].name[:200]
    return report
