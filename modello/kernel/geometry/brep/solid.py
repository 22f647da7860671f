"""A solid whose faces have names, and how names pass through an operation."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_Transform
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_State
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Box, Frame, Placement, Vec
from modello.kernel.base.tolerances import PARALLEL, TOUCH
from modello.kernel.document.names import owner
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.mass import Extent
from modello.kernel.geometry.brep.shapes import Kind, explore, faces_of, listed, loose_box_of, solids_of, trsf

Images = Callable[[TopoDS_Shape], Iterable[TopoDS_Shape]]
Fused = frozenset[frozenset[str]]


class Solid:
    """Never changed once made. Faces are listed oldest first, which is what makes merged names deterministic."""

    checked = False  # true where it is sound by construction from checked parts
    topology: Any = None  # where `topology_of` keeps what it has found

    def __init__(self, shape: TopoDS_Shape, faces: Sequence[Face], fused: Fused = frozenset()) -> None:
        self._parts = shape, faces
        self.fused = fused  # for each edge that merged with another, the names of the faces of both

    def __reduce__(self) -> tuple[Any, ...]:
        known = {"box": self.box, "bulk": self.bulk} | ({"area": self.area} if "area" in vars(self) else {})
        return Solid, (self.shape, self.faces, self.fused), known

    @cached_property
    def _parts(self) -> tuple[TopoDS_Shape, Sequence[Face]]:
        """Subclasses know their measures without a shape, and make one only when it is asked for."""
        raise NotImplementedError

    @property
    def shape(self) -> TopoDS_Shape:
        return self._parts[0]

    @property
    def faces(self) -> Sequence[Face]:
        return self._parts[1]

    @property
    def weight(self) -> int:
        """Roughly how much memory it holds, in faces."""
        return len(self.faces)

    @cached_property
    def box(self) -> Box:
        """The exact box of a doubly curved face is costly, and most lie well inside the others'."""
        costly = {f: None for f in self.faces if "box" not in f.facts and f.form.type in ("spline", "torus", "sphere")}
        box = Box.union([face.box for face in self.faces if face not in costly] or [self.faces[0].box])
        for face in costly:
            if Box.union([box, loose_box_of(face.shape)]) != box:
                box = Box.union([box, face.box])
        return box

    @cached_property
    def bulk(self) -> Extent:
        """Volume and centre of mass."""
        # Near the solid for accuracy, and on a coarse grid so that it survives most edits and the faces' cones do too.
        grid = 2.0 ** math.ceil(math.log2(self.box.diagonal))
        apex = Vec(*(round(value / grid) * grid for value in self.box.center))
        return Extent.total(face.cone(apex) for face in self.faces)

    @property
    def volume(self) -> float:
        return self.bulk.size

    @cached_property
    def area(self) -> float:
        return sum(face.area.size for face in self.faces)

    @cached_property
    def _faces_by_name(self) -> dict[str, list[Face]]:
        index: dict[str, list[Face]] = {}
        for face in self.faces:
            for name in face.names:
                index.setdefault(name, []).append(face)
        return index

    def planes_named(self, name: str) -> list[Frame | None]:
        """The plane of each face with this name, or None where it is curved."""
        return [face.form.frame for face in self._faces_by_name.get(name, ())]

    def face_names(self, feature: str | None = None) -> list[str]:
        """Of all its faces, or of those that one feature made. Subclasses know them without making a shape."""
        return [name for name in self._names() if feature in (None, owner(name))]

    def _names(self) -> Iterable[str]:
        return self._faces_by_name

    def outermost(self, way: Vec) -> list[Face]:
        """The flat faces that look along a world axis and lie furthest along it."""
        heights = {face: height for face in self.faces if (height := facing_height(face.form.frame, way)) is not None}
        top = max(heights.values(), default=0.0)
        return [face for face, height in heights.items() if height > top - TOUCH]

    def contains(self, point: Vec) -> bool | None:
        """None on the surface."""
        if not self.box.overlaps(Box(point, point)):
            return False
        self._classifier.Perform(gp_Pnt(*point), 1e-7)
        return {TopAbs_State.TopAbs_IN: True, TopAbs_State.TopAbs_OUT: False}.get(self._classifier.State())

    @cached_property
    def _classifier(self) -> BRepClass3d_SolidClassifier:
        return BRepClass3d_SolidClassifier(self.shape)

    def placed(self, placement: Placement, prefix: str = "") -> Solid:
        """A moved copy, with `prefix` before each name."""
        return Placed(self, placement, prefix)

    def scratch(self) -> tuple[Solid, Callable[[TopoDS_Shape], TopoDS_Shape]]:
        """A copy for algorithms that damage their input, and the map from this solid's sub-shapes to the copy's."""
        copier = BRepBuilderAPI_Copy(self.shape, False, False)

        def twin(shape: TopoDS_Shape) -> TopoDS_Shape:
            return copier.ModifiedShape(shape).Oriented(shape.Orientation())

        return Solid(copier.Shape(), [Face(twin(f.shape), f.names, f.facts) for f in self.faces], self.fused), twin


class Placed(Solid):
    """A copy that is made on demand. What is known of the original holds for it too, unless it is scaled."""

    def __init__(self, original: Solid, placement: Placement, prefix: str, suffix: str = "") -> None:
        self.original, self.placement, self.prefix, self.suffix = original, placement, prefix, suffix
        self.fused = frozenset(frozenset(map(self.renamed, group)) for group in original.fused)
        self.checked = original.checked and placement.is_rigid

    def renamed(self, name: str) -> str:
        return self.prefix + name + self.suffix

    def _names(self) -> Iterable[str]:
        return map(self.renamed, self.original.face_names())

    @cached_property
    def _parts(self) -> tuple[TopoDS_Shape, Sequence[Face]]:
        if self.placement == Placement():
            return self.original.shape, [face.renamed(map(self.renamed, face.names)) for face in self.original.faces]
        mover = BRepBuilderAPI_Transform(self.original.shape, trsf(self.placement), True)
        oriented = {hash(face): face for face in explore(mover.Shape(), Kind.TopAbs_FACE)}
        kept = ("valid", "simple", "tolerance") if self.placement.is_rigid else ()
        return mover.Shape(), [
            Face(
                oriented[hash(mover.ModifiedShape(face.shape))],
                map(self.renamed, face.names),
                {key: face.facts[key] for key in kept if key in face.facts},
            )
            for face in self.original.faces
        ]

    @cached_property
    def box(self) -> Box:
        if not self.placement.keeps_axes:
            return Box.union(face.box for face in self.faces)
        return Box.around(map(self.placement.point, (self.original.box.low, self.original.box.high)))

    @cached_property
    def bulk(self) -> Extent:
        size, center = self.original.bulk
        return Extent(size * self.placement.scale**3, self.placement.point(center))

    @cached_property
    def area(self) -> float:
        return self.original.area * self.placement.scale**2


def facing_height(plane: Frame | None, way: Vec) -> float | None:
    """How far along `way` a plane lies, if it looks that way."""
    return plane.origin.dot(way) if plane and plane.normal.dot(way) > 1 - PARALLEL else None


def modified_by(maker: Any) -> Images:
    return lambda shape: listed(maker.Modified(shape))


def carry_names(
    result: TopoDS_Shape,
    sources: Iterable[Face] = (),
    images: Images = lambda _: (),
    born: Iterable[tuple[TopoDS_Shape, str]] = (),
    rest: str | None = None,
) -> list[Face]:
    """The faces of an operation's result, named.

    A source face passes its names to itself or to its `images`; `born` names new faces, and `rest` any left over.
    Membership in the result decides what survived, because makers' IsDeleted is unreliable.
    """
    present = {hash(face): face for face in faces_of(result)}
    names: dict[int, list[str]] = {}
    unchanged: dict[int, Face] = {}
    for source in sources:
        if (key := hash(source.shape)) in present:
            names.setdefault(key, []).extend(source.names)
            if present[key].Orientation() == source.shape.Orientation():
                unchanged[key] = source
            continue
        for image in images(source.shape):
            if hash(image) in present:
                names.setdefault(hash(image), []).extend(source.names)
    inherited = set(names)
    for shape, name in born:
        if hash(shape) in present and hash(shape) not in inherited:
            names.setdefault(hash(shape), []).append(name)
    for key in [key for key in present if key not in names]:
        if rest is None:
            raise ModelloError("geometry_failed", "The geometry library made a face that comes from nothing known.")
        names[key] = [rest]

    def face(key: int) -> Face:
        old = unchanged.get(key)
        if old is None:
            return Face(present[key], names[key])
        return old if old.names == tuple(names[key]) else old.renamed(names[key])

    return [face(key) for key in names]


def split_solids(result: TopoDS_Shape, faces: Sequence[Face], fused: Fused = frozenset()) -> list[Solid]:
    """One `Solid` for each connected piece of a result."""
    pieces = solids_of(result)
    if len(pieces) == 1 and len(faces_of(pieces[0])) == len(faces):
        return [Solid(pieces[0], faces, fused)]
    order = {hash(face.shape): index for index, face in enumerate(faces)}
    solids = []
    for piece in pieces:
        own = sorted(faces_of(piece), key=lambda shape: order[hash(shape)])
        pairs = [(shape, faces[order[hash(shape)]]) for shape in own]
        solids.append(
            Solid(piece, [f if f.shape.IsEqual(shape) else Face(shape, f.names) for shape, f in pairs], fused)
        )
    return solids
