"""Each guard lets one good result pass and stops one bad one."""

from math import pi

import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import Box
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.modify.direct import edit_guards
from modello.kernel.geometry.modify.direct.hole_edits import swallowed_step
from modello.kernel.geometry.modify.direct.reshaping import reshaped
from modello.kernel.geometry.recognition.surfaces import analytic_sheet
from tests.kernel.geometry.direct import parts
from tests.kernel.geometry.direct.parts import at, body, box, hole, rod
from tests.support import exactly


class Widened:
    """A hole given a new radius, with nothing checked yet."""

    def __init__(self, shape, radius):
        self.before = body(shape)
        self.wall = hole(self.before).parts[0]
        self.moves = {self.wall: analytic_sheet(self.wall).widened(radius - 3)}
        self.after, self.heirs = reshaped(self.before, self.moves)
        self.changed, self.regions = set(self.heirs.values()), [self.heirs[self.wall].box]


def refused(words):
    return pytest.raises(ModelloError, match=words)


def test_crossing_faces():
    shape = parts.through().cut(rod(1, (25, -5, 5), way=(0, 1, 0)))
    good, bad = Widened(shape, 3.9), Widened(shape, 4.1)
    edit_guards.crossing_faces(good.after, good.changed, good.regions)
    with refused("would run into"):
        edit_guards.crossing_faces(bad.after, bad.changed, bad.regions)


def test_passed_cavity():
    shape = parts.through().cut(box(0.5, 0.5, 1, (24, 15, 5)))
    good, bad = Widened(shape, 3.5), Widened(shape, 6)
    edit_guards.passed_cavity(good.after, good.changed, good.regions)
    with refused("cavity"):
        edit_guards.passed_cavity(bad.after, bad.changed, bad.regions)


def test_wrong_volume():
    edit = Widened(parts.through(), 3.3)
    gained, estimate = (
        edit_guards.gain(edit.before, edit.after, edit.wall.box),
        edit_guards.swept_estimate(edit.moves, edit.heirs),
    )
    assert gained == exactly(-pi * (3.3**2 - 9) * 10)
    edit_guards.wrong_volume(gained, *estimate)
    with refused("volume would change"):
        edit_guards.wrong_volume(gained * 1.05, *estimate)


def test_misplaced_face():
    edit = Widened(parts.through(), 4)
    edit_guards.misplaced_face(edit.after, edit.moves)
    with refused("new place"):
        edit_guards.misplaced_face(Widened(parts.through(), 4.001).after, edit.moves)


def test_foreign_face():
    edit = Widened(parts.through(), 4)
    edit_guards.foreign_face(edit.before, edit.after, edit.moves)
    with refused("pass the end"):
        edit_guards.foreign_face(edit.before, edit.after, {})


def test_far_face_changed():
    before = body(parts.through())
    near = [Box.union(face.box for face in hole(before).parts)]
    edit_guards.far_face_changed(before, body(parts.through(4)), near)
    with refused("lies away"):
        edit_guards.far_face_changed(before, body(box(41).cut(rod(4))), near)


def test_lost_face():
    before = body(parts.blind())
    wall, floor = (face.parts[0] for face in at(before, (23, 15, 7), (20, 15, 4)))
    after = Solid(before.shape, [face for face in before.faces if face not in (wall, floor)])
    edit_guards.lost_face(before, after, {wall, floor})
    with refused("also take away"):
        edit_guards.lost_face(before, after, {wall})


def test_swallowed_step():
    found = hole(body(parts.counterbored()))
    swallowed_step(found, found.bore, 4.9)
    with refused("below 10"):
        swallowed_step(found, found.bore, 5)
