import io
import json

import numpy as np
import pytest
import svgelements
from PIL import Image

from modello.kernel.base.errors import ModelloError
from modello.kernel.features.manual import schema_of
from modello.kernel.tools import dispatch
from tests.support import block, circle, cmd, sketch

BASE = block(40, 24, 20)
RED = cmd("body.color", body="base", color="#ff0000")


def picture(part, **arguments):
    """Without the header and the axes."""
    pixels = np.array(Image.open(io.BytesIO(part.call("render", **arguments)["image"])).convert("RGB"), int)[40:]
    pixels[-85:, :85] = 255
    return pixels


def red(pixels):
    return (pixels[..., 0] > 90) & (pixels[..., 1:].max(axis=2) < 15)


def window(pixels):
    """The red part's rectangle."""
    rows, columns = np.nonzero(red(pixels))
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize(
    ("view", "ratio"), [("front", 2), ("top", 40 / 24), ("-X", 1.2), ("base.back", 2), ([0, 5, 0], 2)]
)
def test_views_have_true_proportions(new, view, ratio):
    height, width, _ = window(picture(new(BASE, RED), views=view)).shape
    assert width / height == pytest.approx(ratio, rel=0.01)


def test_right_is_right_and_up_is_up(new):
    part = new(BASE, RED, block(20, 30, 10, id="step", origin=[20, -1, 10], operation="cut"))
    for view, empty in (("front", -30), ("back", 30)):
        filled = red(window(picture(part, views=view)))
        assert not filled[30, empty] and filled[30, -empty] and filled[-100, empty]


def test_no_seams_and_no_hidden_edges(new):
    part = new(
        cmd("cylinder", "base", radius=10, height=30), RED, cmd("hole", face="top", at=[[0, 0]], diameter=8, depth=9)
    )
    for view in ("front", "back", "left", "right"):
        assert red(window(picture(part, views=view)))[4:-4, 4:-4].all()


def test_a_ball_in_front_of_its_own_body_has_an_outline(new):
    part = new(BASE, RED, cmd("sphere", radius=6, origin=[20, -4, 10]))
    filled = red(window(picture(part, views="front")))
    row = filled[len(filled) // 2, 5:-5]
    assert np.ptp(np.flatnonzero(~row)) / filled.shape[1] == pytest.approx(12 / 40, rel=0.03)


def test_a_pocket_is_darker_than_its_rim(new):
    shown = window(picture(new(BASE, RED, block(36, 20, 20, id="p", origin=[2, 2, 2], operation="cut")), views="top"))
    assert shown[len(shown) // 2, shown.shape[1] // 2, 0] < 0.9 * shown[len(shown) // 2, 15, 0]


def test_a_section_is_capped_round_a_cavity(new):
    part = new(BASE, RED, block(20, 10, 10, id="void", origin=[10, 7, 5], operation="cut"))
    for section in ("Y", "-Y", "XZ", {"plane": "front", "offset": -12}):
        assert "Y = 12" in part.call("render", section=section, views="front")["caption"]
    shown = window(picture(part, section="Y", views="front"))[..., 0]
    middle = len(shown) // 2
    assert np.ptp(shown[middle, 20:100]) > 100 and np.ptp(shown[middle, 380:480]) < 10  # hatched, and plain


def test_highlights_are_tinted_named_and_sought_out(new):
    part = new(BASE, RED)
    shown = picture(part, highlight="base.front", views="front")
    assert not red(shown).any() and shown[300, 300, 0] > shown[300, 300, 1] > shown[300, 300, 2]
    assert "in sight in no view" in part.call("render", highlight="base.bottom", views="top")["caption"]
    caption = part.call("render", highlight=["bottom", "base.front|base.top"])["caption"]
    assert "base.bottom is orange." in caption and "base.front|base.top is magenta." in caption


def test_zoom_fills_the_view(new):
    part = new(block(400, 240, 20), cmd("cylinder", "pin", radius=1, height=1, origin=[9, 9, 20], operation="new"))
    part.run(cmd("body.color", body="pin", color="red"))
    assert red(picture(part, views="top", zoom="pin")).sum() > 1000 * red(picture(part, views="top")).sum()


def test_sketches_show_until_they_are_used(new):
    part = new(sketch("XY", circle(5), id="größe"), cmd("extrude", "rod", sketch="größe", distance=5))
    assert "größe" not in part.call("render", views="top")["caption"]
    assert "größe" in part.call("render", views="top", before="rod")["caption"]
    assert (picture(part, views="top", before="rod")[80:-90, 100:] == [0x12, 0x57, 0xD6]).all(axis=2).sum() > 1000


def test_an_empty_document_still_answers(new):
    assert "no body" in new().call("render")["caption"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"views": "fornt"}, {"views": "top bottom"}, {"views": [0, 0, 0]}, {"views": ["iso"] * 7}, {"zoom": "XY"},
        {"highlight": "base.lid"}, {"section": {"plane": "XY", "offset": 50}}, {"body": "lid"},
    ],
)  # fmt: skip
def test_bad_arguments(new, arguments):
    with pytest.raises(ModelloError, match=r"^(invalid_input|no_match)"):
        new(BASE).call("render", **arguments)


def test_the_schemas_are_small():
    tools = [dispatch.tools()[name] for name in ("render", "measure", "check")]
    text = json.dumps([[" ".join(tool.__doc__.split()), schema_of(tool)] for tool in tools])
    assert len(text) < 4000 and "$ref" not in text


def test_awkward_body_colours(new):
    part = new(BASE, cmd("body.color", body="base", color="darkorange"))
    assert "is magenta" in part.call("render", highlight="top", views="top")["caption"]
    part.run(cmd("body.color", body="base", color="black"))
    assert picture(part, views="top")[350, 500].min() > 120


def test_a_dome_is_drawn_round_and_smooth(new):
    walls = {"type": "path", "start": [4, 28], "steps": [[0, 28], [0, 0], [24, 0], [24, 20]]}
    arc = {"type": "ellipse", "center": [4, 20], "radii": [20, 8], "start_angle": 0, "end_angle": 90}
    part = new(sketch("XZ", walls, arc), cmd("revolve", "base", sketch="s", axis="Z"), RED)
    for view in ("front", "left"):
        filled = red(window(picture(part, views=view)))
        scale, columns = 48 / filled.shape[1], np.arange(20, filled.shape[1] - 20)
        out = (abs((columns + 0.5) * scale - 24) - 4).clip(0)
        assert filled[:, columns].argmax(axis=0) * scale == pytest.approx(
            8 - 8 * np.sqrt(1 - (out / 20) ** 2), abs=0.25
        )
        assert filled[round(1.5 / scale) : round(7.5 / scale), round(12 / scale) : round(36 / scale)].all()


def test_a_smooth_loft_has_no_lines_on_it(new):
    sections = [sketch("XY", circle(r), id=f"s{z}", offset=z) for r, z in ((20, 0), (30, 30), (15, 70), (20, 100))]
    part = new(*sections, cmd("loft", "base", sketches=[section["id"] for section in sections]), RED)
    for view in ("front", "right"):
        filled = red(window(picture(part, views=view)))[4:-4]
        assert (np.diff(filled, axis=1, prepend=False, append=False).sum(axis=1) == 2).all()


def test_hidden_lines_show_the_sides_and_the_floor_of_a_hole(new):
    part = new(BASE, RED, cmd("hole", face="top", at=[[10, 12]], diameter=8, depth=15))
    inked = ~red(window(picture(part, views="front", hidden_lines=True)))
    scale = 40 / inked.shape[1]
    sides = (np.flatnonzero(inked[5:-5, 5:-5].mean(axis=0) > 0.3) + 5.5) * scale
    floor = (np.flatnonzero(inked[5:-5, 5:-5].mean(axis=1) > 0.08) + 5.5) * scale
    assert set(sides.round()) == {6, 14} and set(floor.round()) == {15}
    assert inked[5:-5, 5:-5].mean(axis=0).max() < 0.7  # dashed


def test_a_hole_that_is_looked_through_is_not_hidden(new):
    through, blind = {"face": "top", "at": [[10, 12]]}, {"face": "bottom", "at": [[30, -12]], "depth": 5}
    part = new(BASE, cmd("hole", "through", diameter=4, **through), cmd("hole", "blind", diameter=4, **blind))
    caption = part.call("render", highlight=["through", "blind"], views="top")["caption"]
    assert "is orange, seen edge-on" in caption and "is magenta, but in sight in no view" in caption


def test_touching_bodies_differ_in_a_section(new):
    blocks = [block(20, 20, 20, f"b{n}", origin=[x, 0, 0], operation="new") for n, x in enumerate((0, 40, 20))]
    part = new(*blocks, *(cmd("body.color", body=f"b{n}", color="gray") for n in range(3)))
    shown = picture(part, section="Y", views="front")
    left, middle, right = (shown[300:391, x : x + 91] for x in (170, 450, 740))

    def lean(cap):
        return np.sign(np.abs(cap[1:, 1:] - cap[:-1, :-1]).sum() - np.abs(cap[1:, :-1] - cap[:-1, 1:]).sum())

    for outer in (left, right):
        assert lean(outer) == -lean(middle)
        assert np.linalg.norm(outer.mean(axis=(0, 1)) - middle.mean(axis=(0, 1))) > 30


def test_round_faces_on_one_surface_do_not_show_through_each_other(new):
    band = cmd("cylinder", "base", radius=10, height=10, origin=[0, 0, 25], direction="-Z", operation="new")
    part = new(
        cmd("cylinder", "rod", radius=10, height=40), cmd("transform", body="rod", rotate={"axis": "Z", "angle": 3})
    )
    part.run(band, RED)
    assert red(window(picture(part, views="front")))[4:-4, 4:-4].all()


@pytest.mark.parametrize("view", ["front", "back", "bottom"])
def test_the_axes_keep_clear_of_the_dimensions(new, view):
    image = Image.open(io.BytesIO(new(block(87, 66, 66)).call("render", views=view)["image"])).convert("RGB")
    corner = np.array(image, int)[-100:, :100]
    red_axis, grey = corner[..., 0] - corner[..., 2] > 60, (corner == [0x66, 0x70, 0x7D]).all(axis=2)
    assert np.flatnonzero(red_axis.any(axis=0)).max() + 5 < np.flatnonzero(grey.any(axis=0)).min()


@pytest.mark.parametrize(
    "section",
    ["X", "Y", "Z", "-Y", "-Z", {"plane": "Y", "offset": 1}, {"origin": [0, 0, 9], "normal": "Z", "x_dir": "Y"}],
    ids=str,
)
def test_a_section_is_the_same_way_round_in_svg(new, tmp_path, section):
    part = new(BASE, RED, block(22, 14, 11, id="corner", operation="cut"))
    part.call("save", path=str(tmp_path / "a.svg"), section=section)
    (path,) = svgelements.SVG.parse(tmp_path / "a.svg").elements(lambda e: isinstance(e, svgelements.Path))
    points = np.array([tuple(segment.end) for segment in path.segments()])
    points = ((points - points.min(axis=0)) / np.ptp(points, axis=0)).round(3).tolist()
    (missing,) = [corner for corner in ([0, 0], [0, 1], [1, 0], [1, 1]) if corner not in points]
    shown = window(picture(part, section=section)[:, 660:])
    corners = {(x, y): shown[:: 1 - 2 * y, :: 1 - 2 * x][10:40, 10:40, 0] for x in (0, 1) for y in (0, 1)}
    assert [list(corner) for corner, patch in corners.items() if np.ptp(patch) < 60] == [missing]  # not hatched


def test_the_end_of_a_long_rod_is_round(new):
    part = new(cmd("cylinder", "base", radius=1, height=6000), RED)
    rows, columns = np.nonzero(red(picture(part, views="top")))
    assert len(rows) / (np.pi / 4 * np.ptp(rows) * np.ptp(columns)) == pytest.approx(1, abs=0.02)
