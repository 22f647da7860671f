"""Turns an exception that no guard foresaw into an error for the user."""

import sys
import traceback

from modello.kernel.base.errors import ModelloError
from modello.kernel.geometry.brep.guards import is_from_opencascade


def unexpected(error: Exception, doing: str) -> ModelloError:
    if isinstance(error, MemoryError) or "OutOfMemory" in type(error).__name__:
        return ModelloError("limit_exceeded", f"There was not enough memory to {doing}.")
    if not is_from_opencascade(error):
        traceback.print_exception(error, file=sys.stderr)
        cause = f"internal {type(error).__name__}: {error!s:.200}"
        return ModelloError("geometry_failed", f"Modello could not {doing} ({cause}).")
    return ModelloError("geometry_failed", f"The geometry library could not {doing}.")
