import io
import random
from math import pi

import numpy as np
import pytest
import resvg_py
from matplotlib.path import Path
from PIL import Image
from scipy import ndimage

from modello.kernel.base.space import PLANES
from modello.kernel.features.sketch.sketch_import import ImportSketch
from modello.kernel.planar import overlay
from modello.kernel.planar.areas import areas_of
from modello.kernel.planar.curves import Sketch
from tests.kernel.features.drawings import importing
from tests.support import CORNER, edit, exactly, tries


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "a.svg").write_text(content, "utf-8")
        return path

    return save


def svg(body, size='width="100mm" height="50mm" viewBox="0 0 100 50"'):
    return f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


BOX = '<rect width="20" height="10"/>'


@pytest.mark.parametrize(
    ("content", "area"),
    [
        (svg('<rect width="20" height="10" rx="2"/><circle cx="5" cy="5" r="2"/>'), 200 - 16 * CORNER - 4 * pi),
        (svg('<path d="m0,0h20a5 5 0 010 10H0zm2 2v2h2v-2z"/>'), 196 + 12.5 * pi),
        (svg('<path d="M0 0Q5 12 10 0Z"/><polygon points="20,0 30,0 20,10"/>'), 90),
        (svg('<path d="M0 0A8 4 30 1 0 8 0A8 4 30 0 0 0 0" transform="skewX(20) scale(2 1)"/>'), 64 * pi),
        (svg('<path d="M0 0H10V10" fill="red"/>'), 50),
        (svg(f'<defs><g id="a">{BOX}</g></defs><use href="#a"/><use href="#a" x="10" y="5"/>'), 350),
        (svg(f'<symbol id="a" viewBox="0 0 20 10">{BOX}</symbol><use href="#a" width="40" height="40"/>'), 800),
        (svg(f'<style>.x{{display:none}}</style>{BOX}<circle class="x" r="9"/><text>A</text>'), 200),
        (svg(f'<path d="M-1-1H99V49H-1z" fill="none"/><circle r="40" style="opacity:0"/>{BOX}'), 200),
        (svg(BOX, 'width="2in" height="1in" viewBox="0 0 200 100"'), 200 * 0.254**2),
        (svg('<rect width="20mm" height="1cm"/>', 'width="50mm" height="50mm"'), 200),
    ],
)
def test_svg_areas(new, saved, content, area):
    assert new(*importing(saved(content))).volume == exactly(area, 1e-6)


def test_svg_is_upright_on_its_page(new, saved):
    content = svg(f'<g id="cut" transform="translate(5 10)">{BOX}</g><g id="notes"><line x2="9"/></g>')
    box = new(*importing(saved(content), layers="cut")).call("measure")["bbox"]
    assert (box["min"], box["max"]) == (exactly([5, 30, 0]), exactly([25, 40, 1]))


USES = "".join(f'<g id="g{i + 1}">' + f'<use href="#g{i}"/>' * 10 + "</g>" for i in range(12))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (svg(BOX, 'viewBox="0 0 100 50"'), "`unit`"),
        (svg(BOX)[:-9], "cut off"),
        (svg('<circle r="1e999"/>'), "too large"),
        ("<html></html>", "not an SVG"),
        (svg('<path d="M0 0L10 0 10 10 0"/>'), "path data"),
        (svg('<path d="M0 0L10 0 10 10z#M3 3"/>'), "path data"),
        (svg('<polyline points="0,0 9,0 9,9" fill="none"/>'), "is open"),
        (svg('<g id="a"><use href="#a"/></g>'), "uses itself"),
        (svg(f'<g id="g0">{BOX}</g>{USES}'), "at most"),
        (svg("<text>A</text>"), "1 text"),
    ],
)
def test_svg_refusals(new, saved, content, words):
    assert words in new().refuses(*importing(saved(content)))["message"]


PLATE = '<rect x="10" y="5" width="80" height="40"/>'
RED, HOLE = PLATE.replace("/>", ' fill="red"/>'), 25 * pi


def disc(more, x=50):
    return f'<circle cx="{x}" cy="25" r="5" {more}/>'


def styled(css, more='class="a"'):
    return f"<style>{css}</style><g id='g'>{RED}{disc(more)}</g>"


@pytest.mark.parametrize(
    ("body", "area"),
    [
        (styled("g > circle.a:last-child {display: none}"), 3200),
        (styled("#g .a {fill: #fff} .a {fill: red}"), 3200 - HOLE),
        (styled(".a {fill: none !important}", 'class="a" style="fill: white"'), 3200),
        (styled("@media print {.a {display: none}} @media screen {.a {r: 10px}}"), 3200 - 4 * HOLE),
        (styled("svg {--ink: red} .a {fill: var(--ink, white)}"), 3200),
        (styled("a:::b {display: none} g {color: red} .a {FILL: currentColor}"), 3200),
        (styled(".a {transform: scale(200%); transform-box: fill-box; transform-origin: left}"), 3200 - 4 * HOLE),
        (RED + disc('fill="#fff" transform="rotate(180)" transform-origin="center"', 10), 3200 - HOLE / 2),
        (RED + disc('fill="rgba(0,0,0,0)"') + disc('fill-opacity="0"', 30) + disc('fill="transparent"', 70), 3200),
        (RED + disc('fill="blue"') + disc('fill="blue"', 20), 3200 - 2 * HOLE),
        (RED + PLATE.replace("/>", ' fill="blue"/>'), 3200),
        (disc('fill="white"') + RED, 3200),
        (disc("") + PLATE, 3200 - HOLE),
        (f'<g fill="#fff" stroke="#000">{disc("")}{PLATE}</g>', 3200 - HOLE),
        (RED + disc('fill="none" stroke="#000"'), 3200 - HOLE),
        (PLATE.replace("/>", ' fill="white"/>'), 3200),
        (f'<path d="M0 0h100v50H0z" fill="#fafafa"/>{RED}', 3200),
        ('<rect width="100%" height="100%" fill="#123"/>' + disc('fill="white"'), HOLE),
        ('<rect width="100" height="50"/>' + disc('fill="white"'), 5000 - HOLE),
        (RED + disc('fill="red"', 150), 3200),
        (f'<switch><g requiredExtensions="x">{BOX}</g><g systemLanguage="de">{BOX}</g>{RED}{disc("")}</switch>', 3200),
        ('<rect width="50%" height="20%"/><ellipse cx="70" cy="25" ry="5"/>', 500 + HOLE),
        ('<path d="M0 0H30V30H0ZM10 10H20V20H10Z"/>', 900),
        ('<path d="M0 0H30V30H0ZM10 10H20V20H10Z" fill-rule="evenodd"/>', 800),
        ('<path d="M0 0H50V12H6V6H12V50H0Z"/>', 1056),
        ('<path d="M0 0H50V12H6V6H12V50H0Z" fill="none" stroke="red"/>', 1056),
        ('<path d="M0 0H20V10" stroke="red"/><path d="M0 0V10H20" stroke="red"/>', 200),
        ('<path d="M0 0H20V10H10"/><path d="M10 10V5H0V0"/>', 150),
        (f'<clipPath id="c">{disc("", 10)}</clipPath><g clip-path="url(#c)">{RED}</g>', HOLE / 2),
        ('<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".5" height="1"/></clipPath>'
         + disc('clip-path="url(#c)"'), HOLE / 2),
        (f'<mask id="m"><g fill="#fff">{PLATE}</g>{disc("")}</mask><g mask="url(#m)">{RED}</g>', 3200 - HOLE),
        (f'<mask id="m" style="mask-type:alpha">{disc("")}</mask><g mask="url(#m)">{RED}</g>', HOLE),
        ('<svg x="5" width="20" height="10" viewBox="0 0 2 2" preserveAspectRatio="xMinYMin slice">'
         '<circle cx="1" cy="1" r="1"/></svg>', 2 * HOLE),
        (f'<symbol id="a" viewBox="0 0 20 10">{BOX}</symbol><use href="#a" height="20"/>', 800),
        (RED + disc('fill="#fff" fill-opacity="null" opacity="undefined" stroke-width="null"'), 3200 - HOLE),
        (f'<path d="M0 0h100v50H0z" fill="#fff" style="fill: light-dark(#fff, #000)"/>{RED}', 3200),
        (f'<path d="M0 0h100v50H0z" style="fill: #fafafa; fill: color(display-p3 .98 .98 .98)"/>{RED}', 3200),
        (PLATE.replace("/>", ' fill="#f2f2f2"/>') + disc('fill="#000"'), 3200 - HOLE),
        ("<style>svg {background: #000}</style>" + PLATE.replace("/>", ' fill="#fff"/>') + disc(""), 3200 - HOLE),
        (disc('fill="lightgray" stroke="black" stroke-width="0.5"'), HOLE),
    ],
)  # fmt: skip
def test_the_material_is_what_shows(new, saved, body, area):
    assert new(*importing(saved(svg(body)))).volume == exactly(area, 1e-6)


def test_the_other_ways_to_take_fills(new, saved):
    path = saved(svg(RED + disc('fill="blue"') + disc('fill="red"', 20) + disc('fill="white"', 80)))
    volumes = [new(*importing(path, fills=way)).volume for way in ("silhouette", "painted", "outlines")]
    assert volumes == exactly([3200 - holes * HOLE for holes in (1, 2, 3)])
    step = new().run(importing(path)[0])["steps"][0]
    assert (step["left_out"], step["figures"]) == ({"covered": 1}, {"taken as a hole": 1})


def test_a_faint_white_is_a_cut_only_among_outlines(new, saved):
    path = saved(svg(RED + disc('fill="#fff" opacity="0.3"')))
    assert [new(*importing(path, fills=way)).volume for way in ("painted", "outlines")] == exactly([3200, 3200 - HOLE])


def test_a_subpath_that_its_own_path_fills_over_is_reported(new, saved):
    step = new().run(importing(saved(svg('<path d="M0 0H30V30H0ZM10 10H20V20H10Z"/>')))[0])["steps"][0]
    assert step["left_out"] == {"covered": 1}


def test_a_hole_costs_few_probes(monkeypatch):
    calls, rise = [], overlay.rise
    monkeypatch.setattr(overlay, "rise", lambda *arguments: calls.append(1) or rise(*arguments))
    ImportSketch(path="a.svg", plane="XY").reading(svg(RED + disc('fill="white"')).encode())
    assert 0 < len(calls) < 25


def test_a_circle_that_is_cut_stays_one_exact_arc(new, saved):
    part = new(*importing(saved(svg(RED + disc('fill="white"', 10)))))
    assert [face["radius"] for face in part.find(kind="face", type="cylinder")] == [exactly(5)]


@pytest.mark.parametrize(
    ("body", "area"), [('<path d="M0 0L20 20V0L0 20Z"/>', 200), (disc("") + disc("", 60), 2 * HOLE)]
)
def test_pieces_that_touch_at_a_point_are_parted(new, saved, body, area):
    reply = new().run(*importing(saved(svg(body))))
    assert (reply["volume"], len(reply["bodies"])) == (exactly(area, 1e-5), 2)
    assert reply["steps"][0]["pinches_parted"]["count"] == 1


def test_bold_strokes_are_shapes_or_cuts_as_the_user_says(new, saved):
    path = saved(svg(disc('fill="none" stroke="#000" stroke-width="2"')))
    assert new().refuses(*importing(path))["field"] == "strokes"
    assert [new(*importing(path, strokes=way)).volume for way in ("middle", "width")] == exactly([HOLE, 20 * pi])
    for cap, join, area in (("butt", "miter", 60), ("round", "round", 60 + pi - CORNER), ("square", "bevel", 63.5)):
        pen = f'fill="none" stroke="red" stroke-width="2" stroke-linecap="{cap}" stroke-linejoin="{join}"'
        assert new(*importing(saved(svg(f'<path d="M5 5h20v10" {pen}/>')), strokes="width")).volume == exactly(area)


@pytest.mark.parametrize(
    ("size", "unit", "millimetres"),
    [
        ('width="100px" height="50px" viewBox="0 0 100 50"', "pt", 25.4 / 72),
        ('width="210mm" height="297mm"', "90 dpi", 25.4 / 90),
        ('width="200" height="100" viewBox="0 0 100 50"', "px", 2 * 25.4 / 96),
        ('width="200" height="100" viewBox="0 0 100 50"', "mm", 1),
        ('width="100%" height="100%" viewBox="0 0 100 50"', "1 in / 300", 25.4 / 300),
    ],
)
def test_pixels_need_their_size(new, saved, size, unit, millimetres):
    path = saved(svg(f"<!-- Generator: Adobe Illustrator 24 -->{BOX}", size))
    error = new().refuses(*importing(path), code="invalid_input")
    assert error["field"] == "unit" and '"px90" for Inkscape' in error["message"]
    assert "names Illustrator" in error["message"]
    part = new(*importing(path, unit=unit))
    assert part.volume == exactly(200 * millimetres**2)
    assert "px90" in part.refuses(edit("s", unit="yards"))["message"]


def test_entities_are_expanded_and_no_other_file_is_read(new, saved, tmp_path):
    (tmp_path / "hide.css").write_text("rect {display: none}")
    (tmp_path / "more.xml").write_text(BOX)
    text = svg("<style>@import 'hide.css';</style>&box;").replace("\n", f"<!DOCTYPE svg [<!ENTITY box '{BOX}'>]>")
    reply = new().run(*importing(saved(text)))
    assert (reply["volume"], reply["steps"][0]["left_out"]) == (exactly(200), {"linked style sheet": 1})
    new().refuses(*importing(saved(text.replace(f"'{BOX}'", "SYSTEM 'more.xml'"))), code="file_error")
    assert "not in the file" in new().refuses(*importing(saved(svg('<use href="more.xml#a"/>'))))["message"]
    faded = f'<mask id="m" fill="gray">{disc("")}</mask><g mask="url(#m)">{RED}</g>'
    assert "fade" in new().refuses(*importing(saved(svg(faded))))["message"]


def picture(seed):
    """On a coarse grid, so that shapes often touch, graze and run along each other."""
    chance = random.Random(seed)
    pick = chance.choice

    def numbers(count):
        return " ".join(str(chance.randrange(5, 50, 5)) for _ in range(count))

    def shape(more=""):
        x, y, a, b = map(int, numbers(4).split())
        steps = [f"L{numbers(2)}", f"L{numbers(2)}", f"C{numbers(6)}", f"Q{numbers(4)}", f"A{a} {b} 0 0 1 {numbers(2)}"]
        path = f"M{x} {y}{''.join(chance.sample(steps, 3))}{pick(['', 'Z'])}"
        forms = [
            f'rect x="{x / 2}" y="{y / 2}" width="{a / 2}" height="{b / 2}" rx="{pick([0, 2.5])}"',
            f'circle cx="{x}" cy="{y}" r="{a / 2}"',
            f'polygon points="{numbers(10)}"',
            f'path d="{path}"',
        ]
        move = pick(["", "", "rotate(90)", "rotate(30) scale(.7 -.9)", "skewX(20)"])
        rule = pick(["nonzero", "evenodd"])
        more += f' fill-rule="{rule}" clip-rule="{rule}"'
        return f'<{pick(forms)} transform="{move}" transform-origin="center" {more}/>'

    ends = f'stroke-linecap="{pick(["butt", "round", "square"])}" stroke-linejoin="round"'
    paints = [
        'fill="white"',
        'fill="#000"',
        'clip-path="url(#c)"',
        f'fill="none" stroke="#000" stroke-width="2.5" {ends}',
    ]
    shapes = [shape(pick(paints)) for _ in range(3)]
    body = f'<clipPath id="c">{shape()}</clipPath><path d="M15 15h20v20H15z" fill="#000"/>{"".join(shapes)}'
    return svg(f'{body}<rect width="2" height="2"/>', 'width="50mm" height="50mm" viewBox="0 0 50 50"')


@pytest.mark.parametrize("seed", range(tries(8, 80)))
def test_random_pictures_are_what_resvg_paints(seed):
    text = picture(seed)
    png = resvg_py.svg_to_bytes(text, width=250, height=250, dpi=96, background="white", skip_system_fonts=True)
    ink = np.array(Image.open(io.BytesIO(bytes(png))).convert("L")) < 128
    feature = ImportSketch(path="a.svg", plane="XY", strokes="width", fills="silhouette")
    rows, columns = np.indices(ink.shape).reshape(2, -1)
    pixels, material = np.column_stack([columns + 0.5, 249.5 - rows]) / 5, np.zeros(ink.size, bool)
    for area in areas_of(Sketch("s", PLANES["XY"], feature.reading(text.encode()).curves)):
        for loop in (area.outline, *area.holes):
            material ^= Path([point for curve in loop.curves for point in curve.points()]).contains_points(pixels)
    assert not ndimage.binary_erosion(material.reshape(ink.shape) != ink, np.ones((3, 3))).any()
