"""Resizes every recognised hole in a folder of STEP files by +10% and -10%, and counts the right results.

    python benchmarks/resize_holes.py FOLDER [--every N] [--verbose]

The judge shares no method with the kernel's guards. It shoots rays along the hole through the part as it came, to
measure the material around the bore, and works out from that what the edit should add or remove. The result must
have valid faces and a wall at the new radius, and differ from the part by that volume to within 2%.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import acos, cos, pi, radians, sin, sqrt, tan, tau
from pathlib import Path

from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp_Domain, BRepGProp_Face, BRepGProp_Vinert
from OCP.gp import gp_Dir, gp_Lin, gp_Pnt
from OCP.IntCurvesFace import IntCurvesFace_ShapeIntersector
from OCP.IntCurveSurface import IntCurveSurface_TransitionOnCurve as Crossing
from OCP.TopoDS import TopoDS_Face

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, Frame, Vec
from modello.kernel.exchange import importing
from modello.kernel.geometry.brep.shapes import Kind, compound, explore, faces_of
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify import direct
from modello.kernel.geometry.recognition.adjacency import borders
from modello.kernel.geometry.recognition.holes import Hole, is_chamfer, roof
from modello.kernel.geometry.recognition.recognising import recognise
from modello.kernel.geometry.recognition.rounds import NEAR, Band, span

FACTORS = 1.1, 0.9
TOLERANCE = 0.02
RAYS = 90  # on each of two circles around the bore


class Rays:
    def __init__(self, solid: Solid, hole: Hole) -> None:
        """Only the faces around the hole count, which keeps large parts quick."""
        self.caster = IntCurvesFace_ShapeIntersector()
        self.caster.Load(compound(f.shape for f in solid.faces if f.box.overlaps(hole.box, 2 * hole.radius)), 1e-7)

    def hits(self, origin: Vec, way: Vec) -> list[tuple[float, bool]]:
        """Where a line crosses the surface, and whether it goes in there."""
        self.caster.Perform(gp_Lin(gp_Pnt(*origin), gp_Dir(*way)), -1e9, 1e9)
        numbers = range(1, self.caster.NbPnt() + 1)
        return sorted(
            (self.caster.WParameter(n), self.caster.Transition(n) == Crossing.IntCurveSurface_In) for n in numbers
        )

    def material(self, origin: Vec, way: Vec) -> list[tuple[float, float]]:
        hits = self.hits(origin, way)
        ends = [(-1e9, not hits[0][1]), *hits, (1e9, False)] if hits else []
        return [(a, b) for (a, enters), (b, _) in pairwise(ends) if enters]


def only_in(solid: Solid, other: Solid) -> list[TopoDS_Face]:
    shared = set(map(hash, explore(other.shape, Kind.TopAbs_FACE)))
    return [face for face in faces_of(solid.shape) if hash(face) not in shared]


def loss(hole: Hole, result: Solid) -> float:
    """By the divergence theorem, over the faces that are not in both shapes."""

    def volume(face: TopoDS_Face) -> float:
        return BRepGProp_Vinert(BRepGProp_Face(face), BRepGProp_Domain(face), gp_Pnt(*hole.axis.origin), 1e-9).Mass()

    return sum(map(volume, only_in(hole.solid, result))) - sum(map(volume, only_in(result, hole.solid)))


def directions(hole: Hole) -> list[Vec]:
    frame = Frame.at(hole.axis.origin, hole.axis.direction)
    ways = [frame.u * cos(angle) + frame.v * sin(angle) for angle in (tau * (n + 0.37) / RAYS for n in range(RAYS))]
    peak, half = ridge(hole)
    return [way for way in ways if way.dot(peak) <= cos(half)]


def ridge(hole: Hole) -> tuple[Vec, float]:
    """Which way a teardrop points, and half the angle that its roof takes from the circle."""
    inward = [face.samples(1)[0][1] for face in roof(hole.solid, hole.bore)]
    return (-(inward[0] + inward[1]).unit(), radians(inward[0].degrees_to(inward[1])) / 2) if inward else (ORIGIN, 0)


def behind_flats(hole: Hole, radius: float) -> float:
    """The area that the flat of a D-shaped hole, which stays where it is, cuts from a circle."""
    planes = {b.other: b.other.form.frame for b in borders(hole.solid, *(w.face for w in hole.bore)) if b.concave}
    gaps = [p.height(hole.axis.origin) for p in planes.values() if p and abs(p.normal.dot(hole.axis.direction)) < 1e-6]
    return sum(radius**2 * acos(gap / radius) - gap * sqrt(radius**2 - gap**2) for gap in gaps if 0 < gap < radius)


def eased_ends(hole: Hole) -> Iterator[Band]:
    """The chamfers and fillets at the bore's open ends, one piece of each. They keep their size."""
    seen = set()
    for band in hole.bands:
        eased = band.type == "torus" or (band.type == "cone" and is_chamfer(band))
        if eased and abs(band.reach[0] - hole.radius) < NEAR and round(band.heights[0], 3) not in seen:
            seen.add(round(band.heights[0], 3))
            yield band


def height_at(band: Band, out: float) -> float:
    """How much of the bore's length a chamfer or a fillet takes, at a distance outside the wall."""
    width, height = band.reach[1] - band.reach[0], band.heights[1] - band.heights[0]
    share = min(out / width, 1)
    return height * (1 - share if band.type == "cone" else 1 - sqrt(1 - (1 - share) ** 2))


def expected_loss(hole: Hole, factor: float) -> float:
    old, new, rays = hole.radius, hole.radius * factor, Rays(hole.solid, hole)
    low, high = span(hole.bore)
    floor = float("inf") if hole.through else max(high, hole.depth)

    def length(radius: float) -> float:
        """Of the material that lies against the bore, all round at one radius."""
        stretches = [
            s for out in directions(hole) for s in rays.material(hole.axis.origin + out * radius, hole.axis.direction)
        ]
        beside = [(max(a, low - old), min(b, high + old, floor)) for a, b in stretches if a < high and b > low]
        return sum(b - a for a, b in beside) / len(directions(hole)) + sum(
            height_at(end, radius - old) for end in eased_ends(hole)
        )

    near, far = (old * (1 + 0.05 * (1 + side / sqrt(3))) for side in (-1, 1))  # Gauss's points
    first, slope = (inner := length(near)), (length(far) - inner) / (far - near)
    lost = (first - slope * near) * pi * (new**2 - old**2) + slope * tau * (new**3 - old**3) / 3
    lost -= first * (behind_flats(hole, new) - behind_flats(hole, old))
    half = ridge(hole)[1]
    lost *= 1 + (tan(half) - half) / pi
    for end in eased_ends(hole):  # by Pappus's theorem
        width = end.reach[1] - end.reach[0]
        lost += tau * (new - old) * sum(height_at(end, width * (n + 0.5) / 100) for n in range(100)) * width / 100
    for tip in hole.tip[:1]:
        (inner, outer), height = tip.reach, tip.heights[1] - tip.heights[0]
        if inner < NEAR or (not hole.through and hole.depth <= high + NEAR):
            lost += pi / 3 * height / (outer - inner) * (new**3 - old**3)
    return lost


def has_wall_at(hole: Hole, result: Solid, radius: float) -> bool:
    """Of rays from the axis toward the old wall, none may stop there, and most must stop at the new radius."""
    rays, points, found = Rays(result, hole), [p for wall in hole.bore for p, _ in wall.face.samples(8)], 0
    for point in points:
        out = (point - hole.axis.origin).across(hole.axis.direction)
        first = next((at for at, _ in rays.hits(point - out, out.unit()) if at > 0), float("inf"))
        if abs(first - hole.radius) < 1e-3:
            return False
        found += abs(first - radius) < 1e-3
    return found >= len(points) / 2


def verdict(hole: Hole, factor: float) -> tuple[str, str]:
    try:
        result = direct.resize_holes(hole.solid, hole.faces, hole.radius * factor)
    except ModelloError as error:
        return "refused", error.message
    lost, expected = loss(hole, result), expected_loss(hole, factor)
    if abs(lost - expected) > TOLERANCE * abs(expected):
        return "wrong", f"lost {lost:.6g} mm³ in place of {expected:.6g}"
    if not BRepCheck_Analyzer(compound(only_in(result, hole.solid))).IsValid():
        return "wrong", "invalid"
    return ("right", "") if has_wall_at(hole, result, hole.radius * factor) else ("wrong", "no wall at that radius")


def judge(path: Path, every: int, verbose: bool) -> Counter[str]:
    """A hole is right if both of its edits are, and wrong if either is."""
    counts = Counter[str]()
    bodies, _ = importing.load("part", path.name, lambda name: (path.parent / name).read_bytes(), ())
    for solid in (body.solid for body in bodies):
        holes = [hole for hole in recognise(solid, "hole") if isinstance(hole, Hole)][::every]
        for hole in holes:
            verdicts = {factor: verdict(hole, factor) for factor in FACTORS}
            words = {word for word, _ in verdicts.values()}
            counts[next(word for word in ("wrong", "refused", "right") if word in words)] += 1
            for factor, (word, reason) in verdicts.items():
                if verbose and word != "right":
                    print(f"  {hole.faces[0].names[0]} ⌀{2 * hole.radius:g} × {factor}: {word}: {reason}", flush=True)
    return counts


def summary(counts: Counter[str]) -> str:
    return f"{counts.total()} holes, " + ", ".join(f"{counts[word]} {word}" for word in ("right", "refused", "wrong"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="or one file")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth hole")
    parser.add_argument("--verbose", action="store_true", help="say why each edit was refused or wrong")
    options, total = parser.parse_args(), Counter[str]()
    for path in sorted(options.folder.iterdir()) if options.folder.is_dir() else [options.folder]:
        if path.suffix.lower() in (".step", ".stp"):
            start = time.process_time()
            total += (counts := judge(path, options.every, options.verbose))
            print(f"{path.name}: {summary(counts)} ({time.process_time() - start:.0f} s)", flush=True)
    print(f"In all: {summary(total)}: {total['right'] / max(total.total(), 1):.1%} resize both ways.")
    return 1 if total["wrong"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
