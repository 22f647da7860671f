"""Random sketches: each function gives the fields of a sketch.create, drawn about a spot on a site."""

from tests.fuzz.laws.templates import Fields, Length, Unordered, round_size


def at(u, v):
    return [u if isinstance(u, Length | str) else Length(u), v if isinstance(v, Length | str) else Length(v)]


def circle(radius, center, **more):
    return {"type": "circle", "size": round_size(radius), "center": center, **more}


def rectangle(width, height, u, v, **more):
    """It has a corner at (u, v)."""
    places = [{"corner": at(u, v)}]
    if not width.name and not height.name:
        places.append({"center": at(u + width.value / 2, v + height.value / 2)})
    return {"type": "rectangle", "width": width, "height": height, "place": Fields(places), **more}


def lines(points, close=True):
    ends = zip(points, [*points[1:], points[0]] if close else points[1:], strict=False)
    return [{"type": "line", "ends": Fields([{"start": a, "end": b}, {"start": b, "end": a}])} for a, b in ends]


def rule(type, *on, **more):
    return {"type": type, "on": on, **more}


def disc(d, site, u, v):
    return {"entities": [circle(d.length(2, 3, 4), site.point(d.length(u), d.length(v)))]}


def pierced(d, site, u, v):
    """A plate whose holes a parameter can take over its edge."""
    along, kind = d.length(u + 2, u + 3, held=0.8), d.pick(["circle", "lines", "island", "text", "mirror", "cut"])
    entities, last = [rectangle(d.length(12), d.length(10, 12), u - 6, v - 5)], ()
    if kind == "lines":
        x = along.name or along.value
        entities += lines([at(f"{x} - 1", v - 1), at(f"{x} + 2", v), at(f"{x} - 1", v + 2)])
    elif kind == "text":
        entities.append({"type": "text", "text": d.pick("LTA"), "height": 4, "centered": True, "at": at(along, v)})
    else:
        center = site.point(along, Length(v + 5 * (kind == "cut")))
        entities.append(
            circle(d.length(2, 2.5), center, id="c" if kind == "mirror" else None, cut=kind == "cut" or None)
        )
    if kind == "island":
        entities.append(circle(Length(1), at(u + 2, v)))
    if kind == "mirror":
        entities.append(
            {"type": "line", "id": "l", "start": at(u - 1, v), "end": at(u - 1, v + 1), "construction": True}
        )
        last = ({"type": "mirror", "of": "c", "about": "l"},)
    return {"entities": Unordered(entities, last)}


def overlapping(d, site, u, v):
    slot = {"type": "slot", "start": at(u, v), "end": at(d.length(u + 7, held=0.6), v + 2), "width": d.length(2, 3)}
    strokes = [{"by": [6, 0]}, {"turn": 180, "radius": 3}]
    other = d.pick([
        {"type": "regular_polygon", "sides": 6, "center": at(u, v), "radius": Length(4)},
        {"type": "ellipse", "center": at(u, v), "radii": [5, 3]},
        {"type": "spline", "points": [at(u - 4, v), at(u, v - 3), at(u + 4, v), at(u, v + 4), at(u - 4, v)]},
        {"type": "path", "start": at(u - 4, v - 3), "steps": strokes, "close": True},
    ])  # fmt: skip
    return {"entities": Unordered([slot, other])}


def ring(d, site, u, v):
    outer = rectangle(d.length(10, 14), d.length(8), u - 5, v - 4, id="r", radius=d.pick([None, 2]))
    return {"entities": [outer, {"type": "offset", "of": "r", "distance": d.length(-1, -2, 1.5, held=0.5)}]}


def lip(d, site, u, v):
    edge = {"type": "outline", "id": "o", "face": site.reference, "holes": False}
    return {
        "entities": [
            edge,
            d.pick([{"type": "offset", "of": "o", "distance": d.length(-1, -2)}, *disc(d, site, u, v)["entities"]]),
        ]
    }


def dimensioned(d, site, u, v):
    """A hole that is held to an edge which a parameter moves."""
    entities = [
        rectangle(d.length(14, held=0.9), Length(10), u - 7, v - 5, id="r"),
        circle(Length(1.5), at(u + 4, v), id="c"),
    ]
    rules = [rule("fixed", "r"), rule("distance", "c", "r.right", value=d.length(2, 3))]
    rules.append(d.pick([rule("distance", "c", "r.top", value=d.length(3, 4)), rule("horizontal", "c", "r.center")]))
    return {"entities": Unordered(entities), "constraints": Unordered(rules)}


def linkage(d, site, u, v):
    """A triangle with no freedom left, whose base a parameter moves."""
    level = d.length(v, held=0.7)
    corners = [at(u - 4, level), at(u + 4, level), at(u + 1, v + 3)]
    sides = [{"type": "line", "id": id, "start": corners[i], "end": corners[(i + 1) % 3]} for i, id in enumerate("abc")]
    rules = [rule("coincident", f"{a}.end", f"{b}.start") for a, b in ("ab", "bc", "ca")]
    rules += [rule("fixed", "a"), rule("length", "b", value=d.length(6, 7))]
    rules.append(d.pick([rule("equal", "b", "c"), rule("angle", "a", "b", value=d.angle(50, 80))]))
    return {"entities": Unordered(sides), "constraints": Unordered(rules)}


PROFILES = [disc, pierced, pierced, pierced, overlapping, ring, lip, dimensioned, linkage]
