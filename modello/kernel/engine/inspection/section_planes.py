"""The plane that a read tool's `section` argument means."""

from pydantic import Field

from modello.kernel.base.errors import Json
from modello.kernel.base.space import DIRECTIONS, Box, Frame, Y
from modello.kernel.document.fields import Input, Length
from modello.kernel.document.references import Plane
from modello.kernel.engine.inspection.lookup import Lookup


class OffsetPlane(Input):
    plane: Plane
    offset: Length = Field(0.0, description="Along the plane's normal.")


def section_plane(lookup: Lookup, raw: str | Json, box: Box) -> Frame:
    """Any plane, `{plane, offset}`, or an axis: across it, through the middle of the box."""
    given = raw if isinstance(raw, dict) and "plane" in raw else {"plane": raw}
    if isinstance(raw, dict) and raw.keys() == {"normal"}:
        given = {"plane": raw | {"origin": list(box.center)}}
    section = lookup.build.validated(OffsetPlane, given, "section")
    name = section.plane.root
    is_word = isinstance(name, str) and name not in lookup.model.datums and name not in lookup.model.sketches
    if is_word and (normal := DIRECTIONS.get(str(name).upper().removeprefix("+"))):
        return Frame.at(box.center, normal).offset(section.offset)
    return lookup.plane(section.plane).offset(section.offset)


def drawn_section(lookup: Lookup, raw: str | Json, box: Box) -> Frame:
    """The frame in which a picture and a drawing alike show it: from its normal's side, but a bare Y from the front."""
    plane, name = section_plane(lookup, raw, box), raw.get("plane") if isinstance(raw, dict) else raw
    is_bare_y = name in ("Y", "y") and name not in lookup.model.datums and name not in lookup.model.sketches
    return Frame.at(plane.origin, -Y) if is_bare_y else plane
