from collections import Counter
from math import pi

import ezdxf
import numpy as np
import pytest
import svgelements
from ezdxf.path import make_path
from hypothesis import given
from hypothesis import strategies as st

from modello.kernel.base.errors import ModelloError
from modello.kernel.exchange import outlines_out
from modello.kernel.exchange.dxf import dxf_out
from modello.kernel.exchange.svg import svg_out
from modello.kernel.planar.curves import Arc, EllipseArc, Spline
from tests.support import block, circle, cmd, rectangle, sketch


@pytest.fixture(scope="module")
def plate(new):
    return new(
        block(60, 40, 10),
        cmd("fillet", edges=[{"parallel_to": "Z"}], radius=5),
        cmd("hole", face="top", at=[[10, 30]], diameter=6),
        sketch("XZ", rectangle(20, 10), circle(5, 10), circle(9, construction=True), id="key"),
    )


def dxf(part, folder, **options):
    part.call("save", path=str(folder / "a.dxf"), overwrite=True, **options)
    drawing = ezdxf.readfile(folder / "a.dxf")
    assert drawing.units == ezdxf.units.MM and not drawing.audit().has_errors
    return drawing.modelspace()


def kinds(space):
    return Counter(entity.dxftype() for entity in space)


def test_a_face_keeps_its_arcs_and_is_seen_from_outside(plate, tmp_path):
    space = dxf(plate, tmp_path, of="top")
    assert kinds(space) == {"LINE": 4, "ARC": 4, "CIRCLE": 1}
    assert [(arc.dxf.end_angle - arc.dxf.start_angle) % 360 for arc in space.query("ARC")] == pytest.approx([90] * 4)
    assert [(*c.dxf.center, c.dxf.radius) for c in space.query("CIRCLE")] == [pytest.approx((10, 30, 0, 3))]
    assert tuple(dxf(plate, tmp_path, of="bottom").query("CIRCLE")[0].dxf.center) == pytest.approx((10, -30, 0))


def test_a_sketch_gives_the_outline_that_would_be_extruded(plate, tmp_path):
    assert kinds(dxf(plate, tmp_path, of="key")) == {"LINE": 3, "ARC": 1}


def test_an_open_sketch_alone_in_its_document(new, tmp_path):
    (line,) = dxf(new(sketch("XY", {"type": "line", "start": [1, 2], "end": [3, 2]})), tmp_path)
    assert (tuple(line.dxf.start), tuple(line.dxf.end)) == ((1, 2, 0), (3, 2, 0))


def test_sections(plate, new, tmp_path):
    lines = dxf(plate, tmp_path, section={"plane": "XZ", "offset": -30})
    assert sum(line.dxf.start.distance(line.dxf.end) for line in lines) == pytest.approx(2 * 54 + 40)
    slanted = dxf(
        new(cmd("cylinder", radius=3, height=40)), tmp_path, section={"origin": [0, 0, 20], "normal": [0, 1, 1]}
    )
    assert set(kinds(slanted)) == {"ELLIPSE"}
    points = [np.array([point.vec2 for point in make_path(entity).flattening(1e-4)]) for entity in slanted]
    area = sum(abs(np.linalg.det(np.stack([p[:-1], p[1:]], axis=1) - p[0]).sum()) / 2 for p in points)
    assert area == pytest.approx(9 * pi * 2**0.5, rel=1e-3)


def test_svg_is_true_to_scale_and_the_right_way_up(plate, tmp_path):
    assert plate.call("save", path=str(tmp_path / "a.svg"), of="top")["loops"] == 2
    (path,) = svgelements.SVG.parse(str(tmp_path / "a.svg"), ppi=25.4).elements(
        lambda e: isinstance(e, svgelements.Path)
    )
    hole, outline = sorted((svgelements.Path(loop) for loop in path.as_subpaths()), key=lambda loop: loop.length())
    assert outline.bbox() == pytest.approx((0.1, 0.1, 60.1, 40.1), abs=1e-3)
    assert hole.bbox() == pytest.approx((7.1, 7.1, 13.1, 13.1), abs=1e-3)
    assert outline.length() == pytest.approx(160 + 10 * pi, rel=1e-5)


angles, sweeps = st.floats(-360, 360), st.floats(1, 360) | st.floats(-360, -1)
points = st.tuples(st.integers(-50, 50), st.integers(-50, 50))
arcs = st.builds(Arc, st.just("a"), points, st.floats(0.5, 90), angles, sweeps)
ellipses = st.builds(EllipseArc, st.just("e"), points, st.tuples(*[st.floats(2, 40)] * 2), angles, angles, sweeps)
splines = st.builds(
    Spline,
    st.just("s"),
    st.lists(points, min_size=5, max_size=5, unique=True).map(tuple),
    st.just(3),
    st.just((0, 0, 0, 0, 1, 3, 3, 3, 3)),
    st.sampled_from([None, (1, 2, 0.5, 1, 1)]),
)


@pytest.mark.parametrize(("kind", "writer"), [("DXF", dxf_out), ("SVG", svg_out)])
@given(curve=arcs | ellipses | splines)
def test_any_curve_reads_back_on_itself(kind, writer, curve):
    read = np.concatenate(list(writer.traces(outlines_out.write(kind, [[curve]], 1e-3).data)))
    for point in (curve.start, curve.at(0.37), curve.end):
        steps = np.linalg.norm(np.diff(read, axis=0), axis=1)
        assert np.linalg.norm(read - point, axis=1).min() <= 0.6 * steps.max()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to draw.*key"),
        ({"of": {"type": "cylinder"}}, "flat faces in one plane"),
        ({"of": "base"}, "give `section`"),
        ({"section": {"plane": "XY", "offset": 99}}, "cuts no material"),
        ({"of": "top", "section": "Z"}, "not both"),
    ],
)
def test_what_cannot_be_drawn(plate, tmp_path, options, cause):
    with pytest.raises(ModelloError, match=cause):
        dxf(plate, tmp_path, **options)


def test_a_spline_with_all_its_detail_in_short_spans_is_written():
    poles = [(n / 10, (-1) ** n) for n in range(40)] + [(50, 0)]
    curve = Spline("a", tuple(poles), 1, (0, *(n * 1e-6 for n in range(40)), 1, 1))
    assert outlines_out.write("SVG", [[curve]], 1e-3).bounds == pytest.approx((0, -1, 50, 1))
