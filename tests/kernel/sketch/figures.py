"""Short spellings of entities, and their faces as OpenCascade measures them."""

import pytest
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec
from OCP.GProp import GProp_GProps

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import PLANES
from modello.kernel.document.fields import Input
from modello.kernel.document.validation import validate
from modello.kernel.geometry.create.profiles import regions
from modello.kernel.planar.curves import Sketch
from modello.kernel.sketch.constraints import ConstraintList
from modello.kernel.sketch.ids import with_ids
from modello.kernel.sketch.solving import EntityList, solved


class Drawing(Input):
    entities: EntityList
    constraints: ConstraintList


def solve(*entities, rules=(), frame=PLANES["XY"], choices=None):
    drawing = validate(Drawing, {"entities": with_ids(entities), "constraints": rules})
    return solved(drawing.entities, drawing.constraints, frame, choices=choices)


def by_id(*entities, **more):
    return {curve.id: curve for curve in solve(*entities, **more).curves}


def face_areas(curves, frame=PLANES["XY"], lineages=None):
    """Each region's area, from the volume of its prism, which is positive only if it is oriented rightly."""
    found = []
    for region in regions(Sketch("s", frame, tuple(curves), lineages=lineages or {})):
        assert BRepCheck_Analyzer(region.face).IsValid()
        properties = GProp_GProps()
        prism = BRepPrimAPI_MakePrism(region.face, gp_Vec(*frame.normal)).Shape()
        BRepGProp.VolumePropertiesGK_s(prism, properties, 1e-8, False, True)
        found.append(properties.Mass())
    return found


def areas(*entities, **more):
    solution = solve(*entities, **more)
    return face_areas(solution.curves, lineages=solution.lineages)


def area(*entities, **more):
    return sum(areas(*entities, **more))


def refusal(*entities, **more):
    with pytest.raises(ModelloError) as caught:
        areas(*entities, **more)
    return caught.value


def rectangle(width, height, u=0, v=0, **more):
    return {"type": "rectangle", "width": width, "height": height, "center": [u, v], **more}


def circle(radius, u=0, v=0, **more):
    return {"type": "circle", "radius": radius, "center": [u, v], **more}


def line(start, end, **more):
    return {"type": "line", "start": start, "end": end, **more}


def lines(*points):
    return [line(points[i], points[i + 1]) for i in range(len(points) - 1)]


def arc(start, mid, end, **more):
    return {"type": "arc", "start": start, "mid": mid, "end": end, **more}


def polygon(*points, **more):
    return {"type": "polygon", "points": points, **more}


def rule(type, *on, **more):
    return {"type": type, "on": on, **more}
