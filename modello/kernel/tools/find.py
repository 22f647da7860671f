from modello.kernel.base.errors import Json
from modello.kernel.protocol import queries
from modello.kernel.tools.base import Before, DocumentTool, Offset, Target
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Find(DocumentTool):
    """Lists entities with their lasting names, centres of mass and sizes. `select` is a name, a side word (top,
    bottom, front, back, left, right) or a selector, whose conditions all hold: kind (face, edge, vertex, body, hole,
    fillet, boss), type (plane, cylinder, cone, sphere, torus, line, circle, spline), body, created_by (feature id),
    of (a face), between ([face, face]), normal, parallel_to ("Z" or a vector), convex, radius, diameter,
    length, area (a value or {min, max}), near ([x, y, z]: only the nearest), cq (CadQuery selector),
    expect (the count). Commands take the same selectors directly."""

    tool = "find"

    select: Target
    offset: Offset = 0
    before: Before = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return self.ask(queries.Find, workspace, watch)
