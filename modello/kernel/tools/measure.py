from modello.kernel.errors import Json
from modello.kernel.tools.base import Before, DocumentTool, Target
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Measure(DocumentTool):
    """Exact volume, area, length, box and centre of mass of the model, or `of` a body, face or edge.
    With `to`, also the least distance."""

    tool = "measure"

    of: Target = None
    to: Target = None
    before: Before = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return self.ask("measure", workspace, watch)
