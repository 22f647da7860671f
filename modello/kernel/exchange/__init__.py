"""Other programs' files: one module per format. As in `geometry`, submodules load on first use."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from modello.kernel.exchange import brep as brep
    from modello.kernel.exchange import iges as iges
    from modello.kernel.exchange import importing as importing
    from modello.kernel.exchange import step_in as step_in
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
