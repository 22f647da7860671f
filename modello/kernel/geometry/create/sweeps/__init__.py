"""Solids that a moving profile leaves: revolutions, sweeps, twists and coils."""

from modello.kernel.geometry.create.sweeps.helices import VARIANTS, Screw, coiled, radii, twisted
from modello.kernel.geometry.create.sweeps.paths import drawn_path, polyline_path
from modello.kernel.geometry.create.sweeps.pipes import swept
from modello.kernel.geometry.create.sweeps.revolutions import revolved

__all__ = ["VARIANTS", "Screw", "coiled", "drawn_path", "polyline_path", "radii", "revolved", "swept", "twisted"]
