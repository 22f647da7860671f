"""The one mesher, for files, pictures, checks and the app.

Each edge is divided once (`edges`) and both its faces use those points, so the mesh is closed by construction. Each
face's outline is laid in a plane (`charts`, `outlines`), filled with triangles (`triangulation`), and given points only
where it strays (`refinement`). Every step works on all faces at once, in arrays (`brep`, `evaluation`).
"""

from modello.kernel.geometry.mesh.tessellating import (
    DISPLAY_TOLERANCE,
    Tessellation,
    display_meshes,
    tessellation,
    tessellations,
)

__all__ = ["DISPLAY_TOLERANCE", "Tessellation", "display_meshes", "tessellation", "tessellations"]
