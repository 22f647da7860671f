"""Judges a solid as it arrives, and mends what can be mended without changing its shape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.ShapeFix import ShapeFix_Shape
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Shape

from modello.kernel.base.space import ORIGIN
from modello.kernel.exchange.solids import sewing
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import compound, faces_of, solids_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import connected, edge_uses, edge_vertices

_MANY_OUTLINES = 30  # on one face; from here on the library's check is slower than the guards'
_UNCERTAIN = 1e-5  # the share of a volume that a crack or a repair may put in doubt


@dataclass
class Healed:
    solids: list[Solid] = field(default_factory=list)
    open: list[TopoDS_Shape] = field(default_factory=list)
    changed: bool = False


def flawed(solid: Solid) -> list[Face]:
    """Its faces that are invalid, or do not meet their neighbours edge to edge."""
    if unknown := [face for face in solid.faces if "valid" not in face.facts]:
        plain = [face for face in unknown if face.shape.NbChildren() < _MANY_OUTLINES]
        if BRepCheck_Analyzer(compound(face.shape for face in plain), True, True).IsValid():  # on every core
            for face in plain:
                face.facts["valid"] = True
        for uses in edge_uses(solid.faces).values():
            sides = [edge.Orientation() for _, edge in uses if edge.Orientation() in sewing.SIDES]
            if sides and (len(sides) != 2 or sides[0] == sides[1]):
                for face, _ in uses:
                    face.facts["valid"] = False
    return [face for face in solid.faces if not guards.is_valid(face)]


def fixed(shape: TopoDS_Shape) -> list[Solid]:
    """The library's repairs, made on a copy."""
    fixer = ShapeFix_Shape(BRepBuilderAPI_Copy(shape).Shape())
    fixer.SetPrecision(1e-7)
    fixer.SetMaxTolerance(sewing.widest_gap(shape))
    fixer.Perform()
    return [sewing.unnamed(solid) for solid in solids_of(fixer.Shape())]


def healed(solid: Solid) -> Healed:
    if not solid.faces:
        return Healed()
    result = Healed([solid])
    if flawed(solid):
        if sewing.free_edges(solid.faces):
            closed, rest = sewing.sewn(sewing.shells_of(BRepBuilderAPI_Copy(solid.shape).Shape()))
            if not rest:
                result = Healed(closed, changed=True)
            elif _opening(solid) * solid.box.diagonal > _UNCERTAIN * abs(solid.volume):
                return Healed(open=sewing.shells_of(solid.shape))
        mended = [better for piece in result.solids for better in _mended(piece)]
        result = Healed(mended, changed=result.changed or mended != result.solids)
    turned = [piece for whole in result.solids for piece in _right_way_out(whole)]
    return Healed(turned, changed=result.changed or turned != result.solids)


def _mended(solid: Solid) -> Sequence[Solid]:
    if not (flaws := len(flawed(solid))):
        return [solid]

    def by_fixing() -> Sequence[Solid]:
        pieces = fixed(solid.shape)
        # Area, not volume, since turning a face the right way out rightly changes that.
        is_same = abs(sum(piece.area for piece in pieces) - solid.area) <= 10 * _UNCERTAIN * solid.area
        return pieces if is_same and sum(len(flawed(piece)) for piece in pieces) < flaws else [solid]

    return guards.first_that_works("the repair", by_fixing, lambda: [solid])


def _right_way_out(solid: Solid) -> Sequence[Solid]:
    """Also parts a solid that is really several."""
    shells = sewing.shells_of(solid.shape)
    known = {hash(face.shape): face for face in solid.faces}
    skins = (Solid(shell, [known[hash(face)] for face in faces_of(shell)]) for shell in shells)
    outward = sum(skin.volume > 0 for skin in skins) if len(shells) > 1 else 1
    return [solid] if outward == 1 and solid.volume > 0 else sewing.nested(shells)


def _opening(solid: Solid) -> float:
    """The area of its gaps, which for a mere crack is next to none."""
    total = 0.0
    for rim in connected(sewing.free_edges(solid.faces), lambda edge: map(hash, edge_vertices(edge))):
        twice, start = ORIGIN, sewing.points_along(rim[0], 1)[0]
        for edge in rim:
            sign = -1 if edge.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else 1
            for a, b in pairwise(sewing.points_along(edge, 32)):
                twice += (a - start).cross(b - start) * sign
        total += twice.length / 2
    return total
