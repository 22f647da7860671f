"""What must hold of a blended solid, however it was built. Each is named for the defect that it finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from OCP.BRepAlgoAPI import BRepAlgoAPI_Section
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeSolid
from OCP.BRepClass3d import BRepClass3d
from OCP.TopoDS import TopoDS

from modello.kernel.base.space import Box, Vec
from modello.kernel.geometry.brep.entities import FaceEntity
from modello.kernel.geometry.brep.face import Face
from modello.kernel.geometry.brep.guards import failure
from modello.kernel.geometry.brep.shapes import Kind, built, distinct, nearest_points, position, vertex_at, vertices_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.brep.topology import edge_uses, topology_of
from modello.kernel.geometry.modify.blends.blend import Blend
from modello.kernel.geometry.modify.blends.chains import open_ends

_MOST_PROBED = 30  # of the faces whose shape is known exactly; each probe costs as much as the solid is large


class Outcome:
    """A solid before and after its blends."""

    def __init__(self, before: Solid, blends: Sequence[Blend], after: Solid) -> None:
        self.before, self.blends, self.after = before, blends, after

    @cached_property
    def faces(self) -> dict[Face, list[Blend]]:
        """The faces along edges, each with the blends whose name it has: the pieces of an edge share theirs."""
        by_name: dict[str, list[Blend]] = {}
        for blend in self.blends:
            by_name.setdefault(blend.names[0], []).append(blend)
        found = {face: [b for name in face.names for b in by_name.get(name, ())] for face in self.after.faces}
        return {face: blends for face, blends in found.items() if blends}

    @cached_property
    def samples(self) -> dict[Face, list[tuple[Vec, Vec]]]:
        return {face: face.samples(2 if face.is_simple else 4) for face in self.faces}


def skipped_edge(outcome: Outcome) -> None:
    """A short edge's blend may vanish under its neighbours', but the edge must go."""
    shown = {blends[0] for blends in outcome.faces.values() if len(blends) == 1}
    for blend in outcome.blends:
        if blend not in shown and outcome.after.contains(blend.at(0.49)[0]) is None:
            raise failure(f"The geometry library left edge {blend.edge.aliases[0]} sharp.")


def stray_surface(outcome: Outcome, may_roll_off: bool = False) -> None:
    """Along a straight or round edge the blend's surface is known exactly, until a fillet's ball rolls off a face."""
    for face, blends in outcome.faces.items():
        sections = [(blend, section) for blend in blends if blend.track and (section := blend.section())]
        for point, normal in outcome.samples[face] if len(sections) == len(blends) else ():
            if any(section.gap(blend.unrolled(point)[1]) < 1e-4 * section.reach for blend, section in sections):
                continue
            if not (may_roll_off and any(ball_rests(blend, point, normal, blend.sizes[0]) for blend in blends)):
                raise failure(f"The geometry library gave {face.names[0]} the wrong shape near {point}.")


def ball_rests(blend: Blend, point: Vec, normal: Vec, radius: float) -> bool:
    """Whether the ball that touches a fillet here also touches two faces."""
    center = point + normal * (-radius if blend.convex else radius)
    near = {
        f for own in blend.edge.faces for f in (own, *own.neighbours) if f.box.overlaps(Box(center, center), 2 * radius)
    }
    distances = [(nearest_points(face.shape, vertex_at(center))[0] - center).length for face in near]
    return blend.kind == "fillet" and sum(abs(distance - radius) < 1e-2 * radius for distance in distances) > 1


def wrong_side(outcome: Outcome) -> None:
    """A convex blend adds no material, and a concave one removes none."""
    stride = len(outcome.faces) // _MOST_PROBED + 1
    for index, (face, blends) in enumerate(outcome.faces.items()):
        if len({blend.convex for blend in blends}) == 1 and not (blends[0].track and index % stride):
            blend = blends[0]
            depth = 1e-3 * min(blend.sizes) * (-1 if blend.convex else 1)
            for point, normal in outcome.samples[face]:
                if outcome.before.contains(point + normal * depth) is (not blend.convex):
                    change = "add" if blend.convex else "remove"
                    raise failure(f"The blend of edge {blend.edge.aliases[0]} would {change} material near {point}.")


def impossible_volume(outcome: Outcome, uninterrupted: bool) -> None:
    """The change is each section's area times its path, but for the ends and whatever interrupts the blend."""
    least = most = 0.0
    for blend in outcome.blends:
        volume, doubt = _swept(blend), 1e-6 if blend.track else 0.4
        low, high = volume * (1 - doubt) * uninterrupted, volume * (1 + doubt)
        least, most = (least - high, most - low) if blend.convex else (least + low, most + high)
    slack = outcome.before.volume * (1e-9 if all(face.is_simple for face in outcome.after.faces) else 1e-5)
    for blend, end in open_ends(outcome.blends):
        if section := blend.end_section(end):
            slack += section.sliver[0] * blend.overrun(end)
    change = outcome.after.volume - outcome.before.volume
    if not least - slack <= change <= most + slack:
        raise failure(f"The geometry library's blend changes the volume by {change:.6g}, which these edges cannot.")


def _swept(blend: Blend) -> float:
    count, total = 1 if blend.track else 9, 0.0
    for fraction in ((index + 0.5) / count for index in range(count)):
        if section := blend.section(fraction):
            (area, center), (speed, curvature) = section.sliver, blend.bend(fraction)
            total += area * speed * abs(1 - curvature.dot(center)) / count
    return total


def dropped_face(outcome: Outcome) -> None:
    """The library deletes a boss or a blind hole that stands wholly where the blend goes."""
    own = {name for blend in outcome.blends for face in blend.edge.faces for name in face.names}
    before, after = (Counter(n for face in s.faces for n in face.names) for s in (outcome.before, outcome.after))
    if lost := [name for name in before - after if name not in own]:
        raise failure(f"The geometry library dropped face {lost[0]}, which stands in the blend's way.")


def dangling_face(outcome: Outcome) -> None:
    """Of a through hole there it deletes only the mouth, and leaves the wall hanging."""
    before, after = (
        sum(len(uses) == 1 for uses in edge_uses(s.faces).values()) for s in (outcome.before, outcome.after)
    )
    if after > before:
        raise failure("The geometry library closed the mouth of a hole in the blend's way.")


def filled_hole(outcome: Outcome) -> None:
    """A face may go with the material behind it, but none but the blend's own may be buried."""
    left = {name for face in outcome.after.faces for name in face.names}
    left.update(face.names[0] for blend in outcome.blends for face in blend.edge.faces)
    blend = outcome.blends[0]
    for face in outcome.before.faces:
        for point, normal in () if face.names[0] in left else face.samples(1):
            if outcome.after.contains(point + normal * (1e-3 * min(blend.sizes))):
                raise failure(f"The blend would bury face {face.names[0]}.")


def crossed_face(outcome: Outcome) -> None:
    """The library looks only at the faces beside an edge, and takes its blend straight through any other."""
    corners: dict[Face, set[int]] = {}

    def vertices(face: Face) -> set[int]:
        if face not in corners:
            corners[face] = {hash(vertex) for vertex in vertices_of(face.shape)}
        return corners[face]

    done: set[Face] = set()
    for face, blends in outcome.faces.items():
        done.add(face)
        for other in outcome.after.faces:
            if other in done or not face.box.overlaps(other.box) or not vertices(face).isdisjoint(vertices(other)):
                continue
            if not all(_is_clear(blend, other) for blend in blends) and _meet(face, other):
                raise blends[0].misfit(f"the blend would cut through face {other.names[0]}")


def _is_clear(blend: Blend, face: Face) -> bool:
    """A quick test that spares most small faces the exact one."""
    section = blend.section()
    if not (section and blend.track):
        return False
    return blend.unrolled(face.box.center)[1].length > section.reach + face.box.diagonal / 2


def _meet(first: Face, second: Face) -> bool:
    section = BRepAlgoAPI_Section(first.shape, second.shape, False)
    section.SetNonDestructive(True)
    section.SetUseOBB(True)
    return bool(vertices_of(built(section, "a check of the blend")))


def broken_wall(outcome: Outcome) -> None:
    """A convex blend may cut what opens on its faces, and a hole that opens at its end, but no face behind a wall."""
    topology = topology_of(outcome.after)
    for face, blends in outcome.faces.items():
        own = {name for blend in blends for side in blend.edge.faces for name in side.names}
        ends = {f.names[0] for blend in blends for vertex in blend.vertices for f in blend.edge.faces_at(vertex)}
        for shape in face.edges if blends[0].convex else ():
            for other, use in topology.uses_of(shape):
                name = other.names[0]
                if name in own or name in ends or other.normal_on(use).dot(face.normal_on(shape)) > -0.1:
                    continue
                for was in topology_of(outcome.before).named(name):
                    opens_on = {f.names[0] for f in was.neighbours}
                    if own.isdisjoint(opens_on) and not _is_hole(was):
                        raise blends[0].misfit(f"the blend would break through the wall to face {name}")


def _is_hole(face: FaceEntity) -> bool:
    if face.form.type not in ("cylinder", "cone") or face.convex:
        return False
    halved = any(face.form.is_same_surface(other.form) for other in face.neighbours)
    return halved or any(edge.ends[0] is None for edge in face.edges)


def lost_cavity(outcome: Outcome) -> None:
    """Every sealed cavity stays sealed and inside, and no new one is closed off."""
    before, after = (distinct(solid.shape, Kind.TopAbs_SHELL) for solid in (outcome.before, outcome.after))
    if len(before) != len(after):
        raise outcome.blends[0].misfit(f"the blend would {'seal off' if len(after) > len(before) else 'open'} a cavity")
    if len(after) > 1:
        outer = BRepClass3d.OuterShell_s(TopoDS.Solid(outcome.after.shape))
        hull = Solid(BRepBuilderAPI_MakeSolid(outer).Solid(), outcome.after.faces)
        if not all(hull.contains(position(vertices_of(shell)[0])) for shell in after if not shell.IsSame(outer)):
            raise outcome.blends[0].misfit("the blend would open a cavity")
