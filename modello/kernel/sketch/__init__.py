"""Sketches as users write them: entities and constraints, solved into plain curves."""
