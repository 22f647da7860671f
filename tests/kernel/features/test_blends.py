from math import asin, pi, sqrt

import pytest

from tests.support import CORNER, block, circle, cmd, edit, exactly, rectangle, sketch

SLAB = block(40, 30, 10)
FRONT, LOWER, LEFT = "base.front|base.top", "base.bottom|base.front", "base.front|base.left"
UPRIGHT = {"parallel_to": "Z"}
SQUARED = 5 / 3 - pi / 2  # what two fillets of radius 1 share at a mitre


def fillet(radius, *edges, id="f", **more):
    return cmd("fillet", id, edges=list(edges), radius=radius, **more)


def chamfer(distance, *edges, id="f", **more):
    return cmd("chamfer", id, edges=list(edges), distance=distance, **more)


def rod(radius, height, id="rod", **more):
    return cmd("cylinder", id, radius=radius, height=height, **more)


def pocket(length, width, height, origin):
    return block(length, width, height, "in", origin=origin, operation="cut")


def center(part, name):
    return part.call("measure", of=name)["center_of_mass"]


def blend_names(part):
    return [name for name in part.names() if "blend" in name]


STEP = block(40, 10, 4, "step", origin=[0, 0, 10])
TRAY = [SLAB, pocket(36, 26, 10, [2, 2, 2])]
LIMITS = {
    "full round": ([SLAB, fillet(5, FRONT, LOWER)], 12000 - 2 * CORNER * 25 * 40),
    "as wide as the face": ([SLAB, fillet(10, FRONT)], 12000 - CORNER * 100 * 40),
    "slot ends": ([SLAB, fillet(15, UPRIGHT)], (300 + pi * 225) * 10),
    "knife edge": ([SLAB, chamfer(5, FRONT, LOWER)], 11000),
    "wedge": ([SLAB, chamfer(30, FRONT, distance2=10, face="top")], 6000),
    "pyramid": ([block(10, 10, 5), chamfer(5, "top")], 500 / 3),
    "cone": ([rod(5, 5), chamfer(5, "top")], pi * 125 / 3),
    "pin": ([rod(3, 20), fillet(3, {})], pi * 9 * 14 + 36 * pi),
    "ball from a cube": ([block(6, 6, 6), fillet(3, {})], 36 * pi),
    "slab at half height": ([SLAB, fillet(5, {})], 6000 + pi * 25 * 50 + 500 * pi / 3),
    "both sides of a step": ([SLAB, STEP, fillet(2, "step.back|step.top", "step.back|base.top")], 13600),
    "inside of a step": ([SLAB, STEP, fillet(4, "step.back|base.top")], 13600 + 16 * CORNER * 40),
    "round floor of a slot": ([SLAB, pocket(6, 30, 8, [9, 0, 2]), fillet(3, {"convex": False})], 10560 + 540 * CORNER),
    "rim from both sides": ([*TRAY, fillet(1, "base.top")], 12000 - 36 * 26 * 8 - CORNER * 264),
    "larger than the corners": (
        [SLAB, fillet(1e-2, UPRIGHT, id="small"), fillet(6, "top")],
        12000 - 140 * CORNER * 36 + 4 * SQUARED * 216 - 4e-4 * CORNER * 4.23,
    ),
}


@pytest.mark.parametrize("case", LIMITS)
def test_a_blend_may_use_a_face_up(new, case):
    commands, volume = LIMITS[case]
    assert new(*commands).volume == exactly(volume)


def test_faces_are_named_alike_at_the_limit_and_below_it(new):
    loose, tight = (new(block(40, 30, 10), chamfer(size, {})) for size in (2, 5))
    assert len(set(blend_names(loose)) & set(blend_names(tight))) == len(tight.names()) - 2 == 16  # no uprights
    assert len(blend_names(loose)) == 20 and "f.blend(base.front|base.left|base.top)" in blend_names(loose)


@pytest.mark.parametrize("faces", [["top"], ["top", "bottom"]])
def test_a_fillet_may_use_up_a_free_form_face(new, faces):
    oval = sketch("XY", {"type": "ellipse", "center": [0, 0], "radii": [20, 10]})
    part = new(oval, cmd("extrude", "e", sketch="s", distance=3 * len(faces)), fillet(3, *faces))
    perimeter = 96.884482205  # 80 E(3/4), the complete elliptic integral
    assert part.volume == exactly(len(faces) * (600 * pi - 9 * CORNER * perimeter + 27 * pi * SQUARED), rel=2e-5)
    assert len(part.names()) == 2 + len(faces)


def test_both_names_of_a_full_round_resolve(new):
    part = new(SLAB, fillet(5, FRONT, LOWER))
    assert center(part, f"f.blend({FRONT})") == center(part, f"f.blend({LOWER})") == exactly([20, 5 - 10 / pi, 5])


def test_pieces_of_an_edge_share_a_name(new):
    part = new(SLAB, pocket(4, 30, 6, [10, 0, 4]), fillet(3, {"between": ["base.top", "base.front"]}))
    assert [name.partition("{")[0] for name in blend_names(part)] == [f"f.blend({FRONT})"] * 2
    assert part.volume == exactly(12000 - 720 - 9 * CORNER * 36)


def test_a_blend_runs_on_along_tangent_edges(new):
    part = new(SLAB, fillet(5, UPRIGHT, id="corners"), chamfer(1, FRONT))
    assert len(part.names(created_by="f")) == 8


def test_smooth_edges_need_no_blend(new):
    part = new(SLAB, fillet(5, UPRIGHT, id="corners"))
    assert "smoothly" in part.refuses(fillet(1, UPRIGHT), code="no_effect")["message"]
    before = part.volume
    assert before - part.run(fillet(1, {}))["volume"] == exactly(2 * (CORNER * (100 + 10 * pi) - pi * SQUARED))


def test_a_chamfer_runs_out_between_older_fillets(new):
    part = new(SLAB, fillet(3, "top", id="soft"))
    before = part.volume
    assert 7 * 0.08 < before - part.run(chamfer(0.4, LEFT))["volume"] < 10 * 0.08


def test_a_fillet_rolls_onto_a_rounded_edge(new):
    part = new(SLAB, fillet(3, FRONT, id="soft"), rod(3, 5, origin=[20, 6.2, 10]))
    before, whole = part.volume, 2 * pi * 3 * CORNER + pi * SQUARED
    assert 0.9 * whole < part.run(fillet(1, "base.top|rod.side"))["volume"] - before < 1.05 * whole


def test_a_fillet_runs_over_a_hole_along_its_edge(new):
    part = new(block(40, 40, 10), rod(1, 10, origin=[2, 2, 0], operation="cut"), fillet(8, LEFT))
    apart = 6 * sqrt(2)
    half = sqrt(1 - ((apart**2 - 63) / (2 * apart)) ** 2)  # of the chord that the two circles share
    lens = 64 * asin(half / 8) + asin(half) - apart * half
    assert part.volume == exactly(16000 - CORNER * 640 - 10 * lens)


TOO_LARGE = {
    "face base.left is 24 wide.": [block(40, 24, 20), fillet(30, LEFT)],
    "is 10 wide, and with that of edge": [SLAB, fillet(5.01, {})],
    "face base.top is 2 wide": [*TRAY, fillet(3, FRONT)],
    "break through the wall to face in.": [*TRAY, fillet(8, LEFT)],
    "break through the wall": [SLAB, pocket(36, 26, 6, [2, 2, 2]), fillet(8, LEFT)],
    "would open a cavity": [SLAB, pocket(0.5, 0.5, 6, [0.5, 0.5, 2]), fillet(10, LEFT)],
    "into 2 pieces": [rod(20, 20), rod(19, 20, "in", origin=[0, 0, 1], operation="cut"), fillet(8, "bottom")],
    "face base.front is 10 wide": [SLAB, fillet(2, FRONT, end_radius=14, start="left")],
    "coming from both sides": [rod(3, 20), chamfer(4, "top")],
}


@pytest.mark.parametrize("reason", TOO_LARGE)
def test_too_large_a_blend_is_refused_with_the_reason_and_a_fix(new, reason):
    *commands, blend = TOO_LARGE[reason]
    part = new(*commands)
    error = part.refuses(blend, code="geometry_failed")
    assert reason in error["message"]
    before = part.volume
    assert part.run(error["fix"])["volume"] < before


def test_the_fix_is_the_limit_itself(new):
    part = new(block(40, 24, 20))
    assert part.refuses(fillet(30, UPRIGHT))["fix"]["input"]["radius"] == 12
    assert part.refuses(cmd("fillet", edges=UPRIGHT, diameter=60))["fix"]["input"]["diameter"] == 24
    part.run(part.refuses(chamfer(50, FRONT, distance2=40, face="top"))["fix"])


@pytest.mark.parametrize(("start", "x"), [("left", 0), ("right", 40)])
def test_a_radius_varies_evenly_from_its_start(new, start, x):
    part = new(SLAB, fillet(1, FRONT, end_radius=3, start=start))
    # A rolling ball's cone leaves a little more than arcs drawn square to the edge would.
    assert 12000 - part.volume == pytest.approx(CORNER * 40 * 13 / 3, rel=5e-3)
    assert part.call("measure", of=start)["area"] == pytest.approx(300 - CORNER, abs=5e-3)
    assert abs(center(part, f"f.blend({FRONT})")[0] - x) == pytest.approx(40 * 7 / 12, rel=2e-3)


@pytest.mark.parametrize("start", ["right", "back"])
def test_a_radius_varies_along_a_chain(new, start):
    part = new(SLAB, fillet(8, LEFT, id="corner"), fillet(1, FRONT, end_radius=3, start=start))
    areas = {side: part.call("measure", of=side)["area"] for side in ("right", "back")}
    for side, whole in (("right", 300), ("back", 400)):
        assert whole - areas[side] == pytest.approx(CORNER * (1 if side == start else 9), rel=1e-2)


def test_a_varying_radius_needs_one_start(new):
    part = new(SLAB, rod(3, 5, origin=[20, 15, 10]))
    part.refuses(fillet(1, FRONT, end_radius=3), code="invalid_input")
    assert "base.left" in part.refuses(fillet(1, FRONT, end_radius=3, start="bottom"), code="invalid_input")["message"]
    assert "closed loop" in part.refuses(fillet(1, "rod.top", end_radius=2, start="rod.top"))["message"]


@pytest.mark.parametrize(("face", "on_top"), [("base.top", 4), ("base.front", 1)])
def test_the_first_distance_lies_on_the_face_all_along_a_chain(new, face, on_top):
    part = new(SLAB, fillet(6, UPRIGHT, id="corners"), chamfer(4, FRONT, distance2=1, face=face))
    area = (40 - 2 * on_top) * (30 - 2 * on_top) - 4 * CORNER * (6 - on_top) ** 2
    assert part.call("measure", of="top")["area"] == exactly(area)
    part.refuses(edit("f", face="base.bottom"), code="invalid_input")


BOSS = [SLAB, sketch("top", circle(3, 8, 8)), cmd("extrude", "boss", sketch="s", distance=5)]


def grid(*features, **more):
    return cmd("linear_pattern", "grid", features=features, direction="X", count=3, spacing=12, **more)


def test_a_pattern_repeats_a_fillet(new):
    part = new(*BOSS, fillet(1, {"created_by": "boss"}), grid("boss", "f", direction2="Y", count2=2, spacing2=12))
    assert part.volume == exactly(12000 + 6 * (45 * pi + 2 * pi * SQUARED))
    (original,) = [name for name in part.names(created_by="f") if "boss.end" in name]
    assert center(part, f"grid[2,1]/{original}")[:2] == exactly([32, 20])


def test_a_pattern_names_corners_after_the_original(new):
    stud = [sketch("top", rectangle(6, 6, 8, 8)), cmd("extrude", "boss", sketch="s", distance=5)]
    part = new(SLAB, *stud, fillet(1, {"created_by": "boss"}), grid("boss", "f"))
    originals = part.names(created_by="f")
    assert len(originals) == 20
    assert [name for name in blend_names(part) if name.startswith("grid[2]/")] == [f"grid[2]/{n}" for n in originals]


def test_a_copy_without_its_edge_fails(new):
    error = new(*BOSS, fillet(1, "boss.end")).refuses(grid("f"), code="geometry_failed")
    assert "grid[1]" in error["message"]


def mirror(*features, normal="X"):
    return cmd("mirror", "m", features=features, plane={"origin": [20, 15, 5], "normal": normal})


@pytest.mark.parametrize("normal", ["Y", "Z"])
def test_a_mirror_keeps_the_sides_of_a_chamfer_and_the_ends_of_a_fillet(new, normal):
    part = new(SLAB, chamfer(4, FRONT, distance2=1, face="top"), mirror("f", normal=normal))
    middle = part.call("measure")["center_of_mass"]
    assert middle["XYZ".index(normal)] == exactly({"Y": 15, "Z": 5}[normal])
    part = new(SLAB, fillet(1, FRONT, end_radius=3, start="left"), mirror("f", normal=normal))
    assert center(part, f"m/f.blend({FRONT})")[0] == pytest.approx(center(part, f"f.blend({FRONT})")[0], rel=1e-4)


def test_a_mirror_passes_over_what_is_blended_already(new):
    new(SLAB, fillet(2, FRONT)).refuses(mirror("f"), code="no_effect")
    part = new(SLAB, fillet(2, FRONT, "base.bottom|base.left"), mirror("f"))
    assert part.volume == exactly(12000 - 4 * CORNER * 100)
    part = new(SLAB, fillet(2, FRONT), rod(2, 5, origin=[8, 15, 10]), mirror("f", "rod"))
    assert part.volume == exactly(12000 - 4 * CORNER * 40 + 40 * pi)
