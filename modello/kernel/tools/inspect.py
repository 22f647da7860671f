from modello.kernel.base.errors import Json
from modello.kernel.protocol import queries
from modello.kernel.tools.base import Before, DocumentTool, Offset, Target
from modello.kernel.workspace.worker import Watch
from modello.kernel.workspace.workspace import Workspace


class Inspect(DocumentTool):
    """Traces a `target`. For a face, edge or body: the feature that made it, those that changed it, the input fields
    to `edit` and the parameters that drive it. For a feature, requirement or parameter: its values, its faces, and all
    that depends on it (`used_by`)."""

    tool = "inspect"

    target: Target
    offset: Offset = 0
    before: Before = None

    def run(self, workspace: Workspace, watch: Watch) -> Json:
        return self.ask(queries.Inspect, workspace, watch)
