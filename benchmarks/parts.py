"""The benchmark's parts, with sizes drawn from a seed, as each contestant would best write them."""

import random
from dataclasses import dataclass

from modello import command


@dataclass
class Sizes:
    block: tuple
    box: tuple
    corner: float
    wall: float
    bore: float
    pitch: float
    thickness: float

    @staticmethod
    def drawn(seed):
        rng = random.Random(seed)

        def near(value):
            return round(value * rng.uniform(0.9, 1.1), 2)

        block, box = tuple(map(near, (40, 24, 20))), tuple(map(near, (100, 60, 30)))
        return Sizes(block, box, near(6), near(2), near(4), near(10), near(8))

    @property
    def posts(self):
        return [(x, y) for x in (11, self.box[0] - 11) for y in (11, self.box[1] - 11)]

    def holes(self, count):
        """The plate's side, and its holes' centres."""
        row = int(count**0.5) + 1
        return (row + 1) * self.pitch, [((1 + i % row) * self.pitch, (1 + i // row) * self.pitch) for i in range(count)]


def _block(name, size, **more):
    return command("feature.block", name, length=size[0], width=size[1], height=size[2], **more)


def block(s):
    return [_block("base", s.block), command("feature.fillet", edges=[{"between": ["top", "front"]}], radius=3)]


def enclosure(s):
    circles = [{"type": "circle", "center": at, "radius": 3.5} for at in s.posts]
    return [
        command("parameter.set", name="vents", value=7),
        _block("base", s.box),
        command("feature.fillet", edges=[{"parallel_to": "Z"}], radius=s.corner),
        command("feature.shell", "shell", open=["top"], thickness=s.wall),
        command("sketch.create", "feet", plane="shell.inner(base.bottom)", entities=circles),
        command("feature.extrude", "posts", sketch="feet", distance=18),
        command("feature.hole", face="posts.end", at=s.posts, diameter=2.5, depth=12),
        _block("vent", (2, 5, 12), origin=[22, -1, 8], operation="cut"),
        command("feature.linear_pattern", features=["vent"], direction="X", count="vents", spacing=5),
    ]


def hole(s, at):
    return command("feature.hole", face="top", at=[at], diameter=s.bore)


def plate(s, count):
    side, centres = s.holes(count)
    return [_block("base", (side, side, s.thickness)), *(hole(s, at) for at in centres)]


def spare_place(s):
    return s.pitch / 2, s.pitch / 2


# How each scripted system spells the few operations that the parts need. Lists of tools go in one boolean.
DIALECTS = {
    "build123d": """
from build123d import *

def box(size, at=(0, 0, 0)): return Solid.make_box(*size, Plane(origin=at))
def rod(radius, height, at): return Solid.make_cylinder(radius, height, Plane(origin=at))
def round_top_front(part, r): return part.fillet(r, [part.edges().group_by(Axis.Z)[-1].sort_by(Axis.Y)[0]])
def round_upright(part, r): return part.fillet(r, part.edges().filter_by(Axis.Z))
def hollow(part, wall): return offset(part, -wall, openings=part.faces().sort_by(Axis.Z)[-1])
def join(part, tools): return part + tools
def cut(part, tools): return part - tools
""",
    "cadquery": """
import cadquery as cq
def box(size, at=(0, 0, 0)): return cq.Solid.makeBox(*size, at)
def rod(radius, height, at): return cq.Solid.makeCylinder(radius, height, cq.Vector(at))
def round_top_front(part, r): return cq.Workplane(obj=part).edges(">Z and <Y").fillet(r).val()
def round_upright(part, r): return cq.Workplane(obj=part).edges("|Z").fillet(r).val()
def hollow(part, wall): return part.Solids()[0].hollow([part.faces(">Z")], -wall)
def join(part, tools): return part.fuse(*tools)
def cut(part, tools): return part.cut(*tools)
def measure(part): return (part.Area(), part.BoundingBox(), part.Center(), part.Volume())[-1]
def write_stl(part, path): part.exportStl(path, 0.01, 0.2, relative=False)
def write_step(part, path): part.exportStep(path)
def read_step(path): return cq.Compound.makeCompound(cq.importers.importStep(path).solids().vals())
""",
    "freecad": """
import Part
from FreeCAD import Vector
def box(size, at=(0, 0, 0)): return Part.makeBox(*size, Vector(*at))
def rod(radius, height, at): return Part.makeCylinder(radius, height, Vector(*at))
def round_top_front(part, r):
    return part.makeFillet(r, [max(part.Edges, key=lambda e: e.CenterOfMass.z - e.CenterOfMass.y)])
def round_upright(part, r): return part.makeFillet(r, [e for e in part.Edges if e.BoundBox.ZLength > 1])
def hollow(part, wall): return part.makeThickness([max(part.Faces, key=lambda f: f.CenterOfMass.z)], -wall, 1e-6)
def join(part, tools): return part.fuse(tools)
def cut(part, tools): return part.cut(tools)
def measure(part): return (part.Area, part.BoundBox, part.Solids[0].CenterOfMass, part.Volume)[-1]
def write_stl(part, path): part.exportStl(path, 0.01)
def write_step(part, path): part.exportStep(path)
def read_step(path): return Part.makeCompound(Part.read(path).Solids)
""",
}


def scripts(s):
    """Each leaves its result in `part`, and keeps what a later edit can start from."""
    side, centres = s.holes(200)
    vents = "part = cut(case, [box((2, 5, 12), (22 + 5 * i, -1, 8)) for i in range({})])"
    drill = f"rod({s.bore / 2}, {s.thickness + 2}, (x, y, -1))"
    return {
        "block": f"part = round_top_front(box({s.block}), 3)",
        "enclosure": f"""
case = hollow(round_upright(box({s.box}), {s.corner}), {s.wall})
case = join(case, [rod(3.5, 18, (x, y, {s.wall})) for x, y in {s.posts}])
case = cut(case, [rod(1.25, 12, (x, y, {s.wall + 6})) for x, y in {s.posts}])
{vents.format(7)}""",
        "vents": vents.format(9),
        "plate": f"part = cut(box({(side, side, s.thickness)}), [{drill} for x, y in {centres}])",
        "hole": f"x, y = {spare_place(s)}\npart = cut(part, [{drill}])",
    }
