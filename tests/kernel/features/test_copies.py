"""Each copy works out its own end."""

from math import asin, pi, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import block, circle, cmd, edit, exactly, param, rectangle, sketch, tries

BORE = 4 * pi


def hole(at, face="base.top", **more):
    return cmd("hole", "h", face=face, at=[at], diameter=4, **more)


def row(feature="h", direction="X", spacing=20, count=2):
    return cmd("linear_pattern", "row", features=[feature], direction=direction, spacing=spacing, count=count)


def wedge():
    """60 long and 20 wide, with its top at z = 10. It is 5 thick at x = 0 and 10 at x = 60."""
    outline = {"type": "polygon", "id": "w", "points": [[0, 10], [0, 5], [60, 0], [60, 10]]}
    return sketch("XZ", outline), cmd("extrude", "e", sketch="s", distance=-20)


def test_a_through_hole_goes_through_what_came_later(new):
    part = new(block(20, 20, 3, origin=[0, 0, 57]), hole([10, 10]), block(20, 20, 60, "leg", origin=[20, 0, 0]), row())
    assert part.volume == exactly(25200 - 63 * BORE)


@settings(max_examples=tries(5, 24))
@given(st.sampled_from(["next", "e.side(w.2of4)"]), st.floats(5, 12), st.integers(2, 4), st.booleans())
def test_holes_end_at_a_slope(new, to, spacing, count, mirrored):
    plane = {"origin": [30, 0, 0], "normal": "X"}
    copies = cmd("mirror", features=["h"], plane=plane) if mirrored else row(spacing=spacing, count=count)
    places = [10, 50] if mirrored else [10 + spacing * i for i in range(count)]
    part = new(*wedge(), hole([10, 10], "top", to=to), copies)
    assert part.volume == exactly(9000 - BORE * sum(5 + x / 12 for x in places))


def test_a_copy_ends_at_the_image_of_the_face_where_there_is_one(new):
    walls = block(5, 20, 20, "l", origin=[-35, -10, 0]), block(5, 20, 20, "r", origin=[30, -10, 0])
    pin = sketch("YZ", circle(2, 0, 12), offset=10), cmd("extrude", "pin", sketch="s", to="r.left")
    part = new(block(60, 20, 5, centered=True), *walls, *pin, cmd("mirror", features=["pin"], plane="YZ"))
    assert part.volume == exactly(10000 + 40 * BORE)


def test_spokes_end_at_a_rim_that_is_off_centre(new):
    bore = cmd("cylinder", "bore", radius=25, height=3, origin=[5, 0, 1], operation="cut")
    rim = cmd("cylinder", "rim", radius=35, height=4), bore
    spoke = (
        sketch("YZ", rectangle(2, 2, 0, 2), offset=2),
        cmd("extrude", "spoke", sketch="s", to="bore.side", reverse=False),
    )
    part = new(*rim, *spoke, cmd("circular_pattern", features=["spoke"], axis="Z", count=2))
    to_the_rim = sqrt(624) + 625 * asin(1 / 25)  # the area of a strip 2 wide, from the bore's centre
    assert part.volume == exactly(pi * (4900 - 1875) + 2 * 2 * (to_the_rim - 4))


def test_a_copy_past_its_end_is_refused(new):
    peg = sketch("XY", circle(2, 5, 5), offset=-12), cmd("extrude", "peg", sketch="s", to="base.bottom")
    error = new(block(40, 40, 30), *peg).refuses(row("peg", [1, 0, 1], 20 * sqrt(2)), code="geometry_failed")
    assert "row[1]/peg" in error["message"]


def test_a_rib_reaches_a_sloping_floor(new):
    floor = sketch("YZ", {"type": "polygon", "points": [[0, 0], [40, 0], [40, 4], [0, 6]]}, id="f")
    line = sketch("XZ", {"type": "line", "start": [4, 26], "end": [20, 10]}, offset=-10)
    part = new(floor, cmd("extrude", sketch="f", distance=40), block(4, 40, 26, "wall"), line)
    part.run(cmd("rib", "web", sketch="s", thickness=2), row("web", "Y"))
    assert part.volume == exactly(8000 + 3360 + 20.5**2 + 21.5**2 + 2 * 0.05**2 / 3)


def test_copies_follow_a_body_that_has_been_moved(new):
    turn = cmd("transform", rotate={"axis": "Z", "angle": 90}, translate=[45, 0, 0])
    part = new(block(40, 40, 5), hole([10, 10]), row(count=2, spacing=6), turn, cmd("body.rename", name="plate"))
    part.run(cmd("linear_pattern", features=["row"], direction="X", spacing=-20, count=2))
    assert sorted(found["center"][:2] for found in part.find(kind="hole")) == [[15, 10], [15, 16], [35, 10], [35, 16]]


@pytest.mark.parametrize("lower", [0, 4])
def test_a_cut_to_next_takes_each_wall_that_it_meets_first(new, lower):
    fingers = block(10, 25, 5, "l", origin=[0, 5, 15]), block(10, 25, 5, "r", origin=[50, 5, 15 - lower])
    floor = block(60, 25, 2, "floor", origin=[0, 5, 0])
    part = new(block(60, 5, 20), *fingers, floor, sketch("XY", rectangle(56, 4, 30, 22), offset=21))
    part.run(cmd("extrude", sketch="s", to="next", operation="cut"))
    assert part.volume == exactly(11500 - 2 * 8 * 4 * 5)


def test_a_counterbore_must_leave_a_seat(new):
    def bolt(x):
        return cmd("hole", "h", face="base.top", at=[[x, 10]], size="M4", counterbore=True)

    part = new(block(40, 20, 3, origin=[0, 0, 7]), block(20, 20, 7, "foot"))
    assert "no seat" in part.refuses(bolt(30), code="geometry_failed")["message"]
    assert "no seat" in part.refuses(bolt(10), row(), code="geometry_failed")["message"]
    part.refuses(bolt(30), edit("h", to="next"), code="geometry_failed")
    assert part.run(bolt(10))["volume"] == exactly(5200 - pi * (16 * 4.4 + 2.25**2 * 5.6))


def test_holes_times_copies_has_a_limit(new):
    holes = cmd("hole", "h", face="top", at=[[1 + i / 10, 1] for i in range(100)], diameter=0.01)
    new(block(40, 40, 1), holes).refuses(row(direction="Y", spacing=0.02, count=1000), code="limit_exceeded")


@pytest.mark.parametrize(("size", "bore", "head", "slope"), [("M3.5", 3.9, 8.2, 1), ("M24", 26, 39, sqrt(3))])
def test_a_countersink_has_its_standard_s_size(new, size, bore, head, slope):
    part = new(block(60, 60, 30), cmd("hole", face="top", at=[[30, 30]], size=size, countersink=True))
    width = (head - bore) / 2
    assert part.volume == exactly(108000 - pi * bore**2 / 4 * 30 - pi * (bore + 2 * width / 3) * width**2 * slope / 2)


def test_a_copy_ends_where_its_target_has_been_moved_to(new):
    part = new(*wedge(), hole([10, 10], "top", to="e.side(w.2of4)"), cmd("transform", translate=[0, 0, -2]), row())
    assert part.volume == exactly(9000 - BORE * (10 + 40 / 12))


@pytest.mark.parametrize("wall", [5, 4.9])
def test_a_mirrored_hole_ends_at_the_matching_wall_of_a_nearly_symmetric_part(new, wall):
    slots = [block(5, 20, 15, id, origin=[x, -10, 5], operation="cut") for id, x in (("r", 20), ("l", wall - 30))]
    part = new(block(60, 20, 20, centered=True), *slots, hole([0, 12], "right", to="r.right"))
    assert part.run(cmd("mirror", features=["h"], plane="YZ"))["volume"] == exactly(21000 - BORE * (5 + wall))


def test_turned_copies_go_through_all_and_no_further(new):
    bar = sketch("YZ", rectangle(2, 4, 0, 10)), cmd("extrude", "bar", sketch="s", through_all=True)
    part = new(cmd("cylinder", radius=20, height=10), *bar)
    part.run(cmd("circular_pattern", "ring", features=["bar"], axis="Z", count=2, angle=45))
    assert part.call("measure", of="ring[1]/bar.end", to="Z")["distance"] == exactly(20)


def test_a_copy_of_a_rib_bridges_a_hole(new):
    line = sketch("XZ", {"type": "line", "start": [4, 26], "end": [26, 4]}, offset=-10)
    part = new(block(40, 40, 4), block(4, 40, 26, "wall"), line, cmd("rib", "web", sketch="s", thickness=2))
    part.run(hole([15, 30]), row("web", "Y"))
    assert part.volume == exactly(6400 + 3520 + 2 * 484 - 4 * BORE)


def test_copies_go_to_their_own_body_when_its_name_is_used_again(new):
    part = new(block(40, 20, 5), hole([10, 10]), block(40, 20, 5, "b", origin=[0, 0, -10], operation="new"))
    part.run(cmd("body.rename", body="base", name="upper"), cmd("body.rename", body="b", name="base"), row())
    assert part.call("measure", of="upper")["volume"] == exactly(4000 - 10 * BORE)


def test_a_wall_that_the_library_drops_is_not_passed_over(new):
    """At this one place, OpenCascade's intersection lacks the wall in front of the letter."""
    letter = {"type": "text", "text": "L", "height": 4, "centered": True, "at": ["x", 13]}
    part = new(
        param("x", 15.5),
        sketch("XY", rectangle(12, 12, 12, 14), letter),
        cmd("extrude", "e", sketch="s", distance=3, taper=3),
        sketch("e.side(rectangle1.right)", circle(1.5, 15), id="c"),
        cmd("extrude", "bore", sketch="c", operation="cut", to="next"),
        cmd("mirror", features=["bore"], plane={"origin": [17.922, 14, 1.493], "normal": "Y"}),
    )
    before, at = (part.run(param("x", x))["volume"] for x in (15.8675, 15.86762207))
    assert at == pytest.approx(before, abs=0.01)
