from math import pi

import ezdxf
import pytest
from ezdxf.math import Matrix44
from ezdxf.xclip import XClip

from modello.kernel.features.sketch.sketch_import import ImportSketch
from tests.kernel.features.drawings import importing
from tests.support import edit, exactly

SQUARE = [(0, 0), (20, 0), (20, 10), (0, 10)]


def dxf(draw, units=4, version="R2010"):
    document = ezdxf.new(version, units=units, setup=["linetypes"])
    draw(document, document.modelspace())
    return document


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.dxf"):
        path = tmp_path / name
        path.write_bytes(content) if isinstance(content, bytes) else content.saveas(path)
        return path

    return save


def curves_in(path):
    return ImportSketch(path=str(path), plane="XY").reading(path.read_bytes()).curves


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

    from modello.kernel.planar.projection import distance

    document = dxf(draw)
    curves = curves_in(saved(document))
    drawn = disassemble.to_paths(disassemble.to_primitives(disassemble.recursive_decompose(document.modelspace())))
    points = [point for path in drawn for point in path.flattening(0.1)]
    assert points and max(min(distance(curve, (p.x, p.y)) for curve in curves) for p in points) < 0.01


def test_fit_points_give_the_curve_that_cad_programs_draw(saved):

    fit = [(0, 0), (4, 5), (10, 3), (12, 9)]
    (curve,) = curves_in(saved(dxf(lambda _, space: space.add_spline(fit))))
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


def clipped(boundary, inverted=False, enabled=True, **place):
    """A plate of 100 by 100, and a row of four holes at x = 0, 10, 20 and 30 of their block."""

    def draw(document, space):
        space.add_lwpolyline([(-50, -50), (50, -50), (50, 50), (-50, 50)], close=True)
        row = document.blocks.new("row", base_point=(5, 0))
        for x in (0, 10, 20, 30):
            row.add_circle((x, 0), 1 + x / 10)
        clipping = XClip(space.add_blockref("row", (3, 4), place))
        clipping.set_block_clipping_path(boundary)
        if inverted:
            clipping.invert_clipping_path(ignore_acad_compatibility=True)
        if not enabled:
            clipping.disable_clipping()

    return draw


@pytest.mark.parametrize(
    ("draw", "squares", "gone"),
    [
        (clipped([(-5, -5), (15, 5)]), 1 + 4, 2),
        (clipped([(-5, -5), (15, 5)], rotation=40, xscale=-1), 1 + 4, 2),
        (clipped([(5, -9), (15, -9), (10, 30)]), 4, 3),
        (clipped([(5, -3), (15, 3)], inverted=True), 1 + 9 + 16, 1),
        (clipped([(-5, -5), (15, 5)], enabled=False), 30, None),
    ],
)
def test_what_a_block_s_clipping_hides_is_not_cut(new, saved, draw, squares, gone):
    reply = new().run(*importing(saved(dxf(draw))))
    assert reply["volume"] == exactly(10000 - squares * pi)
    assert reply["steps"][0].get("left_out", {}).get("clipped") == gone


def test_a_hole_that_clipping_cuts_in_half_is_refused(new, saved):
    assert "clipping" in new().refuses(*importing(saved(dxf(clipped([(-5, -5), (10, 5)])))))["message"]


def donut(inner, outer):
    middle, width = (inner + outer) / 2, outer - inner
    return lambda _, space: space.add_lwpolyline(
        [(10 - middle, 5, 1), (10 + middle, 5, 1)], "xyb", close=True, dxfattribs={"const_width": width}
    )


def wide(points, close=False, **attributes):
    return lambda _, space: space.add_lwpolyline(points, "xyseb", close=close, dxfattribs=attributes)


def old_style_bar(_, space):
    space.add_polyline2d([(0, 0), (20, 0), (20, 10)], dxfattribs={"default_start_width": 2, "default_end_width": 2})


def dotted_plate(document, space):
    space.add_lwpolyline(SQUARE, close=True)
    donut(0, 2)(document, space)


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (donut(3, 5), 16 * pi), (donut(0, 5), 25 * pi), (dotted_plate, 200 - 4 * pi), (old_style_bar, 60),
        (wide(SQUARE, True, const_width=2), 120), (wide([(0, 0, 2, 2), (10, 0, 6, 0), (15, 0)]), 35),
        (wide([(0, 0, 2, 2), (10, 0, 2, 2, 1), (10, 10)], extrusion=(0, 0, -1)), 20 + 10 * pi),
    ],
)  # fmt: skip
def test_a_bold_polyline_is_the_area_that_it_covers(new, saved, draw, area):
    assert new(*importing(saved(dxf(draw)))).volume == exactly(area)


def test_a_thin_polyline_is_a_cut_and_one_between_is_asked_about(new, saved):
    reply = new().run(*importing(saved(dxf(wide(SQUARE, True, const_width=0.18)))))
    assert (reply["volume"], reply["steps"][0]["line_width_ignored"]) == (exactly(200), 0.18)
    path = saved(dxf(wide(SQUARE, True, const_width=0.5)))
    assert new().refuses(*importing(path))["field"] == "strokes"
    assert [new(*importing(path, strokes=way)).volume for way in ("middle", "width")] == exactly([200, 30])
    spiral = saved(dxf(wide([(0, 0, 1, 3, 1), (10, 0)])))
    assert "along an arc" in new().refuses(*importing(spiral))["message"]


def test_one_pen_is_thin_on_a_small_hole_too(new, saved):
    def draw(document, space):
        wide(SQUARE, True, const_width=0.125)(document, space)
        donut(0.9375, 1.0625)(document, space)

    assert new(*importing(saved(dxf(draw)))).volume == exactly(200 - pi)


def test_centre_lines_by_pattern_or_block_and_lines_that_are_in_doubt(new, saved):
    def draw(document, space):
        document.linetypes.add("ACAD_ISO04W100", [30.5, 24, -3, 0.5, -3])
        document.blocks.new("b").add_circle((0, 0), 1, {"linetype": "BYBLOCK"})
        space.add_polyline3d([(0, 0, 0), (20, 0, 3), (20, 10, 3), (0, 10, 0)], close=True)
        space.add_circle((5, 5), 3, {"linetype": "ACAD_ISO04W100"})
        space.add_blockref("b", (10, 5), {"linetype": "CENTER"})
        space.add_circle((15, 5), 2, {"linetype": "DASHED"})

    reply = new().run(*importing(saved(dxf(draw))))
    assert reply["volume"] == exactly(200 - 4 * pi)
    assert reply["steps"][0]["figures"] == {"dashed": 1, "not level, seen from above": 1}
    sheet = dxf(lambda document, _: document.paperspace().add_circle((0, 0), 1))
    assert "1 in paper space" in new().refuses(*importing(saved(sheet)))["message"]
