from math import pi

import ezdxf
import pytest
from ezdxf.math import Matrix44

from tests.support import CORNER, cmd, edit, exactly

SQUARE = [(0, 0), (20, 0), (20, 10), (0, 10)]


def dxf(draw, units=4, version="R2010"):
    document = ezdxf.new(version, units=units, setup=["linetypes"])
    draw(document, document.modelspace())
    return document


def importing(path, **options):
    return [
        cmd("sketch.import", "s", path=str(path), plane="XY", **options),
        cmd("extrude", "e", sketch="s", distance=1, allow_split=True),
    ]


@pytest.fixture
def saved(tmp_path):
    def save(content, name=None):
        path = tmp_path / (name or ("a.svg" if isinstance(content, str) else "a.dxf"))
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.saveas(path)
        return path

    return save


def plate(_, space):
    space.add_lwpolyline([(0, 0, 0), (20, 0, 1), (20, 10, 0), (0, 10, 0)], "xyb", close=True)
    space.add_circle((5, 5), 2)


PLATE = 200 + 8.5 * pi


def mirrored(document, space):
    plate(document, space)
    for entity in [*space, *space.query("LWPOLYLINE").first.explode()]:
        if entity.is_alive:
            entity.transform(Matrix44.scale(-1, 1, 1))


def blocks(document, space):
    space.add_lwpolyline([(-100, -100), (100, -100), (100, 100), (-100, 100)], close=True)
    document.blocks.new("hole", base_point=(1, 1)).add_circle((1, 1), 1)
    document.blocks.new("row").add_blockref("hole", (0, 0), {"xscale": 2}).grid((2, 3), (10, 10))
    space.add_blockref("row", (10, 10), {"rotation": 30, "xscale": -1.5, "yscale": 1.5})


def array(document, space):
    document.blocks.new("notch", base_point=(1, 2)).add_arc((1, 1), 1, 10, 100)
    space.add_blockref("notch", (9, 4), {"rotation": 30, "xscale": -2, "extrusion": (0, 0, -1)}).grid((2, 3), (7, 9))


def splines(_, space):
    side = 0.5**0.5
    ring = [(5, 0), (5, 5), (0, 5), (-5, 5), (-5, 0), (-5, -5), (0, -5), (5, -5), (5, 0)]
    space.add_rational_spline(ring, [1, side] * 4 + [1], 2, [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4])
    space.add_spline().set_closed([(20, 0, 0), (26, 0, 0), (26, 6, 0), (20, 6, 0)], 2)


def half_ellipse(_, space):
    space.add_ellipse((0, 0), (0, 8), 0.5, 0, pi, {"extrusion": (0, 0, -1)})
    space.add_line((0, 8), (0, -8))


def untidy(_, space):
    for start, end in [((0, 0), (19.99, 0)), ((20, -0.004), (20, 10)), ((20, 10), (0, 10)), ((0, 10), (20, 10))]:
        space.add_line(start, end)
    for start, end in [((0, 10), (0, 3)), ((0, 6), (0, 0)), ((7, 7), (7, 7))]:
        space.add_line(start, end)
    space.add_lwpolyline([(2, 2), (4, 2), (4, 2), (6, 2), (4, 2), (4, 4), (2, 4), (2, 2)], close=True)
    space.add_lwpolyline([(4, 4), (4, 2), (2, 2), (2, 4)], close=True)
    space.add_line((-5, 5), (25, 5), {"linetype": "CENTER"})
    space.add_text("A1")


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (plate, PLATE), (mirrored, PLATE), (blocks, 40000 - 6 * 2 * pi * 1.5**2), (splines, 25 * pi + 30),
        (half_ellipse, 16 * pi), (untidy, 196),
    ],
)  # fmt: skip
def test_dxf_areas(new, saved, draw, area):
    assert new(*importing(saved(dxf(draw)))).volume == exactly(area, 1e-6)


@pytest.mark.parametrize("draw", [mirrored, array, half_ellipse])
def test_dxf_curves_lie_where_the_library_draws_them(draw, saved):
    from ezdxf import disassemble

    from modello.kernel.exchange.dxf_in import read
    from modello.kernel.sketch.probes import distance

    document = dxf(draw)
    curves, _ = read(saved(document).read_bytes(), None).curves(1)
    drawn = disassemble.to_paths(disassemble.to_primitives(disassemble.recursive_decompose(document.modelspace())))
    points = [point for path in drawn for point in path.flattening(0.1)]
    assert points and max(min(distance(curve, (p.x, p.y)) for curve in curves) for p in points) < 0.01


def test_fit_points_give_the_curve_that_cad_programs_draw(saved):
    from modello.kernel.exchange.dxf_in import read

    fit = [(0, 0), (4, 5), (10, 3), (12, 9)]
    (curve,), _ = read(saved(dxf(lambda _, space: space.add_spline(fit))).read_bytes(), None).curves(1)
    judge = ezdxf.math.fit_points_to_cad_cv(fit)
    assert [complex(*pole) for pole in curve.poles] == pytest.approx([complex(p.x, p.y) for p in judge.control_points])


def test_what_was_mended_and_left_out_is_reported(new, saved):
    step = new().run(*importing(saved(dxf(untidy))))["steps"][0]
    assert (step["left_out"], step["construction"], step["gaps_closed"]["count"]) == ({"TEXT": 1}, 1, 1)


def test_units(new, saved):
    assert new(*importing(saved(dxf(plate, units=1)))).volume == exactly(PLATE * 25.4**2)
    text = saved(dxf(plate)).read_bytes()
    bare = b"0\nSECTION\n2\nENTITIES\n0\nCIRCLE\n10\n0\n20\n0\n40\n2\n0\nENDSEC\n0\nEOF\n"
    for content, area in ((dxf(plate, units=0), PLATE), (text.replace(b"$INSUNITS", b"$OTHER"), PLATE), (bare, 4 * pi)):
        assert "`unit`" in new().refuses(*importing(saved(content)), code="invalid_input")["message"]
        assert new(*importing(saved(content), unit="cm")).volume == exactly(area * 100)


def test_layers_and_names_that_last_without_the_file(new, saved):
    def draw(document, space):
        document.layers.add("Old").freeze()
        document.blocks.new("b").add_circle((0, 0), 1)
        space.add_lwpolyline(SQUARE, close=True, dxfattribs={"layer": "Cut"})
        space.add_blockref("b", (5, 5), {"layer": "Bohrung ä"})
        space.add_circle((15, 5), 2, {"layer": "Old"})

    path = saved(dxf(draw, version="R2000"))
    part = new(*importing(path))
    names = part.names()
    assert part.volume == exactly(200 - pi)
    path.unlink()
    part.run(edit("s", layers=["cut", "BOHRUNG Ä", "Old"]))
    assert part.volume == exactly(200 - 5 * pi)
    assert set(names) < set(part.names())
    assert "Did you mean Cut?" in part.refuses(edit("s", layers=["Cutt"]))["message"]


def test_files_as_they_are_saved(new, saved, tmp_path):
    text = saved(dxf(plate)).read_bytes().replace(b"\r", b"")
    dxf(plate).saveas(tmp_path / "binary.dxf", fmt="bin")
    windows = saved(b"\xef\xbb\xbf" + text.replace(b"\n", b" \r\n") + b"\r\n", "Größe.DXF")
    for path in (windows, tmp_path / "binary.dxf"):
        assert new(*importing(path)).volume == exactly(PLATE)
    for content, words in [
        (b"", "empty"), (text[: len(text) // 2], "cut off"), (b"ISO-10303-21;", "not a DXF"), (b"AC1032\0\0", "DWG"),
        ((tmp_path / "binary.dxf").read_bytes()[:5000], "cut off"),
    ]:  # fmt: skip
        assert words in new().refuses(*importing(saved(content)), code="file_error")["message"]


def test_an_open_outline_gives_its_gap(new, saved):
    path = saved(dxf(lambda _, space: space.add_lwpolyline([*SQUARE, (0, 0.5)])))
    message = new().refuses(importing(path)[0])["message"]
    assert "gap of 0.5 mm" in message and "(0, 0.5)" in message
    assert new(*importing(path, tolerance=0.6)).volume == exactly(200)
    assert new().run(importing(path, open=True)[0])["steps"][0]["regions"] == 0


def test_blocks_that_multiply_or_hold_themselves(new, saved):
    def bomb(document, space):
        document.blocks.new("b0").add_circle((0, 0), 1)
        for level in range(1, 30):
            block = document.blocks.new(f"b{level}")
            for copy in range(10):
                block.add_blockref(f"b{level - 1}", (copy, 0))
        space.add_blockref("b29", (0, 0))

    def cycle(document, space):
        document.blocks.new("a").add_blockref("a", (1, 0))
        space.add_blockref("a", (0, 0))

    new().refuses(*importing(saved(dxf(bomb))), code="limit_exceeded")
    assert "into itself" in new().refuses(*importing(saved(dxf(cycle))), code="file_error")["message"]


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
