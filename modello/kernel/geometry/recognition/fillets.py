"""Recognises fillets: faces that a ball of one size sweeps as it rolls along two others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import radians

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepLProp import BRepLProp_SLProps
from OCP.TopAbs import TopAbs_Orientation

from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import Form
from modello.kernel.geometry.recognition.adjacency import Border, borders, neighbours, patch, same_surface
from modello.kernel.geometry.recognition.fitting import form_of, uv_grid
from modello.kernel.geometry.recognition.recognised import Recognised
from modello.kernel.geometry.recognition.rounds import arcs
from modello.kernel.geometry.recognition.surfaces import analytic_sheet

_WIDEST = radians(175)  # a half round is a slot's end


class Fillet(Recognised):
    kind = "fillet"

    def __init__(self, solid: Solid, parts: Sequence[Face], ball: float, supports: Sequence[Face]) -> None:
        super().__init__(solid, parts)
        self.ball = ball  # the radius, negative in an inside corner
        self.supports = supports  # the faces that the ball rolls on

    @cached_property
    def form(self) -> Form:
        form = form_of(self.parts[0])
        return Form(form.type, form.axis, abs(self.ball), form.major_radius)

    @cached_property
    def convex(self) -> bool:
        return self.ball > 0

    def is_like(self, other: Fillet) -> bool:
        return abs(self.ball - other.ball) < 5e-3 * abs(self.ball)


class Fillets:
    """A solid's fillets, each found when it is first asked for."""

    def __init__(self, solid: Solid) -> None:
        self.solid = solid
        self._found: dict[Face, Fillet | None] = {}

    def all(self) -> list[Fillet]:
        return list(dict.fromkeys(filter(None, map(self.at, self.solid.faces))))

    def at(self, face: Face) -> Fillet | None:
        if face not in self._found:
            self._found[face] = None
            if ball := _ball(face):
                parts = patch(self.solid, face)
                self._found |= dict.fromkeys(parts)
                corner = form_of(face).type == "sphere"
                if supports := self._corner_supports(parts, ball) if corner else self._supports(parts, ball):
                    self._found |= dict.fromkeys(parts, Fillet(self.solid, parts, ball, supports))
        return self._found[face]

    def run(self, start: Sequence[Fillet]) -> list[Fillet]:
        """With the fillets of the same size that go on from them smoothly."""
        found = list(dict.fromkeys(start))
        for fillet in found:
            for border in borders(self.solid, *fillet.parts):
                other = self.at(border.other) if border.smooth else None
                if other and other not in found and other.is_like(fillet) and border.other not in fillet.supports:
                    found.append(other)
        return found

    def _supports(self, parts: list[Face], ball: float) -> list[Face]:
        rails = [border for border in borders(self.solid, *parts) if border.smooth and _is_rail(border, ball)]
        supports = list(dict.fromkeys(border.other for border in rails))
        if len(supports) < 2 or all(same_surface(supports[0], other) for other in supports[1:]):
            return []
        if all(0 < abs(_ball(other)) < 0.99 * abs(ball) for other in supports):
            return []  # a wide arc between two fillets is their support
        type = form_of(parts[0]).type
        if (type == "cylinder" and _widest_turn(rails) > _WIDEST) or any(
            type != "spline" and arcs(part)[type == "torus"] > _WIDEST for part in parts
        ):
            return []
        return supports

    def _corner_supports(self, parts: list[Face], ball: float) -> list[Face]:
        beside = filter(None, map(self.at, neighbours(self.solid, *parts)))
        alike = [fillet for fillet in beside if abs(fillet.ball - ball) < 5e-3 * abs(ball)]
        return list(dict.fromkeys(face for fillet in alike for face in fillet.supports))


def _widest_turn(rails: Sequence[Border]) -> float:
    return radians(max(rails[0].normals[0].degrees_to(rail.normals[0]) for rail in rails))


def _is_rail(border: Border, ball: float) -> bool:
    """Along a rail the ball's centre moves. Across the fillet's end it stays."""
    (a, first), (b, second) = ((border.at(f), border.face.normal_on(border.edge, f)) for f in (0.3, 0.6))
    return ((b - second * ball) - (a - first * ball)).length > 0.05 * (b - a).length


def _ball(face: Face) -> float:
    """The radius of the ball that could have swept a face, negative if it is hollow, or else 0."""
    if sheet := analytic_sheet(face):
        return sheet.sense * sheet.radius if sheet.type in ("cylinder", "torus", "sphere") else 0.0
    return face.fact("ball", lambda: _steady_radius(face))


def _steady_radius(face: Face) -> float:
    surface, curvatures = BRepLProp_SLProps(BRepAdaptor_Surface(face.shape), 2, 1e-7), []
    for u, v in uv_grid(face):
        surface.SetParameters(u, v)
        if surface.IsCurvatureDefined():
            curvatures.append((surface.MinCurvature(), surface.MaxCurvature()))
    sense = 1 if face.shape.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else -1
    for family in np.array(curvatures).T:
        usual = float(np.median(family))
        if abs(usual) > 1e-4 and np.abs(family - usual).max() < 0.02 * abs(usual):
            # A spline holds it only roughly, so the roundest number nearby is the likeliest.
            rounded = (float(f"{sense / usual:.{digits}g}") for digits in (2, 3, 4))
            return next(radius for radius in rounded if abs(abs(radius * usual) - 1) < 1e-3)
    return 0.0
