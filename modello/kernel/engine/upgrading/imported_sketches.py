"""Format 1's imported drawings, with the options written in that it took for granted."""

import contextlib
from dataclasses import replace

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.document.fields import Scope
from modello.kernel.document.log import Entry, Log, unpack
from modello.kernel.features.registry import parse
from modello.kernel.features.sketch.sketch_import import PIXELS, ImportSketch


def with_options(entry: Entry, log: Log, scope: Scope, notices: list[str]) -> Entry:
    if entry.command == ImportSketch.command:
        with contextlib.suppress(ModelloError, KeyError):  # it did not build in format 1 either
            feature = parse(entry, scope, "features")
            assert isinstance(feature, ImportSketch)
            data = unpack(log.files[entry.files[feature.path]])
            options = _unit(feature, data, entry.id, notices)
            options |= _paint(feature.model_copy(update=options), data, entry.id, notices)
            return replace(entry, input=entry.input | options)
    return entry


def _unit(feature: ImportSketch, data: bytes, name: str, notices: list[str]) -> Json:
    """A pixel was 1/96 inch, and a unit that was given was that of the coordinates."""
    was = feature.millimetres(feature.drawing(data, literal=True))
    try:
        drawing = feature.drawing(data)
    except ModelloError:
        return {}
    if was is None or (feature.millimetres(drawing) and (feature.unit not in PIXELS or drawing.pixels == 1)):
        return {}
    if feature.unit is None:
        notices.append(
            f"{name}: {feature.path} is in pixels, which were taken as 96 to the inch. That is kept, as its `unit`. "
            'If the file is from Illustrator, set that to "pt", or from Inkscape before 0.92, to "px90".'
        )
    return {"unit": "px" if feature.unit is None and drawing.pixels == 1 else was}


def _paint(feature: ImportSketch, data: bytes, name: str, notices: list[str]) -> Json:
    """Every outline was a cut. In DXF, that was a fault where a line's width is plainly a shape."""
    options = {"strokes": "middle"} | ({"fills": "outlines"} if feature.path.lower().endswith(".svg") else {})
    try:
        earlier, as_cuts = feature.reading(data, literal=True), feature.model_copy(update=options).reading(data)
    except ModelloError:
        return {}
    for candidate in ({}, {"strokes": "middle"}):
        with contextlib.suppress(ModelloError):
            shown = feature.model_copy(update=candidate).reading(data)
            # Where the shape changes either way, it becomes a viewer's, unless that hides holes which were cut.
            hides = "covered" in shown.facts["left_out"] and "clipped" not in as_cuts.facts["left_out"]
            is_righted = not (hides or as_cuts.is_like(earlier))
            if shown.is_like(as_cuts) or shown.is_like(earlier) or is_righted or "fills" not in options:
                return candidate
    notices.append(
        f"{name}: each outline in {feature.path} was taken as a cut, whatever its paint. That is kept, as "
        '"fills": "outlines". Remove that for the shape that a viewer shows.'
    )
    return options
