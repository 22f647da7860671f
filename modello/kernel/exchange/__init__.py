"""Other programs' files: a folder or a module for each format. As in `geometry`, submodules load on first use."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange import brep as brep
    from modello.kernel.exchange import dxf as dxf
    from modello.kernel.exchange import exporting as exporting
    from modello.kernel.exchange import iges as iges
    from modello.kernel.exchange import importing as importing
    from modello.kernel.exchange import meshes as meshes
    from modello.kernel.exchange import outlines_out as outlines_out
    from modello.kernel.exchange import solids as solids
    from modello.kernel.exchange import step as step
    from modello.kernel.exchange import svg as svg
else:
    __getattr__ = submodules_of(__name__)
