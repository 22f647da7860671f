"""Solids made by moving or blending profiles: revolutions, sweeps, twists, lofts and threads."""

from modello.kernel.geometry.sweeps.lofts import lofted
from modello.kernel.geometry.sweeps.paths import drawn_path, polyline_path
from modello.kernel.geometry.sweeps.pipes import swept
from modello.kernel.geometry.sweeps.revolutions import revolved
from modello.kernel.geometry.sweeps.screws import VARIANTS, Screw, coiled, radii, twisted
from modello.kernel.geometry.sweeps.thread_form import ThreadForm
from modello.kernel.geometry.sweeps.thread_sites import refitted, round_faces, site
from modello.kernel.geometry.sweeps.threads import threaded

__all__ = [
    "VARIANTS", "Screw", "ThreadForm", "coiled", "drawn_path", "lofted", "polyline_path", "radii", "refitted",
    "revolved", "round_faces", "site", "swept", "threaded", "twisted",
]  # fmt: skip
