"""Two-dimensional entities, constraints and the plain curves that they become."""
