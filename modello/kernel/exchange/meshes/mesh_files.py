"""Meshes fit for a file: closed and manifold after rounding to single precision, with what is known of their error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modello.kernel.base import paging
from modello.kernel.base.errors import Json, ModelloError
from modello.kernel.base.mesh import Ints
from modello.kernel.exchange.importing import Piece
from modello.kernel.geometry.brep.solid import Solid
from modello.kernel.geometry.mesh import Tessellation, closing, tessellations
from modello.kernel.geometry.mesh.arrays import cross, dot, norm

_USUAL = 0.01  # mm
_LEAST_DEFAULT, _MOST_DEFAULT = 1 / 20_000, 1 / 4000  # of a body's diagonal
_FINEST = 2e-6  # of a body's diagonal
_COARSEST_ROUNDING = 0.01  # of a body's diagonal
_ROUNDING = 0.87  # steps: half the diagonal of a cell


@dataclass(frozen=True)
class Meshed:
    name: str
    color: str | None
    solid: Solid
    tessellation: Tessellation
    points: NDArray[np.float32]  # each once
    triangles: Ints
    tolerance: float
    rounding: float


def meshed(bodies: Sequence[Piece], tolerance: float | None) -> list[Meshed]:
    """With no tolerance, each body gets one that suits its size."""
    roundings = [_ROUNDING * closing.step_at(_reach(body.solid)) for body in bodies]
    limits = [_limit(body, tolerance, rounding) for body, rounding in zip(bodies, roundings, strict=True)]
    made = tessellations([body.solid for body in bodies], np.subtract(limits, roundings).tolist())
    welded = [closing.manifold(*each.welded()) for each in made]
    return [
        Meshed(body.name, body.color, body.solid, made[n], points, welded[n][1], limits[n], roundings[n])
        for n, (body, points) in enumerate(zip(bodies, closing.separated(welded), strict=True))
    ]


def report(meshes: Sequence[Meshed]) -> Json:
    """What the file holds, and where it is less exact than its tolerance."""
    facts: Json = {"triangles": sum(len(m.triangles) for m in meshes), "tolerance": max(m.tolerance for m in meshes)}
    strays = [
        (float(m.tessellation.errors[part]) + m.rounding, m.solid.faces[part].names[0])
        for m in meshes
        for part in np.flatnonzero(m.tessellation.errors + m.rounding > facts["tolerance"]).tolist()
    ]
    if strays:
        worst = {name: error for error, name in sorted(strays)}
        listed = [
            {"face": name, "within": float(f"{worst[name]:.3g}")} for name in sorted(worst, key=worst.__getitem__)
        ]
        facts |= paging.summary("less_exact", listed[::-1], 600)
    volumes = [_volume(mesh) for mesh in meshes]
    if any(abs(volume - mesh.solid.volume) > slack for mesh, (volume, slack) in zip(meshes, volumes, strict=True)):
        found = sum(volume for volume, _ in volumes)
        facts["warning"] = f"The mesh encloses {found:.6g} mm³, which is not the solid's volume. Run check."
    return facts


def _reach(solid: Solid) -> float:
    return max(map(abs, (*solid.box.low, *solid.box.high)))


def _limit(body: Piece, asked: float | None, rounding: float) -> float:
    size = body.solid.box.diagonal
    if asked and asked < (least := _FINEST * size):
        message = f"The tolerance for {body.name} can be no less than {least:.2g} mm, or the mesh would be too large."
        raise ModelloError("limit_exceeded", message, field="tolerance")
    if rounding > (asked / 2 if asked else _COARSEST_ROUNDING * size):
        place = f"{body.name} lies {_reach(body.solid):.0f} mm from the origin"
        cause = f"{place}, where a mesh file's numbers are {rounding / _ROUNDING:.2g} mm apart."
        raise ModelloError("limit_exceeded", f"{cause} Move it nearer, or give a larger tolerance.")
    return asked or float(f"{max(min(_USUAL, _MOST_DEFAULT * size), _LEAST_DEFAULT * size, 3 * rounding):.2g}")


def _volume(mesh: Meshed) -> tuple[float, float]:
    """What the mesh encloses, and how far its errors can take that from the solid's volume."""
    made = mesh.tessellation
    a, b, c = (made.points - mesh.solid.box.center).T.copy().take(made.triangles.T, axis=1).swapaxes(0, 1)
    areas = cross(b - a, c - a)
    errors = np.maximum(made.errors, made.tolerance / 10)[made.triangle_parts]
    return float(dot(a, areas).sum()) / 6, float(norm(areas) @ errors) / 2
