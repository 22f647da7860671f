"""Other programs' files: one module per format. As in `geometry`, submodules load on first use."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from modello.kernel.exchange import importing as importing
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
