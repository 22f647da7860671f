"""Parts with no history. Each is a function of its sizes, and at other sizes it is what an edit should give."""

import io
from math import radians, sqrt, tan

import cadquery as cq
import pytest
from cadquery import Solid as S
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Reader, STEPControl_Writer

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.shapes import faces_of, nearest_points, solids_of, vertex_at
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.recognition.fitting import form_of
from modello.kernel.geometry.recognition.recognising import recognise


def box(x=40, y=30, z=10, at=(0, 0, 0)):
    return S.makeBox(x, y, z, at)


def rod(radius, at=(20, 15, -5), length=40, way=(0, 0, 1)):
    return S.makeCylinder(radius, length, at, way)


def rounded(shape, selector, radius):
    return cq.Workplane(obj=shape.Solids()[0]).edges(selector).fillet(radius).val()


def bevelled(shape, selector, size):
    return cq.Workplane(obj=shape.Solids()[0]).edges(selector).chamfer(size).val()


def through(r=3, x=20):
    return box().cut(rod(r, (x, 15, -5)))


def blind(r=3, x=20):
    return box().cut(rod(r, (x, 15, 4)))


def drilled(r=3, x=20):
    tip = S.makeCone(r, 0, r / tan(radians(59)), (x, 15, 4), (0, 0, -1))
    return box().cut(rod(r, (x, 15, 4)).fuse(tip).clean())


def counterbored(r=3, x=20, head=5):
    return through(r, x).cut(rod(head, (x, 15, 7)))


def countersunk(r=3, x=20):
    return through(r, x).cut(S.makeCone(1, 6, 5, (x, 15, 5)))


def chamfered(r=3, x=20):
    return bevelled(through(r, x), "%CIRCLE", 0.25)


def eased(r=3, x=20):
    return rounded(blind(r, x), "%CIRCLE", 1)


def slanted(r=3, x=20):
    return box().cut(rod(r, (x - 6, 13, -6), way=(0.5, 0.2, 1)))


def radial(r=3, x=20):
    return rod(8, (0, 0, 0), 40, (1, 0, 0)).cut(rod(r, (x, -20, 1), way=(0, 1, 0)))


def crossed(r=3, x=20, other=2):
    return through(r, x).cut(rod(other, (-5, 15, 5), 60, (1, 0, 0)))


def crossed_by_wider(r=3, x=20):
    return crossed(r, x, 4)


def teardrop(r=3, x=20):
    s = r / sqrt(2)
    outline = cq.Workplane().center(x, 15).moveTo(s, s).threePointArc((0, -r), (-s, s)).lineTo(0, 2 * s).close()
    return box().cut(outline.extrude(10).val())


def grooved_rod():
    return rod(5).cut(rod(6, (20, 15, 5), 2).cut(rod(4)))


def halved(shape):
    splitter = ShapeUpgrade_ShapeDivideClosed(shape)
    splitter.Perform()
    return splitter.Result()


def as_splines(shape):
    return cq.Shape.cast(BRepBuilderAPI_NurbsConvert(halved(shape), True).Shape()).fix().wrapped


def through_step(shape):
    writer, reader, stream = STEPControl_Writer(), STEPControl_Reader(), io.BytesIO()
    writer.Transfer(halved(shape), STEPControl_AsIs)
    writer.WriteStream(stream)
    reader.ReadStream("part", io.BytesIO(stream.getvalue()))
    reader.TransferRoots()
    return reader.OneShape()


def as_modelled(shape):
    return shape


STORED = [as_modelled, through_step, as_splines]


def body(shape, stored=as_modelled):
    (solid,) = solids_of(stored(shape.wrapped))
    return Solid(solid, [Face(face, [f"part.face({n})"]) for n, face in enumerate(faces_of(solid), 1)])


def at(solid, *points):
    """The face nearest to each point."""

    def distance(face, point):
        return (nearest_points(face.shape, vertex_at(point))[0] - point).length

    return [min(topology_of(solid).faces, key=lambda face: distance(face, Vec(*point))) for point in points]


def of_type(solid, *types):
    return [face for face in topology_of(solid).faces if form_of(face.parts[0]).type in types]


def holes(solid):
    return recognise(solid, "hole")


def hole(solid, radius=3):
    (found,) = [hole for hole in holes(solid) if abs(hole.radius - radius) < 1e-3]
    return found


def assert_same(result, expected, rel=2e-6):
    """Valid by the library's full check, with the volume, area and centre of the part built at those sizes."""
    right = body(expected)
    assert cq.Shape.cast(result.shape).isValid()
    assert result.volume == pytest.approx(right.volume, rel=rel)
    assert result.area == pytest.approx(right.area, rel=10 * rel)
    assert (result.bulk.center - right.bulk.center).length < 100 * rel


def names(solid):
    return {name for face in solid.faces for name in face.names}
