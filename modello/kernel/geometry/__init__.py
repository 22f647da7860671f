"""Operations on solids whose faces have names. Only the worker may load them.

Submodules load on first use, so a feature can say `geometry.create.primitives.box(...)` and still be imported by a
front end that has no OpenCascade.
"""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry import boolean as boolean
    from modello.kernel.geometry import brep as brep
    from modello.kernel.geometry import create as create
    from modello.kernel.geometry import mesh as mesh
    from modello.kernel.geometry import modify as modify
    from modello.kernel.geometry import recognition as recognition
else:
    __getattr__ = submodules_of(__name__)
