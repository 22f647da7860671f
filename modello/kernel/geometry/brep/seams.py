"""Moves a round solid's seams and poles, where the library's intersections most often fail, and not its shape."""

from modello.kernel.base.space import Axis, Placement, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.surface_info import curve_form
from modello.kernel.geometry.brep.topology import edge_uses

_ASKEW = Vec(0.48, 0.6, 0.64)


def reseamed(solid: Solid, angle: float) -> Solid:
    """The solid itself, unless it is a ball or a full solid of revolution."""
    forms = [face.form for face in solid.faces]
    round_form = next((form for form in forms if form.type != "plane"), None)
    if round_form is None or round_form.axis is None:
        return solid
    rims = [users[0][1] for users in edge_uses(solid.faces).values() if users[0][0] is not users[-1][0]]
    circles = list(map(curve_form, rims))
    axis = circles[0].axis if circles else round_form.axis
    if not circles and round_form.type == "sphere":
        axis = Axis(round_form.axis.origin, _ASKEW)
    if axis is None or any(form.type != "circle" for form in circles):
        return solid
    for form in (*forms, *circles):
        if form.axis is None or not (form.type == "sphere" or form.axis.direction.cross(axis.direction).length < 1e-10):
            return solid
        if form.type != "plane" and (form.axis.origin - axis.origin).across(axis.direction).length > TOUCH / 10:
            return solid
    return solid.placed(Placement.rotation(axis, angle))
