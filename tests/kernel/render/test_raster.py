import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from modello.kernel.base.space import ORIGIN, Vec
from modello.kernel.geometry.create import primitives
from modello.kernel.geometry.mesh import display_meshes
from modello.kernel.render import lettering, raster
from modello.kernel.render.composition import Composition, Shape
from modello.kernel.render.picture import draw


@given(st.integers(0, 10_000))
def test_the_buffer_agrees_with_testing_every_pixel(seed):
    corners = np.random.default_rng(seed).uniform(-20, 60, (30, 3, 3))
    corners = corners[raster.facing(corners, 40, 30)]
    buffer = raster.Buffer(corners, raster.planes_through(corners, corners[..., 2]), 40, 30)
    rows, columns = np.indices((30, 40)).reshape(2, -1)
    shares = np.linalg.solve(np.insert(corners[..., :2], 2, 1, axis=2).mT, np.array([columns, rows, np.ones(1200)]))
    heights = np.where((shares >= 0).all(axis=1), np.einsum("tc,tcp->tp", corners[..., 2], shares), -np.inf)
    assert (buffer.ids.ravel() == np.where(heights.max(axis=0) > -np.inf, heights.argmax(axis=0), -1)).all()


def test_a_buried_shape_shows_only_by_xray():
    outer, inner = display_meshes([primitives.box("b", *box) for box in ((ORIGIN, Vec(9, 9, 9)), (Vec(3, 3, 3),) * 2)])

    def blue(xray):
        png = draw(Composition([Shape(outer, "#ff0000"), Shape(inner, "#0000ff", xray=xray)])).png
        return (np.array(Image.open(io.BytesIO(png))) == [0, 0, 204]).all(axis=2).sum()

    assert blue(False) == 0 and blue(True) > 100


def test_text_is_kept_as_text():
    assert lettering.fitted("Größe Ж Ω $x$", 500) == "Größe Ж Ω $x$"
    assert lettering.fitted("蓋", 500) == "‹84CB›"
    assert lettering.font().getlength(lettering.fitted("a" * 300, 100)) <= 100
