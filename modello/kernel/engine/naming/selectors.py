"""Selectors and side words."""

from collections.abc import Callable, Iterator, Sequence

from modello.kernel.base.errors import ModelloError, quoted
from modello.kernel.base.space import SIDES, Box, Vec
from modello.kernel.base.tolerances import SQUARE, TOUCH
from modello.kernel.document.names import owner
from modello.kernel.document.references import Kind, Selector
from modello.kernel.engine.naming.catalog import Catalog
from modello.kernel.geometry.brep.entities import Entity
from modello.kernel.geometry.brep.shapes import nearest_points, vertex_at
from modello.kernel.geometry.brep.solid import facing_height

Matcher = Callable[[str | Selector], Sequence[Entity]]
Condition = tuple[str, Callable[[Entity], bool]]
_KIND_OF_TYPE: dict[str, Kind] = dict.fromkeys(("line", "circle", "ellipse"), "edge")
_KIND_OF_TYPE |= dict.fromkeys(("through", "blind", "counterbored", "countersunk"), "hole")


def side(catalog: Catalog, word: str, body: str | None) -> list[Entity]:
    """The outermost flat faces that look that way."""
    heights = {face: facing_height(face.form.frame, SIDES[word]) for face in catalog.all("face", body)}
    outermost = max((height for height in heights.values() if height is not None), default=0.0)
    return [face for face, height in heights.items() if height is not None and height > outermost - TOUCH]


def implied_kind(selector: Selector) -> Kind:
    if selector.type:
        return _KIND_OF_TYPE.get(selector.type, "face")
    of_edges = selector.between, selector.length, selector.parallel_to, selector.of, selector.convex
    return "edge" if any(value is not None for value in of_edges) and not (selector.normal or selector.area) else "face"


def select(
    catalog: Catalog, selector: Selector, kind: Kind, body: str | None, lookup: Matcher
) -> tuple[list[Entity], Condition | None, list[Entity]]:
    """The matches. Where there are none, also the condition that left none, and what had passed before it."""
    found = catalog.all(kind, body)
    for condition in _conditions(catalog, selector, lookup):
        if not (passed := list(filter(condition[1], found))):
            return [], condition, found
        found = passed
    if selector.cq and found:
        found = _by_cadquery(found, selector.cq)
    return _nearest(found, selector.near) if selector.near and found else found, None, []


def _conditions(catalog: Catalog, selector: Selector, lookup: Matcher) -> Iterator[Condition]:
    s = selector
    if s.type:
        yield "type", lambda e: s.type in (e.form.type, *e.also_types)
    if s.created_by:
        yield "created_by", lambda e: s.created_by in _creators(catalog, e)
    if s.of is not None:
        owners = {face for entity in lookup(s.of) for face in entity.faces}
        yield "of", lambda e: not owners.isdisjoint(e.faces)
    if s.between:
        first, second = ({face for entity in lookup(target) for face in entity.faces} for target in s.between)
        yield "between", lambda e: _lies_between(e, first, second)
    if normal := s.normal:
        yield "normal", lambda e: _faces_toward(e, normal)
    if along := s.parallel_to:
        yield "parallel_to", lambda e: _runs_along(e, along)
    if s.convex is not None:
        yield "convex", lambda e: e.convex == s.convex
    if radius := s.radius:
        yield "radius", lambda e: radius.holds(e.form.radius)
    if diameter := s.diameter:
        yield "diameter", lambda e: diameter.holds(e.form.radius and 2 * e.form.radius)
    if length := s.length:
        yield "length", lambda e: e.kind == "edge" and length.holds(e.extent.size)
    if area := s.area:
        yield "area", lambda e: e.kind == "face" and area.holds(e.extent.size)


def _creators(catalog: Catalog, entity: Entity) -> set[str]:
    return {owner(name) for name in entity.faces[0].names} if entity.kind == "face" else {catalog.creator(entity)}


def _lies_between(entity: Entity, first: set, second: set) -> bool:
    faces = entity.neighbours if entity.kind == "face" else entity.faces
    return any(a is not b for a in first.intersection(faces) for b in second.intersection(faces))


def _faces_toward(entity: Entity, along: Vec) -> bool:
    form = entity.form
    if form.axis is None or form.type not in ("plane", "circle", "ellipse"):
        return False
    return form.axis.direction.is_parallel(along) and (form.type != "plane" or form.axis.direction.dot(along) > 0)


def _runs_along(entity: Entity, along: Vec) -> bool:
    form = entity.form
    if form.axis is None or form.type in ("circle", "ellipse", "sphere", "torus"):
        return False
    return (
        abs(form.axis.direction.dot(along)) < SQUARE if form.type == "plane" else form.axis.direction.is_parallel(along)
    )


def _nearest(entities: list[Entity], point: Vec) -> list[Entity]:
    vertex, least, distances = vertex_at(point), float("inf"), {}
    for bound, _, entity in sorted((_gap(entity.box, point), index, entity) for index, entity in enumerate(entities)):
        if bound > least + TOUCH:
            break
        distances[entity] = (nearest_points(entity.shape, vertex)[0] - point).length
        least = min(least, distances[entity])
    return [entity for entity in entities if distances.get(entity, float("inf")) <= least + TOUCH]


def _gap(box: Box, point: Vec) -> float:
    return Vec(*(max(low - at, 0, at - high) for low, at, high in zip(box.low, point, box.high, strict=True))).length


def _by_cadquery(entities: list[Entity], text: str) -> list[Entity]:
    import cadquery

    wrapped = [cadquery.Shape.cast(entity.shapes[0]) for entity in entities]
    try:
        kept = {id(shape) for shape in cadquery.StringSyntaxSelector(text).filter(wrapped)}
    except Exception as error:  # its parser and its filters raise all sorts
        raise ModelloError(
            "invalid_input", f"The CadQuery selector {quoted(text)} failed: {str(error)[:200]}"
        ) from None
    return [entity for entity, shape in zip(entities, wrapped, strict=True) if id(shape) in kept]
