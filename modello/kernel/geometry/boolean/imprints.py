"""Adds or cuts a column with no boolean, where it meets the body only in the clear inside of flat faces across it.

That is most holes, pockets, bosses and vents. The column is made between those faces, and each of them gains one
inner outline. Anything that cannot be proved to be this case goes to the boolean, which gives the same solid and names.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from modello.kernel.geometry.boolean.columns import Column, Section
from modello.kernel.geometry.boolean.face_index import EXACT, Crossing
from modello.kernel.geometry.boolean.footprints import MARGIN, Footprint
from modello.kernel.geometry.boolean.imprinted import Imprint, Imprinted, Ledger
from modello.kernel.geometry.brep.solid import Solid


def imprinted(body: Solid, tools: Sequence[Solid], cutting: bool) -> Solid | None:
    """The body with every tool applied, each having an effect; or None if that needs a boolean."""
    fresh_bases = 0
    for tool in tools:
        if not isinstance(tool, Column):
            return None
        result = _next(body, tool, cutting) if isinstance(body, Imprinted) else None
        if result is None:
            # Tools of one call that touch each other would each cost a whole new body.
            if (fresh_bases := fresh_bases + 1) > 1 or body.shape.NbChildren() != 1:
                return None
            result = _next(Imprinted(Ledger(body), 0), tool, cutting)
        if result is None:
            return None
        body = result
    return body


def _next(body: Imprinted, tool: Column, cutting: bool) -> Imprinted | None:
    for section in tool.sections:
        frame = tool.placement.frame(section.frame)
        footprint = Footprint(frame, section.half_width, section.half_height, section.radius)
        box = footprint.box(section.start, section.end)
        crossings = body.ledger.survey.crossings(footprint, box, section.start, section.end)
        if crossings and body.is_clear(footprint, box):
            found = _imprints(tool, section, footprint, crossings, cutting)
            return body.with_imprints(found) if found else None
    return None


def _imprints(
    tool: Column, section: Section, footprint: Footprint, crossings: list[Crossing], cutting: bool
) -> list[Imprint]:
    """One for each stretch between crossings that the tool changes."""
    stops: list[tuple[float, Crossing | None]] = [(crossing.height, crossing) for crossing in crossings]
    if crossings[0].height > section.start + EXACT:
        stops.insert(0, (section.start, None))
    if crossings[-1].height < section.end - EXACT:
        stops.append((section.end, None))
    found: list[Imprint] = []
    aliases = []
    for (low, lower), (high, upper) in pairwise(stops):
        inside = upper.material_below if upper else lower is not None and not lower.material_below
        if high - low < MARGIN or (lower and lower.material_below == inside):
            return []
        ends = [stop for stop in (lower, upper) if stop]
        if inside == cutting:
            part = tool.part(section, low, high)
            caps = {cap: stop.face for stop in ends if (cap := section.cap(part.original, stop.height)) is not None}
            if len(caps) < len(ends):
                return []
            found.append(Imprint(part, cutting, footprint, (low, high), caps))
        elif not cutting:
            # An added column that ends level with a face, from inside, lends that face its end's name.
            for stop in (stop for stop in ends if min(stop.height - section.start, section.end - stop.height) <= EXACT):
                if (cap := section.cap(tool.original, stop.height)) is None:
                    return []
                aliases.append((stop.face, tool.renamed(tool.original.faces[cap].names[0])))
    return [replace(found[0], aliases=tuple(aliases)), *found[1:]] if found and aliases else found
