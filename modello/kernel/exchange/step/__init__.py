"""Reads and writes STEP."""

from typing import TYPE_CHECKING

from modello.kernel.base.lazy import submodules_of

if TYPE_CHECKING:
    from modello.kernel.exchange.step import step_in as step_in
    from modello.kernel.exchange.step import step_out as step_out
else:
    __getattr__ = submodules_of(__name__)
