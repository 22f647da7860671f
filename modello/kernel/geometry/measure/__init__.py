"""Distances, sections, inertia, and the material by which two solids differ."""
