"""The material added and removed between two logs, as numbers and as a picture."""

from functools import lru_cache

from modello.kernel.base.errors import Json
from modello.kernel.base.space import Box
from modello.kernel.engine.regeneration.evaluator import Evaluator
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.measure.differences import Bodies, Difference, Region, difference, kept
from modello.kernel.geometry.mesh import display_meshes
from modello.kernel.protocol.queries import MaterialChangeQuery
from modello.kernel.protocol.results import MaterialChange, typed
from modello.kernel.render.composition import MARK_COLORS, Composition, Shape

_Named = tuple[tuple[str, Solid], ...]
_UNCHANGED = "#c4c8ce"


def answer(evaluator: Evaluator, query: MaterialChangeQuery) -> MaterialChange:
    before, after = (
        tuple((n, b.solid) for n, b in evaluator.build(each).model.bodies.items()) for each in (query.old, query.log)
    )
    change = _difference(before, after)
    regions = [
        {"change": word, "body": body, "volume": round(solid.volume, 6), "bbox": solid.box.to_json()}
        for word, found in (("added", change.added), ("removed", change.removed))
        for body, solid in found
    ]
    result: Json = {"volume_added": _volume(change.added), "volume_removed": _volume(change.removed)}
    result["regions"] = sorted(regions, key=lambda region: (-region["volume"], region["bbox"]["min"]))
    return typed(
        MaterialChange, result | ({"image": _picture(dict(before), dict(after), change)} if query.draw else {})
    )


@lru_cache(maxsize=1)  # each page of a reply asks again
def _difference(before: _Named, after: _Named) -> Difference:
    return difference(dict(before), dict(after))


def _volume(regions: list[Region]) -> float:
    return sum((solid.volume for _, solid in regions), 0.0)


def _picture(old: Bodies, new: Bodies, change: Difference) -> bytes:
    from modello.kernel.render.picture import draw

    shapes = [Shape(mesh, _UNCHANGED) for mesh in display_meshes(list(kept(old, new, change)))]
    for word, color, regions in (("added", "green", change.added), ("removed", "red", change.removed)):
        for index, mesh in enumerate(display_meshes([solid for _, solid in regions])):
            label = "" if index else f"{word} {_volume(regions):.6g} mm³"
            shapes.append(Shape(mesh, MARK_COLORS[color], label, xray=True))
    box = Box.union(solid.box for solid in new.values()) if new else None
    title = "Changes" if change.added or change.removed else "No change of material"
    return draw(Composition(shapes, box=box, title=title)).png
