"""The 17 operations as typed Python."""

from modello.api.document import Document, command
from modello.api.session import Session, new, open
from modello.kernel.base.errors import ModelloError

__all__ = ["Document", "ModelloError", "Session", "command", "new", "open"]
