"""Shells, drafts and tapers: operations that move faces off their surfaces."""

from modello.kernel.geometry.offsets.shelling import shell as shell
