"""Uses a face up beside a free-form edge, where no wedge is exact: leaves a hair of it, and sews that shut.

The hair is about as wide as the tolerance within which the library fits any free-form blend.
"""

from collections.abc import Sequence
from dataclasses import replace

from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.ShapeFix import ShapeFix_Solid
from OCP.TopoDS import TopoDS

from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.mass import length_of
from modello.kernel.geometry.brep.shapes import Kind, distinct
from modello.kernel.geometry.brep.solid import Solid, carry_names
from modello.kernel.geometry.modify.blends.blend import Blend

_HAIRS = (1e-5, 1e-4, 2e-4)  # mm; the library takes the finest only now and then


def hairs(blends: Sequence[Blend]) -> list[float]:
    """The widths to try, which must be nothing beside the blend itself."""
    return [hair for hair in _HAIRS if hair <= 2e-4 * min(blends[0].sizes)]


def narrowed(blends: Sequence[Blend], hair: float) -> list[Blend]:
    return [replace(blend, sizes=(blend.sizes[0] - hair, blend.sizes[1] - hair)) for blend in blends]


def closed(solid: Solid, hair: float) -> Solid:
    """Without the faces that are only a few hairs wide."""
    kept = [face for face in solid.faces if face.area.size > 2 * hair * length_of(face.shape).size]
    sewing = BRepBuilderAPI_Sewing(8 * hair)
    for face in kept:
        sewing.Add(face.shape)
    sewing.Perform()
    shells = distinct(sewing.SewedShape(), Kind.TopAbs_SHELL)
    if sewing.NbFreeEdges() or len(shells) != 1:
        raise guards.failure("The geometry library could not join the blends where their face is used up.")
    shape = ShapeFix_Solid().SolidFromShell(TopoDS.Shell(shells[0]))
    result = Solid(shape, carry_names(shape, kept, lambda face: [sewing.Modified(face)]), solid.fused)
    guards.check_solids([result], solid)
    return result
