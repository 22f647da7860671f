from modello.kernel.document.log import Log
from modello.kernel.engine.evaluator import Evaluator
from modello.kernel.engine.lookup import Lookup
from modello.kernel.errors import Json
from modello.kernel.geometry.mass import Extent
from modello.kernel.geometry.shapes import compound, nearest_points
from modello.kernel.space import Box


def answer(evaluator: Evaluator, log: Log, of: str | Json | None, to: str | Json | None, before: str | None) -> Json:
    lookup = Lookup(evaluator.build(log), before)
    if of is None:
        solids = [body.solid for body in lookup.model.bodies.values()]
        if not solids:
            return {"volume": 0.0, "area": 0.0, **lookup.problems}
        total = Extent.total(solid.bulk for solid in solids)
        result = {
            "volume": total.size,
            "area": sum(s.area for s in solids),
            "bbox": Box.union(s.box for s in solids).to_json(),
        }
        return result | {"center_of_mass": total.center.rounded(9), **lookup.problems}
    found = lookup.entities(lookup.target(of, "of"))
    total = Extent.total(entity.extent for entity in found)
    result = {{"body": "volume", "edge": "length"}.get(found[0].kind, "area"): total.size}
    result |= {"bbox": Box.union(entity.box for entity in found).to_json(), "center_of_mass": total.center.rounded(9)}
    if to is not None:
        others = lookup.entities(lookup.target(to, "to"))
        first, second = nearest_points(compound(e.shape for e in found), compound(e.shape for e in others))
        result["distance"] = (second - first).length
    return result | lookup.problems
