"""Which body a feature works on, and which bodies its result becomes."""

from collections.abc import Iterator, Sequence

from modello.kernel.base.errors import ModelloError, listing
from modello.kernel.document.names import qualified
from modello.kernel.document.references import Destination, Entities, OneFace, Plane, ProfileId, references
from modello.kernel.engine.naming.pieces import distinguish
from modello.kernel.engine.regeneration.resolver import Resolver
from modello.kernel.features.base import Feature
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of


def worked_body(resolver: Resolver, feature: Feature) -> str:
    """The body that it names, or that holds the faces it works on, else those it starts on, else those it ends at."""
    bodies, named = resolver.model.bodies, resolver.within and resolver.body_named(resolver.within)
    if len(bodies) == 1:
        return next(iter(bodies))
    if not bodies:
        message = "There is no body to work on at this point of the history."
        raise ModelloError("no_match", message, missing=resolver.within or "")
    given, body_of = [reference for _, reference in references(feature)], resolver.model.catalog.body_of
    worked = (entity for each in given if isinstance(each, Entities) for entity in resolver.of_kind(each, each.kind))
    holding = list(dict.fromkeys(map(body_of, worked)))
    if named and set(holding) - {named}:
        message = f"The body is {named}, but the references lie in {listing(holding)}."
        raise ModelloError("invalid_input", message, field="body")
    ends = (to for to in given if isinstance(to, Destination) and not to.is_next)
    settled = [named] if named else holding or list(dict.fromkeys(_started_on(resolver, given)))
    settled = settled or list(dict.fromkeys(body_of(face) for to in ends for face in resolver.destination(to)[1]))
    if len(settled) != 1:
        candidates = [topology_of(bodies[name].solid).body for name in settled or bodies]
        raise resolver.ambiguous(f"Give `body`: it could be {listing(settled or bodies)}.", candidates, field="body")
    return settled[0]


def _started_on(resolver: Resolver, given: Sequence[object]) -> Iterator[str]:
    for reference in given:
        if isinstance(reference, Plane) and not isinstance(reference, Destination):
            yield from resolver.bodies_with(resolver.plane_and_face(reference)[1] or "")
        elif isinstance(reference, OneFace):
            yield from map(resolver.model.catalog.body_of, resolver.matches(reference.root, "face"))
        elif isinstance(reference, ProfileId):
            yield from resolver.bodies_with(resolver.sketch(reference).face or "")


def disconnected(solids: Sequence[Solid], source: Solid | None) -> ModelloError:
    places = listing((f"{solid.box.low} to {solid.box.high}" for solid in solids), most=4)
    message = f"The result would be {len(solids)} separate pieces, spanning {places}."
    advice = 'Make them overlap, use "operation": "new" for a separate part, or set "allow_split": true.'
    if source and sum(solid.volume for solid in solids) < source.volume:
        advice = 'It cuts the body apart. Set "allow_split": true if that is meant.'
    return ModelloError("disconnected", f"{message} {advice}")


def named_pieces(name: str, solids: Sequence[Solid]) -> dict[str, Solid]:
    if len(solids) == 1:
        return {name: solids[0]}
    pieces = [topology_of(solid).body for solid in solids]
    named = {qualified(name, distinguish(piece, pieces)): piece.solid for piece in pieces}
    if len(named) < len(solids):
        raise ModelloError("geometry_failed", "The pieces cannot be told apart by name.")
    return dict(sorted(named.items()))
