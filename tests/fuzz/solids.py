"""Steps that make material or take it away, on any body. Each returns None where it does not apply."""

import numpy as np
from manifold3d import CrossSection

from tests.fuzz import meshes
from tests.fuzz.draws import Step
from tests.fuzz.meshes import AXES, FAR, SAG


def block(d):
    size, low, pose = np.array([2 * d.size(2, 3, 4, 5, 6) for _ in range(3)]), d.point(), d.pose
    low -= size * [d.pick([0, 0, 0.5, 1]) for _ in range(3)]
    d.mark(low), d.mark(low + size)
    length, width, height = pose.length(size)
    if np.array_equal(pose.turn, AXES):
        commands = [d.command("block", length=length, width=width, height=height, origin=pose.point(low))]
    else:
        outline = {"type": "rectangle", "corner": [0, 0], "width": length, "height": width}
        commands = [d.sketch(meshes.frame(low, AXES[2]), [outline])]
        commands.append(d.command("extrude", sketch=d.id + "s", distance=height))
    return d.adding(commands, meshes.box(low, low + size), stock=("block", low, low + size))


def _upright(d, kind, radius, top, **more):
    height, plane = 2 * d.size(), meshes.frame(d.point(radius), d.way())
    d.mark(plane @ [0, 0, height, 1])
    sizes = {name: d.pose.length(value) for name, value in dict(more, radius=radius, height=height).items()}
    command = d.command(kind, origin=d.pose.point(plane[:, 3]), direction=d.pose.way(plane[:, 2]), **sizes)
    tool = meshes.turned([(0, 0), (radius, 0), (top, height), (0, height)], plane)
    return d.adding([command], tool, sag=SAG * max(radius, top), stock=(kind, plane, radius, height))


def cylinder(d):
    radius = d.size()
    return _upright(d, "cylinder", radius, radius)


def cone(d):
    radius, top = d.size(), d.size() * d.pick([0, 1])
    return _upright(d, "cone", radius, top, top_radius=top)


def sphere(d):
    radius = d.size()
    center = d.point(radius)
    command = d.command("sphere", radius=d.pose.length(radius), origin=d.pose.point(center))
    return d.adding([command], meshes.ball(radius, center), sag=2 * SAG * radius, crisp=False)


def torus(d):
    minor = d.size(0.5, 1, 2)
    major, plane = max(d.size(3, 4, 5), minor + 0.5), meshes.frame(d.point(minor), d.way())
    sizes = {"major_radius": d.pose.length(major), "minor_radius": d.pose.length(minor)}
    command = d.command("torus", **sizes, **d.pose.axis(plane[:, 3], plane[:, 2]))
    tool = meshes.turned(meshes.arc(minor, (major, 0)), plane)
    return d.adding([command], tool, sag=SAG * (major + 2 * minor), crisp=False)


def _figure(d, kinds=("circle", "rectangle", "rounded", "slot", "ellipse", "triangle"), at=(0, 0), most=99):
    """A convex sketch entity, its outline, and the radius of its curves."""
    kind, a, b, mm = d.pick(kinds), min(d.size(), most), min(d.size(), most), d.pose.length
    if kind == "circle":
        return {"type": kind, "center": mm(at), "radius": mm(a)}, meshes.arc(a, at), a
    if kind == "ellipse":
        return {"type": kind, "center": mm(at), "radii": mm([a, b])}, meshes.arc(1) * [a, b] + at, max(a, b)
    if kind == "slot":
        entity = {"type": kind, "start": mm(np.add(at, [-a, 0])), "end": mm(np.add(at, [a, 0])), "width": mm(2 * b)}
        return entity, meshes.rounded_rectangle(2 * (a + b), 2 * b, b, at), b
    if kind == "triangle":
        points = np.array([[-a, -b], [a, -b], [d.pick([-a, 0, a]), b]]) + at
        return {"type": "polygon", "points": mm(points)}, points, 0
    radius = min(a, b) * d.pick([0.5, 1]) if kind == "rounded" else 0
    entity = {"type": "rectangle", "center": mm(at), "width": mm(2 * a), "height": mm(2 * b)}
    return (
        entity | ({"radius": mm(radius)} if radius else {}),
        meshes.rounded_rectangle(2 * a, 2 * b, radius, at),
        radius,
    )


def _lifted(outline, height=0.0):
    return np.column_stack([outline, np.full(len(outline), height)])


def extrude(d):
    entity, outline, radius = _figure(d)
    plane, length, entities = meshes.frame(d.point(radius), d.way()), 2 * d.size(), [entity]
    section, sign = CrossSection([outline]), d.pick([1, -1])
    if d.chance(0.2) and entity["type"] != "polygon":
        bore = np.abs(outline).max(0).min() / 2
        entities.append({"type": "circle", "center": [0, 0], "radius": d.pose.length(bore)})
        section, radius = section - CrossSection([meshes.arc(bore)]), max(radius, bore)
    form, span = d.pick(["distance", "distance", "symmetric", "to", "slant", "through"]), sorted([0, sign * length])
    input, end = {"distance": d.pose.length(sign * length)}, plane @ [0, 0, sign * length, 1]
    d.mark(end)
    normal = plane @ [0.125 * (form == "slant"), 0, sign, 0]
    if form == "symmetric":
        input, span = input | {"symmetric": True}, [-length / 2, length / 2]
    elif form in ("to", "slant") and length > 0.13 * np.abs(outline).max():
        input = {"to": d.pose.plane(meshes.frame(end, normal))}
        span = sorted([0, sign * FAR]) if form == "slant" else span
    elif form == "through" and d.body:
        input, span = {"through_all": True}, [-FAR, FAR]
    tool = meshes.prism(section, plane, *span)
    if form == "slant" and "to" in input:
        tool = tool.trim_by_plane(-normal, -normal @ end / np.linalg.norm(normal))
    commands = [d.sketch(plane, entities), d.command("extrude", sketch=d.id + "s", **input)]
    if "through_all" in input:
        commands[-1]["input"]["operation"] = "cut"
        return Step(commands, lambda _: [tool], "cut", portable=True, sag=SAG * radius)
    return d.adding(commands, tool, sag=SAG * radius)


def leaning_extrude(d):
    """With a taper or a twist."""
    entity, outline, radius = _figure(d, ("circle", "rectangle"))
    plane, length, half = meshes.frame(d.point(radius), d.way()), 2 * d.size(), np.abs(outline).max(0)
    if radius or d.chance(0.7):
        input = {"taper": d.pick([-20, -3, 1, 5, 10, 45])}
        top = half - length * np.tan(np.radians(input["taper"]))
        if top.min() < 0.01:
            return None
        rings, sag = [_lifted(outline), _lifted(outline * top / half, length)], SAG * max(radius, radius and top[0])
    else:
        input, sag = {"twist": d.pick([-90, 30, 45])}, 1e-3 * half.max()
        turns = [(meshes.rotation(AXES[2], input["twist"] * t), length * t) for t in np.linspace(0, 1, 41)]
        dense = np.vstack([np.linspace(p, q, 8, False) for p, q in zip(outline, np.roll(outline, -1, 0), strict=True)])
        rings = [meshes.moved(_lifted(dense, height), turn) for turn, height in turns]
    command = d.command("extrude", sketch=d.id + "s", distance=d.pose.length(length), **input)
    return d.adding([d.sketch(plane, [entity]), command], meshes.tube(rings).transform(plane), sag=sag, crisp=False)


def revolve(d):
    out = d.size(2, 3, 4)
    entity, outline, radius = _figure(d, ("rectangle", "rectangle", "triangle", "rounded", "circle"), (out, 0), out)
    plane, angle = meshes.frame(d.point(), d.way()), d.pick([360, 360, 360, 90, 180, 270, 45])
    side = np.column_stack([plane[:, 0], plane[:, 2], -plane[:, 1], plane[:, 3]])
    command = d.command("revolve", sketch=d.id + "s", axis=d.pose.axis(plane[:, 3], plane[:, 2]), angle=angle)
    if outline[:, 0].min() < 0.01 and (radius or entity["type"] == "polygon"):
        return None  # it would pinch on the axis
    tool = meshes.turned(outline, plane, angle)
    return d.adding([d.sketch(side, [entity]), command], tool, sag=SAG * (2 * out + radius), crisp=False)


def sweep(d):
    entity, outline, radius = _figure(d, ("circle", "rectangle"), most=1)
    plane, rise, run, mm = meshes.frame(d.point(radius), d.way()), 2 + d.size(), 2 + d.size(), d.pose.length
    flat, bend = _lifted(outline), d.pick([0, 1.5, 2])
    path = {"points": d.pose.point(meshes.moved([[0, 0, 0], [0, 0, rise], [run, 0, rise]], plane))}
    if bend:
        path["bend_radius"] = mm(bend)
        turns = [meshes.rotation(AXES[1], angle, (bend, 0, rise - bend)) for angle in np.linspace(0, 90, 25)]
        corner = [meshes.moved(_lifted(outline, rise - bend), turn) for turn in turns]
    else:
        corner = [np.column_stack([outline, rise - outline[:, 0]])]
    rings = [flat, *corner, np.column_stack([np.full(len(flat), run), corner[-1][:, 1:]])]
    if d.chance(0.12):
        count, pitch = d.pick([0.5, 1, 1.5]), d.pick([2.5, 4])
        axis = d.pose.axis(plane @ [-3, 0, 0, 1], plane[:, 1])
        path = {"helix": {"radius": mm(3), "pitch": mm(pitch), "turns": count, "axis": axis}}
        shares = np.linspace(0, count, int(count * meshes.SIDES) + 1)
        rings = [
            meshes.moved(flat, meshes.rotation(AXES[1], 360 * t, (-3, 0, 0))) + AXES[1] * pitch * t for t in shares
        ]
    commands = [d.sketch(plane, [entity]), d.command("sweep", sketch=d.id + "s", path=path)]
    return d.adding(commands, meshes.tube(rings).transform(plane), sag=6 * SAG, crisp=False)


def loft(d):
    kind, plane, rise = d.pick(["circle", "rectangle"]), meshes.frame(d.point(), d.way()), 2 * d.size()
    figures = [_figure(d, (kind,), (d.pick([0, 0, 1]), 0)) for _ in range(d.pick([2, 2, 3]))]
    commands = [
        d.sketch(np.column_stack([plane[:, :3], plane @ [0, 0, rise * i, 1]]), [figure[0]], f"s{i}")
        for i, figure in enumerate(figures)
    ]
    commands.append(d.command("loft", sketches=[c["id"] for c in commands], ruled=len(figures) > 2))
    tool = meshes.tube([_lifted(figure[1], rise * i) for i, figure in enumerate(figures)]).transform(plane)
    return d.adding(commands, tool, sag=SAG * max(figure[2] for figure in figures), crisp=False)


def drill(d, plane, radius, depth, places=((0, 0),), head=None, tip=False):
    """A hole's command and its shapes. `head` is a kind of recess, which is 1 deep and 0.5 or 1 wider."""
    mm, end = d.pose.length, depth or FAR
    input = {"diameter": mm(2 * radius), "depth": depth and mm(depth), "tip_angle": 90 if tip and depth else None}
    outline = [(0, -end - (radius if input["tip_angle"] else 0)), (radius, -end), (radius, 0), (0, 0)]
    if head == "counterbore" and end > 1.1:
        input[head] = {"diameter": mm(2 * radius + 1), "depth": mm(1)}
        outline[2:3] = [(radius, -1), (radius + 0.5, -1), (radius + 0.5, 0)]
    if head == "countersink" and end > 1.1:
        input[head] = {"diameter": mm(2 * radius + 2), "angle": 90}
        outline[2:3] = [(radius, -1), (radius + 1, 0)]
    tools = [meshes.turned(outline, plane).translate(plane[:, :2] @ place) for place in places]
    return d.command("hole", face=d.pose.plane(plane), at=mm(places), **input), tools


def hole(d):
    radius, normal = d.size(1, 1, 2, 3, 4) / 2, d.way()
    origin, axis = d.point(radius), np.abs(normal).argmax()
    if d.chance(0.85):
        origin[axis] = np.round(meshes.bounds(d.body)[int(normal[axis] > 0), axis], 9)
    places = [(0, 0), (d.pick([radius, 2 * radius, 3 * radius, 4]) + d.nudge(), d.pick([0, 0, 1]))][: d.pick([1, 1, 2])]
    depth, head = d.pick([None, d.size()]), d.pick([None, None, None, "counterbore", "countersink"])
    command, tools = drill(d, meshes.frame(origin, normal), radius, depth, places, head, d.chance(0.2))
    return Step([command], lambda _: tools, "cut", portable=True, sag=SAG * (radius + 1))


def repetition(d):
    """A pattern or a mirror of the last feature."""
    last = d.steps[-1]
    if (
        not last.tools
        or last.operation == "intersect"
        or last.kind in ("boolean", "mirror", "split")
        or "pattern" in last.kind
    ):
        return None
    kind, count, way, at = d.pick(["linear", "circular", "mirror"]), d.pick([2, 2, 3, 4]), d.way(), d.point()
    features = [last.commands[-1]["id"]]
    if kind == "linear":
        gap = d.size() * d.pick([1, 2])
        input = {"direction": d.pose.way(way), "count": count, "spacing": d.pose.length(gap)}
        command = d.command("linear_pattern", features=features, **input)
        moves = [np.column_stack([AXES, way * gap * i]) for i in range(1, count)]
    elif kind == "circular":
        command = d.command("circular_pattern", features=features, axis=d.pose.axis(at, way), count=count)
        moves = [meshes.rotation(way, 360 * i / count, at) for i in range(1, count)]
    else:
        command = d.command("mirror", features=features, plane=d.pose.plane(meshes.frame(at, way)))
        moves = [_reflection(at, way)]
    tools = [tool.transform(move) for move in moves for tool in last.tools(None)]
    operation = "add" if last.operation == "new" else last.operation
    return Step([command], lambda _: tools, operation, sag=last.sag, crisp=last.crisp and count != 3)


def _reflection(at, way):
    return np.column_stack([AXES - 2 * np.outer(way, way), 2 * (at @ way) * way])


def mirror_body(d):
    at, way = d.point(), d.way()
    command = d.command("mirror", body="f0", plane=d.pose.plane(meshes.frame(at, way)))
    sag = max(step.sag for step in d.steps)
    return Step([command], lambda body: [body.transform(_reflection(at, way))], portable=True, sag=sag)


def split(d):
    plane, keep = meshes.frame(d.point(), d.way(0.3)), d.pick(["above", "below"])
    command = d.command("split", plane=d.pose.plane(plane), keep=keep)
    tool = meshes.prism(meshes.rounded_rectangle(FAR, FAR, 0), plane, *((0, FAR) if keep == "below" else (-FAR, 0)))
    return Step([command], lambda _: [tool], "cut", portable=True)


def transform(d):
    at, way, angle, shift = d.point(), d.way(), d.pick([0, 90, 90, 180, 30]), d.way(0) * d.size()
    scale, move = d.pick([1, 1, 1, 0.5]), meshes.rotation(way, angle, at)
    input = {"rotate": {"axis": d.pose.axis(at, way), "angle": angle}, "translate": d.pose.length(d.pose.way(shift))}
    command = d.command("transform", scale=scale, scale_center=d.pose.point([0, 0, 0]), **input)

    def result(body):
        return body.scale([scale] * 3).transform(move).translate(shift)

    return Step([command], result=result, portable=True, crisp=angle != 30)
