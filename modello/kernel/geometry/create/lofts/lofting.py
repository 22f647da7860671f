"""Solids that pass through a row of flat sections."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise, product

import numpy as np

from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Vec
from modello.kernel.geometry.brep import guards
from modello.kernel.geometry.brep.nurbs import accuracy, fit
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.create import profiles
from modello.kernel.geometry.create.lofts import courses, loft_guards
from modello.kernel.geometry.create.lofts.courses import Stage
from modello.kernel.geometry.create.lofts.loft_guards import Section
from modello.kernel.geometry.create.lofts.matching import Links, Ring, matched
from modello.kernel.geometry.create.sweeps.motions import wrong_volume
from modello.kernel.geometry.create.sweeps.nets import Net
from modello.kernel.geometry.create.sweeps.paths import turning
from modello.kernel.geometry.create.sweeps.space_loops import Loop, Outline, Strand
from modello.kernel.geometry.create.sweeps.wall_patches import Wall, capped
from modello.kernel.planar.curves import Sketch

MAX_STRANDS = 2_000  # of one wall, where every corner of every section starts one


def lofted(
    name: str,
    sketches: Sequence[Sketch],
    ruled: bool,
    matches: Sequence[Json] = (),
    may_stray: Callable[[], bool] = lambda: False,
) -> tuple[list[Solid], list[Json]]:
    """Also how each section was matched to the next. Given back as `matches`, that holds while its curves last."""
    sections = [Section(sketch.id, profiles.regions(sketch), sketch.frame.normal) for sketch in sketches]
    loft_guards.unlike_sections(sections)
    for pair in pairwise(sections):
        loft_guards.crossing_sections(*pair)
    frames = _frames(loft_guards.normals_in_order(sections), sections)
    links = [Links(matches[k] if k < len(matches) else {}) for k in range(len(sections) - 1)]
    outlines = [[o.facing(f.normal) for o in s.outlines] for s, f in zip(sections, frames, strict=True)]
    tubes = [_tubes(row, frames, links) for row in _in_step(outlines, frames, links)]
    points = [[loft_guards.points_of(loops) for loops, _ in own] for own in tubes]
    every = [wall for region in points for wall in region]
    stages = courses.straight(len(frames)) if ruled else [courses.smooth(frames, every, may_stray)]
    volumes = loft_guards.sampled_volumes(points, frames, stages)
    solids = []
    for own, (volume, slack) in zip(tubes, volumes, strict=True):
        tags = [f",{sketch.id}" for sketch in sketches] if len(stages) > 1 else [""]
        walls = [_wall(name, loops, namer, stages, tags) for loops, namer in own]
        solids.append(guards.checked(capped(name, walls, frames[0], frames[-1])))
        wrong_volume(solids[-1], volume, slack)
    return solids, [link.made for link in links]


def _frames(normals: Sequence[Vec], sections: Sequence[Section]) -> list[Frame]:
    frames = [Frame.at(sections[0].center, normals[0])]
    for normal, section in zip(normals[1:], sections[1:], strict=True):
        u = turning(ORIGIN, frames[-1].normal, normal).vector(frames[-1].u)
        frames.append(Frame(section.center, normal, u))
    return frames


def _order(
    places: Sequence[Sequence[complex]], loops: Sequence[Sequence[Loop]], links: Sequence[Links]
) -> list[list[int]]:
    """For each section, its loops in the order of the first section's: paired as they were, or else nearest first."""
    orders = [list(range(len(places[0])))]
    for (before, after), pair, link in zip(pairwise(places), pairwise(loops), links, strict=True):
        mine, theirs = ((np.array(p) - np.mean(p)) / (np.std(p) or 1) for p in (before, after))
        partners = link.partners(*pair)
        for i, j in sorted(product(orders[0], repeat=2), key=lambda p: round(abs(mine[p[0]] - theirs[p[1]]), 9)):
            if i not in partners and j not in partners.values():
                partners[i] = j
        orders.append([partners[i] for i in orders[-1]])
    return orders


def _in_step(
    outlines: Sequence[Sequence[Outline]], frames: Sequence[Frame], links: Sequence[Links]
) -> list[list[Outline]]:
    """For each region, its outline in every section."""
    places = [[complex(*f.uv(o.center)) for o in own] for own, f in zip(outlines, frames, strict=True)]
    orders = _order(places, [[outline.loops[0] for outline in own] for own in outlines], links)
    return [[own[i] for own, i in zip(outlines, row, strict=True)] for row in zip(*orders, strict=True)]


def _tubes(
    outlines: Sequence[Outline], frames: Sequence[Frame], links: Sequence[Links]
) -> list[tuple[list[Loop], int]]:
    """For the outside and each hole: its matched loops, and the section whose curves name the walls."""
    if len({len(outline.loops) for outline in outlines}) > 1:
        raise ModelloError("invalid_input", "Regions that lead to each other need equally many holes.")
    rings = [[Ring(loop, frame) for loop in o.loops] for o, frame in zip(outlines, frames, strict=True)]
    rows = [[own[0] for own in rings]]
    if len(rings[0]) > 1:
        orders = _order(
            [[ring.spectrum[0] for ring in own[1:]] for own in rings], [o.loops[1:] for o in outlines], links
        )
        rows += [[own[i + 1] for own, i in zip(rings, row, strict=True)] for row in zip(*orders, strict=True)]
    tubes = [(matched(row, links), max(range(len(row)), key=lambda k: len(row[k].loop))) for row in rows]
    if (count := max(len(loops[0]) for loops, _ in tubes)) > MAX_STRANDS:
        raise ModelloError("limit_exceeded", f"The sections' corners make {count} walls; the limit is {MAX_STRANDS}.")
    return tubes


def _wall(name: str, loops: Sequence[Loop], namer: int, stages: Sequence[Stage], tags: Sequence[str]) -> Wall:
    error = accuracy(max((strand.at(0.5) - loops[0][0].at(0)).length for loop in loops for strand in loop))
    nets = [[_net(own, stage, error) for own in zip(*loops[stage.sections], strict=True)] for stage in stages]
    rings = [loops[0], *(loops[stage.sections][-1] for stage in stages)]
    labels = _labels(loops, namer)
    return Wall(rings, nets, lambda j, i: f"{name}.side({labels[i]}{tags[j]})")


def _labels(loops: Sequence[Loop], namer: int) -> list[str]:
    """Where another section's corner creases a wall, that section's curves tell the parts apart."""
    parts: dict[str, list[int]] = {}
    for index, strand in enumerate(loops[namer]):
        parts.setdefault(strand.id, []).append(index)
    creases = {id: [loop for loop in loops if len({loop[i].id for i in own}) > 1] for id, own in parts.items()}
    return [",".join([own.id, *(loop[i].id for loop in creases[own.id])]) for i, own in enumerate(loops[namer])]


def _net(strands: Sequence[Strand], stage: Stage, error: float) -> Net:
    degrees = [strand.degree for strand in strands]
    joints = [joint for strand in strands for joint in strand.joints]
    across, poles = fit(lambda t: np.array([s.at(t) for s in strands]), joints, error, min(degrees) and max(degrees))
    return Net(stage.poles(poles.swapaxes(0, 1)), across, stage.basis, error, strands[0].axis)
