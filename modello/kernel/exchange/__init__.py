"""Other programs' files: one module per format. As in `geometry`, submodules load on first use."""

from typing import TYPE_CHECKING

from modello.kernel.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange import brep as brep
    from modello.kernel.exchange import drawings as drawings
    from modello.kernel.exchange import dxf_out as dxf_out
    from modello.kernel.exchange import exporting as exporting
    from modello.kernel.exchange import glb as glb
    from modello.kernel.exchange import iges as iges
    from modello.kernel.exchange import importing as importing
    from modello.kernel.exchange import meshes as meshes
    from modello.kernel.exchange import revisions as revisions
    from modello.kernel.exchange import step_in as step_in
    from modello.kernel.exchange import step_out as step_out
    from modello.kernel.exchange import stl as stl
    from modello.kernel.exchange import svg_out as svg_out
    from modello.kernel.exchange import threemf as threemf
else:
    __getattr__ = submodules_of(__name__)
