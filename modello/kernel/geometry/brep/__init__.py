"""The toolbox: solids with named faces, their topology, surfaces and curves, and the guards for any result."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.geometry.brep import guards as guards
else:
    __getattr__ = submodules_of(__name__)
