"""The types of the results, which are the kernel's own."""

from modello.kernel.protocol.results import *  # noqa: F403
