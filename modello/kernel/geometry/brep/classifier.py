"""Whether a point is in a solid, by the first face that a ray from it meets.

The library's classifier also measures the distance to every edge, which is a hundred times dearer near splines.
"""

from collections.abc import Sequence
from functools import cached_property

from OCP.gp import gp_Dir, gp_Lin, gp_Pnt
from OCP.IntCurvesFace import IntCurvesFace_ShapeIntersector
from OCP.IntCurveSurface import IntCurveSurface_TransitionOnCurve
from OCP.TopAbs import TopAbs_State

from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.solid import Solid

# Along no edge or diagonal of an ordinary part.
WAYS = gp_Dir(0.531, 0.327, 0.782), gp_Dir(-0.713, 0.619, -0.281), gp_Dir(0.237, -0.859, -0.443)
_LEAVING = {
    IntCurveSurface_TransitionOnCurve.IntCurveSurface_Out: True,
    IntCurveSurface_TransitionOnCurve.IntCurveSurface_In: False,
}


class Rays:
    def __init__(self, solid: Solid) -> None:
        self.solid = solid

    @cached_property
    def _finder(self) -> IntCurvesFace_ShapeIntersector:
        finder = IntCurvesFace_ShapeIntersector()
        finder.Load(self.solid.shape, 1e-7)
        return finder

    def meets(self, point: Vec, way: Vec) -> bool:
        return bool(self.crossings(point, way))

    def crossings(self, point: Vec, way: Vec) -> list[float]:
        """How far along a ray it meets each face, nearest first."""
        reach = (self.solid.box.center - point).length + self.solid.box.diagonal
        self._finder.Perform(gp_Lin(gp_Pnt(*point), gp_Dir(*way)), 0, reach)
        count = self._finder.NbPnt() if self._finder.IsDone() else 0
        return sorted(self._finder.WParameter(hit) for hit in range(1, count + 1))

    def contains(self, point: Vec, ways: Sequence[gp_Dir]) -> bool | None:
        """None on the surface, or where no ray meets a face squarely."""
        if not self.solid.box.overlaps(Box(point, point)):
            return False
        finder = self._finder
        for way in ways:
            finder.Perform(gp_Lin(gp_Pnt(*point), way), -10 * TOUCH, 2 * self.solid.box.diagonal)
            if not finder.IsDone():
                continue
            if not finder.NbPnt():
                return False
            first = min(range(1, finder.NbPnt() + 1), key=finder.WParameter)
            if finder.WParameter(first) < 10 * TOUCH:
                return None
            if finder.State(first) == TopAbs_State.TopAbs_IN and finder.Transition(first) in _LEAVING:
                return _LEAVING[finder.Transition(first)]
        return None
