"""What `check` can find in a model. Each finding has a code and a message that gives its place."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Literal

from modello.kernel.base.errors import Json, listing
from modello.kernel.base.space import Box, Vec
from modello.kernel.base.tolerances import TOUCH
from modello.kernel.engine.inspection.readings import wall_place
from modello.kernel.engine.regeneration.model import Model
from modello.kernel.geometry.analysis import flaws, overhangs, walls
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import topology_of
from modello.kernel.geometry.measure import distances

FindingCode = Literal["invalid_solid", "sealed_cavity", "thin_wall", "overhang", "overlap", "clearance"]
_MOST_WALLS = 100  # of one body
_MOST_GAPS = 12
_GAP_SECONDS = 1.0  # for gaps that nobody asked about


def _finding(code: FindingCode, message: str, at: Vec, **details: object) -> Json:
    return {"code": code, "message": message, "at": at.rounded(4), **details}


def _names(model: Model, solid: Solid, faces: Sequence[Face]) -> list[str]:
    entities = list(dict.fromkeys(map(topology_of(solid).entity_of, faces)))
    return [model.catalog.name(face) for face in entities[:4]]


def invalid(model: Model, name: str) -> Iterator[Json]:
    solid = model.bodies[name].solid
    for what, at, faces in flaws.flaws(solid):
        names = _names(model, solid, faces)
        message = f"Body {name} {what} near {at}" + f", at {listing(names)}" * bool(names) + "."
        yield _finding("invalid_solid", message, at, body=name, faces=names)


def cavities(model: Model, name: str) -> Iterator[Json]:
    solid = model.bodies[name].solid
    for (volume, at), faces in flaws.cavities(solid):
        message = f"Body {name} has a void of {volume:.6g} mm³ round {at} with no way out."
        yield _finding(
            "sealed_cavity", message, at, body=name, volume=round(volume, 6), faces=_names(model, solid, faces)
        )


def thin_walls(model: Model, name: str, limit: float) -> Iterator[Json]:
    for wall in walls.Walls(model.bodies[name].solid).thinner_than(limit, _MOST_WALLS):
        thickness = round(wall.thickness, 4) if wall.thickness > walls.SLACK else 0.0
        state = f"is {thickness:g} mm thick" if thickness else "tapers to a knife edge"
        message = f"Body {name} {state} {wall_place(model, wall)}; min_wall is {limit:g}."
        faces = list(dict.fromkeys(map(model.catalog.name, wall.faces)))
        yield _finding("thin_wall", message, wall.at, body=name, thickness=thickness, faces=faces)


def overhanging(model: Model, name: str, limit: float, up: Vec) -> Iterator[Json]:
    for face, angle, area, at in overhangs.overhangs(model.bodies[name].solid, limit, up):
        shown = model.catalog.name(face)
        message = f"{shown} overhangs by up to {angle:.1f}° at {at}; about {area:.4g} mm² are past {limit:g}°."
        yield _finding("overhang", message, at, body=name, angle=round(angle, 1), faces=[shown])


def between_bodies(model: Model, least: float | None) -> tuple[list[Json], list[Json]]:
    """The problems, and the gaps: every one under `least`, and as many of the others as are quickly had."""
    names, solids = list(model.bodies), [body.solid for body in model.bodies.values()]
    problems: list[Json] = []
    gaps: list[Json] = []
    if len(solids) < 2:
        return problems, gaps
    reach = Box.union(solid.box for solid in solids).diagonal if len(solids) <= _MOST_GAPS else 0.0
    spare, spare_seconds = _MOST_GAPS, _GAP_SECONDS
    for a, b in distances.neighbours(solids, max(reach, least or 0)):
        pair, both = [names[a], names[b]], f"Bodies {names[a]} and {names[b]}"
        if shared := distances.overlap(solids[a], solids[b]):
            size = (
                {"volume": round(shared.volume, 6), "bbox": shared.box.to_json()}
                if shared.volume and shared.box
                else {}
            )
            by = f" by {shared.volume:.6g} mm³" if size else ""
            problems.append(_finding("overlap", f"{both} overlap{by} at {shared.at}.", shared.at, bodies=pair, **size))
            continue
        if not least and (spare <= 0 or spare_seconds <= 0):
            continue
        if gap := distances.gap_between(solids[a], solids[b], least - TOUCH) if least else None:
            message = f"{both} are {gap.size:.6g} mm apart at {gap.start}; min_clearance is {least:g}."
            problems.append(_finding("clearance", message, gap.start, bodies=pair, distance=round(gap.size, 6)))
        elif spare > 0 and spare_seconds > 0 and not distances.is_intricate(solids[a], solids[b]):
            started = time.monotonic()
            with contextlib.suppress(TimeoutError):
                gap = distances.gap_between(solids[a], solids[b], deadline=started + spare_seconds)
            spare, spare_seconds = spare - 1, spare_seconds - (time.monotonic() - started)
        if gap:
            gaps.append({"bodies": pair, "distance": round(gap.size, 6), "at": gap.start.rounded(4)})
    return problems, sorted(gaps, key=lambda gap: gap["distance"])
