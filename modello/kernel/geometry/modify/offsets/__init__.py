"""Shells, drafts and tapers: operations that move faces off their surfaces."""

from modello.kernel.geometry.modify.offsets.drafting import draft as draft
from modello.kernel.geometry.modify.offsets.shelling import shell as shell
from modello.kernel.geometry.modify.offsets.tapering import tapered as tapered
