"""Screw threads on rods and in holes."""

from modello.kernel.geometry.create.threads.thread_form import ThreadForm
from modello.kernel.geometry.create.threads.thread_sites import refitted, round_faces, site
from modello.kernel.geometry.create.threads.threading import threaded

__all__ = ["ThreadForm", "refitted", "round_faces", "site", "threaded"]
