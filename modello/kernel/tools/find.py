from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import FindQuery
from modello.kernel.tools.arguments import Before, PageOffset, TargetArgument
from modello.kernel.tools.base import QueryTool


class Find(QueryTool):
    """Lists entities with their lasting names, centres of mass and sizes. `select` is a name, a side word (top,
    bottom, front, back, left, right) or a selector, whose conditions all hold: kind (face, edge, vertex, body, hole,
    fillet, boss), type (plane, cylinder, cone, sphere, torus, line, circle, spline), body, created_by (feature id),
    of (a face), between ([face, face]), normal, parallel_to ("Z" or a vector), convex, radius, diameter,
    length, area (a value or {min, max}), near ([x, y, z]: only the nearest), cq (CadQuery selector),
    expect (the count). Commands take the same selectors directly."""

    tool = "find"

    select: TargetArgument
    offset: PageOffset = 0
    before: Before = None

    def query(self, log: Log) -> FindQuery:
        return FindQuery(log, self.select, self.offset, self.before)
