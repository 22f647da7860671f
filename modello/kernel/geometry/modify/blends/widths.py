"""Guards on a blend's size, point by point, along edges where its surface has no closed form."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.TopoDS import TopoDS_Edge

from modello.kernel.base.space import Vec
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.blend_guards import Outcome, ball_rests
from modello.kernel.geometry.modify.blends.chains import joints
from modello.kernel.geometry.modify.blends.strips import Spine
from modello.kernel.geometry.modify.direct.edge_curves import fractions, span_of
from modello.kernel.geometry.modify.offsets.projectors import Gauge, nearest_on

EVEN = 5e-4  # of a chamfer's distance: as even as OpenCascade makes it where it does well
TOLERABLE = 1e-2  # of a blend's size
_FITTED = 1e-4  # mm within which OpenCascade fits a free-form blend
_CREASE = 3.0  # degrees between a fillet and the face that it runs into
_ALONGSIDE = 0.9  # the cosine between a contact curve and its edge, which the curve that ends a blend falls short of
_BENT = "chamfer", "spline"
_MOST_SAMPLES = 65  # along one edge


def wrong_size(outcome: Outcome, share: float) -> None:
    """`share` is how far a chamfer's width may be off."""
    uneven_width(outcome, share)
    wrong_radius(outcome)
    creased_contact(outcome)


def uneven_width(outcome: Outcome, share: float = TOLERABLE) -> None:
    """A chamfer meets each face at its distance from the edge."""
    curve, at = cache(lambda blend: BRepAdaptor_Curve(blend.shape)), joints(outcome.blends)

    def width(blend: Blend, point: Vec) -> float | None:
        """None past the edge's ends."""
        foot, is_square = nearest_on(curve(blend), point)
        return (point - foot).length if is_square else None

    for face, blends in _free_form(outcome, "chamfer"):
        near = [other for blend in blends for vertex in blend.vertices for other, _ in at[hash(vertex)]]
        for edge, other, _ in _contacts(outcome, face, blends):
            span = span_of(edge)
            for fraction in _fractions(edge):
                point, worst = span.at(fraction), None
                for blend in dict.fromkeys([*blends, *near]):
                    for size, own in zip(blend.sizes, blend.edge.faces, strict=True):
                        if _is(other, own) and (found := width(blend, point)) is not None:
                            worst = min(worst or (abs(found - size), size, found), (abs(found - size), size, found))
                if worst and worst[0] > share * worst[1] + _FITTED:
                    way = span.velocity(fraction).unit()
                    if any(_runs_along(curve(blend), point, way) for blend in blends):
                        raise failure(
                            f"The geometry library made {face.names[0]} {worst[2]:.4g} wide near {point}, "
                            f"not {worst[1]:g}."
                        )


def wrong_radius(outcome: Outcome) -> None:
    """The ball that touches a fillet anywhere also touches both faces, unless it has rolled off onto another."""
    gauge = cache(Gauge)
    for face, blends in _free_form(outcome, "fillet"):

        def is_off(blend: Blend, point: Vec, normal: Vec) -> bool:
            if not nearest_on(BRepAdaptor_Curve(blend.shape), point)[1]:
                return False  # past an end, the faces are extended in OpenCascade's own way
            radius = _radius_at(blend, point)
            center = point + normal * (-radius if blend.convex else radius)
            feet = [gauge(part).foot(center) for part, _ in topology_of(outcome.before).uses_of(blend.shape)]
            slack = (TOLERABLE + abs(blend.sizes[1] - blend.sizes[0]) / blend.length) * radius + _FITTED
            strays = any(foot.square and abs(abs(foot.height) - radius) > slack for foot in feet)
            return strays and not ball_rests(blend, point, normal, radius)

        for point, normal in face.samples(12):
            if all(is_off(blend, point, normal) for blend in blends):
                raise failure(f"The geometry library gave {face.names[0]} the wrong radius near {point}.")


def creased_contact(outcome: Outcome) -> None:
    """A fillet runs smoothly into both its faces."""
    for face, blends in _free_form(outcome, "fillet"):
        for edge, other, use in _contacts(outcome, face, blends):
            for fraction in _fractions(edge):
                if (angle := face.normal_on(edge, fraction).degrees_to(other.normal_on(use, fraction))) > _CREASE:
                    point, way = span_of(edge).at(fraction), span_of(edge).velocity(fraction).unit()
                    if any(_runs_along(BRepAdaptor_Curve(blend.shape), point, way) for blend in blends):
                        raise failure(
                            f"The geometry library left a crease of {angle:.2g}° between {face.names[0]} and "
                            f"{other.names[0]} near {point}."
                        )


def _free_form(outcome: Outcome, kind: str) -> Iterator[tuple[Face, list[Blend]]]:
    """The others are planes, cylinders and the like, which `stray_surface` holds to their exact shape."""
    for face, blends in outcome.faces.items():
        if blends[0].kind == kind and (not all(b.track for b in blends) or (kind, face.form.type) == _BENT):
            yield face, blends


def _contacts(outcome: Outcome, face: Face, blends: list[Blend]) -> Iterator[tuple[TopoDS_Edge, Face, TopoDS_Edge]]:
    """A blend's edges with its own two faces, each with that face and the edge as it uses it."""
    for edge in face.edges:
        for other, use in topology_of(outcome.after).uses_of(edge):
            if any(_is(other, own) for blend in blends for own in blend.edge.faces):
                yield edge, other, use


def _is(face: Face, was: FaceEntity) -> bool:
    return was.names[0] in face.names


def _fractions(edge: TopoDS_Edge) -> list[float]:
    """Crowded toward the ends, where a blend strays most."""
    count = min(len(span_of(edge).stations()), _MOST_SAMPLES)
    return [share * share * (3 - 2 * share) for share in ((index + 0.5) / count for index in range(count))]


def _runs_along(edge: BRepAdaptor_Curve, point: Vec, way: Vec) -> bool:
    foot, is_square = nearest_on(edge, point)
    step = 1e-3 * (point - foot).length
    ahead, is_also_square = nearest_on(edge, point + way * step)
    return is_square and is_also_square and ahead != foot and (ahead - foot).unit().dot(way) > _ALONGSIDE


def _radius_at(blend: Blend, point: Vec) -> float:
    """A varying radius changes evenly with the length along the edge."""
    if not blend.varies:
        return blend.sizes[0]
    spine = Spine(blend)
    distance = min(
        (spine.length * share for share in fractions(17)), key=lambda at: (spine.at(at).point - point).length
    )
    if 0 < distance < spine.length:
        distance = spine.abreast(point, distance)
    return blend.sizes[0] + (blend.sizes[1] - blend.sizes[0]) * distance / spine.length
