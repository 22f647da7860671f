"""The checks on results, which no input can trip while the constructions are right."""

import math

import numpy as np
import pytest

from modello.kernel.base.errors import ModelloError
from modello.kernel.base.space import ORIGIN, PLANES, Vec
from modello.kernel.geometry.brep.nurbs import fit
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.create.sweeps.motions import wrong_volume
from modello.kernel.geometry.create.sweeps.wall_patches import enclosed
from modello.kernel.geometry.create.threads.thread_form import ThreadForm
from modello.kernel.geometry.create.threads.thread_sites import Site
from modello.kernel.geometry.create.threads.threading import loose_piece, wrong_removal
from tests.kernel.features.sweep_cases import bolt_area

BLOCK = primitives.box("a", ORIGIN, Vec(2, 3, 4))


def test_wrong_volume():
    wrong_volume(BLOCK, 24)
    with pytest.raises(ModelloError, match="volume of 24"):
        wrong_volume(BLOCK, 24.01)


def test_wrong_removal():
    site = Site(ThreadForm(PLANES["XY"], 4, True, 8, 1.25), 0, 10, (False, False))
    right = 10 * (16 * math.pi - bolt_area(8, 1.25, 8))
    wrong_removal(right, site, 80 * math.pi, square=True)
    for removed, square in (0.99 * right, True), (1.01 * right, False), (0, False):
        with pytest.raises(ModelloError, match="cannot"):
            wrong_removal(removed, site, 80 * math.pi, square)


def test_loose_piece():
    loose_piece(BLOCK, enclosed(BLOCK.faces))
    with pytest.raises(ModelloError, match="loose"):
        loose_piece(BLOCK, enclosed([*BLOCK.faces, *primitives.box("b", Vec(9, 0, 0), Vec(1, 1, 1)).faces]))


def test_a_fit_holds_between_its_nodes_and_refuses_a_jump():
    basis, poles = fit(lambda t: 50 * np.array([math.cos(7 * t), math.sin(7 * t)]), (), 1e-7)
    places = np.linspace(0, 1, 999)
    assert np.abs(basis.at(places) @ poles @ [1, 1j] - 50 * np.exp(7j * places)).max() < 3e-7
    with pytest.raises(ModelloError, match="kink"):
        fit(lambda t: np.array([float(t > 0.3)]), (), 1e-7)
