"""The bodies that a history starts from, and the files that it imports."""

from tests.fuzz.laws.drawings import at, circle, lines, rectangle
from tests.fuzz.laws.templates import Length, Unordered, round_size
from tests.support import block, cmd

STEP_FILES = ("bracket.step", "revised.step")
DRAWING = "figure.svg"
_SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="30mm" height="20mm" viewBox="0 0 30 20">
<path fill-rule="evenodd" d="M2 2H28V12Q28 18 20 18H2Z M8 8h5v5h-5Z"/></svg>"""


def write_files(server, folder):
    (folder / DRAWING).write_text(_SVG)
    for path, places in zip(STEP_FILES, ([[12, 12], [48, 28]], [[30, 20], [48, 28], [12, 12]]), strict=True):
        document = server.call("new_document")["document"]
        rounded = cmd("fillet", edges=[{"parallel_to": "Z"}], radius=4)
        commands = [block(60, 40, 10), rounded, cmd("hole", face="top", at=places, diameter=5)]
        server.call("execute", document=document, commands=commands)
        server.call("save", document=document, path=path)
        server.call("close_document", document=document, discard=True)


def plate(d):
    sizes = {"length": d.length(50, 60), "width": d.length(30, 40), "height": d.length(6, 10, 20, held=0.5)}
    d.add("block", **sizes, centered=d.chance(0.5))


def _prism(d, points, depth):
    figure = d.pick([[{"type": "polygon", "points": points}], Unordered(lines(points))])
    d.add("extrude", sketch=d.add("sketch.create", "s", plane="XZ", entities=figure), distance=depth, symmetric=True)


def wedge(d):
    """Its top is level, or slopes."""
    rise = d.length(10, 10, 16, held=1)
    _prism(d, [at(-30, 0), at(30, 0), at(30, rise), at(-30, 10)], d.length(40))


def stepped(d):
    """Copies along it meet other thicknesses."""
    high, low = d.length(20, 30, held=0.4), d.length(4, 8, held=0.4)
    _prism(
        d,
        [at(-40, 0), at(40, 0), at(40, -high.value), at(10, -high.value), at(10, -low.value), at(-40, -low.value)],
        40,
    )
    d.add("block", "b", length=d.length(10), width=40, height=high, origin=[-40, -20, 0])


def channel(d):
    """Two walls, for what ends at the next."""
    top, wall = d.length(24, 30), d.length(-24, -22)
    _prism(
        d, [at(-30, 0), at(30, 0), at(30, top), at(25, top), at(25, 5), at(wall, 5), at(wall, top), at(-30, top)], 40
    )


def tube(d):
    entities = Unordered(
        [rectangle(d.length(50), d.length(40), -25, -20), circle(d.length(10, 12), at(0, d.length(0, held=0.6)))]
    )
    d.add("extrude", sketch=d.add("sketch.create", "s", plane="YZ", entities=entities), distance=d.length(50))


def flange(d):
    d.add("cylinder", size=round_size(d.length(25, 30)), height=d.length(8))
    d.add("cylinder", "b", size=round_size(Length(6)), height=d.length(24))


def imported(d):
    d.add("import", path=STEP_FILES[0])


STOCK = [plate, plate, wedge, stepped, stepped, channel, channel, tube, flange, imported]
