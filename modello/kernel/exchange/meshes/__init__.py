"""Writes STL, 3MF and glTF."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange.meshes import glb as glb
    from modello.kernel.exchange.meshes import mesh_files as mesh_files
    from modello.kernel.exchange.meshes import stl as stl
    from modello.kernel.exchange.meshes import threemf as threemf
else:
    __getattr__ = submodules_of(__name__)
