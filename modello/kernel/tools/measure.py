from modello.kernel.base.errors import Json
from modello.kernel.protocol import queries
from modello.kernel.tools.arguments import Subject
from modello.kernel.tools.base import Before, DocumentTool, Target
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Measure(DocumentTool):
    """Exact volume, mass (g), area, length, box and centre of mass of the model, or `of` a body, face, edge, selector,
    sketch or datum. With `to` (the same, or a point [x, y, z]): the least distance, its two points, and the angle
    (0 to 90). `section` ("Z": through the middle; a plane; {plane, offset}) adds the cut's area."""

    tool = "measure"

    of: Subject = None
    to: Subject = None
    section: Target = None
    inertia: bool = False
    before: Before = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return self.ask(queries.Measure, workspace, watch)
