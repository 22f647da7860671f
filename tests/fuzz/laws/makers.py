"""A random use of each command that adds to the log. `MAKERS` has them by name, with their weights."""

import math

import numpy as np

from tests.fuzz import meshes
from tests.fuzz.laws import drawings, stock
from tests.fuzz.laws.drafting import AXES, Original, Site, Unsuited
from tests.fuzz.laws.drawings import at, circle, rectangle
from tests.fuzz.laws.templates import Either, Length, Unordered, padded, round_size
from tests.support import cmd

MAKERS = {}


def makes(command, weight=1.0):
    def register(maker):
        MAKERS[command if "." in command else f"feature.{command}"] = maker, weight
        return maker

    return register


def _operation(d, body):
    operation = d.pick(["add", "add", "cut", "cut", "new"])
    return {"operation": operation, "body": None if operation == "new" else padded(body)}


def _standing(d):
    """A body, a site on it, and a spot there."""
    site = d.site(body := d.body())
    return body, site, *d.spot(site, held=0)


@makes("block", 2)
def block(d):
    body = d.body()
    sizes = {name: d.length(6, 10, 20, 30) for name in ("length", "width", "height")}
    d.add("block", **sizes, origin=[d.length(value, held=0.1) for value in d.inside(body)], **_operation(d, body))


def _round(d, kind, **fields):
    body, site, u, v = _standing(d)
    fields |= _operation(d, body)
    sunk, way = site.world(u.value, v.value, -1), site.normal * (-1 if fields["operation"] == "cut" else 1)
    origin = sunk if fields["operation"] != "cut" else site.world(u.value, v.value)

    def placed(move):
        aimed = {} if kind == "sphere" else {"direction": d.direction(np.round(move(origin + way) - move(origin), 12))}
        return {"origin": move(origin).tolist(), **aimed, **fields}

    d.add(kind, **placed(lambda point: point))
    if fields["operation"] != "new":
        d.original = Original([d.id], lambda move, id: [cmd(kind, id, **placed(move))], site, origin)


@makes("cylinder", 3)
def cylinder(d):
    """Now and then with a blend round its far end, which a pattern repeats too."""
    radius, height = d.length(2, 3, 4), d.length(4, 5)
    _round(d, "cylinder", size=round_size(radius), height=height)
    if d.original and d.chance(0.5):
        kind, size = d.pick([("fillet", "radius"), ("chamfer", "distance")])
        plain, blend = d.original.written_out, {size: d.length(0.5, 1)}

        def blended(id):
            return {"edges": [f"{id}.side|{id}.top"], **blend}

        d.add(kind, "b", **blended(d.id))
        d.original.features.append(d.id + "b")
        d.original.written_out = lambda move, id: [*plain(move, id), cmd(kind, id + "b", **blended(id))]


@makes("cone")
def cone(d):
    _round(d, "cone", size=round_size(d.length(3, 4)), height=d.length(4, 6), top_radius=d.length(0, 1, 2))


@makes("sphere")
def sphere(d):
    _round(d, "sphere", size=round_size(d.length(2, 3, 4)))


@makes("torus", 0.6)
def torus(d):
    _round(d, "torus", major_radius=d.length(4, 5), minor_radius=d.length(1.5, 2))


def _end(d, body, site, height, ways):
    """The fields that end a hole or an extrusion, and whether they mean the same for a copy that `move` places."""
    way = d.pick(ways)
    if way != "face":
        return way, lambda move: True
    faces = [
        face for face in d.find("face", body=body) if abs((face["center"] - site.center) @ site.normal - height) > 1
    ]
    face = d.pick(f for f in faces if f["type"] == "cylinder" or abs(f.get("normal", site.u) @ site.normal) > 0.9)

    def keeps_its_plane(move):
        points = np.array(face["center"]) + np.vstack([np.zeros(3), np.eye(3)])
        return "normal" in face and all(abs((move(p) - p) @ face["normal"]) < 1e-9 for p in points)

    return {"to": d.named(face)}, keeps_its_plane


@makes("hole", 7)
def hole(d):
    site = d.site(body := d.body())
    spots = [d.spot(site) for _ in range(d.pick([1, 1, 2, 3]))]
    end, holds = _end(d, body, site, 0, [{}, {}, {"depth": d.length(2, 3, 5)}, {"to": "next"}, "face"])
    fields = {"body": padded(body), **end} | d.pick([
        {"size": "M3", d.pick(["counterbore", "countersink"]): True},
        *[{"width": round_size(d.length(1, 1.5, 2))}] * 4,
    ])  # fmt: skip
    d.add("hole", face=site.reference, at=Unordered([site.point(*spot) for spot in spots]), **fields)
    places = [site.world(u.value, v.value) for u, v in spots]

    def written_out(move, id):
        copy = cmd("hole", id, face=site.given(move), at=[move(place).tolist() for place in places], **fields)
        return [copy] if holds(move) else None

    d.original = Original([d.id], written_out, site, places[0])


@makes("extrude", 6)
def extrude(d):
    """A plain figure, to any kind of end."""
    body, site, u, v = _standing(d)
    height, cut = d.pick([0, 0, 6]), d.chance(0.6)
    offset = d.length(height, held=0.4)
    ways = [
        {"to": "next"},
        "face",
        *[{"through_all": True}] * cut,
        {"distance": d.length(-height - 3 if cut or height else 5)},
    ]
    end, holds = _end(d, body, site, height, ways)
    fields, radius = {"operation": "cut" if cut else "add", "body": padded(body), **end}, d.length(1.5, 2)
    corners = [(u.value - 2, v.value - 1), (u.value + 2, v.value - 1), (u.value, v.value + 3)] * d.chance(0.4)

    def figure(place):
        if corners:
            return [{"type": "polygon", "points": [place(*corner) for corner in corners]}]
        return [circle(radius, place(u.value, v.value))]

    d.add(
        "extrude",
        sketch=d.add("sketch.create", "s", plane=site.reference, offset=offset, entities=figure(at)),
        **fields,
    )

    def written_out(move, id):
        stored = d.history.must("get_document", feature=d.id)["input"]
        entities = figure(lambda u, v: move(site.world(u, v, height)).tolist())
        drawn = cmd("sketch.create", id + "s", plane=site.given(move, height), entities=entities)
        return (
            [drawn, cmd("extrude", id, sketch=id + "s", reverse=stored.get("reverse"), **fields)]
            if holds(move)
            else None
        )

    d.original = Original([d.id], written_out, site, site.world(u.value, v.value))


@makes("sketch.create", 8)
def sketch(d):
    """A figure of several loops, or with constraints, raised or sunk."""
    body, site, u, v = _standing(d)
    drawn = d.add("sketch.create", "s", plane=site.reference, **d.pick(drawings.PROFILES)(d, site, u.value, v.value))
    fields = _operation(d, body)
    shape = d.pick([{}] * 8 + [{"taper": d.angle(3)}])
    distance = d.length(-2 if fields["operation"] == "cut" else 3)
    d.add("extrude", sketch=drawn, distance=distance, allow_split=True, **shape, **fields)


@makes("sketch.import", 0.6)
def sketch_import(d):
    body = d.body()
    drawn = d.add("sketch.import", "s", path=stock.DRAWING, plane=d.pick(["XY", "XZ"]), offset=d.length(0, 3))
    d.add("extrude", sketch=drawn, distance=d.length(8, 30), symmetric=True, **_operation(d, body))


@makes("import", 0.5)
def import_file(d):
    d.add("import", path=d.pick(stock.STEP_FILES))


@makes("revolve", 1.5)
def revolve(d):
    body, site, u, v = _standing(d)
    line = {"type": "line", "id": "axis", "start": at(u, v), "end": at(u, v.value + 1), "construction": True}
    entities = Unordered([line, rectangle(d.length(3), d.length(4, 6), u.value + d.pick([0, 2]), v.value)])
    drawn = d.add("sketch.create", "s", plane=site.reference, entities=entities)
    axis = Either(["axis", f"{d.id}s.axis", " axis "])
    d.add("revolve", sketch=drawn, axis=axis, angle=d.angle(360, 90, -120, 200), **_operation(d, body))


@makes("sweep")
def sweep(d):
    body, site, u, v = _standing(d)
    drawn = d.add("sketch.create", "s", plane=site.given(height=-1), entities=[circle(d.length(1, 2), at(u, v))])
    points = [site.world(u.value + du, v.value, height).tolist() for du, height in ((0, -1), (0, 9), (12, 9))]
    d.add("sweep", sketch=drawn, path={"points": points, "bend_radius": d.length(3, 4)}, body=padded(body))


@makes("loft")
def loft(d):
    body, site, u, v = _standing(d)
    sections = []
    for i, height in enumerate([0, 6, 14][: d.pick([2, 2, 3])]):
        figure = d.pick(
            [circle(d.length(2, 4), at(u, v)), rectangle(d.length(6), d.length(4), u.value - 3, v.value - 2)]
        )
        offset = d.length(height, held=0.3 * bool(i))
        sections.append(d.add("sketch.create", f"s{i}", plane=site.reference, offset=offset, entities=[figure]))
    d.add("loft", sketches=sections, ruled=d.chance(0.5), body=padded(body))


@makes("rib", 6)
def rib(d):
    """Across an inside corner."""
    body = d.body()
    edge = d.pick(edge for edge in d.find("edge", type="line", convex=False, body=body) if edge["length"] > 8)
    faces = [face for face in d.find("face", type="plane", body=body) if face["name"] in edge["name"].split("|")]
    if len(faces) != 2 or not all("normal" in face for face in faces):
        raise Unsuited
    along = np.array(edge["direction"])
    corner = np.array(edge["center"]) - along * edge["length"] / 4
    ends = [corner + np.array(face["normal"]) * d.pick([4, 6]) for face in faces]
    section, fields = Site(None, corner, along), {"thickness": d.length(1, 2), "body": padded(body)}

    def written_out(move, id):
        line = drawings.lines([move(end).tolist() for end in ends], close=False)
        drawn = cmd("sketch.create", id + "s", d.before, plane=section.given(move), entities=line)
        return [drawn, cmd("rib", id, d.before, sketch=padded(id + "s"), **fields)]

    d.commands += written_out(lambda point: point, d.id)
    floor = d.pick(faces)
    d.original = Original([d.id], written_out, Site(None, np.array(floor["center"]), np.array(floor["normal"])), corner)


def _edges(d):
    edges = [edge for edge in d.find("edge", body=d.body()) if edge.get("convex") is not None]
    first = d.pick(edges)
    alike = [edge for edge in edges if edge["convex"] == first["convex"] and edge is not first]
    return Unordered(list(map(d.named, [first, *d.rng.sample(alike, min(len(alike), d.pick([0, 0, 1, 2])))])))


@makes("fillet", 4)
def fillet(d):
    d.add("fillet", edges=_edges(d), size=round_size(d.length(0.5, 1, 2, held=0.4)))


@makes("chamfer", 2)
def chamfer(d):
    d.add("chamfer", edges=_edges(d), distance=d.length(0.5, 1, held=0.4))


@makes("shell")
def shell(d):
    body = d.body()
    opened = [d.named(d.flat_face(body))] if d.chance(0.8) else None
    d.add("shell", thickness=d.length(1, 1.5, held=0.5), open=opened, body=padded(body))


@makes("draft")
def draft(d):
    neutral = d.flat_face(body := d.body())
    face = d.flat_face(body, parallel_to=neutral["normal"])
    d.add("draft", faces=[d.named(face)], neutral=d.named(neutral), angle=d.angle(2, 5, -3))


@makes("thread", 0.5)
def thread(d):
    body, site, u, v = _standing(d)
    origin = site.world(u.value, v.value).tolist()
    d.add("cylinder", "c", diameter=6, height=d.length(3), origin=origin, direction=site.normal.tolist(), body=body)
    d.add("thread", face=padded(f"{d.id}c.side"), size="M6")


@makes("move_face", 1.5)
def move_face(d):
    d.add("move_face", faces=[d.named(d.flat_face(d.body()))], distance=d.length(1, 2, -1, held=0.5))


def _found(d, kind):
    found = d.pick(d.find(kind))
    return found, Unordered([padded(face) for face in found["faces"]])


@makes("move_hole", 2)
def move_hole(d):
    found, faces = _found(d, "hole")
    way = Site(None, np.zeros(3), np.array(found["axis"])).u
    d.add("move_hole", faces=faces, by=[d.length(round(2 * value, 6), held=0.5 * bool(value)) for value in way])


@makes("resize_hole", 2)
def resize_hole(d):
    found, _ = _found(d, "hole")
    d.add(
        "resize_hole",
        faces=[padded(found["name"])],
        size=round_size(d.length(found["radius"] * d.pick([0.5, 1.25]), held=0.5)),
    )


@makes("resize_fillet", 2)
def resize_fillet(d):
    found, faces = _found(d, "fillet")
    d.add("resize_fillet", faces=faces, size=round_size(d.length(found["radius"] * d.pick([0.5, 1.5]), held=0.5)))


@makes("remove_faces", 1.5)
def remove_faces(d):
    d.add("remove_faces", faces=_found(d, d.pick(["hole", "fillet", "boss"]))[1])


def _plane_through(d, body):
    point, axis = d.inside(body), d.pick("XYZ")
    return {
        "origin": [d.length(value, held=0.5 * part) for value, part in zip(point, AXES[axis], strict=True)],
        "normal": axis,
    }


@makes("split")
def split(d):
    body = d.body()
    d.add(
        "split",
        plane=_plane_through(d, body),
        keep=d.pick(["both", "both", "above"]),
        body=padded(body),
        allow_split=True,
    )


@makes("boolean", 2)
def boolean(d):
    body = d.body()
    tool = d.pick(other["name"] for other in d.find("body") if other["name"] != body)
    operation = d.pick(["add", "add", "cut", "intersect"])
    d.add("boolean", body=padded(body), tools=[padded(tool)], operation=operation, keep_tools=d.chance(0.2))


@makes("transform", 1.5)
def transform(d):
    move = d.pick([
        lambda: {"translate": [d.length(5, -8), d.length(0, 3), d.length(0, 2)]},
        lambda: {"rotate": {"axis": d.pick("XYZ"), "angle": d.angle(90, 30, 5)}},
        lambda: {"scale": d.pick([0.5, 1.5])},
    ])  # fmt: skip
    d.add("transform", body=padded(d.body()), copy=d.chance(0.3), **move())


@makes("datum.plane", 2)
def datum_plane(d):
    """Tilted about an edge of its face, with a hole drilled from it."""
    face = d.flat_face(body := d.body())
    edge = d.pick(d.find("edge", type="line", of=face["name"]))
    plane = d.add(
        "datum.plane", "d", plane=d.named(face), axis=d.named(edge), angle=d.angle(0, 5, -10), offset=d.length(0, 8)
    )
    spot = d.spot(Site(None, np.array(face["center"]), np.array(face["normal"]), 3))
    d.add("hole", face=plane, at=[list(spot)], width=round_size(d.length(1.5)), body=padded(body))


@makes("datum.axis")
def datum_axis(d):
    body = d.body()
    line = d.pick([*d.find("edge", type="line", body=body), *d.find("face", type="cylinder", body=body)])
    axis = d.add("datum.axis", "d", axis=d.named(line))
    d.add("transform", body=padded(body), rotate={"axis": axis, "angle": d.angle(20, 90)})


def _repeat(d, kind, original, moves, **fields):
    d.add(kind, features=Unordered(list(map(padded, original.features))), **fields)
    copies = [original.written_out(move, f"{d.id}w{i}") for i, move in enumerate(moves)]
    if d.history.is_fresh(original) and None not in copies:
        d.copies = [command for copy in copies for command in copy]


@makes("linear_pattern", 4)
def linear_pattern(d):
    original = d.history.an_original(d)
    site, count, spacing = original.site, d.pick([2, 2, 3]), d.length(7, 10, 16, 25)
    way = d.pick([site.u, site.v])
    way = way * (1 if (site.center - original.center) @ way >= 0 else -1)
    moves = [lambda point, i=i: point + way * spacing.value * i for i in range(1, count)]
    _repeat(d, "linear_pattern", original, moves, direction=d.direction(way), spacing=spacing, count=count)


@makes("circular_pattern", 2)
def circular_pattern(d):
    original = d.history.an_original(d)
    site, count = original.site, d.pick([2, 3, 4])
    hub = np.round(site.center + d.pick([site.u, site.v]) * d.pick([0, 6]), 3)
    turns = [meshes.rotation(site.normal, 360 * i / count)[:, :3] for i in range(1, count)]
    moves = [lambda point, turn=turn: hub + turn @ (point - hub) for turn in turns]
    axis = {"origin": hub.tolist(), "direction": d.direction(site.normal)}
    _repeat(d, "circular_pattern", original, moves, axis=axis, count=count)


@makes("mirror", 3)
def mirror(d):
    if d.chance(0.15):
        body = d.body()
        d.add("mirror", plane=d.named(d.flat_face(body)), body=padded(body))
        return
    original = d.history.an_original(d)
    site = original.site
    normal = d.pick([site.u, site.v])
    origin = np.round(site.center + normal * d.pick([0, 0, 5, -5]), 3)
    plane = {"origin": origin.tolist(), "normal": d.direction(normal)}
    _repeat(d, "mirror", original, [lambda point: point - 2 * normal * ((point - origin) @ normal)], plane=plane)


@makes("body.color", 0.4)
def color(d):
    d.add("body.color", body=padded(d.body()), color=d.pick(["red", "#336699"]))


@makes("body.rename", 0.6)
def rename(d):
    d.add("body.rename", body=padded(d.body()), name=f"named_{d.id}")


@makes("body.delete", 0.8)
def delete(d):
    d.add("body.delete", body=padded(d.pick(d.find("body")[1:])["name"]))


@makes("material.set", 0.4)
def material(d):
    d.add("material.set", name=d.pick(["steel", "PLA"]), body=d.pick([None, padded(d.body())]))


@makes("requirement.add", 0.4)
def requirement(d):
    d.before, widest = None, max((body["size"][0] for body in d.find("body")), default=0)
    d.add("requirement.add", quantity="size_x", max=Length(math.ceil(3 * widest)))


@makes("note.add", 0.4)
def note(d):
    d.before = None
    d.add("note.add", kind=d.pick(["question", "gap"]), text=d.pick(["Is 10.0 mm enough?", "Ø5, “as drawn”"]))
