"""Meshes to pictures, with no display or GPU."""
