"""Modello's Python API. See docs/interfaces.md.

part = modello.new()
part.execute(modello.command("feature.block", "base", length=40, width=24, height=20))
part.measure()["volume"]
"""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Document", "ModelloError", "Session", "command", "new", "open"]

if TYPE_CHECKING:
    from modello.api import Document, ModelloError, Session, command, new, open
else:
    # On demand, so that the command line can start its worker before it loads anything.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'modello' has no attribute {name!r}")
        return getattr(importlib.import_module("modello.api"), name)
