from modello.kernel.document.log import Log
from modello.kernel.protocol.queries import MeasureQuery
from modello.kernel.tools.arguments import Before, SubjectArgument, TargetArgument
from modello.kernel.tools.base import QueryTool


class Measure(QueryTool):
    """Exact volume, mass (g), area, length, box and centre of mass of the model, or `of` a body, face, edge, selector,
    sketch or datum. With `to` (the same, or a point [x, y, z]): the least distance, its two points, and the angle
    (0 to 90). `section` ("Z": through the middle; a plane; {plane, offset}) adds the cut's area."""

    tool = "measure"

    of: SubjectArgument = None
    to: SubjectArgument = None
    section: TargetArgument = None
    inertia: bool = False
    before: Before = None

    def query(self, log: Log) -> MeasureQuery:
        return MeasureQuery(log, self.of, self.to, self.section, self.inertia, self.before)
